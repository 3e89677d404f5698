"""Tracks which messages and text of a thread the reader shows."""

import re
from dataclasses import dataclass, field

from strive_desktop.mail.message import Span
from strive_desktop.services import queries
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, MessageSummary, StoredMessage

_INITIAL_EARLIER_COUNT, _INITIAL_LATER_COUNT = 3, 6  # messages around the current one
_RANGE_INCREMENT = 25
_MAX_INITIALLY_EXPANDED = 5
_MAX_SEARCHED_CHARS = 200_000  # a later search match is not unfolded
_UNFOLD_CHARS = 30_000  # per click


@dataclass
class ThreadViewState:
    message_id: int
    query: ListQuery
    search_pattern: re.Pattern[str] | None = None
    answer_span: Span | None = None  # the sentence that an answer quoted
    visible_range: tuple[int, int] = (_INITIAL_EARLIER_COUNT, _INITIAL_LATER_COUNT)
    toggled_ids: set[int] = field(default_factory=set)  # expanded or collapsed by the user
    unfolded_spans: dict[int, list[Span]] = field(default_factory=dict)
    all_recipients_ids: set[int] = field(default_factory=set)  # messages that show every recipient
    _initially_expanded_ids: set[int] = field(default_factory=set)

    def load_entries(self, library: Library) -> list[StoredMessage | MessageSummary | int]:
        """Return the thread in order: expanded messages, collapsed summaries and hidden counts."""
        thread_ids = queries.get_thread_ids(library, self.message_id)
        if not thread_ids:
            return []
        # Computed once, so that a refresh never collapses a message.
        if not self._initially_expanded_ids:
            row_ids = queries.get_row_message_ids(library, self.query, self.message_id)
            self._initially_expanded_ids = {self.message_id, *row_ids[-_MAX_INITIALLY_EXPANDED:]}
        current_index = thread_ids.index(self.message_id)
        earlier_count, later_count = self.visible_range
        visible_ids = (
            set(thread_ids[max(current_index - earlier_count, 0) : current_index + later_count + 1])
            | self._initially_expanded_ids
        )
        expanded = {
            message.id: message
            for message in queries.load_messages(library, self._get_expanded_ids())
        }
        entries: list[StoredMessage | MessageSummary | int] = []
        for message_id in thread_ids:
            if message_id in visible_ids:
                entries += filter(
                    None, [expanded.get(message_id) or queries.load_summary(library, message_id)]
                )
            elif entries and isinstance(entries[-1], int):
                entries[-1] += 1
            else:
                entries.append(1)
        return entries

    def get_version(self, library: Library) -> object:
        """Return a value that changes whenever `load_entries` would, without loading bodies."""
        thread_ids = queries.get_thread_ids(library, self.message_id)
        return thread_ids, queries.get_classification_versions(library, self._get_expanded_ids())

    def _get_expanded_ids(self) -> list[int]:
        return sorted(self._initially_expanded_ids ^ self.toggled_ids)

    def get_required_spans(self, message: StoredMessage) -> list[Span]:
        """Return the spans of `message` that must not be folded, in priority order."""
        match = self.search_pattern and self.search_pattern.search(
            message.text, 0, _MAX_SEARCHED_CHARS
        )
        match_spans = [Span(*match.span())] if match else []
        return (
            self.get_answer_spans(message)
            + match_spans
            + [highlight.span for highlight in message.highlights]
        )

    def get_answer_spans(self, message: StoredMessage) -> list[Span]:
        return [self.answer_span] if self.answer_span and message.id == self.message_id else []

    def toggle_message(self, message_id: int) -> None:
        self.toggled_ids ^= {message_id}

    def unfold_text(self, message_id: int, start: int) -> None:
        self.unfolded_spans.setdefault(message_id, []).append(Span(start, start + _UNFOLD_CHARS))

    def extend_visible_range(self) -> None:
        self.visible_range = (
            self.visible_range[0] + _RANGE_INCREMENT,
            self.visible_range[1] + _RANGE_INCREMENT,
        )
