"""Queries that retrieve the messages from which a question is answered."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_json
from strive_desktop.storage.search_query import SearchQuery

# An answer is never taken from the recipients, quoted history or signatures.
_SEARCH_COLUMNS = "{subject sender authored}"
_SENTENCE_COUNT = "length(sentences) / 8"  # an encoded span has 8 bytes


class RelatedMessage(NamedTuple):
    id: int
    thread_id: int
    subject_key: int  # 0 for a message without a subject
    timestamp: int
    sentence_count: int


def find_ids_with_words(library: Library, words: Sequence[str], max_id: int) -> list[int]:
    """Return the IDs, up to `max_id`, of the messages that contain any of `words`."""
    parameters = [_build_match_expression(words), max_id]
    return _fetch_ids(library, "search", "search MATCH ? AND rowid <= ?", parameters)


def find_filtered_ids(library: Library, query: SearchQuery) -> list[int]:
    """Return the IDs of the messages that satisfy the operators of `query`."""
    return _fetch_ids(library, "messages", _build_filter(query), query.parameters)


def find_latest_ids(library: Library, query: SearchQuery, limit: int) -> list[int]:
    """Return up to `limit` IDs that satisfy the operators of `query`, newest first."""
    return library.fetch_column(
        f"SELECT id FROM messages WHERE {_build_filter(query)} ORDER BY date DESC, id DESC LIMIT ?",
        [*query.parameters, limit],
    )


def fetch_bm25_scores(
    library: Library, terms: Sequence[Sequence[str]], ids: Sequence[int]
) -> dict[int, float]:
    """Return the BM25 score of each of `ids` for `terms`, each given as its word forms."""
    # The unary plus keeps FTS5 from running the whole query again for each row.
    return dict(
        library.fetch_rows(
            "SELECT rowid, -bm25(search, 2, 0.5, 0, 1, 0) FROM search"
            f" WHERE search MATCH ? AND +rowid {IN_LIST}",
            (_build_match_expression(list(chain.from_iterable(terms))), encode_json(ids)),
        )
    )


def count_thread_sentences(library: Library, message_id: int) -> dict[int, int]:
    """Return the sentence count of each message in the thread of `message_id`."""
    return dict(
        library.fetch_rows(
            f"SELECT id, {_SENTENCE_COUNT} FROM messages CROSS JOIN bodies USING (id)"
            " WHERE thread = (SELECT thread FROM messages WHERE id = ?)",
            (message_id,),
        )
    )


def find_related_messages(
    library: Library, query: SearchQuery, ids: Sequence[int]
) -> list[RelatedMessage]:
    """Return the messages that share a thread or a subject with one of `ids`, oldest first.

    Only messages that satisfy the operators of `query` are returned.
    """
    rows = library.fetch_rows(
        f"""
        WITH hit AS (SELECT thread, coalesce(topic, 0) AS topic FROM messages WHERE id {IN_LIST})
        SELECT id, thread, coalesce(topic, 0), date, (
            SELECT {_SENTENCE_COUNT} FROM bodies WHERE bodies.id = messages.id)
        FROM messages
        WHERE {_build_filter(query)} AND (
            +thread IN (SELECT thread FROM hit) OR coalesce(topic, 0) IN (SELECT topic FROM hit))
        ORDER BY +date, id
        """,
        [encode_json(ids), *query.parameters],
    )
    return list(map(RelatedMessage._make, rows))


def _build_match_expression(words: Sequence[str]) -> str:
    alternatives = " OR ".join(f'"{word}"' for word in words)
    return f"{_SEARCH_COLUMNS} : ({alternatives})"


def _build_filter(query: SearchQuery) -> str:
    return " AND ".join(query.conditions) or "1"


def _fetch_ids(
    library: Library, table: str, condition: str, parameters: Sequence[object]
) -> list[int]:
    # One JSON value: creating a Python row for each of 100,000 IDs takes several times as long.
    sql = f"SELECT json_group_array(rowid) FROM {table} WHERE {condition}"
    return list(json.loads(library.fetch_value(sql, parameters)))
