"""Reading stored messages."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta, timezone
from datetime import date as Date
from functools import cached_property
from itertools import batched
from typing import NamedTuple

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Address, Attachment, Flag, Link, Segment, Span, Zone
from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.storage.annotations import NO_ANNOTATIONS, Annotations, MessageKey
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, NOW, encode_list, unpack_tuples
from strive_desktop.storage.schema import IS_ACTION

_EPOCH = datetime.fromtimestamp(0, UTC)
_BATCH_SIZE = 200
_MAX_ID_DIGITS = 18  # longer numbers overflow SQLite's integers

IS_SNOOZED = f"snoozed > {NOW}"
# SQL: whether the other party has written in the thread after the current row of `messages`.
HAS_REPLY = f"""(
    (NOT messages.mine AND messages.flags & {Flag.REPLIED}) OR EXISTS (
        SELECT 1 FROM messages AS later
        WHERE later.thread = messages.thread AND later.mine = (NOT messages.mine)
            AND later.date > messages.date AND NOT later.signals & {HeaderSignal.AUTOMATIC}))"""


class Highlight(NamedTuple):
    span: Span
    text: str  # with whitespace collapsed
    score: float
    due: Date | None


@dataclass
class StoredMessage:
    """A message in the library. Fields with a leading underscore are decoded by a property."""

    id: int
    thread: int
    fingerprint: bytes
    internet_message_id: str | None
    subject: str
    text: str
    mailing_list: str
    unreadable: str | None
    score: float
    forwarded_count: int
    is_own: int  # sent by the user
    is_present: int  # still in a source
    is_action: int
    is_open: int
    has_reply: int
    _sender: str
    _sender_name: str
    _date: int
    _utc_offset: int
    _flags: int
    _signals: int
    _due: str | None
    _recipients: str
    _extras: str
    _segments: bytes
    _sentences: bytes
    _sentence_scores: bytes
    _highlights: str
    _annotations: str | None

    @property
    def key(self) -> MessageKey:
        return MessageKey(self.fingerprint, self.internet_message_id)

    @property
    def sender(self) -> Address:
        return Address(self._sender_name, self._sender)

    @property
    def date(self) -> datetime:
        """The send time, in the sender's time zone."""
        zone = timezone(timedelta(seconds=self._utc_offset))
        return (_EPOCH + timedelta(seconds=self._date + self._utc_offset)).replace(tzinfo=zone)

    @property
    def to(self) -> list[Address]:
        return [Address(*pair) for pair in json.loads(self._recipients)[0]]

    @property
    def cc(self) -> list[Address]:
        return [Address(*pair) for pair in json.loads(self._recipients)[1]]

    @property
    def reply_to(self) -> Address:
        pair = json.loads(self._extras)["reply_to"]
        return Address(*pair) if pair else self.sender

    @property
    def links(self) -> list[Link]:
        return [Link(*link) for link in json.loads(self._extras)["links"]]

    @property
    def attachments(self) -> list[Attachment]:
        return [Attachment(*item) for item in json.loads(self._extras)["attachments"]]

    @property
    def flags(self) -> Flag:
        return Flag(self._flags)

    @property
    def signals(self) -> HeaderSignal:
        return HeaderSignal(self._signals)

    @property
    def segments(self) -> list[Segment]:
        return [
            Segment(start, end, Zone(zone)) for start, end, zone in unpack_tuples(self._segments, 3)
        ]

    @cached_property
    def sentences(self) -> list[Span]:
        """The scored sentences: the authored ones, then `forwarded_count` forwarded ones."""
        return list(map(Span._make, unpack_tuples(self._sentences, 2)))

    @property
    def sentence_scores(self) -> Sequence[float]:
        return array("f", self._sentence_scores)

    @cached_property
    def highlights(self) -> list[Highlight]:
        """The requests in reading order, with the user's sentence labels applied."""
        return [
            Highlight(
                Span(start, end),
                " ".join(self.text[start:end].split()),
                score,
                due and Date.fromisoformat(due),
            )
            for start, end, score, due in json.loads(self._highlights)
        ]

    @cached_property
    def annotations(self) -> Annotations:
        if not self._annotations:
            return NO_ANNOTATIONS
        return Annotations.from_record(json.loads(self._annotations))

    @property
    def due(self) -> Date | None:
        return Date.fromisoformat(self._due) if self._due else None


# The SQL for each field of `StoredMessage` that is not the column of the same name.
_FIELD_EXPRESSIONS = {
    "id": "messages.id",
    "internet_message_id": "bodies.message_id",
    "forwarded_count": "forwarded",
    "is_own": "mine",
    "is_present": "present",
    "is_action": IS_ACTION,
    "is_open": "open",
    "has_reply": HAS_REPLY,
    "_highlights": "asks",
    "_annotations": "marks",
}
_SELECT_LIST = ", ".join(
    _FIELD_EXPRESSIONS.get(field.name, field.name.lstrip("_")) for field in fields(StoredMessage)
)


def load_messages(library: Library, ids: Iterable[int]) -> list[StoredMessage]:
    """Return the messages in the order of `ids`, omitting any that no longer exist."""
    rows = library.fetch_rows(
        f"""
        SELECT {_SELECT_LIST}
        FROM json_each(?) AS requested CROSS JOIN messages ON messages.id = requested.value
            CROSS JOIN bodies ON bodies.id = messages.id
            CROSS JOIN scores ON scores.id = messages.id
            LEFT JOIN marks USING (fingerprint)
        """,
        (encode_list(ids),),
    )
    return [StoredMessage(*row) for row in rows]


def load_message(library: Library, message_id: int) -> StoredMessage:
    if messages := load_messages(library, [message_id]):
        return messages[0]
    raise StriveError(f"There is no message {message_id} in this library.")


def iter_messages(library: Library, ids: Iterable[int]) -> Iterator[StoredMessage]:
    """Yield what `load_messages` returns, in constant memory."""
    for batch in batched(ids, _BATCH_SIZE, strict=False):
        yield from load_messages(library, batch)


def count_messages(library: Library) -> int:
    return int(library.fetch_value("SELECT count(*) FROM messages"))


def get_max_message_id(library: Library) -> int:
    """Return the highest id, or 0 for an empty library: a constant-time estimate of the count."""
    return int(library.fetch_value("SELECT max(id) FROM messages") or 0)


def get_thread_ids(library: Library, message_id: int) -> list[int]:
    """Return the ids of the messages in the thread of `message_id`, oldest first."""
    return library.fetch_column(
        "SELECT id FROM messages WHERE thread = (SELECT thread FROM messages WHERE id = ?)"
        " ORDER BY date, id",
        (message_id,),
    )


def resolve_message_id(library: Library, identifier: str) -> int:
    """Return the id of the message that `identifier`, an id or a Message-ID header, refers to."""
    is_numeric = identifier.isdecimal() and len(identifier) <= _MAX_ID_DIGITS
    if is_numeric and load_messages(library, [int(identifier)]):
        return int(identifier)
    header = identifier.strip().removeprefix("<").removesuffix(">")
    match find_by_internet_message_ids(library, [header]).get(header, []):
        case []:
            raise StriveError(f"There is no message {identifier} in this library.")
        case [message_id]:
            return message_id
        case matches:
            ids = ", ".join(map(str, matches))
            raise StriveError(f"Several messages have that Message-ID. Use an id: {ids}.")


def find_by_internet_message_ids(library: Library, headers: Iterable[str]) -> dict[str, list[int]]:
    """Return, for each Message-ID in `headers`, the ids of the messages with a copy that has it."""
    ids_by_header: dict[str, list[int]] = {}
    requested = set(headers)
    # `bodies` is slow to scan, and is needed only where the copy has left its source.
    for table, id_column in (("copies", "message"), ("bodies", "id")):
        if missing := requested - ids_by_header.keys():
            for header, message_id in library.fetch_rows(
                f"SELECT DISTINCT message_id, {id_column} FROM {table} WHERE message_id {IN_LIST}",
                (encode_list(missing),),
            ):
                ids_by_header.setdefault(header, []).append(message_id)
    return ids_by_header


def find_by_fingerprints(library: Library, fingerprints: Iterable[bytes]) -> dict[bytes, int]:
    """Return the id for each of `fingerprints` that is in the library."""
    ids: dict[bytes, int] = {}
    for batch in batched(fingerprints, _BATCH_SIZE, strict=False):
        placeholders = ",".join("?" * len(batch))
        ids.update(
            library.fetch_rows(
                f"SELECT fingerprint, id FROM messages WHERE fingerprint IN ({placeholders})", batch
            )
        )
    return ids
