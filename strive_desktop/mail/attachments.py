"""Listing, naming and extraction of attachments."""

import mimetypes
import re
import unicodedata

from strive_desktop.errors import StriveError
from strive_desktop.mail.body import is_body_text
from strive_desktop.mail.headers import decode_field
from strive_desktop.mail.message import Attachment
from strive_desktop.mail.mime import MESSAGE_TYPES, MimePart, parse_mime_tree

# Parts that mail clients process themselves and do not list.
_INTERNAL_TYPES = {
    "application/pgp-signature",
    "application/pgp-encrypted",
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "application/applefile",
    "text/x-amp-html",
    "text/watch-html",
}
# Includes the bidirectional control characters, which can disguise an extension.
_UNSAFE_CHARACTER = re.compile(
    '[\x00-\x1f\x7f-\x9f<>:"/\\\\|?*\u200e\u200f\u202a-\u202e\u2066-\u2069]'
)
_WINDOWS_DEVICE_NAME = re.compile(
    r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(\.|$)"
)
_MAX_STEM_BYTES = 200
_MAX_EXTENSION_LENGTH = 12


def list_attachments(message: MimePart) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            sanitize_file_name(_get_file_name(part)), part.media_type, _compute_decoded_size(part)
        )
        for part in _find_attachment_parts(message)
    )


def extract_attachment(data: bytes, index: int) -> bytes:
    """Return the decoded content of `Message.attachments[index]` from the raw message `data`."""
    parts = _find_attachment_parts(parse_mime_tree(data))
    if not 0 <= index < len(parts):
        raise StriveError("The message no longer has this attachment.")
    if parts[index].is_content_missing:
        raise StriveError("Apple Mail has not downloaded this attachment. Open it there first.")
    return parts[index].decode_content()


def sanitize_file_name(name: str) -> str:
    """Make `name` the name of one regular, non-hidden file on every platform."""
    name = name.replace("\\", "/").rpartition("/")[2]
    name = _UNSAFE_CHARACTER.sub("_", unicodedata.normalize("NFC", name)).strip(". ")
    stem, dot, extension = name.rpartition(".")
    if not dot or len(extension) > _MAX_EXTENSION_LENGTH:
        stem, dot, extension = name, "", ""
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
    name = (stem + dot + extension).rstrip(". ") or "attachment"
    return f"_{name}" if _WINDOWS_DEVICE_NAME.match(name) else name


def _find_attachment_parts(message: MimePart) -> list[MimePart]:
    return [
        part
        for part in message.walk()
        if not is_body_text(part)
        and not part.media_type.startswith("multipart/")
        and part.media_type not in _INTERNAL_TYPES
    ]


def _get_file_name(part: MimePart) -> str:
    if name := part.file_name:
        return name
    if part.media_type in MESSAGE_TYPES:
        subject = part.children[0].fields.get("subject", "") if part.children else ""
        return f"{_UNSAFE_CHARACTER.sub('_', decode_field(subject)) or 'message'}.eml"
    if part.media_type == "text/calendar":
        return "invitation.ics"
    is_text = part.media_type.startswith(("text/", "message/"))
    return "attachment" + (mimetypes.guess_extension(part.media_type) or (".txt" * is_text))


def _compute_decoded_size(part: MimePart) -> int:
    """Return the decoded size of `part` in bytes. Base64, the usual case, is only counted."""
    if part.is_content_missing:
        declared_length = part.fields["x-apple-content-length"].strip()[:12]
        encoded_size = int(declared_length) if declared_length.isdecimal() else 0
        return encoded_size * 3 // 4 if part.transfer_encoding == "base64" else encoded_size
    if part.transfer_encoding != "base64":
        return len(part.decode_content())
    data, start, end = part.data, part.start, part.end
    newline_length = 2 if data.find(b"\r", start, min(end, start + 1000)) >= 0 else 1
    padding_length = data.count(b"=", max(start, end - 16), end)
    return max(
        0, (end - start - newline_length * data.count(b"\n", start, end) - padding_length) * 3 // 4
    )
