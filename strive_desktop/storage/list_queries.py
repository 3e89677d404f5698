"""List queries: the members and order of each view."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum

from strive_desktop.storage import messages, search_query
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import HAS_REPLY, IS_SNOOZED

_DAY_SECONDS = 24 * 3600
_MAX_DATE_GAP_SECONDS = 14 * _DAY_SECONDS
_MESSAGES_PER_DATE_OUTLIER = 1000


class View(StrEnum):
    NEEDS_ACTION = "action"
    WAITING = "waiting"
    SNOOZED = "snoozed"
    DONE = "done"
    ALL = "all"


class Order(StrEnum):
    SCORE = "score"
    DUE = "due"
    DATE = "date"


@dataclass(frozen=True, slots=True)
class ListQuery:
    view: View = View.NEEDS_ACTION
    search: str = ""
    order: Order = Order.SCORE
    days: int | None = None  # the period, counted back from the newest message
    folder: str | None = None  # includes its subfolders
    by_thread: bool = False  # one row for each thread: its first message in `order`


_VIEW_CONDITIONS = {
    View.NEEDS_ACTION: f"open AND mine = 0 AND NOT {IS_SNOOZED}",
    View.WAITING: f"open AND mine = 1 AND NOT {IS_SNOOZED} AND NOT {HAS_REPLY}",
    View.SNOOZED: f"open AND {IS_SNOOZED}",
    View.DONE: "done",
    View.ALL: "1",
}
_ORDER_CLAUSES = {
    Order.SCORE: "rank DESC, date DESC, id DESC",
    Order.DUE: "due NULLS LAST, rank DESC, id DESC",
    Order.DATE: "date DESC, id DESC",
}
# SQLite takes a group's other columns from the row that has its min() or max().
_THREAD_AGGREGATES = {
    Order.SCORE: "max(rank)",
    Order.DUE: "min(coalesce(due, '9') || (4 - rank))",
    Order.DATE: "max(date)",
}


def list_message_ids(library: Library, query: ListQuery, limit: int | None = None) -> list[int]:
    where, parameters = _build_where_clause(library, query)
    source = f"messages WHERE {where}"
    if query.by_thread:
        aggregate = _THREAD_AGGREGATES[query.order]
        thread = "+thread" if query.view in (View.SNOOZED, View.DONE) else "thread"
        source = f"(SELECT id, rank, date, due, {aggregate} FROM {source} GROUP BY {thread})"
    # Unary "+" disables the ordering index, whose full scan is slow for a view with few members.
    order = (
        _ORDER_CLAUSES[query.order] if query.view is View.ALL else f"+{_ORDER_CLAUSES[query.order]}"
    )
    return library.fetch_column(
        f"SELECT id FROM {source} ORDER BY {order} LIMIT ?",
        [*parameters, -1 if limit is None else limit],
    )


def count_rows(library: Library, query: ListQuery) -> int:
    where, parameters = _build_where_clause(library, query)
    counted = "DISTINCT thread" if query.by_thread else "*"
    return int(
        library.fetch_value(f"SELECT count({counted}) FROM messages WHERE {where}", parameters)
    )


def get_row_message_ids(library: Library, query: ListQuery, message_id: int) -> list[int]:
    """Return the ids that the row of `message_id` represents in `query`, oldest first."""
    if not query.by_thread:
        return [message_id]
    # Ignore the search and the period, or a thread marked done could reappear at once.
    where, parameters = _build_where_clause(library, replace(query, search="", days=None))
    return library.fetch_column(
        f"SELECT id FROM messages WHERE thread = (SELECT thread FROM messages WHERE id = ?)"
        f" AND (id = ? OR {where}) ORDER BY date, id",
        [message_id, message_id, *parameters],
    )


def get_newest_timestamp(library: Library) -> int:
    """Return the Unix time of the newest message, ignoring outliers from clocks set far ahead."""
    now = int(time.time())
    max_outliers = messages.get_max_message_id(library) // _MESSAGES_PER_DATE_OUTLIER
    dates = library.fetch_column(
        "SELECT date FROM messages WHERE date <= ? ORDER BY date DESC LIMIT ?",
        (now + _DAY_SECONDS, max_outliers + 1),
    )
    if not dates:
        return now
    # In an old archive the outliers are not in the future, but long after the other messages.
    return int(next(date for date in dates if date - dates[-1] <= _MAX_DATE_GAP_SECONDS))


def _build_where_clause(library: Library, query: ListQuery) -> tuple[str, list[object]]:
    conditions, parameters = search_query.parse_search_query(query.search).build_conditions()
    conditions.append(_VIEW_CONDITIONS[query.view])
    if query.days is not None:
        # An older message stays listed if its snooze or due date is within the period or later.
        since = get_newest_timestamp(library) - query.days * _DAY_SECONDS
        conditions.append("(date >= ? OR snoozed >= ? OR due >= date(?, 'unixepoch'))")
        parameters += [since] * 3
    if query.folder is not None:
        conditions.append(
            "id IN (SELECT message FROM copies WHERE folder = ? OR folder BETWEEN ? AND ?)"
        )
        parameters += [query.folder, f"{query.folder}/", f"{query.folder}/\U0010ffff"]
    return " AND ".join(conditions), parameters
