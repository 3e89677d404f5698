"""The header fields in which mail clients record flags, labels and deletion."""

import re
from collections.abc import Iterable, Mapping

from strive_desktop.mail.folder_names import get_folder_role
from strive_desktop.mail.headers import HeaderFields, decode_field
from strive_desktop.mail.message import Flag, SkipReason

type MessageStatus = Flag | SkipReason

_STATUS_BY_LETTER: dict[str, MessageStatus] = {
    "R": Flag.READ,
    "A": Flag.REPLIED,
    "F": Flag.STARRED,
    "T": SkipReason.DRAFT,
    "D": SkipReason.DELETED,
}
_MOZILLA_BITS: dict[str, dict[int, MessageStatus]] = {
    "x-mozilla-status": {1: Flag.READ, 2: Flag.REPLIED, 4: Flag.STARRED, 8: SkipReason.DELETED},
    "x-mozilla-status2": {0x200000: SkipReason.DELETED},
}
_STATUS_FIELDS = frozenset(["status", "x-status", *_MOZILLA_BITS])
_STATUS_LETTERS = re.compile(r"[A-Z ]{1,6}")
_HEXADECIMAL = re.compile(r"[0-9a-fA-F]{1,8}")
_LABEL = re.compile(r'\s*+(?:"((?:[^"]++|"")*+)"?|([^,]++))')
_IMAP_PREFIX = re.compile(r"^\[(?:Gmail|Google Mail|Imap)\]/")
_UNREAD_LABELS = {"unread", "ungelesen", "non lus", "non lu", "no leído", "no leídos", "da leggere"}
_UNREAD_LABELS |= {"non letti", "não lida", "não lidas", "não lido", "ongelezen"}
_UNREAD_LABELS |= {"непрочитанные", "未読"}


def combine_flags(statuses: Iterable[MessageStatus | None]) -> Flag:
    return Flag(sum({status for status in statuses if isinstance(status, Flag)}))


def decode_status_bits(
    value: int, status_by_bit: Mapping[int, MessageStatus]
) -> list[MessageStatus]:
    return [status for bit, status in status_by_bit.items() if value & bit]


def parse_status_fields(fields: HeaderFields) -> list[MessageStatus]:
    statuses: list[MessageStatus] = []
    for name in _STATUS_FIELDS.intersection(fields):
        value = fields[name]
        if name in _MOZILLA_BITS:
            if _HEXADECIMAL.fullmatch(value):
                statuses += decode_status_bits(int(value, 16), _MOZILLA_BITS[name])
        elif _STATUS_LETTERS.fullmatch(value):
            letters = "R" if name == "status" else "AFTD"
            statuses += [_STATUS_BY_LETTER[letter] for letter in letters if letter in value]
    return statuses


def parse_gmail_labels(value: str) -> tuple[tuple[str, ...], list[MessageStatus]]:
    """Return the X-Gmail-Labels in `value` that act as folders, and the statuses of all labels."""
    folders = []
    statuses: list[MessageStatus] = []
    is_read = True
    for quoted, unquoted in _LABEL.findall(decode_field(value)):
        label = quoted.replace('""', '"') or unquoted.strip()
        label_role = get_folder_role(_IMAP_PREFIX.sub("", label))
        if label.lower() in _UNREAD_LABELS:
            is_read = False
        elif label and label_role is not Flag.READ:
            folders.append(label)
            statuses += [label_role] if label_role else []
    return tuple(dict.fromkeys(folders)), [*statuses, Flag.READ] if is_read else statuses
