"""The MIME tree of a message, built by searching for boundaries instead of reading each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from strive_desktop.mail import limits
from strive_desktop.mail.headers import HeaderFields, decode_field, parse_header, parse_token
from strive_desktop.mail.parameters import parse_extended_parameter, parse_parameter
from strive_desktop.mail.smime import extract_signed_content
from strive_desktop.mail.transfer_encoding import IDENTITY_ENCODINGS, decode_body

MESSAGE_TYPES = ("message/rfc822", "message/global")
SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")

_MEDIA_TYPE = re.compile(r"\s*+([\w.+-]++/[\w.+-]++)", re.ASCII)
_DELIMITER_SUFFIX = re.compile(rb"(--)?[ \t]*+(?:\r?\n|\r?\Z)")


@dataclass(slots=True)
class MimePart:
    """A message or one of its parts. Its encoded body is `data[start:end]`."""

    fields: HeaderFields
    media_type: str
    data: bytes
    start: int
    end: int
    children: list[MimePart] = field(default_factory=list)

    @property
    def charset(self) -> str:
        return parse_token(self.get_parameter("charset") or "")

    @property
    def transfer_encoding(self) -> str:
        return parse_token(self.fields.get("content-transfer-encoding", ""))

    @property
    def is_attachment(self) -> bool:
        return self.fields.get("content-disposition", "").lstrip().lower().startswith("attachment")

    @property
    def is_external(self) -> bool:
        """Whether Apple Mail stores this part's content in another file, or on the server."""
        return "x-apple-content-length" in self.fields

    @property
    def is_content_missing(self) -> bool:
        return self.is_external and self.end - self.start <= len(b"\r\n")

    @property
    def file_name(self) -> str:
        for field_name, key in (("content-disposition", "filename"), ("content-type", "name")):
            value = self.fields.get(field_name, "")
            if key not in value.lower():
                continue
            if name := parse_extended_parameter(value, key):
                return name
            raw_name = parse_parameter(value, key)
            if raw_name and (name := decode_field(raw_name, self.charset)):
                return name
        return ""

    def get_parameter(self, name: str) -> str | None:
        """Return the Content-Type parameter with the lower-case `name`."""
        value = self.fields.get("content-type", "")
        parameter = parse_parameter(value, name)
        if parameter is None and "*" in value:
            return parse_extended_parameter(value, name) or None
        return parameter

    def decode_content(self) -> bytes:
        """Return the body without its transfer encoding."""
        return decode_body(self.data[self.start : self.end], self.transfer_encoding)

    def walk(self) -> Iterator[MimePart]:
        """Yield this part and its descendants, depth first, like `email.message.Message.walk`."""
        yield self
        for child in self.children:
            yield from child.walk()


def parse_mime_tree(data: bytes) -> MimePart:
    if len(data) > limits.MAX_MESSAGE_BYTES:
        raise limits.build_size_error("The message", limits.MAX_MESSAGE_BYTES)
    return _parse_part(data, 0, len(data), "text/plain", 0, count(1))


def _parse_part(
    data: bytes, start: int, end: int, default_type: str, depth: int, part_counter: Iterator[int]
) -> MimePart:
    if depth > limits.MAX_MIME_DEPTH:
        raise limits.build_depth_error("The message's MIME structure", limits.MAX_MIME_DEPTH)
    if next(part_counter) > limits.MAX_MIME_PARTS:
        raise limits.build_count_error("MIME parts", limits.MAX_MIME_PARTS)
    fields, start = parse_header(data, start, end)
    declared_type = _MEDIA_TYPE.match(fields.get("content-type", ""))
    media_type = declared_type[1].lower() if declared_type else default_type
    part = MimePart(fields, media_type, data, start, end)
    if media_type.startswith("multipart/"):
        child_type = "message/rfc822" if media_type == "multipart/digest" else "text/plain"
        part.children = [
            _parse_part(data, child_start, child_end, child_type, depth + 1, part_counter)
            for child_start, child_end in _find_child_ranges(part)
        ]
        if not part.children:
            part.media_type = "text/plain"
    elif media_type in MESSAGE_TYPES and not part.is_content_missing:
        if not _can_parse_in_place(part):
            data = _decode_nested_entity(part, depth)
            start, end = 0, len(data)
        if data.startswith((b"From ", b">From "), start, end):
            start = data.find(b"\n", start, end) + 1 or end
        part.children = [_parse_part(data, start, end, "text/plain", depth + 1, part_counter)]
    elif media_type in SMIME_TYPES and (
        entity := extract_signed_content(_decode_nested_entity(part, depth))
    ):
        part.media_type = "multipart/signed"
        part.children = [_parse_part(entity, 0, len(entity), "text/plain", depth + 1, part_counter)]
    return part


def _can_parse_in_place(part: MimePart) -> bool:
    """Return whether the message attached as `part` shares the `data` of its parent.

    The fingerprint skips only the external parts in shared data, so this test must not change:
    unlike `transfer_encoding`, it does not accept a comment.
    """
    encoding = part.fields.get("content-transfer-encoding", "")
    return encoding.strip('"; \t\r\n').lower() in IDENTITY_ENCODINGS


def _decode_nested_entity(part: MimePart, depth: int) -> bytes:
    if part.end - part.start > limits.MAX_MESSAGE_BYTES // (depth + 1):  # each level keeps a copy
        raise limits.build_size_error("The unpacked message", limits.MAX_MESSAGE_BYTES)
    return part.decode_content()


def _find_child_ranges(part: MimePart) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of each child of the multipart `part`."""
    boundary = part.get_parameter("boundary")
    if boundary is None:
        return
    data, end = part.data, part.end
    delimiter = b"\n--" + boundary.rstrip().encode("utf-8", "surrogateescape")
    child_start = None
    position = max(part.start - 1, 0)
    while (offset := data.find(delimiter, position, end)) >= 0:
        position = offset + len(delimiter)
        if suffix := _DELIMITER_SUFFIX.match(data, position, end):
            if child_start is not None and child_start <= offset:
                yield child_start, max(child_start, offset - data.endswith(b"\r", 0, offset))
            if suffix[1]:
                return
            child_start = suffix.end()
    if child_start is not None and child_start < end:
        yield child_start, end
