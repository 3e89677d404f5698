"""Selection of a message's body parts, and their conversion to one text."""

import re

from strive_desktop.mail import limits
from strive_desktop.mail.charsets import decode_bytes
from strive_desktop.mail.headers import decode_field
from strive_desktop.mail.html_text import convert_html
from strive_desktop.mail.invitations import convert_invitation
from strive_desktop.mail.mime import MESSAGE_TYPES, SMIME_TYPES, MimePart
from strive_desktop.mail.plain_text import (
    LinkedText,
    convert_plain_text,
    join_paragraphs,
    unwrap_flowed_text,
)
from strive_desktop.mail.rtf_text import convert_rtf
from strive_desktop.mail.strikethrough import remove_struck_text

_FORWARD_SEPARATOR = "---------- Forwarded message ----------"
_ENCRYPTED_REASON = "This message is encrypted. Open it in your mail program to read it."
_NOT_DOWNLOADED_REASON = "Your mail program has not downloaded the text of this message."
_DAMAGED_REASON = "The text of this message is damaged, or in an encoding that it does not name."
_UNREADABLE_REASON_BY_TYPE = {
    "multipart/encrypted": _ENCRYPTED_REASON,
    "application/pgp-encrypted": _ENCRYPTED_REASON,
    **dict.fromkeys(SMIME_TYPES, _ENCRYPTED_REASON),
    "application/x-microsoft-rpmsg-message": _ENCRYPTED_REASON,
    "application/ms-tnef": "The text of this message is inside Outlook's winmail.dat.",
    "message/partial": "This is one piece of a message that was split for sending.",
    "message/external-body": _NOT_DOWNLOADED_REASON,
    "text/calendar": "The invitation in this message is damaged.",
}

_RTF_TYPES = {"text/rtf", "application/rtf"}
_TEXT_TYPES = {"text/plain", "text/html", "text/enriched", "text/richtext", "application/pgp"}
_TEXT_TYPES |= _RTF_TYPES
_CALENDAR_TYPES = {"text/calendar", "application/ics"}
_HTML_START = re.compile(r"(?i)\s*+<(?:!doctype html|html|head|body)[\s>]")
_META_CHARSET = re.compile(rb"(?i)charset=[\"']?([\w-]++)")
_PGP_ARMOR_HEADER = re.compile(r"^-----BEGIN PGP MESSAGE-----", re.MULTILINE)
_BINARY_CHARACTER = re.compile("[\x01-\x08\x0e-\x1a\ufffd]")
_WORD = re.compile(r"\w++")
_ENRICHED_TAG = re.compile(r"(?i)<<|<param>[^<]*+</param>|</?[a-z0-9-]{1,60}>")
_STRAY_MARKUP = re.compile(r"&(?:nbsp|zwnj|amp|quot|#\w++);|</(?:a|div|p|td)>|!important")
# A plain part that is longer, excluding links, is used without parsing its HTML alternative.
_MAX_STUB_LENGTH = 1_000
_MIN_SHARED_WORD_RATIO = 0.95


def is_body_text(part: MimePart) -> bool:
    """Return whether `part` is inline text rather than an attachment."""
    return part.media_type in _TEXT_TYPES and not part.is_attachment and not part.file_name


def extract_body(message: MimePart) -> tuple[LinkedText, str | None]:
    """Return the text of `message`, and the reason why it is unreadable or None."""
    if len(message.data) > limits.MAX_TEXT_BYTES:
        _check_part_sizes([part for part in message.walk() if is_body_text(part)])
    body = _extract_message_text(message)
    _check_text_size(len(body.text))
    return body, _find_unreadable_reason(message, body.text)


def _check_part_sizes(parts: list[MimePart]) -> None:
    html_size = sum(part.end - part.start for part in parts if part.media_type == "text/html")
    if html_size > limits.MAX_HTML_BYTES:
        raise limits.build_size_error("The message's HTML", limits.MAX_HTML_BYTES)
    _check_text_size(sum(part.end - part.start for part in parts) - html_size)


def _check_text_size(size: int) -> None:
    if size > limits.MAX_TEXT_BYTES:
        raise limits.build_size_error("The message's text", limits.MAX_TEXT_BYTES)


def _extract_message_text(message: MimePart) -> LinkedText:
    body = _extract_part_text(message)
    if body.text:
        return body
    fallback_parts = [part for part in _list_own_parts(message) if _is_fallback_body(part)][:1]
    _check_part_sizes(fallback_parts)
    return join_paragraphs([_extract_leaf_text(part) for part in fallback_parts])


def _list_own_parts(part: MimePart) -> list[MimePart]:
    """Return `part` and its descendants, excluding the contents of attached messages."""
    children = [] if part.media_type in MESSAGE_TYPES else part.children
    return [part, *(descendant for child in children for descendant in _list_own_parts(child))]


def _is_fallback_body(part: MimePart) -> bool:
    """Return whether the attachment `part` serves as the body of a message without body text."""
    if part.media_type in _RTF_TYPES:
        return part.file_name == "rtf-body.rtf"  # the name that Outlook converters use
    if part.media_type in _CALENDAR_TYPES:
        return True
    return part.media_type.startswith("text/") and not part.is_attachment and not is_body_text(part)


def _extract_part_text(part: MimePart) -> LinkedText:
    if not part.children:
        return _extract_leaf_text(part) if is_body_text(part) else LinkedText("")
    if part.media_type in MESSAGE_TYPES:
        return _format_forwarded_message(part.children[0])
    if part.media_type == "multipart/alternative":
        return _select_alternative(part.children)
    if part.media_type == "multipart/encrypted":
        return LinkedText("")
    return join_paragraphs([_extract_part_text(child) for child in part.children])


def _format_forwarded_message(message: MimePart) -> LinkedText:
    lines = [
        f"{name}: {decode_field(value, message.charset)}"
        for name in ("From", "Date", "Subject", "To")
        if (value := message.fields.get(name.lower()))
    ]
    return join_paragraphs(
        [LinkedText("\n".join([_FORWARD_SEPARATOR, *lines])), _extract_message_text(message)]
    )


def _select_alternative(alternatives: list[MimePart]) -> LinkedText:
    """Prefer the plain alternative, unless it is blank, has markup or omits the rich one's text."""
    first, *others = sorted(alternatives, key=lambda part: part.media_type != "text/plain")
    plain = _extract_part_text(first)
    is_clean = plain.text and not _STRAY_MARKUP.search(plain.text, 0, _MAX_STUB_LENGTH)
    link_length = sum(link.end - link.start for link in plain.links)
    if is_clean and len(plain.text) - link_length > _MAX_STUB_LENGTH:
        return plain
    for rich in map(_extract_part_text, reversed(others)):
        if remove_struck_text(rich.text) != rich.text:
            return rich  # the plain alternative cannot represent strikethrough
        if rich.text:
            rich_words = set(_WORD.findall(rich.text))
            shared_words = rich_words.intersection(_WORD.findall(plain.text))
            is_complete = len(shared_words) >= _MIN_SHARED_WORD_RATIO * len(rich_words)
            return plain if is_clean and is_complete else rich
    return plain


def _extract_leaf_text(part: MimePart) -> LinkedText:
    content, charset = part.decode_content(), part.charset
    if part.media_type == "text/html":
        if not charset and (meta_charset := _META_CHARSET.search(content, 0, 2048)):
            charset = meta_charset[1].decode().lower().replace("utf-16", "utf-8")
        return convert_html(decode_bytes(content, charset))
    text = decode_bytes(content, charset)
    if part.media_type in _CALENDAR_TYPES:
        text = convert_invitation(text)
    elif part.media_type in _RTF_TYPES:
        text = convert_rtf(text)
    elif part.media_type in ("text/enriched", "text/richtext"):
        text = _ENRICHED_TAG.sub(lambda tag: "<" if tag[0] == "<<" else "", text)
    elif _HTML_START.match(text):
        return convert_html(text)
    elif (part.get_parameter("format") or "").lower().startswith("flowed"):
        delete_space = (part.get_parameter("delsp") or "").lower().startswith("yes")
        text = unwrap_flowed_text(text, delete_space)
    return convert_plain_text(text)


def _find_unreadable_reason(message: MimePart, text: str) -> str | None:
    prefix = text[:300]
    if "-----BEGIN PGP M" in prefix and _PGP_ARMOR_HEADER.search(prefix):
        return _ENCRYPTED_REASON
    if len(_BINARY_CHARACTER.findall(prefix)) > max(4, len(prefix) / 12):
        return _DAMAGED_REASON
    if text and not message.children:
        return None
    for part in _list_own_parts(message):
        if part.is_content_missing and is_body_text(part) and not text:
            return _NOT_DOWNLOADED_REASON
        reason = _UNREADABLE_REASON_BY_TYPE.get(part.media_type)
        # Any text next to an encrypted part is only a notice or a mailing list's footer.
        if reason and (reason is _ENCRYPTED_REASON or not text):
            return reason
    return None
