"""The read-only queries of the front ends. Those that need no composition are re-exported."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from strive_desktop.sources.discovery import DiscoveredMailbox, find_mailboxes
from strive_desktop.storage.annotation_store import get_rules
from strive_desktop.storage.database import Library
from strive_desktop.storage.identities import get_own_addresses
from strive_desktop.storage.list_queries import (
    ListQuery,
    Order,
    View,
    count_rows,
    get_newest_timestamp,
    get_row_message_ids,
    list_message_ids,
)
from strive_desktop.storage.messages import (
    StoredMessage,
    get_max_message_id,
    get_thread_ids,
    iter_messages,
    load_message,
    load_messages,
    resolve_message_id,
)
from strive_desktop.storage.search_query import parse_search_query
from strive_desktop.storage.source_store import (
    count_messages_by_folder,
    count_source_messages,
    get_message_folders,
    list_sources,
)
from strive_desktop.storage.summaries import (
    MessageSummary,
    get_classification_versions,
    load_summary,
)

__all__ = [
    "DiscoveredMailbox",
    "ListQuery",
    "ListRow",
    "MessageSummary",
    "Order",
    "StoredMessage",
    "View",
    "compile_search_pattern",
    "count_messages_by_folder",
    "count_older_rows",
    "count_rows",
    "count_source_messages",
    "expand_rows",
    "filter_unlabelled",
    "find_mailboxes",
    "get_classification_versions",
    "get_max_message_id",
    "get_message_folders",
    "get_newest_timestamp",
    "get_own_addresses",
    "get_row_message_ids",
    "get_rules",
    "get_thread_ids",
    "iter_messages",
    "list_message_ids",
    "list_replied_ids",
    "list_sources",
    "load_message",
    "load_messages",
    "load_row",
    "load_summary",
    "load_unanswered_todos",
    "narrow_to_replied",
    "resolve_message_id",
]

_MAX_MERGED_MESSAGES = 8


class ListRow(NamedTuple):
    summary: MessageSummary  # with the highlights, due date and reply state of all its messages
    message_count: int


def load_row(library: Library, query: ListQuery, message_id: int) -> ListRow | None:
    """Return the row of `message_id` in `query`, or None if the message has been deleted."""
    if not (summary := load_summary(library, message_id)):
        return None
    ids = get_row_message_ids(library, query, message_id)
    other_ids = [i for i in ids[-_MAX_MERGED_MESSAGES:] if i != message_id]
    members = [summary, *_load_summaries(library, other_ids)]
    texts = dict.fromkeys(member.highlight_text for member in members if member.highlight_text)
    merged = summary._replace(
        highlight_text=" ".join(texts),
        due=min((member.due for member in members if member.due), default=None),
        has_reply=all(member.has_reply for member in members),
    )
    return ListRow(merged, len(ids))


def expand_rows(library: Library, query: ListQuery, row_ids: Iterable[int]) -> list[int]:
    """Return the ids of all the messages that the rows with `row_ids` represent in `query`."""
    return list(dict.fromkeys(*get_row_message_ids(library, query, row) for row in row_ids))


def count_older_rows(library: Library, query: ListQuery) -> int:
    """Return the number of rows that the period of `query` excludes."""
    if not query.days:
        return 0
    return count_rows(library, replace(query, days=None)) - count_rows(library, query)


def narrow_to_replied(query: ListQuery) -> ListQuery:
    return replace(query, search=f"is:replied {query.search}")


def list_replied_ids(library: Library, query: ListQuery) -> list[int]:
    """Return the replied messages of `query` one by one: a thread may also have a later request."""
    return list_message_ids(library, replace(narrow_to_replied(query), by_thread=False))


def filter_unlabelled(library: Library, ids: Iterable[int]) -> list[int]:
    return [summary.id for summary in _load_summaries(library, ids) if summary.label is None]


def load_unanswered_todos(library: Library, ids: Iterable[int]) -> list[MessageSummary]:
    """Return those of `ids` that are open requests to the user, with no reply yet."""
    return [
        summary
        for summary in _load_summaries(library, ids)
        if summary.is_open and not (summary.is_own or summary.has_reply)
    ]


def compile_search_pattern(search: str) -> re.Pattern[str] | None:
    return parse_search_query(search).compile_pattern()


def _load_summaries(library: Library, ids: Iterable[int]) -> list[MessageSummary]:
    return [summary for i in ids if (summary := load_summary(library, i))]
