"""Generate docs/images from the sample mailbox: python docs/screenshots.py"""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from datetime import date
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest

from strive_desktop.bundled import SAMPLE_MAILBOX
from strive_desktop.ui import formatters, welcome_page
from strive_desktop.ui.application import StriveApplication
from strive_desktop.ui.main_window import MainWindow
from strive_desktop.ui.workspace import Workspace

_IMAGE_DIRECTORY = Path(__file__).parent / "images"
_SAMPLE_END_DATE = date(2026, 12, 18)


def capture_screenshots(window: MainWindow) -> None:
    browser, workspace = window.browser, window.workspace

    def trigger_actions(*action_names: str) -> None:
        for action_name in action_names:
            window.action_registry[action_name].trigger()
            _wait_until(lambda: not workspace.is_busy)

    def select_subject(subject: str) -> None:
        list_view = browser.mail_pane.list_view
        items = filter(None, map(list_view.list_model.get_item, list_view.list_model.ids))
        row = next(index for index, item in enumerate(items) if subject in item.subject)
        list_view.select_row(row)
        list_view.verticalScrollBar().setValue(max(row - 2, 0) * list_view.rowHeight(0))

    def save_screenshot(name: str) -> None:
        _wait_until(lambda: not (workspace.is_busy or workspace.background_jobs.is_busy))
        window.status_bar.hide_toast()
        window.grab().save(str(_IMAGE_DIRECTORY / f"{name}.png"))

    trigger_actions("theme:light")
    save_screenshot("welcome")
    window.import_paths([SAMPLE_MAILBOX])
    _wait_until(lambda: not workspace.background_jobs.is_busy)
    trigger_actions("order:date")
    select_subject("Denver lease")
    save_screenshot("window")

    trigger_actions("theme:dark")
    select_subject("software budget")
    trigger_actions("why", "next_sentence", "next_sentence")
    save_screenshot("why")

    trigger_actions("why", "theme:light", "search")
    QTest.keyClicks(browser.search_box, "What did we decide about the Denver lease?")
    trigger_actions("ask", "next", "next")
    save_screenshot("answer")

    trigger_actions("go:teach")
    save_screenshot("teach")


def _wait_until(condition: Callable[[], bool]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=100)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    timer.stop()


def main() -> None:
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5", "TZ": "America/Denver"}
    formatters.get_today = lambda: _SAMPLE_END_DATE
    welcome_page.find_mailboxes = list  # hide this computer's own mailboxes
    StriveApplication()
    with (
        tempfile.TemporaryDirectory() as directory,
        closing(Workspace(Path(directory))) as workspace,
    ):
        window = MainWindow(workspace)
        window.resize(1200, 740)
        window.show()
        capture_screenshots(window)


if __name__ == "__main__":
    main()
