"""Detection of bulk mail, automatically generated mail and mailing lists."""

import re
from functools import lru_cache

from strive_desktop.mail.headers import HeaderFields, decode_field
from strive_desktop.mail.message import Address

_BULK_FIELDS = frozenset(
    """list-id list-post list-unsubscribe mailing-list feedback-id x-campaign x-campaignid
    x-campaign-id x-mc-user x-sg-eid x-mailgun-sid x-ses-outgoing x-sfmc-stack x-marketoid
    x-csa-complaints x-rpcampaign""".split()  # noqa: SIM905
)
_MASS_MAILER = re.compile(
    r"mailchimp|sendinblue|brevo|mailjet|constant ?contact|roving|campaign|createsend|phplist"
    r"|mailerlite|sendy|listmonk|newsletter|lyris|acoustic|silverpop|group ?mail"
)
_BULK_SENDER = re.compile(r"(?:newsletters?|marketing|offers|promotions?|deals)[@+._-]")
_AUTOMATED_SENDER = re.compile(
    r"noreply|(?<![a-z])no[-_.]reply|do[-_.]?not[-_.]?reply|ne[-_.]?pas[-_.]?repondre|no[-_.]?responder"
    r"|^(?:mailer-daemon|postmaster|bounces?|notifications?|notify|alerts?|automated)\b"
)
_LIST_ADDRESS = re.compile(r"<(?:mailto:)?([^<>?]++)")


def is_bulk(fields: HeaderFields, sender: Address) -> bool:
    return (
        not _BULK_FIELDS.isdisjoint(fields)
        or fields.get("precedence", "").lower() in ("bulk", "list", "junk")
        or ("x-mailer" in fields and _MASS_MAILER.search(fields["x-mailer"].lower()) is not None)
        or _BULK_SENDER.match(sender.email) is not None
    )


def is_automatic(fields: HeaderFields, sender: Address) -> bool:
    return (
        not fields.get("auto-submitted", "no").lower().startswith("no")
        or "x-autoreply" in fields
        or "x-autorespond" in fields
        or fields.get("precedence", "").lower() == "auto_reply"
        or fields.get("return-path") == "<>"
        or fields.get("content-type", "").lower().startswith("multipart/report")
        or _is_automated_sender(sender)
    )


@lru_cache(maxsize=4096)
def _is_automated_sender(sender: Address) -> bool:
    return (
        _AUTOMATED_SENDER.search((sender.email or sender.name.lower()).partition("@")[0])
        is not None
    )


def parse_list_id(fields: HeaderFields) -> str:
    """Return the List-Id, such as `dev.lists.example.org`, or else the List-Post address."""
    if value := fields.get("list-id"):
        text = decode_field(value)
        return str((_LIST_ADDRESS.findall(text) or [text])[-1]).lower()
    match = "list-post" in fields and _LIST_ADDRESS.search(decode_field(fields["list-post"]))
    return match[1].lower() if match else ""
