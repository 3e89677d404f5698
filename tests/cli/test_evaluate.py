import gzip
import json
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest
from joblib import parallel_config
from typer.testing import CliRunner

from strive_desktop.cli.main import app
from strive_desktop.errors import StriveError

RECORDS = [
    {
        "text": f"Week {index} is over. {'Please send' if index % 2 else 'We have'} a report.",
        "action": index % 2,
    }
    for index in range(24)
]


@pytest.fixture(autouse=True)
def working_directory_with_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STRIVE_LIBRARY", str(tmp_path / "library"))
    write_json_lines("corpus.jsonl", RECORDS)
    with parallel_config(backend="sequential"):
        yield


def write_json_lines(file_name, records):
    Path(file_name).write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def run_strive(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_importing_the_command_does_not_load_the_experiment():
    script = "import sys, strive_desktop.cli.evaluate; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_prints_table_1_with_progress_and_saves_the_plot():
    result = run_strive("evaluate", "corpus.jsonl", "--folds", "2")
    header, *rows = result.stdout.splitlines()[:23]
    assert header.split() == ["F1", "AUC", "±", "bRRA", "dRRA", "p(F1)", "p(AUC)"]
    assert rows[-1].split()[:6] == ["STRIVE", "1.0000", "1.0000", "0.0000", "n/a", "n/a"]
    assert "Fold 2 of 2" in result.stderr
    assert len(parse("strive-roc.svg").findall(".//{*}polyline")) == 4


def test_json_has_null_for_an_undefined_ratio():
    output = run_strive(
        "evaluate", "corpus.jsonl", "--folds=2", "--json", "--plot", "custom.svg"
    ).stdout
    rows = [json.loads(line) for line in output.splitlines()]
    assert len(rows) == 22
    assert (rows[-1]["method"], rows[-1]["auc"], rows[-1]["brra"]) == ("STRIVE", 1, None)
    assert Path("custom.svg").exists()


def test_uses_library_labels_without_a_corpus():
    Path("mail").mkdir()
    for index, record in enumerate(RECORDS):
        message = EmailMessage()
        message["From"], message["To"] = f"sender{index}@example.org", "me@example.org"
        message["Message-ID"], message["Subject"] = f"<{index}@example.org>", f"Week {index}"
        message.set_content(record["text"])
        Path(f"mail/{index}.eml").write_bytes(bytes(message))
    labels = [
        {"message_id": f"{index}@example.org", "action": bool(index % 2)} for index in range(24)
    ]
    write_json_lines("labels.jsonl", labels)
    run_strive("import", "mail")
    with pytest.raises(StriveError, match="Too few labels"):
        run_strive("evaluate")
    run_strive("labels", "import", "labels.jsonl")
    last_line = run_strive("evaluate", "--folds=2", "--json").stdout.splitlines()[-1]
    assert json.loads(last_line)["auc"] == 1


@pytest.mark.parametrize(
    ("plot_path", "expected_error"),
    [("corpus.jsonl", "must end in .svg"), ("absent/roc.svg", "no folder")],
)
def test_invalid_plot_path_is_rejected_before_the_run(plot_path, expected_error):
    with pytest.raises(StriveError, match=expected_error):
        run_strive("evaluate", "corpus.jsonl", "--plot", plot_path)


def test_question_corpus_runs_the_qa_experiment():
    text = "The rent rose again."
    meeting = {
        "id": "m",
        "documents": [{"from": "Lee", "text": text}],
        "questions": [{"question": "rent", "references": [text]}],
    }
    Path("meetings.jsonl.gz").write_bytes(gzip.compress(json.dumps(meeting).encode()))
    last_line = run_strive("evaluate", "meetings.jsonl.gz").stdout.splitlines()[-1]
    assert last_line.split() == ["STRIVE", "(default)", "1.0000", "1.0000", "±", "0.0000", "1.0000"]
    lines = run_strive("evaluate", "meetings.jsonl.gz", "--words=3", "--json").stdout.splitlines()
    rows = [json.loads(line) for line in lines]
    assert [(row["system"], row["words"], row["rouge_1"]) for row in rows if row["default"]] == [
        ("STRIVE", 3, 0)
    ]
