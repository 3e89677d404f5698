"""Thread membership. A thread is a disjoint set, identified by its lowest message id.

Sets need no special handling of reference cycles or missing parents.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from strive_desktop.storage import messages
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_list

_LAST_THREADED_ID_SETTING = "threaded up to"


class ThreadKeys(NamedTuple):
    references: list[int]  # messages that share any of these digests are in one thread
    subject: int | None  # the digest of the normalised subject
    needs_subject_match: bool  # a reply or forward that names no parent


class SubjectCandidate(NamedTuple):
    subject_key: int
    thread: int
    needs_subject_match: bool
    timestamp: int
    participants: set[str]


def link_by_keys(library: Library, keys_by_id: Sequence[tuple[int, list[int]]]) -> None:
    """Merge the thread of each message with every thread that shares one of its keys."""
    thread_by_id = dict(
        library.fetch_rows(
            f"SELECT id, thread FROM messages WHERE id {IN_LIST}",
            (encode_list(message_id for message_id, _ in keys_by_id),),
        )
    )
    stored_keys: dict[int, int] = dict(
        library.fetch_rows(
            f"SELECT key, thread FROM thread_keys WHERE key {IN_LIST}",
            (encode_list(*keys for _, keys in keys_by_id),),
        )
    )
    new_keys: dict[int, int] = {}
    pairs = []
    for message_id, keys in keys_by_id:
        thread = thread_by_id[message_id]
        pairs += [
            (thread, stored_keys.get(key) or new_keys.setdefault(key, thread)) for key in keys
        ]
    library.insert_rows(
        "thread_keys", [{"key": key, "thread": thread} for key, thread in new_keys.items()]
    )
    merge_threads(library, pairs)


def take_subject_candidates(library: Library) -> Iterator[SubjectCandidate]:
    """Return the messages of each subject that has a parentless reply, by subject and date.

    Only subjects with mail added since the previous call are included.
    """
    rows = library.fetch_rows(
        """
        SELECT topic, thread, loose_reply, date, sender, recipients
        FROM messages CROSS JOIN bodies USING (id)
        WHERE topic IN (
            SELECT topic FROM messages WHERE id > ?
            INTERSECT SELECT topic FROM messages WHERE loose_reply)
        ORDER BY topic, date, loose_reply
        """,
        (library.get_setting(_LAST_THREADED_ID_SETTING) or 0,),
    )
    library.set_setting(_LAST_THREADED_ID_SETTING, messages.get_max_message_id(library))
    return (
        SubjectCandidate(
            subject_key,
            thread,
            needs_subject_match,
            timestamp,
            {sender, *(email for _, email in chain(*json.loads(recipients)))},
        )
        for subject_key, thread, needs_subject_match, timestamp, sender, recipients in rows
    )


def merge_threads(library: Library, pairs: Iterable[tuple[int, int]]) -> None:
    """Merge each of the `pairs` of thread ids, by union-find with path compression."""
    parents: dict[int, int] = {}

    def find_root(thread: int) -> int:
        path = []
        while thread in parents:
            path.append(thread)
            thread = parents[thread]
        parents.update(dict.fromkeys(path, thread))
        return thread

    for first, second in pairs:
        if (first := find_root(first)) != (second := find_root(second)):
            parents[max(first, second)] = min(first, second)
    moves = [(find_root(thread), thread) for thread in list(parents)]
    library.execute_many("UPDATE messages SET thread = ? WHERE thread = ?", moves)
    library.execute_many("UPDATE thread_keys SET thread = ? WHERE thread = ?", moves)
