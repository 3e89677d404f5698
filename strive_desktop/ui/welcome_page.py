"""The page that is shown while the library is empty."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

from strive_desktop.bundled import SAMPLE_MAILBOX
from strive_desktop.services.queries import DiscoveredMailbox, find_mailboxes
from strive_desktop.ui import theme
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    IconWidget,
    ScrollPage,
    centre_label,
    create_button,
    create_column,
    create_label,
    create_panel,
    create_row,
)

_MAX_LISTED_MAILBOXES = 8


class WelcomePage(ScrollPage):
    def __init__(
        self, actions: ActionRegistry, import_paths: Callable[[Sequence[Path]], None]
    ) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._import_paths = import_paths
        logo = centre_label(QLabel())
        logo.setPixmap(QApplication.windowIcon().pixmap(72, 72))
        mailbox_cards = [
            self._create_mailbox_card(mailbox)
            for mailbox in find_mailboxes()[:_MAX_LISTED_MAILBOXES]
        ]
        heading = (
            [create_label("On this computer", "muted", 0.92, theme.BOLD)] if mailbox_cards else []
        )
        file_button = actions.create_button("import_file", "Choose a file…", "")
        directory_button = actions.create_button("import_directory", "Choose a folder…", "")
        formats = "mbox, Maildir, Thunderbird, Apple Mail, Gmail Takeout, .eml or .msg"
        self.drop_target = create_panel(
            create_column(
                create_row(STRETCH, IconWidget("import", 30), STRETCH),
                centre_label(create_label("Drop a mailbox here", scale=1.08, weight=theme.MEDIUM)),
                centre_label(create_label(formats, "muted", wrap=True)),
                4,
                create_row(STRETCH, file_button, directory_button, STRETCH),
                spacing=6,
                margins=(20, 20, 20, 22),
            ),
            "drop",
        )
        self.sample_button = create_button(
            "Try the sample mailbox", partial(import_paths, [SAMPLE_MAILBOX]), "link"
        )
        privacy_note = "Your mail stays on this computer, and Strive never changes a mailbox."
        content = create_panel(
            create_column(
                logo,
                centre_label(
                    create_label("See what your mail asks of you", scale=1.9, weight=theme.BOLD)
                ),
                centre_label(create_label(privacy_note, "muted", 1.06, wrap=True)),
                12,
                *heading,
                *mailbox_cards,
                self.drop_target,
                create_row(STRETCH, self.sample_button, STRETCH),
                spacing=10,
            )
        )
        content.setFixedWidth(560)
        self.setFocusProxy(content.findChild(QPushButton, "primary") or file_button)
        self.set_content(
            create_column(
                STRETCH, create_row(STRETCH, content, STRETCH), STRETCH, margins=(0, 12, 0, 24)
            )
        )

    def _create_mailbox_card(self, mailbox: DiscoveredMailbox) -> QWidget:
        import_button = create_button(
            "Import", partial(self._import_paths, [mailbox.path]), "primary"
        )
        import_button.setAccessibleName(f"Import {mailbox.name}")
        name_label = ElidedLabel(mailbox.name, font=theme.get_font(1.0, theme.BOLD))
        text_column = create_column(name_label, ElidedLabel(str(mailbox.path), "muted"), spacing=1)
        return create_panel(
            create_row(text_column, import_button, margins=(16, 10, 12, 10)), "card"
        )
