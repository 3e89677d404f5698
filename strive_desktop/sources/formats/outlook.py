"""Outlook's .msg ([MS-OXMSG]), converted to a MIME message.

The fingerprint covers the body and the main header fields written here, so their serialisation
must not change.
"""

import base64
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, quote
from typing import IO
from urllib.parse import quote as percent_encode

lazy import compressed_rtf
lazy import olefile

from strive_desktop.errors import StriveError
from strive_desktop.mail import limits
from strive_desktop.mail.message import Flag
from strive_desktop.mail.status_headers import MessageStatus
from strive_desktop.sources.formats.outlook_properties import OutlookObject, PropertyId

MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_HEADER_FIELD = re.compile(r"^([!-9;-~]++):.*+(?:\n[ \t].*+)*+", re.MULTILINE)
_MEDIA_TYPE = re.compile(r"(?!multipart/)[\w.+-]++/[\w.+-]++", re.ASCII)
_REPLY_VERBS = (102, 103)
_FLAGGED_STATUS = 2
_READ_BIT = 1
_RECIPIENT_TYPE_MASK = 0xF
_TO_RECIPIENT = 1
_CC_RECIPIENT = 2
_FILETIME_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_FILETIME_TICKS_PER_SECOND = 10**7
_MAX_RTF_EXPANSION_RATIO = 8


def convert_message(stream: IO[bytes]) -> tuple[bytes, list[MessageStatus]]:
    """Return the .msg file in `stream` as a MIME message, and its statuses.

    An unsent message is not reported as a draft, because the user saved it deliberately.
    """
    try:
        with olefile.OleFileIO(stream) as ole_file:
            item = OutlookObject.from_ole_file(ole_file)
            return _serialize_message(item, 0), _get_statuses(item)
    except StriveError:
        raise
    except Exception as error:  # olefile raises many exception types on corrupt input
        raise StriveError("This is not an Outlook message, or it is damaged.") from error


def _get_statuses(item: OutlookObject) -> list[MessageStatus]:
    flag_states = {
        Flag.READ: item.get_integer(PropertyId.MESSAGE_FLAGS) & _READ_BIT,
        Flag.REPLIED: item.get_integer(PropertyId.LAST_VERB) in _REPLY_VERBS,
        Flag.STARRED: item.get_integer(PropertyId.FLAG_STATUS) == _FLAGGED_STATUS,
    }
    return [flag for flag, is_set in flag_states.items() if is_set]


def _serialize_message(item: OutlookObject, depth: int) -> bytes:
    if depth > limits.MAX_MIME_DEPTH // 2:
        raise limits.build_depth_error("The message's MIME structure", limits.MAX_MIME_DEPTH)
    fields = [*_build_header_fields(item), "MIME-Version: 1.0"]
    header = "".join(f"{field}\n" for field in fields).encode()
    attachments = item.read_attachments()
    if ".smime" in item.read_text(PropertyId.MESSAGE_CLASS).lower() and attachments:
        content = attachments[0].read_binary(PropertyId.ATTACHMENT_DATA)
        if attachments[0].read_text(PropertyId.MEDIA_TYPE).lower().startswith("multipart/signed"):
            return header + content  # `content` is a complete MIME entity
        return header + _serialize_leaf("application/pkcs7-mime", content, "smime.p7m")
    parts = [_serialize_multipart("alternative", depth, _serialize_bodies(item))]
    parts += [_serialize_attachment(attachment, depth) for attachment in attachments]
    return header + _serialize_multipart("mixed", depth, parts)


def _build_header_fields(item: OutlookObject) -> Iterator[str]:
    """Yield the transport header fields of `item`, then any missing ones from its properties."""
    present_names = {"mime-version"}
    transport_headers = item.read_text(PropertyId.TRANSPORT_HEADERS).replace("\r", "")
    for field in _HEADER_FIELD.finditer(transport_headers):
        name = field[1].lower()
        if name != "mime-version" and not name.startswith("content-"):
            present_names.add(name)
            yield field[0]
    recipients = item.read_recipients()
    property_fields = {
        "From": _format_address(
            item, PropertyId.AUTHOR_NAME, PropertyId.AUTHOR_SMTP, PropertyId.AUTHOR_ADDRESS
        )
        or _format_address(
            item, PropertyId.SENDER_NAME, PropertyId.SENDER_SMTP, PropertyId.SENDER_ADDRESS
        ),
        "To": _format_recipients(recipients, _TO_RECIPIENT),
        "Cc": _format_recipients(recipients, _CC_RECIPIENT),
        "Date": _format_date(item),
        "Subject": item.read_text(PropertyId.SUBJECT),
        "Message-ID": item.read_text(PropertyId.MESSAGE_ID),
        "In-Reply-To": item.read_text(PropertyId.IN_REPLY_TO),
        "References": item.read_text(PropertyId.REFERENCES),
    }
    for name, value in property_fields.items():
        if value and name.lower() not in present_names:
            yield f"{name}: {' '.join(value.split())}"


def _format_address(
    item: OutlookObject, name_property: PropertyId, *address_properties: PropertyId
) -> str:
    """Format a name and address from `item`. An Exchange address, which has no "@", is omitted."""
    name = item.read_text(name_property)
    email = next((value for value in map(item.read_text, address_properties) if "@" in value), "")
    return " ".join(filter(None, [name and f'"{quote(name)}"', email and f"<{email}>"]))


def _format_recipients(recipients: list[OutlookObject], recipient_type: int) -> str:
    return ", ".join(
        _format_address(
            recipient, PropertyId.DISPLAY_NAME, PropertyId.SMTP_ADDRESS, PropertyId.EMAIL_ADDRESS
        )
        for recipient in recipients
        if recipient.get_integer(PropertyId.RECIPIENT_TYPE) & _RECIPIENT_TYPE_MASK == recipient_type
    )


def _format_date(item: OutlookObject) -> str:
    ticks = (
        item.get_integer(PropertyId.SUBMIT_TIME)
        or item.get_integer(PropertyId.DELIVERY_TIME)
        or item.get_integer(PropertyId.CREATION_TIME)
    )
    timestamp = _FILETIME_EPOCH + timedelta(seconds=ticks // _FILETIME_TICKS_PER_SECOND)
    return format_datetime(timestamp) if ticks else ""


def _serialize_bodies(item: OutlookObject) -> list[bytes]:
    text = item.read_text(PropertyId.BODY)
    bodies = [_serialize_leaf("text/plain; charset=utf-8", text.encode())]
    if html := item.read_html():
        bodies.append(_serialize_leaf("text/html; charset=utf-8", html.encode()))
    elif not text.strip() and (rtf_data := item.read_binary(PropertyId.COMPRESSED_RTF)):
        if len(rtf_data) > limits.MAX_TEXT_BYTES // _MAX_RTF_EXPANSION_RATIO:
            raise limits.build_size_error("The message's text", limits.MAX_TEXT_BYTES)
        bodies.append(_serialize_leaf("text/rtf", compressed_rtf.decompress(rtf_data)))
    return bodies


def _serialize_attachment(item: OutlookObject, depth: int) -> bytes:
    if embedded := item.read_embedded_message():
        return b"Content-Type: message/rfc822\n\n" + _serialize_message(embedded, depth + 1)
    names = map(
        item.read_text, (PropertyId.LONG_FILE_NAME, PropertyId.FILE_NAME, PropertyId.DISPLAY_NAME)
    )
    name = next(filter(None, names), "attachment")
    media_type_match = _MEDIA_TYPE.match(item.read_text(PropertyId.MEDIA_TYPE))
    media_type = media_type_match[0] if media_type_match else "application/octet-stream"
    return _serialize_leaf(media_type, item.read_binary(PropertyId.ATTACHMENT_DATA), name)


def _serialize_leaf(content_type: str, content: bytes, file_name: str = "") -> bytes:
    header = f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n"
    if file_name:
        header += f"Content-Disposition: attachment; filename*=utf-8''{percent_encode(file_name)}\n"
    return header.encode() + b"\n" + base64.encodebytes(content)


def _serialize_multipart(subtype: str, depth: int, parts: list[bytes]) -> bytes:
    boundary = f"=_{subtype}_{depth}_"
    header = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n'
    return f"\n--{boundary}\n".encode().join([header.encode(), *parts]) + (
        f"\n--{boundary}--\n".encode()
    )
