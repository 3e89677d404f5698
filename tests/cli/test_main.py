import os
import subprocess
import sys

import pytest

from strive_desktop.bundled import STARTER_MODEL

STRIVE_COMMAND = [sys.executable, "-m", "strive_desktop"]
SLOW_IMPORTS = {"numpy", "sklearn", "nltk", "PySide6", "selectolax"}


def test_library_option_may_precede_or_follow_the_command(run_strive):
    assert run_strive("--library", "other", "list", "--json").records == []
    assert run_strive("list", "--library", "other", "--json").records == []
    assert run_strive("list", "--json").records != []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("import absent", "absent"),
        ("show 99", "no message 99"),
        pytest.param("show \udcff", "no message", id="undecodable"),
        ("snooze 1 0001-01-01", "calendar"),
        ("me --add dana", "name@example.org"),
        ("label 1 maybe", "maybe"),
        ("due 1 01/02/2026", "YYYY-MM-DD"),
        ("labels import absent.jsonl", "absent.jsonl"),
        ("export absent/todo.csv", "todo.csv"),
        ("list --library in.mbox", "in.mbox"),
    ],
)
def test_failure_reports_its_cause_on_standard_error(run_strive, command, cause):
    assert run_strive(*command.split(), expected_error=cause).stdout == ""


def test_corrupt_starter_model_is_reported_and_loses_no_label(run_strive, tmp_path):
    run_strive("label", "request", "none")
    expected_records = run_strive("list", "--all", "--json").records
    (tmp_path / "starter.npz").write_bytes(STARTER_MODEL.read_bytes()[:5000])
    script = (
        "import pathlib; from strive_desktop import bundled;"
        "bundled.STARTER_MODEL = pathlib.Path('starter.npz');"
        "from strive_desktop.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "train"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (process.returncode, process.stderr.count("\n")) == (1, 1)
    assert "damaged" in process.stderr
    assert run_strive("list", "--all", "--json").records == expected_records


@pytest.mark.usefixtures("run_strive")
@pytest.mark.parametrize(
    "command",
    [
        "list",
        "done request",
        "label news action",
        "label request action --sentence 2",
        "snooze request 2999-01-01",
        "snooze news 2999-01-01",
        "due request 2026-12-24",
    ],
)
def test_command_imports_no_slow_package(command, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    process = subprocess.run(
        [*STRIVE_COMMAND, *command.split()], capture_output=True, text=True, check=True
    )
    modules = [line.rpartition("|")[2].strip() for line in process.stderr.splitlines()]
    packages = {module.partition(".")[0] for module in modules}
    assert "sqlite3" in packages
    assert not packages & SLOW_IMPORTS


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as an invalid argument")
@pytest.mark.usefixtures("run_strive")
def test_broken_pipe_prints_no_error(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "wb") as pipe:
        process = subprocess.run([*STRIVE_COMMAND, "list"], stdout=pipe, stderr=subprocess.PIPE)
    assert process.stderr == b""
