import ctypes
import os
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from strive_desktop.errors import StriveError
from strive_desktop.services import commands
from strive_desktop.storage.database import DATABASE_NAME, Library
from strive_desktop.ui.application import offer_recovery
from strive_desktop.ui.display_check import check_display
from strive_desktop.ui.single_instance import SingleInstanceGuard
from tests.mailboxes import build_message, import_messages, load_named_message
from tests.ui.driver import TIMEOUT_MS

# Runs the real command. When a message is shown and the window is idle, prints the message's
# subject and the slow imports that have been loaded, and closes the window.
LAUNCH_SCRIPT = """
import sys
from PySide6.QtCore import QTimer
from strive_desktop.cli.main import main
from strive_desktop.ui.main_window import MainWindow

def show_and_poll(window):
    def close_when_ready():
        reader_pane = window.browser.reader_pane
        if reader_pane.message and not window.workspace.is_busy:
            loaded = {"nltk", "numpy", "scipy", "sklearn"} & set(sys.modules)
            print(reader_pane.subject_label.text(), loaded)
            timer.stop()
            window.close()
    timer = QTimer(window, interval=10, timeout=close_when_ready)
    timer.start()
    window.setVisible(True)

MainWindow.show = show_and_poll
main()
"""


def run_launch_script(working_directory, *arguments):
    command = [sys.executable, "-c", LAUNCH_SCRIPT, *arguments]
    return subprocess.run(
        command, cwd=working_directory, capture_output=True, text=True, timeout=60
    )


def test_the_command_opens_imports_and_closes_without_loading_a_model(tmp_path):
    (tmp_path / "a.eml").write_bytes(build_message("contract"))
    result = run_launch_script(tmp_path, "open", "a.eml", "--library", "library")
    assert (result.returncode, result.stdout) == (0, "contract set()\n")
    assert "Traceback" not in result.stderr


def test_opening_a_library_with_mail_loads_no_numerical_package(library, tmp_path):
    import_messages(library, build_message("contract"))
    result = run_launch_script(tmp_path, "--library", str(library.directory))
    assert (result.returncode, result.stdout) == (0, "contract set()\n")
    assert "Traceback" not in result.stderr


def test_a_second_instance_sends_its_paths_to_the_first(qtbot, library, tmp_path):
    command = [sys.executable, "-m", "strive_desktop", "open", "b.mbox", "--library", "library"]
    with closing(SingleInstanceGuard(library.directory)) as first:
        assert first.try_acquire([])
        with qtbot.waitSignal(first.activation_requested, timeout=TIMEOUT_MS) as activation:
            second = subprocess.Popen(command, cwd=tmp_path)
        assert second.wait(60) == 0
    assert activation.args == [[tmp_path / "b.mbox"]]
    with closing(SingleInstanceGuard(library.directory)) as third:
        assert third.try_acquire([])


def test_a_damaged_library_is_recovered_only_if_the_user_agrees(tmp_path):
    library_directory = tmp_path / "library"
    with Library(library_directory) as library:
        import_messages(library, build_message("contract"))
        commands.label_messages(library, [load_named_message(library, "contract").id], False)
    (library_directory / DATABASE_NAME).write_bytes(invalid_content := b"not a database" * 500)

    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().reject())
    assert not offer_recovery(library_directory)
    assert (library_directory / DATABASE_NAME).read_bytes() == invalid_content

    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().accept())
    assert "Import your mail again" in offer_recovery(library_directory)
    with Library(library_directory) as library:
        import_messages(library, build_message("contract"))
        assert load_named_message(library, "contract").annotations.label is False


def test_a_missing_display_or_system_library_is_reported(monkeypatch):
    def fail_to_load(name):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file")

    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(ctypes, "CDLL", fail_to_load)
    monkeypatch.setattr(os, "environ", {})
    with pytest.raises(StriveError, match="no display"):
        check_display()
    monkeypatch.setattr(os, "environ", {"DISPLAY": ":0"})
    with pytest.raises(StriveError, match=r"libxcb-icccm\.so\.4.*apt install"):
        check_display()
