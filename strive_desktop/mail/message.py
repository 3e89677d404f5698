"""The mail data types. Offsets count code points in `Message.text`."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, IntFlag, StrEnum
from typing import NamedTuple


class Flag(IntFlag):
    """The state that the user's mail client recorded for one copy of a message."""

    READ = 1
    REPLIED = 2
    STARRED = 4
    SENT = 8


class SkipReason(StrEnum):
    """The category for which a message is deliberately not imported."""

    SPAM = "spam"
    TRASH = "trash"
    DRAFT = "draft"
    CHAT = "chat"
    DELETED = "deleted"


class Zone(IntEnum):
    """The origin of a segment of body text."""

    AUTHORED = 0
    FORWARDED = 1
    QUOTED = 2
    SIGNATURE = 3
    FOOTER = 4


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


class Segment(NamedTuple):
    start: int
    end: int
    zone: Zone


class Link(NamedTuple):
    start: int
    end: int
    url: str


class Address(NamedTuple):
    name: str
    email: str  # lower case; empty where the header gives only a name

    def format_short(self) -> str:
        return self.name or self.email

    def format_full(self) -> str:
        return f"{self.name} <{self.email}>" if self.name and self.email else self.format_short()


class MessageLocator(NamedTuple):
    """The storage location of one copy of a message."""

    path: str
    member: str = ""  # within an archive
    offset: int = 0  # within an mbox

    def __str__(self) -> str:
        member = f", {self.member}" if self.member else ""
        offset = f", byte {self.offset:,}" if self.offset else ""
        return f"{self.path}{member}{offset}".encode(errors="replace").decode()


class RawMessage(NamedTuple):
    data: bytes
    locator: MessageLocator
    folder: str = ""
    flags: Flag = Flag(0)
    included_categories: tuple[SkipReason, ...] = ()  # normally skipped, but selected by the user
    envelope_date: str = ""  # the date on an mbox's "From " line
    modified_ns: int = 0


class Attachment(NamedTuple):
    name: str  # safe as a file name on every platform
    media_type: str
    size: int


@dataclass(slots=True)
class Message:
    fingerprint: bytes  # equal for copies of one message; the key of its annotations
    internet_message_id: str | None  # the Message-ID header, without angle brackets
    references: tuple[str, ...]  # ancestors' Message-IDs, the parent last
    gmail_thread_id: str | None
    sender: Address
    to: tuple[Address, ...]
    cc: tuple[Address, ...]
    reply_to: Address | None
    delivered_to: str  # the mailbox's own address according to its server, or empty
    subject: str
    date: datetime  # in the sender's time zone
    mailing_list: str
    is_bulk: bool
    is_automatic: bool
    text: str  # the whole body, with "\n" line endings and HTML quotes as "> " lines
    links: tuple[Link, ...]
    attachments: tuple[Attachment, ...]
    unreadable: str | None  # why the body cannot be read, as a sentence for the user
    folders: tuple[str, ...]  # of this copy: its folder, or its Gmail labels
    flags: Flag
