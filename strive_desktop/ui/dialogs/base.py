"""The base class of all dialogs, and the message and confirmation dialogs."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from strive_desktop.ui import theme
from strive_desktop.ui.widgets import (
    STRETCH,
    LayoutItem,
    create_button,
    create_column,
    create_label,
    create_row,
)


class BaseDialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, text: str = "") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.text_label = create_label(text, "muted", wrap=True)
        self.text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def build_layout(
        self, *body: LayoutItem, extra_buttons: tuple[LayoutItem, ...] = (), confirm_text: str = ""
    ) -> None:
        """Lay out `body` above Cancel and `confirm_text`, or above Close if that is empty."""
        heading = create_label(self.windowTitle(), scale=1.25, weight=theme.BOLD, wrap=True)
        default_button = create_button(confirm_text or "Close", self.accept, "primary")
        closing_buttons = (
            [create_button("Cancel", self.reject), default_button]
            if confirm_text
            else [default_button]
        )
        header = [heading, self.text_label] if self.text_label.text() else [heading]
        button_row = create_row(*extra_buttons, STRETCH, *closing_buttons)
        self.setLayout(
            create_column(*header, *body, 4, button_row, spacing=12, margins=(24, 22, 24, 20))
        )
        default_button.setDefault(True)
        next((item for item in body if isinstance(item, QWidget)), default_button).setFocus()
        width = max(self.sizeHint().width(), self.minimumWidth())
        self.resize(width, self.heightForWidth(width))


def show_message_dialog(parent: QWidget, title: str, text: str, details: str = "") -> None:
    dialog = BaseDialog(parent, title, text)
    details_view = QPlainTextEdit(details, readOnly=True) if details else None
    if details_view:
        details_view.setAccessibleName("Details")
        details_view.setMinimumWidth(560)
    dialog.build_layout(*filter(None, [details_view]))
    dialog.open()


def show_confirmation_dialog(
    parent: QWidget, title: str, text: str, confirm_text: str, on_confirm: Callable[[], object]
) -> None:
    dialog = BaseDialog(parent, title, text)
    dialog.build_layout(confirm_text=confirm_text)
    dialog.accepted.connect(on_confirm)
    dialog.open()
