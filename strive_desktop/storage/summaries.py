"""Message summaries: what a list row shows, at a cost independent of the body's size."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from strive_desktop.mail.message import Flag
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_list, unpack_tuples
from strive_desktop.storage.messages import HAS_REPLY
from strive_desktop.storage.schema import IS_ACTION

_MAX_BODY_PREFIX_CHARACTERS = 6000
_MAX_HIGHLIGHTS = 3
_MAX_HIGHLIGHT_CHARACTERS = 300

IS_UNREAD = f"NOT (mine OR flags & {Flag.READ})"


class MessageSummary(NamedTuple):
    id: int
    sender: str
    recipient: str  # the first in To
    subject: str
    timestamp: int
    score: float
    label: bool | None
    is_action: bool
    is_open: bool
    done: bool
    snoozed_until: int  # Unix time, or 0
    is_own: bool
    has_reply: bool
    has_attachments: bool
    starred: bool
    unread: bool
    unreadable: str | None
    due: date | None
    highlight_text: str  # the first `_MAX_HIGHLIGHTS` highlights, joined
    body_prefix: str  # starts at the first sentence

    @property
    def preview(self) -> str:
        return self.unreadable or self.highlight_text or self.body_prefix


# The SQL for each field of `MessageSummary` that is not the column of the same name.
_FIELD_EXPRESSIONS = {
    "sender": "iif(sender_name = '', sender, sender_name)",
    "recipient": """coalesce(nullif(json_extract(recipients, '$[0][0][0]'), ''),
        json_extract(recipients, '$[0][0][1]'), '')""",
    "timestamp": "date",
    "is_action": IS_ACTION,
    "is_open": "open",
    "snoozed_until": "snoozed",
    "is_own": "mine",
    "has_reply": HAS_REPLY,
    "has_attachments": "attached",
    "starred": f"flags & {Flag.STARRED}",
    "unread": IS_UNREAD,
    "highlight_text": f"""(
        SELECT coalesce(group_concat(substr(text, json_extract(value, '$[0]') + 1, min(
            json_extract(value, '$[1]') - json_extract(value, '$[0]'),
            {_MAX_HIGHLIGHT_CHARACTERS})), ' '), '')
        FROM json_each(asks) WHERE key < {_MAX_HIGHLIGHTS})""",
    "body_prefix": f"substr(text, 1, {_MAX_BODY_PREFIX_CHARACTERS})",
}
_SELECT_LIST = ", ".join(_FIELD_EXPRESSIONS.get(name, name) for name in MessageSummary._fields)


def load_summary(library: Library, message_id: int) -> MessageSummary | None:
    rows = library.fetch_rows(
        f"""
        SELECT substr(sentences, 1, 8), {_SELECT_LIST}
        FROM messages CROSS JOIN bodies USING (id) CROSS JOIN scores USING (id)
        WHERE messages.id = ?
        """,
        (message_id,),
    )
    if not rows:
        return None
    first_sentence, *values = rows[0]
    start, _ = next(unpack_tuples(first_sentence or b"", 2), (0, 0))
    row = dict(zip(MessageSummary._fields, values, strict=True))
    row["label"] = None if row["label"] is None else bool(row["label"])
    row["due"] = row["due"] and date.fromisoformat(row["due"])
    row["body_prefix"] = row["body_prefix"][start:]
    return MessageSummary(**row)


def get_classification_versions(library: Library, ids: Iterable[int]) -> list[object]:
    """Return opaque values that change with the messages' scores, highlights or annotations."""
    return library.fetch_rows(
        "SELECT model, verdict, mine, marks FROM messages LEFT JOIN marks USING (fingerprint)"
        f" WHERE id {IN_LIST}",
        (encode_list(ids),),
    )
