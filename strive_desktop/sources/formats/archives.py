"""Streaming readers for compressed files and archives. Nothing is extracted to disk."""

import codecs
import io
import re
import tarfile
import zipfile
from collections.abc import Buffer, Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import AbstractContextManager
from functools import partial

from strive_desktop.errors import StriveError
from strive_desktop.mail import limits

HEAD_BYTES = 1 << 16  # the prefix from which a format is detected, and the read buffer's size
CORRUPTION_ERRORS = (
    EOFError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)

_ZIP_MAGIC = b"PK\x03\x04"
_TAR_MAGICS = (b"ustar\0", b"ustar  \0")
_TAR_MAGIC_OFFSET = 257
# A data frame, or a skippable frame, which pzstd writes first (RFC 8878).
_ZSTANDARD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_ZIP_ENCRYPTED_BIT = 1
# The common methods, which zipfile decompresses in bounded memory.
_SUPPORTED_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

type MemberOpener = Callable[[], AbstractContextManager[io.Reader[bytes]]]


class ExpansionLimitError(StriveError):
    """Aborts the reading of the whole file, not only of the current archive member."""


class ExpansionBudget:
    """The number of decompressed bytes that may still be read from one file."""

    def __init__(self, file_size: int) -> None:
        self._remaining_bytes = limits.BASE_EXPANSION_BYTES + limits.MAX_EXPANSION_RATIO * file_size

    def consume_bytes(self, byte_count: int) -> None:
        self._remaining_bytes -= byte_count
        if self._remaining_bytes < 0:
            raise ExpansionLimitError(
                f"The file unpacks to more than the limit of {limits.MAX_EXPANSION_RATIO} times "
                "its size. If you trust it, unpack it and import the result."
            )

    def wrap_stream(self, stream: io.Reader[bytes]) -> io.BufferedReader:
        """Return a reader that deducts every byte read from `stream` from this budget."""
        return io.BufferedReader(_MeteredReader(stream, self), HEAD_BYTES)


class _MeteredReader(io.RawIOBase):
    def __init__(self, stream: io.Reader[bytes], budget: ExpansionBudget) -> None:
        self._stream = stream
        self._budget = budget
        self._pending_data = b""  # a transcoder can return more bytes than were requested

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        # Reads are small, so that corruption later in the stream does not discard valid data.
        data = self._pending_data or self._stream.read(min(len(view), HEAD_BYTES))
        data, self._pending_data = data[: len(view)], data[len(view) :]
        self._budget.consume_bytes(len(data))
        view[: len(data)] = data
        return len(data)


class _ZstandardReader:
    """Distinguishes a valid frame whose window exceeds libzstd's limit from a corrupt frame."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._file = zstd.ZstdFile(stream)

    def read(self, size: int = -1, /) -> bytes:
        try:
            return self._file.read(size)
        except zstd.ZstdError as error:
            if "too much memory" not in str(error):  # ZstdError has no error code
                raise
            raise StriveError(
                "The file's compression window is larger than the limit of 128 MB. "
                "Unpack it with `zstd -d --long=31 FILE` and import the result."
            ) from error


def open_decoder(stream: io.BufferedReader, head: bytes) -> io.Reader[bytes] | None:
    """Return a reader that decompresses `stream`, or transcodes it from UTF-16 to UTF-8.

    Return None if `head`, the prefix of `stream`, indicates neither.
    """
    if head.startswith(b"\x1f\x8b\x08"):
        return gzip.GzipFile(fileobj=stream)
    if head.startswith(b"BZh") and head.startswith(b"1AY&SY", 4):
        return bz2.BZ2File(stream)
    if head.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(stream)
    if _ZSTANDARD_MAGIC.match(head):
        return _ZstandardReader(stream)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return codecs.EncodedFile(stream, "utf-8", "utf-16", "replace")
    return None


def is_archive(head: bytes) -> bool:
    return head.startswith(_ZIP_MAGIC) or head.startswith(_TAR_MAGICS, _TAR_MAGIC_OFFSET)


def iterate_members(stream: io.BufferedReader, head: bytes) -> Iterator[tuple[str, MemberOpener]]:
    """Yield the name and opener of each regular file in the zip or tar archive in `stream`.

    The caller must finish reading a member before it requests the next one.
    """
    if head.startswith(_ZIP_MAGIC):
        with zipfile.ZipFile(stream) as zip_file:
            for entry in zip_file.infolist():
                if not entry.is_dir():
                    yield entry.filename, partial(_open_zip_member, zip_file, entry)
        return
    # Without `stream=True`, which typeshed omits, tarfile keeps every member's header in memory.
    with tarfile.open(fileobj=stream, mode="r|", stream=True) as tar_file:  # type: ignore[call-overload]
        while member := tar_file.next():
            if member.isfile() and (content := tar_file.extractfile(member)):
                yield member.name, content.__enter__


def _open_zip_member(
    zip_file: zipfile.ZipFile, entry: zipfile.ZipInfo
) -> AbstractContextManager[io.Reader[bytes]]:
    if entry.flag_bits & _ZIP_ENCRYPTED_BIT or entry.compress_type not in _SUPPORTED_ZIP_METHODS:
        raise StriveError(
            "This part of the archive needs a password or an unusual compression method. "
            "Unpack the archive and import the result."
        )
    return zip_file.open(entry)
