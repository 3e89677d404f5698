"""Drives the real main window with key and mouse events."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from strive_desktop.storage import messages
from strive_desktop.ui import theme
from strive_desktop.ui.dialogs.base import BaseDialog
from strive_desktop.ui.main_window import MainWindow
from strive_desktop.ui.workspace import Workspace

TIMEOUT_MS = 60_000


class WindowDriver:
    def __init__(self, qtbot, library_directory):
        self._qtbot = qtbot
        self.workspace = Workspace(library_directory)
        self.window = MainWindow(self.workspace)
        self.browser, self.reader_pane = self.window.browser, self.window.browser.reader_pane
        self.window.resize(1024, 640)
        self.window.show()
        self._activate_window()
        self.wait_for_workers()

    def close(self):
        if self.window:
            self.window.close()
            self.wait_until(lambda: not self.window.isVisible())
            self.workspace.close()
            self.window.deleteLater()
            self.window = None

    def wait_until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)

    def wait_for_workers(self):
        """Wait for foreground work, which excludes imports and training."""
        self.wait_until(lambda: not self.workspace.is_busy)

    def wait_for_jobs(self):
        self.wait_until(
            lambda: not (self.workspace.background_jobs.is_busy or self.workspace.is_busy)
        )

    def press_keys(self, *keys, wait=True):
        for key in keys:
            target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
            QTest.keySequence(target, QKeySequence(key))
            if wait:
                self.wait_for_workers()

    def type_text(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.wait_for_workers()

    def enter_search(self, text):
        self.press_keys("Ctrl+F")
        self.type_text(text)

    def trigger_action(self, action_name):
        self.window.action_registry[action_name].trigger()
        self.wait_for_workers()

    def select_menu_item(self, text):
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(action for action in menu.actions() if text in action.text()))
        self.press_keys("Return")
        self._activate_window()

    def click_button(self, text, parent=None):
        buttons = (parent or self.window).findChildren(QPushButton)

        def is_match(button):
            return button.isVisible() and button.text().startswith(text)

        self.wait_until(lambda: any(map(is_match, buttons)))
        QTest.mouseClick(next(filter(is_match, buttons)), Qt.MouseButton.LeftButton)
        self.wait_for_workers()

    def wait_for_dialog(self):
        self.wait_until(lambda: isinstance(QApplication.activeModalWidget(), BaseDialog))
        return QApplication.activeModalWidget()

    def close_dialog(self, button_text="Close"):
        """Click `button_text` in the modal dialog, and return the dialog's text."""
        dialog = self.wait_for_dialog()
        text = dialog.text_label.text()
        self.click_button(button_text, dialog)
        self._activate_window()
        return text

    def accept_next_save_dialog(self, path):
        def accept_dialog():
            dialog = QApplication.activeModalWidget()
            dialog.selectFile(str(path))
            QFileDialog.accept(dialog)

        QTimer.singleShot(0, accept_dialog)

    def locate_text(self, text):
        view = self.reader_pane.thread_view
        cursor = QTextCursor(view.document().find(text))
        assert cursor.hasSelection(), text
        cursor.setPosition(cursor.selectionStart() + 2)
        return view.cursorRect(cursor).center() + QPoint(1, 0)

    def click_text(self, text):
        viewport = self.reader_pane.thread_view.viewport()
        QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=self.locate_text(text))
        self.wait_for_workers()

    @property
    def listed_names(self):
        ids = self.browser.current_pane.list_view.list_model.ids
        return [
            message.internet_message_id
            for message in messages.load_messages(self.workspace.library, ids)
        ]

    @property
    def current_item(self):
        pane = self.browser.current_pane
        return pane.list_view.list_model.get_item(pane.get_current_id())

    @property
    def current_name(self):
        return self.reader_pane.message and self.reader_pane.message.internet_message_id

    @property
    def reader_text(self):
        return self.reader_pane.thread_view.toPlainText()

    @property
    def highlights(self):
        return self.get_texts_with_background(theme.get_colours().highlight)

    def get_texts_with_background(self, colour):
        """Return the runs of the reader's text whose background is `colour`."""
        texts, block, end = [], self.reader_pane.thread_view.document().begin(), None
        while block.isValid():
            for fragment in (iterator.fragment() for iterator in block):
                if fragment.charFormat().background().color().name() == colour:
                    prefix = texts.pop() if fragment.position() == end else ""
                    texts.append(prefix + fragment.text())
                    end = fragment.position() + fragment.length()
            block = block.next()
        return texts

    def _activate_window(self):
        if not QApplication.activeModalWidget():
            self.window.activateWindow()
            self.wait_until(self.window.isActiveWindow)
