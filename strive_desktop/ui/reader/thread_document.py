"""A rich-text document that maps its positions to offsets in message texts.

It is built with a cursor, so message text is never parsed as markup.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from strive_desktop.mail.message import Span
from strive_desktop.ui import theme
from strive_desktop.ui.utf16 import count_utf16_units, utf16_to_index

# Qt interprets these characters instead of displaying them. One space each preserves offsets.
_CONTROL_CHARACTER_TABLE = dict.fromkeys(
    [*range(9), *range(10, 32), 0x2029, 0xFDD0, 0xFDD1, 0xFFFC], " "
)


class MessageSpan(NamedTuple):
    message_id: int
    span: Span


class DocumentAnchor(NamedTuple):
    hint: str
    on_activate: Callable[[], object]
    url: str = ""


class BlockDecoration(NamedTuple):
    """What to paint in the gutter beside a block."""

    kind: str  # "avatar", "quote", or the name of an icon
    sender_name: str = ""
    has_separator: bool = False  # a horizontal line above the block


class _TextRun(NamedTuple):
    position: int
    message_id: int
    start: int
    text: str


class ThreadDocument(QTextDocument):
    def __init__(self, zoom: float, parent: QObject) -> None:
        super().__init__(parent)
        self.zoom = zoom
        self.gutter_width = round(42 * zoom)
        self.anchors: list[DocumentAnchor] = []
        self.decorations: dict[int, BlockDecoration] = {}  # by block number
        self.heading_positions: dict[int, int] = {}  # by message id
        self._runs: list[_TextRun] = []
        self._cursor = QTextCursor(self)
        self._block_count = 0
        self.setUndoRedoEnabled(False)
        self.setDocumentMargin(0)
        self.setDefaultFont(theme.get_font(zoom))

    def create_format(
        self, colour: str, scale: float = 1.0, weight: QFont.Weight = QFont.Weight.Normal
    ) -> QTextCharFormat:
        char_format = QTextCharFormat()
        char_format.setFont(theme.get_font(scale * self.zoom, weight))
        char_format.setForeground(QColor(colour))
        return char_format

    def create_anchor_format(
        self, char_format: QTextCharFormat, anchor: DocumentAnchor
    ) -> QTextCharFormat:
        """Register `anchor`. Its href is only an index, so Qt has no URL to open or load."""
        anchor_format = QTextCharFormat(char_format)
        anchor_format.setAnchor(True)
        anchor_format.setAnchorHref(f"#{len(self.anchors)}")
        self.anchors.append(anchor)
        return anchor_format

    def get_anchor(self, href: str) -> DocumentAnchor | None:
        return self.anchors[int(href[1:])] if href else None

    def append_block(
        self,
        top_margin: int,
        decoration: BlockDecoration | None = None,
        line_height_percent: int = 100,
        wrap: bool = True,
    ) -> None:
        block_format = QTextBlockFormat()
        block_format.setTopMargin(top_margin * self.zoom)
        block_format.setLeftMargin(
            self.gutter_width + 14 * (decoration is not None and decoration.kind == "quote")
        )
        block_format.setLineHeight(
            line_height_percent, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value
        )
        block_format.setNonBreakableLines(not wrap)
        if self._block_count:
            self._cursor.insertBlock(block_format, QTextCharFormat())
        else:
            self._cursor.setBlockFormat(block_format)
        if decoration:
            self.decorations[self._block_count] = decoration
        self._block_count += 1

    def record_heading_position(self, message_id: int) -> None:
        self.heading_positions[message_id] = self._cursor.position()

    def append_text(self, text: str, char_format: QTextCharFormat) -> None:
        self._cursor.insertText(text.translate(_CONTROL_CHARACTER_TABLE), char_format)

    def append_message_text(
        self, message_id: int, start: int, text: str, char_format: QTextCharFormat
    ) -> None:
        """Append `text`, which maps one to one to the message's characters from `start`."""
        self._runs.append(_TextRun(self._cursor.position(), message_id, start, text))
        self.append_text(text, char_format)

    def map_to_message_span(self, start_position: int, end_position: int) -> MessageSpan | None:
        """Return the message text between two document positions, within the first message."""
        first_run_index = max(
            bisect_right(self._runs, start_position, key=lambda run: run.position) - 1, 0
        )
        overlaps = []
        for run in self._runs[first_run_index:]:
            if run.position >= end_position:
                break
            start = utf16_to_index(run.text, max(start_position - run.position, 0))
            selected_text = run.text[start : utf16_to_index(run.text, end_position - run.position)]
            if stripped_text := selected_text.strip():
                start += run.start + selected_text.index(stripped_text)
                overlaps.append(
                    MessageSpan(run.message_id, Span(start, start + len(stripped_text)))
                )
        spans = [span for message_id, span in overlaps if message_id == overlaps[0].message_id]
        return (
            MessageSpan(overlaps[0].message_id, Span(spans[0].start, spans[-1].end))
            if spans
            else None
        )

    def map_to_cursor(self, message_span: MessageSpan) -> QTextCursor | None:
        """Return a cursor that selects the rendered part of `message_span`, if any."""
        message_id, (start, end) = message_span
        runs = [
            run
            for run in self._runs
            if run.message_id == message_id
            and run.start < end
            and start < run.start + len(run.text)
        ]
        if not runs:
            return None
        first_run, last_run, cursor = runs[0], runs[-1], QTextCursor(self)
        cursor.setPosition(
            first_run.position
            + count_utf16_units(first_run.text[: max(start - first_run.start, 0)])
        )
        end_position = last_run.position + count_utf16_units(last_run.text[: end - last_run.start])
        cursor.setPosition(end_position, QTextCursor.MoveMode.KeepAnchor)
        return cursor
