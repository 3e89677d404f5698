"""Apple Mail's .emlx: a byte count, the message, and a property list with its flags."""

import base64
import binascii
import re
from collections.abc import Iterator
from pathlib import Path

from strive_desktop.mail import limits
from strive_desktop.mail.headers import starts_with_field
from strive_desktop.mail.message import Flag, SkipReason
from strive_desktop.mail.mime import MimePart, parse_mime_tree
from strive_desktop.mail.status_headers import MessageStatus, decode_status_bits

_BYTE_COUNT_LINE = re.compile(rb"\d{1,12}[ \t]*+\r?\n(?:From .*+\n)?")
_PROPERTY_LIST = re.compile(rb"<\?xml[^>]*+>\s*+(?:<!DOCTYPE plist[^>]*+>\s*+)?<plist")
_FLAGS_PROPERTY = re.compile(rb"<key>flags</key>\s*+<integer>(\d{1,20})<")
_STATUSES_BY_BIT: dict[int, MessageStatus] = {
    1 << 0: Flag.READ,
    1 << 1: SkipReason.DELETED,
    1 << 2: Flag.REPLIED,
    1 << 4: Flag.STARRED,
    1 << 6: SkipReason.DRAFT,
    1 << 24: SkipReason.SPAM,
}


def strip_byte_count(content: bytes) -> bytes:
    """Return `content` after its byte count line, or b"" if it does not start like an emlx."""
    line = _BYTE_COUNT_LINE.match(content)
    return content[line.end() :] if line and starts_with_field(content[line.end() :]) else b""


def unwrap_message(content: bytes) -> tuple[bytes, list[MessageStatus]]:
    """Return the message in the emlx `content`, and its statuses."""
    data = strip_byte_count(content)
    # The byte count can be wrong, so the start of the property list delimits the message.
    end = data.rfind(b"<?xml")
    if end < 0 or not _PROPERTY_LIST.match(data, end):
        return data, []
    flags = _FLAGS_PROPERTY.search(data, end)
    return data[:end], decode_status_bits(int(flags[1]), _STATUSES_BY_BIT) if flags else []


def restore_attachments(data: bytes, path: Path) -> bytes:
    """Return `data` with the attachments that Apple Mail stores outside the file at `path`."""
    attachment_directory = path.parent.parent / "Attachments" / path.name.partition(".")[0]
    chunks = []
    position, remaining_bytes = 0, limits.MAX_MESSAGE_BYTES - len(data)
    for part_number, part in _iterate_leaves(parse_mime_tree(data), ""):
        if not part.is_content_missing or part.data is not data:
            continue
        part_directory = attachment_directory / part_number
        files = (file for file in part_directory.glob("*") if file.name != ".DS_Store")
        file = next(filter(Path.is_file, files), None)
        # The factor 2 allows for the transfer encoding.
        if file and (remaining_bytes := remaining_bytes - 2 * file.stat().st_size) > 0:
            chunks += [
                data[position : part.start],
                _encode_content(file.read_bytes(), part.transfer_encoding),
            ]
            # An empty body shares its line ending with the boundary that follows.
            chunks.append(b"" if data.startswith((b"\n", b"\r"), part.end) else b"\n")
            position = part.end
    return b"".join([*chunks, data[position:]])


def _iterate_leaves(part: MimePart, part_number: str) -> Iterator[tuple[str, MimePart]]:
    """Yield each leaf of `part` with its IMAP part number, such as "2.4"."""
    if not part.children:
        yield part_number or "1", part
    for index, child in enumerate(part.children, 1):
        is_enclosed_multipart = part.media_type.startswith("message/") and child.children
        child_number = (
            part_number if is_enclosed_multipart else f"{part_number}.{index}".lstrip(".")
        )
        yield from _iterate_leaves(child, child_number)


def _encode_content(content: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return base64.encodebytes(content)
    return binascii.b2a_qp(content, istext=False) if encoding == "quoted-printable" else content
