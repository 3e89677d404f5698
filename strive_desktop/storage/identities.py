"""The user's own addresses, and the queries from which they are inferred."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from strive_desktop.mail.message import Flag
from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.storage.database import Library

_IS_ADDRESSED_TO_USER = """EXISTS (
    SELECT 1 FROM bodies, json_tree(recipients)
    WHERE bodies.id = messages.id AND atom IN (SELECT email FROM addresses WHERE own))"""
# The definition of the `mine` column. A note to self is excluded, because it is the user's task.
_IS_OWN = f"""(NOT to_self AND coalesce(
    (SELECT own FROM addresses WHERE email = sender),
    iif(flags & {Flag.SENT}, NOT {_IS_ADDRESSED_TO_USER}, 0)))"""
_SENT_MAIL = f"messages WHERE source = ? AND flags & {Flag.SENT}"


class Envelope(NamedTuple):
    sender: str
    recipients: list[str]  # To and Cc
    delivered_to: str


def get_addresses(library: Library) -> dict[str, bool]:
    """Return each known address, with True if it is the user's and False if the user denied it."""
    rows = library.fetch_rows("SELECT email, own FROM addresses")
    return {email: bool(own) for email, own in rows}


def get_own_addresses(library: Library) -> list[str]:
    return [email for email, is_own in get_addresses(library).items() if is_own]


def save_addresses(library: Library, addresses: Mapping[str, bool]) -> None:
    library.insert_rows(
        "addresses",
        [{"email": email, "own": is_own} for email, is_own in addresses.items()],
        on_conflict="UPDATE SET own = excluded.own",
    )


def add_inferred_addresses(library: Library, emails: Iterable[str]) -> None:
    """Store `emails` as the user's, except those that the user has denied."""
    rows = [{"email": email, "own": True} for email in emails if email]
    library.insert_rows("addresses", rows, on_conflict="NOTHING")


def update_ownership(library: Library, after_id: int = 0) -> None:
    """Recompute which of the messages with an id above `after_id` the user sent."""
    library.execute(
        f"UPDATE messages SET mine = NOT mine WHERE id > ? AND mine != {_IS_OWN}", (after_id,)
    )


def count_sent_mail_by_sender(library: Library, source_id: int) -> Counter[str]:
    return Counter(library.fetch_column(f"SELECT sender FROM {_SENT_MAIL}", (source_id,)))


def has_sent_mail_to_others(library: Library, source_id: int, sender: str) -> bool:
    """Return whether any sent mail of `sender` is addressed to none of the user's addresses."""
    sql = f"SELECT 1 FROM {_SENT_MAIL} AND sender = ? AND NOT {_IS_ADDRESSED_TO_USER} LIMIT 1"
    return bool(library.fetch_value(sql, (source_id, sender)))


def sample_envelopes(library: Library, source_id: int, count: int) -> list[Envelope]:
    """Return the addresses of `count` pseudo-random messages of a source, excluding bulk mail."""
    rows = library.fetch_rows(
        f"""
        SELECT sender, recipients, json_extract(extras, '$.delivered_to')
        FROM messages CROSS JOIN bodies USING (id)
        WHERE source = ? AND NOT signals & {HeaderSignal.BULK} ORDER BY fingerprint LIMIT ?
        """,
        (source_id, count),
    )
    return [
        Envelope(sender, [email for _, email in chain(*json.loads(recipients))], delivered_to)
        for sender, recipients, delivered_to in rows
    ]
