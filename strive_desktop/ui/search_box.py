"""The input for incremental search and for questions."""

import re

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from strive_desktop.ui import theme

_QUESTION_PATTERN = re.compile(
    r"(?i)(?:^|\s)(?:who|what|when|where|why|how|which|summari[sz]e)\b\S*\s+\S+\s+\S"
    r"|^(?:did|does|do|is|are|was|were|has|have|can|should)\s+\S+\s+\S"
    r"|^summari[sz]e\s+\S"
)


def is_question(text: str) -> bool:
    text = text.strip()
    return len(text) > 2 and (
        text.endswith("?") or ('"' not in text and bool(_QUESTION_PATTERN.search(text)))
    )


class SearchBox(QLineEdit):
    down_pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText("Search, or ask a question")
        self.setAccessibleName("Search")
        self.setMaxLength(2000)
        self.setAcceptDrops(False)  # the main window handles dropped mailboxes
        self._search_action = self.addAction(
            theme.create_icon("search"), QLineEdit.ActionPosition.LeadingPosition
        )
        self._clear_action = self.addAction(
            theme.create_icon("close"), QLineEdit.ActionPosition.TrailingPosition
        )
        self._clear_action.setText("Clear the search")
        self._clear_action.setVisible(False)
        self._clear_action.triggered.connect(self._clear_text)
        self.textChanged.connect(lambda text: self._clear_action.setVisible(bool(text)))

    def focus_and_select(self) -> None:
        self.setFocus()
        self.selectAll()

    def apply_theme(self) -> None:
        self._search_action.setIcon(theme.create_icon("search"))
        self._clear_action.setIcon(theme.create_icon("close"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.down_pressed.emit()
        else:
            super().keyPressEvent(event)

    def _clear_text(self) -> None:
        self.clear()
        self.textEdited.emit("")
