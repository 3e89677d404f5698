"""The properties of a message, recipient or attachment in an Outlook .msg file."""

import codecs
import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

from strive_desktop.mail import limits
from strive_desktop.mail.charsets import decode_bytes, sanitize_text


class PropertyId(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DELIVERY_TIME = 0x0E06
    MESSAGE_FLAGS = 0x0E07
    BODY = 0x1000
    COMPRESSED_RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    REFERENCES = 0x1039
    IN_REPLY_TO = 0x1042
    LAST_VERB = 0x1081
    FLAG_STATUS = 0x1090
    DISPLAY_NAME = 0x3001
    EMAIL_ADDRESS = 0x3003
    CREATION_TIME = 0x3007
    ATTACHMENT_DATA = 0x3701
    FILE_NAME = 0x3704
    LONG_FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    MESSAGE_CODE_PAGE = 0x3FFD
    SENDER_SMTP = 0x5D01
    AUTHOR_SMTP = 0x5D02


_PROPERTY_STREAM_NAME = "__properties_version1.0"
# The size of the header of the property stream, for each kind of object.
_ROOT_HEADER_BYTES = 32
_EMBEDDED_HEADER_BYTES = 24
_CHILD_HEADER_BYTES = 8
_PROPERTY_ENTRY = struct.Struct("<HHIQ")  # type, ID, flags, value
_TIME_TYPE = 0x0040
_BINARY_TYPE = 0x0102
_UNICODE_TYPE = 0x001F
_STRING8_TYPE = 0x001E
_OBJECT_TYPE = 0x000D
_CODECS_BY_CODE_PAGE = {
    20866: "koi8-r",
    21866: "koi8-u",
    **{28590 + part: f"iso8859-{part}" for part in range(2, 10)},
    28605: "iso8859-15",
    50220: "iso2022_jp_ext",
    50221: "iso2022_jp_ext",
    51932: "euc-jp",
    51949: "cp949",
    54936: "gb18030",
}
# The Windows code page of the locale that uses each Internet code page.
_WINDOWS_CODE_PAGES = {
    50220: 932,
    50221: 932,
    51932: 932,
    51949: 949,
    54936: 936,
    20866: 1251,
    21866: 1251,
    28592: 1250,
    28595: 1251,
    28597: 1253,
    28599: 1254,
    65001: 0,
}


@dataclass
class _CompoundFile:
    """An OLE file with a limit on the total bytes read, because its streams can overlap."""

    ole_file: Any
    remaining_bytes: int

    def read_stream(self, entry: Any) -> bytes:
        self.remaining_bytes -= entry.size
        if self.remaining_bytes < 0:
            raise limits.build_size_error("The message", limits.MAX_MESSAGE_BYTES)
        # openstream() would search for the entry by its path again, in linear time.
        content: bytes = self.ole_file._open(entry.isectStart, entry.size).read()
        return content


class OutlookObject:
    """A message, recipient or attachment. A missing property reads as zero or empty."""

    def __init__(
        self, file: _CompoundFile, storage: Any, header_size: int, parent_code_page: int
    ) -> None:
        self._file = file
        self._entries = storage.kids_dict  # by lower-case name
        table = file.read_stream(self._entries[_PROPERTY_STREAM_NAME])[header_size:]
        table = table[: len(table) - len(table) % _PROPERTY_ENTRY.size]
        self._integers: dict[int, int] = {
            property_id: value if property_type == _TIME_TYPE else value & 0xFFFFFFFF
            for property_type, property_id, _, value in _PROPERTY_ENTRY.iter_unpack(table)
        }
        internet_code_page = self.get_integer(PropertyId.INTERNET_CODE_PAGE)
        self._code_page = (
            self.get_integer(PropertyId.MESSAGE_CODE_PAGE)
            or _WINDOWS_CODE_PAGES.get(internet_code_page, internet_code_page)
            or parent_code_page
        )

    @classmethod
    def from_ole_file(cls, ole_file: Any) -> Self:
        return cls(
            _CompoundFile(ole_file, limits.MAX_MESSAGE_BYTES), ole_file.root, _ROOT_HEADER_BYTES, 0
        )

    def get_integer(self, property_id: PropertyId) -> int:
        return self._integers.get(property_id, 0)

    def read_binary(self, property_id: PropertyId) -> bytes:
        return self._read_property(property_id, _BINARY_TYPE)

    def read_text(self, property_id: PropertyId) -> str:
        if utf16_data := self._read_property(property_id, _UNICODE_TYPE):
            return sanitize_text(utf16_data.decode("utf-16-le", "replace"))
        return _decode_text(self._read_property(property_id, _STRING8_TYPE), self._code_page)

    def read_html(self) -> str:
        code_page = self.get_integer(PropertyId.INTERNET_CODE_PAGE)
        html = _decode_text(self.read_binary(PropertyId.HTML), code_page)
        return html or self.read_text(PropertyId.HTML)

    def read_recipients(self) -> list[OutlookObject]:
        return self._read_children("__recip_version1.0_")

    def read_attachments(self) -> list[OutlookObject]:
        return self._read_children("__attach_version1.0_")

    def read_embedded_message(self) -> OutlookObject | None:
        storage = self._entries.get(_format_entry_name(PropertyId.ATTACHMENT_DATA, _OBJECT_TYPE))
        if storage is None or _PROPERTY_STREAM_NAME not in storage.kids_dict:
            return None
        return OutlookObject(self._file, storage, _EMBEDDED_HEADER_BYTES, self._code_page)

    def _read_children(self, prefix: str) -> list[OutlookObject]:
        return [
            OutlookObject(self._file, self._entries[name], _CHILD_HEADER_BYTES, self._code_page)
            for name in sorted(self._entries)
            if name.startswith(prefix)
        ]

    def _read_property(self, property_id: PropertyId, property_type: int) -> bytes:
        entry = self._entries.get(_format_entry_name(property_id, property_type))
        return self._file.read_stream(entry) if entry and entry.size else b""


def _format_entry_name(property_id: PropertyId, property_type: int) -> str:
    return f"__substg1.0_{property_id:04x}{property_type:04x}"


def _decode_text(data: bytes, code_page: int) -> str:
    try:
        codec = codecs.lookup(_CODECS_BY_CODE_PAGE.get(code_page, f"cp{code_page}"))
    except LookupError:
        return decode_bytes(data)
    return sanitize_text(data.decode(codec.name, "replace"))
