"""Splits an mbox of any dialect, buffering little more than one message at a time."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from strive_desktop.mail import limits
from strive_desktop.mail.headers import looks_like_mail

CHUNK_BYTES = 1 << 16

# The maximum number of bytes that are examined to decide whether a line is a separator.
_LOOKAHEAD_BYTES = 1 << 14
_FIELD_NAME = rb"[!-9;-~]{1,100}+[ \t]?:"
_FROM_LINE = re.compile(rb"From (.{0,1000}+)\n(?:>From .*+\n)?")
_UNAMBIGUOUS_SEPARATOR = re.compile(
    # A line with a date must be followed by a header field or by binary garbage. A line without
    # a date must contain at most a sender, and be followed by a header field.
    rb"From (?:(?=.{0,300}?\d:\d\d.{0,20}? \d{4}\b).{0,1000}+\n(?:>From .*+\n|\r?\n)?"
    rb"(?:" + _FIELD_NAME + rb"|[^\x00-\x08\n]{0,100}+[\x00-\x08])"
    rb"|(?:-|[^\s@]{1,200}+@\S{1,200}+|MAILER-DAEMON)?[ \t\r]*+\n" + _FIELD_NAME + rb")"
)
_HEADER_FIELDS = re.compile(rb"(?:[!-9;-~]++:.*+\n?(?:[ \t].*+\n)*+){2,}+")
_HEADER_END = re.compile(rb"\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"\n[Cc]ontent-[Ll]ength:[ \t]*+(\d{1,12})\s")
_WHITESPACE = re.compile(rb"\s{0,8}")
_FROM_ESCAPE = re.compile(rb"\n>(?=>*+From )")


class MboxEntry(NamedTuple):
    offset: int  # of the "From " line
    envelope_date: str  # unparsed, from the same line
    data: bytes | None  # None for a message over the size limit


def is_separator(data: bytes | bytearray, position: int = 0) -> bool:
    """Return whether a message starts at `position` in `data`.

    The prefix "From " is not sufficient, because some dialects do not escape it in bodies.
    """
    end = position + _LOOKAHEAD_BYTES
    if _UNAMBIGUOUS_SEPARATOR.match(data, position, end):
        return True
    from_line = _FROM_LINE.match(data, position, end)
    fields = from_line and _HEADER_FIELDS.match(data, from_line.end(), end)
    return looks_like_mail(bytes(fields[0])) if fields else False


def split_messages(
    stream: IO[bytes], offset: int = 0, is_cr_only: bool = False
) -> Iterator[MboxEntry]:
    """Yield the messages from the current position of `stream`, which is file offset `offset`.

    `is_cr_only` means that lines end in a bare CR, which is converted to LF.
    """
    buffer = _StreamBuffer(stream, offset, is_cr_only)
    buffer.fill_to_size(_LOOKAHEAD_BYTES)
    if not is_separator(buffer.data):
        buffer.discard_prefix(buffer.find_next_separator())
    while buffer.data:
        offset = buffer.offset
        from_line = _FROM_LINE.match(buffer.data)
        assert from_line  # the buffer starts at a separator
        envelope_date, start = _extract_date(from_line[1]), from_line.end()
        declared_end = buffer.find_declared_end(start)
        end = declared_end or buffer.find_next_separator()
        if buffer.offset > offset or end - start > limits.MAX_MESSAGE_BYTES:
            data = None
        else:
            has_content_length = declared_end is not None
            data = _unescape_from_lines(buffer.copy_message(start, end), has_content_length)
        buffer.discard_prefix(end)
        yield MboxEntry(offset, envelope_date, data)


def _extract_date(envelope: bytes) -> str:
    return " ".join(envelope.decode("latin-1").split()[1:])


def _unescape_from_lines(data: bytes, has_content_length: bool) -> bytes:
    """Remove one ">" from each escaped "From " line in `data`.

    A message with a valid Content-Length and a bare "From " line was stored without escaping.
    """
    if b">From " in data and not (has_content_length and b"\nFrom " in data):
        return _FROM_ESCAPE.sub(b"\n", data)
    return data


class _StreamBuffer:
    """The bytes of `stream` from file offset `offset` onwards, read on demand."""

    def __init__(self, stream: IO[bytes], offset: int, is_cr_only: bool) -> None:
        self.data = bytearray()
        self.offset = offset
        self._stream = stream
        self._is_cr_only = is_cr_only
        self._is_at_eof = False

    def fill_to_size(self, size: int) -> None:
        while len(self.data) < size and not self._is_at_eof:
            chunk = self._stream.read(CHUNK_BYTES)
            self._is_at_eof = not chunk
            self.data += chunk.replace(b"\r", b"\n") if self._is_cr_only else chunk

    def discard_prefix(self, size: int) -> None:
        del self.data[:size]
        self.offset += size

    def copy_message(self, start: int, end: int) -> bytes:
        """Return the bytes from `start` to `end`, without the blank line next to each separator."""
        data = self.data
        if data.endswith((b"\n\n", b"\n\r\n"), start, end):
            end -= 1 + data.endswith(b"\r\n", start, end)
        if data.startswith((b"\n", b"\r\n"), start, end):
            start = data.index(b"\n", start) + 1
        return bytes(memoryview(data)[start:end])

    def find_next_separator(self) -> int:
        """Return the index in `data` of the next separator, or of the end of the stream.

        Bytes of a message that exceeds the size limit are discarded, which advances `offset`.
        """
        position = 0
        while True:
            newline_index = self.data.find(b"\nFrom ", position)
            if newline_index >= 0:
                position = newline_index + 1
                self.fill_to_size(position + _LOOKAHEAD_BYTES)
                if is_separator(self.data, position):
                    return position
            elif self._is_at_eof:
                return len(self.data)
            else:
                position = max(position, len(self.data) - len(b"\nFrom"))
                self.fill_to_size(len(self.data) + 1)
            if position > limits.MAX_MESSAGE_BYTES + _LOOKAHEAD_BYTES:
                self.discard_prefix(position)
                position = 0

    def find_declared_end(self, start: int) -> int | None:
        """Return the end, according to Content-Length, of the message at index `start`.

        Return None unless a separator or the end of the stream is at that index.
        """
        header_end = _HEADER_END.search(self.data, start, _LOOKAHEAD_BYTES)
        content_length = header_end and _CONTENT_LENGTH.search(
            self.data, start - 1, header_end.end()
        )
        if (
            not header_end
            or not content_length
            or int(content_length[1]) > limits.MAX_MESSAGE_BYTES
        ):
            return None
        end = header_end.end() + int(content_length[1])
        self.fill_to_size(end + 2 * _LOOKAHEAD_BYTES)
        whitespace = _WHITESPACE.match(self.data, end)
        if not whitespace or end > len(self.data):
            return None
        end = whitespace.end()
        is_line_start = self.data[end - 1] == ord("\n")
        is_last = end == len(self.data)
        return end if is_last or (is_line_start and is_separator(self.data, end)) else None
