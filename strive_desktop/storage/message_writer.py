"""Inserting messages into the library and its search index, and deleting them."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple, TypedDict

from strive_desktop.mail.message import Message, Segment, Zone
from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.storage import annotation_store, identities, messages, scores, threads
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_json, encode_list, pack_tuples
from strive_desktop.storage.scores import ClassificationState, ScoreColumns, StateColumns
from strive_desktop.storage.threads import ThreadKeys
lazy from strive_desktop.text.authored import Outline

_DELETE_BATCH_SIZE = 500


class _MessageColumns(StateColumns):
    fingerprint: bytes
    flags: int
    date: int
    sender: str
    mailing_list: str
    signals: int
    attached: bool
    readable: bool
    to_self: bool
    topic: int | None
    loose_reply: bool


class _BodyColumns(TypedDict):
    message_id: str | None
    sender_name: str
    subject: str
    utc_offset: int
    unreadable: str | None
    recipients: str
    segments: bytes
    sentences: bytes
    forwarded: int
    text: str
    extras: str


class _SearchColumns(TypedDict):
    subject: str
    sender: str
    recipients: str
    authored: str
    rest: str


class MessageRecord(NamedTuple):
    """A scored message encoded as rows. Workers build it, to keep work off the single writer."""

    message: _MessageColumns
    body: _BodyColumns
    scores: ScoreColumns
    search: _SearchColumns
    reference_keys: list[int]
    feature_record: bytes


def build_record(
    message: Message,
    outline: Outline,
    signals: HeaderSignal,
    thread_keys: ThreadKeys,
    feature_record: bytes,
    state: ClassificationState,
) -> MessageRecord:
    recipient_emails = {address.email for address in message.to + message.cc}
    utc_offset = message.date.utcoffset()
    extras = {
        "delivered_to": message.delivered_to,
        "reply_to": message.reply_to,
        "links": message.links,
        "attachments": message.attachments,
    }
    return MessageRecord(
        message={
            "fingerprint": message.fingerprint,
            "flags": int(message.flags),
            "date": int(message.date.timestamp()),
            "sender": message.sender.email,
            "mailing_list": message.mailing_list,
            "signals": int(signals),
            "attached": bool(message.attachments),
            "readable": not message.unreadable,
            "to_self": recipient_emails == {message.sender.email},
            "topic": thread_keys.subject,
            "loose_reply": thread_keys.needs_subject_match,
            **state.to_state_columns(),
        },
        body={
            "message_id": message.internet_message_id,
            "sender_name": message.sender.name,
            "subject": message.subject,
            "utc_offset": int(utc_offset.total_seconds()) if utc_offset else 0,
            "unreadable": message.unreadable,
            "recipients": encode_json([message.to, message.cc]),
            "segments": pack_tuples(outline.segments),
            "sentences": pack_tuples(outline.sentences),
            "forwarded": outline.forwarded_count,
            "text": message.text,
            "extras": encode_json(extras),
        },
        scores=state.to_score_columns(),
        search=_build_search_columns(message, outline.segments),
        reference_keys=thread_keys.references,
        feature_record=feature_record,
    )


def insert_messages(
    library: Library, records: Sequence[MessageRecord], source_id: int, model: scores.StoredModel
) -> tuple[list[int], list[int]]:
    """Insert the `records` that are not duplicates. Return each record's id, and the new ids."""
    fingerprints = [record.message["fingerprint"] for record in records]
    id_by_fingerprint = messages.find_by_fingerprints(library, fingerprints)
    last_id = library.fetch_value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
    new: dict[int, MessageRecord] = {}
    for fingerprint, record in zip(fingerprints, records, strict=True):
        if fingerprint not in id_by_fingerprint:
            id_by_fingerprint[fingerprint] = new_id = last_id + len(new) + 1
            new[new_id] = record
    ids = [id_by_fingerprint[fingerprint] for fingerprint in fingerprints]

    defaults = {"source": source_id, "model": model.id, "mine": False}
    library.insert_rows(
        "messages", [{"id": i, "thread": i, **defaults, **new[i].message} for i in new]
    )
    library.insert_rows("bodies", [{"id": i, **new[i].body} for i in new])
    library.insert_rows("scores", [{"id": i, **new[i].scores} for i in new])
    scores.save_feature_records(library, model, {i: new[i].feature_record for i in new})
    identities.update_ownership(library, after_id=last_id)
    threads.link_by_keys(
        library, [(i, record.reference_keys) for i, record in zip(ids, records, strict=True)]
    )
    # Last, because FTS5 flushes its buffer at every statement that opens a savepoint.
    library.insert_rows("search", [{"rowid": i, **new[i].search} for i in new])
    return ids, list(new)


def delete_messages(library: Library, ids: Sequence[int]) -> None:
    """Delete the messages. Their annotations stay, and apply again if they are re-imported."""
    annotation_store.increment_label_revision_if_labelled(library, ids)
    for batch in batched(sorted(ids), _DELETE_BATCH_SIZE, strict=False):
        # Deleting from a contentless FTS5 table requires the indexed text.
        library.insert_rows(
            "search",
            [
                {
                    "search": "delete",
                    "rowid": message.id,
                    **_build_search_columns(message, message.segments),
                }
                for message in messages.load_messages(library, batch)
            ],
        )
    library.execute(f"DELETE FROM messages WHERE id {IN_LIST}", (encode_list(ids),))


def _build_search_columns(
    message: Message | messages.StoredMessage, segments: Iterable[Segment]
) -> _SearchColumns:
    authored: list[str] = []
    rest = [attachment.name for attachment in message.attachments]
    for start, end, zone in segments:
        (authored if zone <= Zone.FORWARDED else rest).append(message.text[start:end])
    return {
        "subject": message.subject,
        "sender": " ".join(message.sender),
        "recipients": " ".join(map(" ".join, (*message.to, *message.cc))),
        "authored": " ".join(authored),
        "rest": " ".join(rest),
    }
