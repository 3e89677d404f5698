"""The keyboard shortcut and About dialogs."""

from collections.abc import Iterable
lazy from importlib.metadata import version

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLayout, QWidget

from strive_desktop.ui import theme
from strive_desktop.ui.actions import get_action_specs
from strive_desktop.ui.dialogs.base import BaseDialog, show_message_dialog
from strive_desktop.ui.widgets import (
    STRETCH,
    ScrollPage,
    create_column,
    create_key_label,
    create_label,
    create_row,
)

_SEARCH_EXAMPLES = {
    '"next steps"': "A phrase",
    "-lunch": "Without a word",
    "from:dana": "Sender",
    "to:lee": "Recipient",
    "subject:budget": "Subject",
    "folder:inbox": "Folder",
    "after:2026-03": "Since",
    "before:2026-03-15": "Until",
    "is:open  is:unread": "State",
    "has:attachment  has:due": "Content",
}


def show_shortcuts_dialog(parent: QWidget) -> None:
    dialog, page = BaseDialog(parent, "Keys and search"), ScrollPage()
    columns = create_row(
        create_column(_create_menu_section("&Message"), 10, _create_menu_section("&Edit"), STRETCH),
        create_column(_create_menu_section("&Go"), 10, _create_menu_section("&View"), STRETCH),
        create_column(
            _create_menu_section("&File"),
            10,
            _create_menu_section("&Help"),
            10,
            _create_section("Search", _SEARCH_EXAMPLES.items()),
            STRETCH,
        ),
        spacing=36,
        margins=(0, 0, 12, 0),
    )
    page.set_content(columns)
    dialog.build_layout(page)
    preferred_size = QSize(68, 48) * theme.get_font().pixelSize()
    dialog.resize(preferred_size.boundedTo(parent.screen().availableSize() - QSize(40, 60)))
    dialog.open()


def show_about_dialog(parent: QWidget) -> None:
    text = (
        "Strive ranks your mail by what it asks of you, and learns from your labels. "
        "It never uses the network, and never changes a mailbox."
    )
    show_message_dialog(parent, f"Strive {version('strive-desktop')}", text)


def _create_menu_section(title: str) -> QLayout:
    native_format = QKeySequence.SequenceFormat.NativeText
    shortcuts = (
        (
            QKeySequence(spec.shortcuts.split()[0]).toString(native_format),
            spec.text.removesuffix("…"),
        )
        for spec in get_action_specs(title)
        if spec.shortcuts
    )
    return _create_section(title.lstrip("&"), shortcuts)


def _create_section(title: str, shortcuts: Iterable[tuple[str, str]]) -> QLayout:
    rows = (
        create_row(create_label(text), STRETCH, create_key_label(key)) for key, text in shortcuts
    )
    return create_column(create_label(title, "muted", 0.92, theme.BOLD), *rows, spacing=4)
