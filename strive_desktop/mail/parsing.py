"""Parsing of a `RawMessage` into a `Message`."""

from datetime import datetime

from strive_desktop.errors import StriveError
from strive_desktop.mail.addresses import parse_addresses, parse_display_name, parse_single_address
from strive_desktop.mail.attachments import list_attachments
from strive_desktop.mail.body import extract_body
from strive_desktop.mail.bulk import is_automatic, is_bulk, parse_list_id
from strive_desktop.mail.dates import convert_timestamp, find_delivery_date, parse_date
from strive_desktop.mail.fingerprint import compute_fingerprint
from strive_desktop.mail.folder_names import find_skip_reason
from strive_desktop.mail.headers import HeaderFields, decode_field, parse_message_ids
from strive_desktop.mail.message import Address, Message, RawMessage, SkipReason
from strive_desktop.mail.mime import MimePart, parse_mime_tree
from strive_desktop.mail.status_headers import (
    combine_flags,
    parse_gmail_labels,
    parse_status_fields,
)


def parse_message(raw: RawMessage) -> Message | SkipReason:
    """Parse `raw`, or return the reason to skip it.

    Raise `StriveError` with the cause if `raw` is not a message or exceeds a limit.
    """
    root = parse_mime_tree(raw.data)
    fields = root.fields
    if not fields:
        raise StriveError("There is no mail header.")
    statuses = parse_status_fields(fields)
    folders: tuple[str, ...] = ()
    if "x-gmail-labels" in fields:
        folders, label_statuses = parse_gmail_labels(fields["x-gmail-labels"])
        statuses += label_statuses
    if statuses and (skip_reason := find_skip_reason(statuses, raw.included_categories)):
        return skip_reason
    charset = _guess_header_charset(root)
    sender = _parse_sender(fields, charset)
    own_ids = parse_message_ids(fields.get("message-id", ""))
    body, unreadable_reason = extract_body(root)
    return Message(
        fingerprint=compute_fingerprint(root),
        internet_message_id=own_ids[0] if own_ids else None,
        references=_parse_references(fields, own_ids),
        gmail_thread_id=decode_field(fields.get("x-gm-thrid", "")) or None,
        sender=sender,
        to=parse_addresses(fields.get("to", ""), charset),
        cc=parse_addresses(fields["cc"], charset) if "cc" in fields else (),
        reply_to=parse_single_address(fields["reply-to"], charset)
        if "reply-to" in fields
        else None,
        delivered_to=_parse_delivered_to(fields),
        subject=decode_field(fields.get("subject", ""), charset),
        date=_resolve_date(root, raw),
        mailing_list=parse_list_id(fields),
        is_bulk=is_bulk(fields, sender),
        is_automatic=is_automatic(fields, sender),
        text=body.text,
        links=body.links,
        attachments=list_attachments(root),
        unreadable=unreadable_reason,
        folders=folders or ((raw.folder,) if raw.folder else ()),
        flags=raw.flags | combine_flags(statuses) if statuses else raw.flags,
    )


def _guess_header_charset(message: MimePart) -> str:
    """Return the charset of the first leaf part, which non-ASCII header bytes usually share."""
    while message.children:
        message = message.children[0]
    return "" if message.charset.startswith("utf") else message.charset


def _parse_sender(fields: HeaderFields, charset: str) -> Address:
    sender = parse_single_address(
        fields.get("from") or fields.get("sender", ""), charset
    ) or Address("", "")
    if not sender.name and "x-from" in fields:
        return Address(parse_display_name(fields["x-from"]), sender.email)
    return sender


def _parse_references(fields: HeaderFields, own_ids: list[str]) -> tuple[str, ...]:
    if "references" not in fields and "in-reply-to" not in fields:
        return ()
    ancestors = parse_message_ids(fields.get("references", ""))
    # Old clients put the parent's author in brackets too, before or after its identifier.
    parents = parse_message_ids(fields.get("in-reply-to", ""))
    if not ancestors or set(parents).isdisjoint(ancestors):
        ancestors += parents[:1]
    return tuple(ancestor for ancestor in dict.fromkeys(ancestors) if [ancestor] != own_ids[:1])


def _parse_delivered_to(fields: HeaderFields) -> str:
    for name in ("delivered-to", "x-original-to", "envelope-to"):
        value = fields.get(name)
        if (
            value
            and not value.startswith("mailing list")
            and (address := parse_single_address(value))
        ):
            return address.email
    return ""


def _resolve_date(message: MimePart, raw: RawMessage) -> datetime:
    return (
        parse_date(message.fields.get("date", ""))
        or find_delivery_date(message.data[: message.start])
        or parse_date(raw.envelope_date)
        or convert_timestamp(raw.modified_ns / 1e9)
    )
