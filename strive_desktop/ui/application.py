"""The application's life cycle: opening, recovering and closing the library."""

import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from strive_desktop.errors import StriveError
from strive_desktop.services import recovery
from strive_desktop.services.library import DamagedLibraryError
from strive_desktop.ui import theme
from strive_desktop.ui.dialogs.base import BaseDialog, show_message_dialog
from strive_desktop.ui.gc_timer import GarbageCollectionTimer
from strive_desktop.ui.main_window import MainWindow
from strive_desktop.ui.single_instance import SingleInstanceGuard
from strive_desktop.ui.workspace import Workspace

_BACKGROUND_START_DELAY_MS = 300  # background jobs must not compete with loading the first list
# Limits how long a worker thread can hold the GIL while the main thread waits.
_SWITCH_INTERVAL_SECONDS = 0.001


class StriveApplication(QApplication):
    def __init__(self) -> None:
        super().__init__(["strive"])
        self.setApplicationName("Strive")
        self.setDesktopFileName("strive")
        self._window: MainWindow | None = None
        self._damage_error: DamagedLibraryError | None = None
        theme.configure_application()
        GarbageCollectionTimer(self)
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)

    def run_until_closed(self, library_directory: Path, paths: Sequence[Path]) -> int:
        recovery_message = ""
        while True:
            try:
                self._run_window(library_directory, paths, recovery_message)
            except DamagedLibraryError:
                if not (recovery_message := offer_recovery(library_directory)):
                    raise
            except (StriveError, OSError) as error:
                # There may be no terminal for the error message.
                _run_modal_dialog("Strive cannot open", str(error))
                raise
            else:
                return 0

    def _run_window(
        self, library_directory: Path, paths: Sequence[Path], recovery_message: str
    ) -> None:
        with (
            closing(Workspace(library_directory)) as workspace,
            closing(SingleInstanceGuard(library_directory)) as guard,
        ):
            if not guard.try_acquire(paths):
                return
            self._window = window = MainWindow(workspace)
            window.closed.connect(self.exit)  # even if a dialog is still open
            window.damage_detected.connect(self._exit_for_recovery)
            guard.activation_requested.connect(self._activate_window)
            sys.excepthook = self._report_uncaught_exception
            for signal_number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(signal_number, lambda *_: QTimer.singleShot(0, window, window.close))
            window.import_paths(paths)
            window.show()
            window.activateWindow()
            QTimer.singleShot(_BACKGROUND_START_DELAY_MS, window, workspace.background_jobs.start)
            if recovery_message:
                show_message_dialog(window, "Your labels are recovered", recovery_message)
            self.exec()
            window.hide()
        damage_error, self._damage_error = self._damage_error, None
        if damage_error:
            raise damage_error

    def _activate_window(self, paths: Sequence[Path]) -> None:
        if window := self._window:
            window.import_paths(paths)
            window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
            window.raise_()
            window.activateWindow()

    def _exit_for_recovery(self, damage_error: DamagedLibraryError) -> None:
        self._damage_error = damage_error
        self.exit()

    def _report_uncaught_exception(
        self,
        error_type: type[BaseException],
        error: BaseException,
        error_traceback: TracebackType | None,
    ) -> None:
        if not isinstance(error, StriveError):
            # Omits the exception's message, which could quote mail.
            traceback.print_tb(error_traceback)
            error = StriveError(f"Strive met a fault of its own ({error_type.__name__}).")
        if window := self._window:
            # Deferred, because a dialog must not open during a paint event.
            QTimer.singleShot(0, window, lambda: window.report_error(error))


def offer_recovery(library_directory: Path) -> str:
    """Offer to recover the library. Return a summary, or "" if the user declines."""
    text = (
        f"Strive cannot read its library in {library_directory}. Your mailboxes are untouched. "
        "It can set the damaged file aside, and start a new library with your labels from their "
        "backup."
    )
    if not _run_modal_dialog("The library is damaged", text, "Recover"):
        return ""
    damaged_path, report = recovery.recover_library(library_directory)
    return (
        f"{report.format_summary()} Import your mail again. "
        f"The damaged library is now in {damaged_path}."
    )


def _run_modal_dialog(title: str, text: str, confirm_text: str = "") -> bool:
    dialog = BaseDialog(None, title, text)
    theme.apply_theme(dialog, QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    dialog.build_layout(confirm_text=confirm_text)
    return dialog.exec() == QDialog.DialogCode.Accepted
