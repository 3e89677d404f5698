"""A list model that holds only message ids, and loads each row when it is painted."""

from typing import NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from strive_desktop.services import queries
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, MessageSummary, View
from strive_desktop.ui import formatters

type ModelIndex = QModelIndex | QPersistentModelIndex

_MAX_PREVIEW_CHARS = 260
_MATCH_CONTEXT_CHARS = 40  # before a search match
_MAX_CACHED_ITEMS = 500


class MessageListItem(NamedTuple):
    summary: MessageSummary
    correspondent: str
    subject: str
    preview: str
    message_count: int  # the number of messages that the row represents


class MessageListModel(QAbstractListModel):
    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self.ids: list[int] = []
        self.query = ListQuery(View.ALL)
        self.search_pattern = queries.compile_search_pattern("")
        self._item_cache: dict[int, MessageListItem | None] = {}

    def set_rows(self, query: ListQuery, ids: list[int]) -> None:
        self._item_cache.clear()
        self.query = query
        self.search_pattern = queries.compile_search_pattern(query.search)
        if ids is not self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()

    def get_item(self, message_id: int) -> MessageListItem | None:
        """Return the item of `message_id`, or None if the message has been deleted."""
        if message_id not in self._item_cache:
            if len(self._item_cache) > _MAX_CACHED_ITEMS:
                self._item_cache.clear()
            row = queries.load_row(self._library, self.query, message_id)
            self._item_cache[message_id] = row and self._create_item(*row)
        return self._item_cache[message_id]

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.ids)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.AccessibleTextRole and (
            item := self.get_item(self.ids[index.row()])
        ):
            due = formatters.format_due_date(item.summary.due) if item.summary.due else ""
            return ". ".join(filter(None, [item.correspondent, item.subject, item.preview, due]))
        return None

    def _create_item(self, summary: MessageSummary, message_count: int) -> MessageListItem:
        correspondent = (
            f"To {summary.recipient}" if summary.is_own and summary.recipient else summary.sender
        )
        return MessageListItem(
            summary,
            formatters.truncate_line(correspondent, 80) or "Unknown sender",
            formatters.format_subject(summary.subject),
            self._format_preview(summary),
            message_count,
        )

    def _format_preview(self, summary: MessageSummary) -> str:
        """Return the usual preview, or the context of a search match that it would not show."""
        default_preview = formatters.format_preview(summary.preview, _MAX_PREVIEW_CHARS)
        if not self.search_pattern or self.search_pattern.search(
            f"{summary.subject[:140]} {default_preview[: 2 * _MATCH_CONTEXT_CHARS]}"
        ):
            return default_preview
        if not (match := self.search_pattern.search(summary.body_prefix)):
            return default_preview
        start = summary.body_prefix.rfind(" ", 0, max(match.start() - _MATCH_CONTEXT_CHARS, 0)) + 1
        return "…" * bool(start) + formatters.format_preview(
            summary.body_prefix[start:], _MAX_PREVIEW_CHARS
        )
