"""The main window."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from strive_desktop.services import queries
from strive_desktop.services.library import DamagedLibraryError
from strive_desktop.ui import navigation, theme
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.dialogs import help_dialogs, list_editors
from strive_desktop.ui.dialogs.base import BaseDialog, show_message_dialog
from strive_desktop.ui.import_export import ImportExportController
from strive_desktop.ui.mail_browser import MailBrowser
from strive_desktop.ui.notifications import DesktopNotifier
from strive_desktop.ui.status_bar import StatusBar
from strive_desktop.ui.triage import TriageController
from strive_desktop.ui.welcome_page import WelcomePage
from strive_desktop.ui.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_panel,
    create_row,
    set_style_property,
)
from strive_desktop.ui.workspace import Workspace

_DEFAULT_SIZE = QSize(1280, 800)
_ACTIONS_REQUIRING_MAIL = (
    "search",
    "ask",
    "clear_replied",
    *(f"go:{key}" for key in navigation.FIXED_DESTINATIONS),
)
_ZOOM_LEVELS = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
_COLOUR_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class MainWindow(QMainWindow):
    closed = Signal()
    damage_detected = Signal(DamagedLibraryError)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.action_registry = actions = ActionRegistry(self)
        self._apply_theme()  # first, because restyling existing widgets is much slower
        self.browser = MailBrowser(workspace, actions)
        self.welcome_page: WelcomePage | None = None
        self.status_bar = StatusBar(workspace, actions)
        self._triage_controller = TriageController(workspace, actions, self.browser)
        self._import_export_controller = ImportExportController(workspace, actions, self.browser)
        self._notifier = DesktopNotifier(workspace, actions, self)
        self._page_stack = QStackedWidget()
        self._page_stack.addWidget(self._create_browser_page())
        self.setCentralWidget(self._page_stack)
        self.setStatusBar(self.status_bar)
        self.setWindowTitle("Strive")
        self.setAcceptDrops(True)
        self._connect_signals()
        self._restore_settings()
        self.browser.navigate_to(navigation.NEEDS_ACTION)
        self.browser.refresh_counts()
        self.browser.focus_list()
        self._update_current_page()

    def import_paths(self, paths: Sequence[Path]) -> None:
        self.workspace.background_jobs.import_paths(paths)

    def report_error(self, error: Exception) -> None:
        if isinstance(error, DamagedLibraryError):
            self.damage_detected.emit(error)
        elif all(
            str(error) != dialog.text_label.text() for dialog in self.findChildren(BaseDialog)
        ):
            show_message_dialog(self, "That did not work", str(error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _get_dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the source
            event.accept()
            self._set_drop_target_hovered(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._set_drop_target_hovered(False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._set_drop_target_hovered(False)
        self.import_paths(_get_dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace.is_saving:  # stay open, so that a failed write can still be reported
            event.ignore()
            QTimer.singleShot(50, self, self._retry_close)
            return
        settings = self.workspace.settings
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("sidebar", self.browser.saveState())
        settings.setValue("panes", self.browser.pane_splitter.saveState())
        settings.setValue("why", self.action_registry["why"].isChecked())
        self._import_export_controller.close()
        self.closed.emit()

    def _retry_close(self) -> None:
        """Close the window, unless a dialog is open, as it is after a failed write."""
        if not self.findChildren(BaseDialog):
            self.close()

    def _create_browser_page(self) -> QWidget:
        import_button = create_button("Import", lambda: None)
        import_button.setMenu(
            self.action_registry.create_menu(
                self, "import_file", "import_directory", None, "sources"
            )
        )
        title_label = create_label("Strive", scale=1.25, weight=theme.BOLD)
        title_label.setFixedWidth(165)
        search_box = self.browser.search_box
        search_box.setMaximumWidth(640)
        toolbar = create_row(
            title_label, search_box, STRETCH, import_button, margins=(18, 6, 14, 9)
        )
        toolbar.setStretchFactor(search_box, 4)
        page = create_column(create_panel(toolbar, "bar"), self.browser, spacing=0)
        page.setStretchFactor(self.browser, 1)
        return create_panel(page)

    def _connect_signals(self) -> None:
        workspace = self.workspace
        actions = self.action_registry
        undo_stack = self.workspace.undo_stack
        workspace.library_changed.connect(self._update_current_page)
        workspace.library_changed.connect(self.browser.refresh)
        workspace.failed.connect(self.report_error)
        workspace.toast_requested.connect(self.status_bar.show_toast)
        workspace.background_jobs.failed.connect(self.report_error)
        workspace.background_jobs.state_changed.connect(self._update_current_page)
        workspace.background_jobs.import_runner.became_idle.connect(self.browser.refresh)
        workspace.background_jobs.import_cancelled.connect(
            partial(self.status_bar.show_toast, "Stopped. The rest is read when Strive next opens.")
        )
        self.browser.reader_pane.thread_view.hint_changed.connect(self.status_bar.show_hint)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._reapply_theme)
        undo_stack.canUndoChanged.connect(actions["undo"].setEnabled)
        undo_stack.canRedoChanged.connect(actions["redo"].setEnabled)
        actions.set_enabled(["undo", "redo"], False)
        actions.connect_group_handler("theme", self._set_theme)
        actions.connect_handlers(
            {
                "sources": lambda: list_editors.SourcesDialog(self, workspace).open(),
                "addresses": lambda: list_editors.AddressesDialog(self, workspace).open(),
                "rules": lambda: list_editors.RulesDialog(self, workspace).open(),
                "quit": self.close,
                "undo": undo_stack.undo,
                "redo": undo_stack.redo,
                "zoom_in": partial(self._step_zoom, 1),
                "zoom_out": partial(self._step_zoom, -1),
                "zoom_reset": partial(self._set_zoom, 1.0),
                "shortcuts": partial(help_dialogs.show_shortcuts_dialog, self),
                "about": partial(help_dialogs.show_about_dialog, self),
            }
        )

    def _restore_settings(self) -> None:
        get_setting = self.workspace.get_setting
        if not self.restoreGeometry(get_setting("geometry", QByteArray())):
            self.resize(self.screen().availableSize().boundedTo(_DEFAULT_SIZE))
        self.browser.restoreState(get_setting("sidebar", QByteArray()))
        self.browser.pane_splitter.restoreState(get_setting("panes", QByteArray()))
        self.action_registry["why"].setChecked(get_setting("why", False))
        self._set_zoom(min(_ZOOM_LEVELS, key=lambda zoom: abs(zoom - get_setting("zoom", 1.0))))
        self.browser.apply_theme()

    def _update_current_page(self) -> None:
        is_empty = not (
            self.workspace.background_jobs.is_importing
            or queries.get_max_message_id(self.workspace.library)
        )
        self.action_registry.set_enabled(_ACTIONS_REQUIRING_MAIL, not is_empty)
        if is_empty and self.welcome_page is None:
            self.welcome_page = WelcomePage(self.action_registry, self.import_paths)
            self._page_stack.setCurrentIndex(self._page_stack.addWidget(self.welcome_page))
            self.welcome_page.setFocus()
        elif self.welcome_page and not is_empty:
            self._page_stack.removeWidget(self.welcome_page)
            self.welcome_page.deleteLater()
            self.welcome_page = None
            self.action_registry["go:action"].trigger()

    def _set_drop_target_hovered(self, is_hovered: bool) -> None:
        if self.welcome_page:
            set_style_property(self.welcome_page.drop_target, "hovered", is_hovered)

    def _step_zoom(self, offset: int) -> None:
        index = _ZOOM_LEVELS.index(self.browser.reader_pane.thread_view.zoom) + offset
        self._set_zoom(_ZOOM_LEVELS[min(max(index, 0), len(_ZOOM_LEVELS) - 1)])

    def _set_zoom(self, zoom: float) -> None:
        self.workspace.settings.setValue("zoom", zoom)
        self.browser.set_zoom(zoom)

    def _set_theme(self, theme_name: str) -> None:
        self.workspace.settings.setValue("look", theme_name)
        self._reapply_theme()

    def _apply_theme(self) -> None:
        theme_name = self.workspace.get_setting("look", "system")
        style_hints = QGuiApplication.styleHints()
        self.action_registry[
            f"theme:{theme_name if theme_name in _COLOUR_SCHEMES else 'system'}"
        ].setChecked(True)
        # The colour scheme sets the title bar.
        style_hints.setColorScheme(_COLOUR_SCHEMES.get(theme_name, Qt.ColorScheme.Unknown))
        theme.apply_theme(
            self, _COLOUR_SCHEMES.get(theme_name, style_hints.colorScheme()) == Qt.ColorScheme.Dark
        )
        self.action_registry.update_icons()

    def _reapply_theme(self) -> None:
        self._apply_theme()
        self.browser.apply_theme()


def _get_dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
