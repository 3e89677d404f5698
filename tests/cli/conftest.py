import json
import sys
from typing import NamedTuple

import pytest

from strive_desktop.cli.main import main
from tests.mailboxes import NEWS, REQUEST, build_mbox, build_message


class CommandOutput(NamedTuple):
    stdout: str
    stderr: str

    @property
    def records(self):
        """The standard output, parsed as JSON Lines."""
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture
def run_strive(tmp_path, monkeypatch, capsys):
    """A function that runs a command on a library with the messages "request" and "news".

    The command must succeed or, given `expected_error`, fail with that text on standard error.
    """
    monkeypatch.setenv("STRIVE_LIBRARY", str(tmp_path / "library"))
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, expected_error=""):
        monkeypatch.setattr(sys, "argv", ["strive", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        output = CommandOutput(*capsys.readouterr())
        assert bool(exit_info.value.code) == bool(expected_error), output.stderr
        assert expected_error in output.stderr
        return output

    quotation = "On Monday, Lee <lee@work.example> wrote:\n> Can you fix the roof?"
    request = build_message("request", f"Hello.\n\n{REQUEST}")
    news = build_message("news", f"{NEWS}\n\n{quotation}")
    (tmp_path / "in.mbox").write_bytes(build_mbox(request, news))
    assert run_command("import", "in.mbox").stdout == "2 new messages.\n"
    return run_command
