"""The status bar: learning status, toasts, link hints and job progress."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QProgressBar,
    QSizePolicy,
    QStatusBar,
)

from strive_desktop.services import queries
from strive_desktop.services.formatting import format_count
from strive_desktop.services.model import model_status
from strive_desktop.ui import formatters
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    create_button,
    create_label,
    create_panel,
    create_row,
)
from strive_desktop.ui.workspace import Workspace

_TOAST_DURATION_MS = 7000


class StatusBar(QStatusBar):
    """A toast temporarily replaces the status text, so that it never covers mail."""

    def __init__(self, workspace: Workspace, actions: ActionRegistry) -> None:
        super().__init__()
        self._workspace, self._hint = workspace, ""
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 8, 0)
        self.setFixedHeight(self.fontMetrics().height() + 17)
        self.status_label = ElidedLabel(object_name="muted")
        self.progress_label = create_label(object_name="muted")
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName("Progress")
        self._progress_bar.setFixedWidth(140)
        self.stop_button = create_button("Stop", workspace.background_jobs.cancel_import, "link")
        self.toast_label = ElidedLabel()
        self._undo_button = create_button("Undo", actions["undo"].trigger)
        self.toast_label.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._toast = create_panel(
            create_row(self.toast_label, self._undo_button, spacing=14, margins=(11, 4, 11, 4)),
            "toast",
        )
        self._toast_timer = QTimer(self, singleShot=True, interval=_TOAST_DURATION_MS)
        self._toast_timer.timeout.connect(self.hide_toast)
        message_row = create_row(self._toast, self.status_label, STRETCH, spacing=0)
        message_row.setAlignment(self._toast, Qt.AlignmentFlag.AlignVCenter)
        self.addWidget(create_panel(message_row), 1)
        self.hide_toast()
        for widget in (self.progress_label, self._progress_bar, self.stop_button):
            self.addPermanentWidget(widget)
        workspace.background_jobs.state_changed.connect(self._update_progress)
        workspace.library_changed.connect(self._update_status_text)
        self._update_progress()
        self._update_status_text()

    def show_toast(self, text: str, is_undoable: bool = False) -> None:
        self.toast_label.setText(formatters.truncate_line(text, 300))
        self._undo_button.setVisible(is_undoable)
        self.status_label.hide()
        self._toast.show()
        self._toast_timer.start()

    def hide_toast(self) -> None:
        self._toast.hide()
        self.status_label.show()

    def show_hint(self, text: str) -> None:
        self._hint = text
        if text:
            self.hide_toast()
        self._update_status_text()

    def _update_status_text(self) -> None:
        library = self._workspace.library
        status = model_status.get_learning_status(library)
        if status.is_paused:
            status_text = "Using the starter model: learning is paused"
        elif status.trained_label_count:
            status_text = f"Learned from {format_count(status.trained_label_count, 'label')}"
        elif queries.get_max_message_id(library):
            status_text = "Press A or N on a message to teach Strive, and ? for all keys"
        else:
            status_text = ""
        self.status_label.setText(self._hint or status_text)

    def _update_progress(self) -> None:
        progress = self._workspace.background_jobs.progress
        self.stop_button.setVisible(self._workspace.background_jobs.has_import_progress)
        self.progress_label.setVisible(progress is not None)
        self._progress_bar.setVisible(progress is not None)
        if progress:
            self.progress_label.setText(progress.format_text())
            self._progress_bar.setValue(round(100 * (progress.fraction or 0.03)))
