"""Detects a stream's format by content and extracts its messages, through any compression."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from strive_desktop.errors import StriveError
from strive_desktop.mail import limits
from strive_desktop.mail.headers import looks_like_mail, starts_with_field
from strive_desktop.mail.status_headers import MessageStatus
from strive_desktop.sources.formats import archives, emlx, maildir, mbox, outlook, unsupported

# A UTF-8 byte order mark and whitespace before the first line.
_PADDING = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_ENVELOPE_LINES = re.compile(rb"(?:>?From (?![ \t]*+:).*+\n){0,2}")
_MESSAGE_FILE_NAME = re.compile(r"(?i)\.(?:eml|emlx|msg)$")
_MBOX_FILE_NAME = re.compile(r"(?i)(?:^|\.)(?:mbox|mbx)$")
_ARCHIVE_FILE_NAME = re.compile(r"(?i)\.(?:zip|tgz|tzst|tar(?:\.\w+)?)$")
# A single message is often saved with a "From " line. Such a file's name is not a folder name.
_NON_FOLDER_FILE_NAME = re.compile(r"(?i)\.(?:eml|txt)$|^(?!(?:19|20)\d\d$)\d++[._]?$|^msg\.")
# The pseudo-message in which an IMAP server stores the state of an mbox.
_FOLDER_METADATA = re.compile(rb"(?i)(?:(?!X-IMAP:)[^\r\n].*+\n)*+X-IMAP: \d")
# A message at a greater offset is assumed to follow another message.
_MAX_PADDING_BYTES = 16


class ExtractedMessage(NamedTuple):
    member: str
    offset: int
    data: bytes
    statuses: Sequence[MessageStatus] = ()
    is_in_folder_file: bool = False  # whether it is in an mbox whose name is a folder name
    envelope_date: str = ""


class ExtractionFailure(NamedTuple):
    member: str
    offset: int
    cause: str


type _Results = Iterator[ExtractedMessage | ExtractionFailure]


class MessageExtractor:
    """One pass over the file at `path`, or over only its archive member `target_member`."""

    def __init__(self, path: str, file_size: int, target_member: str | None = None) -> None:
        self._path = path
        self._budget = archives.ExpansionBudget(file_size)
        self._target_member = target_member
        # Inside an archive, these three describe the current member.
        self._member = ""
        *_, self._directory_name, self._file_name = f"{os.sep}{path}".rsplit(os.sep, 2)

    def extract_messages(self, stream: io.BufferedReader, start_offset: int = 0) -> _Results:
        """Yield the messages and failures in `stream`.

        An uncompressed mbox is read from `start_offset` if a message starts there.
        """
        try:
            yield from self._extract_catching_errors(stream, start_offset, depth=0)
        except archives.ExpansionLimitError as error:
            yield ExtractionFailure("", 0, str(error))

    def _extract_catching_errors(
        self, stream: io.BufferedReader, start_offset: int, depth: int
    ) -> _Results:
        member = self._member
        try:
            yield from self._extract_by_content(stream, start_offset, depth)
        except archives.ExpansionLimitError:
            raise
        except StriveError as error:
            yield ExtractionFailure(member, 0, str(error))
        except (OSError, NotImplementedError, *archives.CORRUPTION_ERRORS) as error:
            cause = getattr(error, "strerror", None) or "The file is damaged or cut short"
            yield ExtractionFailure(member, 0, f"{cause}.")

    def _extract_by_content(
        self, stream: io.BufferedReader, start_offset: int, depth: int
    ) -> _Results:
        """Dispatch on the prefix of `stream`, which is inside `depth` compressions or archives."""
        head = stream.peek()
        padding_size = _measure_prefix(_PADDING, head)
        is_cr_only = b"\r" in head and head.find(b"\n", padding_size, -2) < 0
        head_text = head[padding_size:].replace(b"\r", b"\n") if is_cr_only else head[padding_size:]
        is_in_maildir = maildir.is_message_file(self._directory_name, self._file_name)
        if archives.is_archive(head) and not unsupported.get_advice(head, self._file_name):
            yield from self._extract_archive(stream, head, depth)
        elif head_text.startswith(b"From ") and mbox.is_separator(head_text) and not is_in_maildir:
            offset = _seek_message(stream, start_offset, padding_size)
            yield from self._extract_mbox(stream, offset, is_cr_only)
        elif looks_like_mail(_strip_envelope(head_text)):
            yield self._extract_single_message(stream, padding_size, is_cr_only)
        elif looks_like_mail(emlx.strip_byte_count(head_text)):
            yield self._extract_emlx(_read_to_end(stream, padding_size, is_cr_only))
        elif advice := unsupported.get_advice(head, self._file_name):
            raise StriveError(advice)
        elif head.startswith(outlook.MAGIC):
            yield from self._extract_outlook(stream)
        elif decoder := archives.open_decoder(stream, head):
            if depth == limits.MAX_ARCHIVE_DEPTH:
                raise limits.build_depth_error("The file's compression", limits.MAX_ARCHIVE_DEPTH)
            yield from self._extract_by_content(self._budget.wrap_stream(decoder), 0, depth + 1)
        else:
            yield from self._extract_by_name(stream, head_text, padding_size, is_cr_only)

    def _extract_by_name(
        self, stream: io.BufferedReader, head_text: bytes, padding_size: int, is_cr_only: bool
    ) -> _Results:
        """Read unrecognised content, or report it, if its file name or directory implies mail."""
        is_in_maildir = maildir.is_message_directory(self._directory_name)
        if _MBOX_FILE_NAME.search(self._file_name) and head_text:
            results = self._extract_mbox(stream, 0, is_cr_only)
            no_messages = ExtractionFailure(self._member, 0, "There is no message in this mbox.")
            yield next(results, no_messages)
            yield from results
        elif _MESSAGE_FILE_NAME.search(self._file_name) or is_in_maildir:
            if not starts_with_field(_strip_envelope(head_text)):
                raise StriveError("There is no mail header." if head_text else "The file is empty.")
            yield self._extract_single_message(stream, padding_size, is_cr_only)

    def _extract_single_message(
        self, stream: io.BufferedReader, padding_size: int, is_cr_only: bool
    ) -> ExtractedMessage:
        data = _strip_envelope(_read_to_end(stream, padding_size, is_cr_only))
        return ExtractedMessage(self._member, 0, data, maildir.parse_statuses(self._file_name))

    def _extract_emlx(self, content: bytes) -> ExtractedMessage:
        data, statuses = emlx.unwrap_message(content)
        if self._path.endswith(".partial.emlx"):
            data = emlx.restore_attachments(data, Path(self._path))
        return ExtractedMessage(self._member, 0, data, statuses)

    def _extract_mbox(
        self, stream: io.BufferedReader, start_offset: int, is_cr_only: bool
    ) -> _Results:
        entries = mbox.split_messages(stream, start_offset, is_cr_only)
        first_entries = list(islice(entries, 2))
        is_folder_file = (
            len(first_entries) > 1
            or start_offset > _MAX_PADDING_BYTES
            or not _NON_FOLDER_FILE_NAME.search(self._file_name)
        )
        if first_entries and _FOLDER_METADATA.match(first_entries[0].data or b""):
            del first_entries[0]
        for offset, envelope_date, data in chain(first_entries, entries):
            if data is None:
                error = limits.build_size_error("The message", limits.MAX_MESSAGE_BYTES)
                yield ExtractionFailure(self._member, offset, str(error))
            else:
                yield ExtractedMessage(
                    self._member, offset, data, (), is_folder_file, envelope_date
                )

    def _extract_outlook(self, stream: io.BufferedReader) -> Iterator[ExtractedMessage]:
        try:
            data, statuses = outlook.convert_message(
                stream if stream.seekable() else io.BytesIO(_read_to_end(stream))
            )
        except StriveError:
            # Legacy Office documents, of any size, use the same container format and are ignored.
            if _MESSAGE_FILE_NAME.search(self._file_name):
                raise
        else:
            yield ExtractedMessage(self._member, 0, data, statuses)

    def _extract_archive(self, stream: io.BufferedReader, head: bytes, depth: int) -> _Results:
        if self._member or (head.startswith(b"PK") and not stream.seekable()):
            if _ARCHIVE_FILE_NAME.search(self._file_name):  # a zip-based document is ignored
                raise StriveError("An archive inside another is not read. Unpack the outer one.")
            return
        for member, open_member in archives.iterate_members(stream, head):
            *_, self._directory_name, self._file_name = f"/{member}".split("/")
            if self._target_member not in (None, member) or _is_excluded_member(member):
                continue
            self._member = member
            try:
                member_file = open_member()
            except (StriveError, NotImplementedError, *archives.CORRUPTION_ERRORS) as error:
                cause = str(error) if isinstance(error, StriveError) else "The file is damaged."
                yield ExtractionFailure(member, 0, cause)
                continue
            with member_file as member_stream:
                metered_stream = self._budget.wrap_stream(member_stream)
                yield from self._extract_catching_errors(metered_stream, 0, depth + 1)


def _is_excluded_member(member: str) -> bool:
    """Return whether `member` is a macOS `._` metadata file, or incomplete mail in `tmp`."""
    *_, directory, name = f"/{member}".split("/")
    return name.startswith("._") or (directory == "tmp" and not _MESSAGE_FILE_NAME.search(name))


def _measure_prefix(pattern: re.Pattern[bytes], data: bytes) -> int:
    match = pattern.match(data)
    return match.end() if match else 0


def _strip_envelope(data: bytes) -> bytes:
    return data[_measure_prefix(_ENVELOPE_LINES, data) :]


def _seek_message(stream: io.BufferedReader, offset: int, first_offset: int) -> int:
    """Seek to `offset` if a message starts there, else to `first_offset`. Return the position."""
    if offset:
        stream.seek(offset - 1)
        text = stream.read(archives.HEAD_BYTES).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        is_message_start = text.startswith(b"\n") and mbox.is_separator(text, 1)
        return stream.seek(offset if is_message_start else first_offset)
    return len(stream.read(first_offset))  # a decompressed stream is not seekable


def _read_to_end(
    stream: io.BufferedReader, padding_size: int = 0, is_cr_only: bool = False
) -> bytes:
    """Read `stream` after `padding_size` bytes, enforcing the message size limit."""
    data = stream.read(archives.HEAD_BYTES)[padding_size:]
    if len(data) + padding_size == archives.HEAD_BYTES:
        data += stream.read(limits.MAX_MESSAGE_BYTES)
        if len(data) > limits.MAX_MESSAGE_BYTES:
            raise limits.build_size_error("The message", limits.MAX_MESSAGE_BYTES)
    return data.replace(b"\r", b"\n") if is_cr_only else data
