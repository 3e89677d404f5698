"""Desktop notifications of new requests."""

from PySide6.QtWidgets import (
    QApplication,
    QSystemTrayIcon,
    QWidget,
)

from strive_desktop.services import queries
from strive_desktop.services.formatting import format_task
from strive_desktop.services.importing.import_report import ImportReport
from strive_desktop.ui import formatters
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.workspace import Workspace

_MAX_CHECKED_MESSAGES = 50  # only the last messages that a rescan added are checked
# Only some desktops parse notifications as markup, so escaping would be wrong on the others.
_MARKUP_REPLACEMENTS = str.maketrans("<>&", "‹›＆")


class DesktopNotifier:
    def __init__(self, workspace: Workspace, actions: ActionRegistry, window: QWidget) -> None:
        self._workspace, self._window = workspace, window
        self._tray_icon: QSystemTrayIcon | None = None
        self._notify_action = actions["notify"]
        self._notify_action.setChecked(workspace.get_setting("notify", False))
        self._notify_action.toggled.connect(
            lambda checked: workspace.settings.setValue("notify", checked)
        )
        workspace.background_jobs.rescan_finished.connect(self._notify_new_requests)

    def _notify_new_requests(self, report: ImportReport) -> None:
        if not self._notify_action.isChecked():
            return
        library = self._workspace.library
        requests = queries.load_unanswered_todos(library, report.added_ids[-_MAX_CHECKED_MESSAGES:])
        if not requests:
            return
        top_request = max(requests, key=lambda request: request.score)
        title = formatters.truncate_line(top_request.sender, 60)
        if len(requests) > 1:
            title += f" and {len(requests) - 1} more"
        text = formatters.truncate_line(
            format_task(queries.load_message(library, top_request.id)), 200
        )
        if self._tray_icon is None:
            self._tray_icon = QSystemTrayIcon(QApplication.windowIcon(), self._window)
            self._tray_icon.messageClicked.connect(self._window.activateWindow)
            self._tray_icon.show()
        self._tray_icon.showMessage(
            title.translate(_MARKUP_REPLACEMENTS), text.translate(_MARKUP_REPLACEMENTS)
        )
        QApplication.alert(self._window)
