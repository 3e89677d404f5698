"""Samples of messages for training and active learning.

Ordering by fingerprint gives a pseudo-random sample that is the same on every call.
"""

from strive_desktop.storage.database import Library
from strive_desktop.storage.schema import IS_ACTION

_IS_UNLABELLED = """NOT mine AND present AND readable AND verdict IS NULL AND NOT EXISTS (
    SELECT 1 FROM marks
    WHERE marks.fingerprint = messages.fingerprint
        AND json_extract(marks, '$.sentences') IS NOT NULL)"""


def sample_received_ids(library: Library, count: int) -> list[int]:
    return library.fetch_column(
        "SELECT id FROM messages WHERE NOT mine ORDER BY fingerprint LIMIT ?", (count,)
    )


def sample_unlabelled_ids(library: Library, random_count: int, borderline_count: int) -> list[int]:
    """Return the ids of received messages that no label or rule covers.

    `random_count` are random, and `borderline_count` on each side of the threshold are nearest it.
    """
    selections = (
        ("ORDER BY fingerprint", random_count),
        (f"AND {IS_ACTION} ORDER BY rank", borderline_count),
        (f"AND NOT {IS_ACTION} ORDER BY rank DESC", borderline_count),
    )
    return sorted(
        {
            *library.fetch_column(
                f"SELECT id FROM messages WHERE {_IS_UNLABELLED} {clause} LIMIT ?", (limit,)
            )
            for clause, limit in selections
        }
    )


def sample_labels(library: Library, limit: int) -> dict[int, bool]:
    """Return the labels of at most `limit` labelled messages, by id."""
    rows = library.fetch_rows(
        "SELECT id, label FROM marks CROSS JOIN messages USING (fingerprint)"
        " WHERE label IS NOT NULL LIMIT ?",
        (limit,),
    )
    return {message_id: bool(label) for message_id, label in rows}
