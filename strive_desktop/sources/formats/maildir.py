"""Maildir: one message per file, with its flags in the file name."""

import os
import re
from functools import lru_cache

from strive_desktop.mail.message import Flag, SkipReason
from strive_desktop.mail.status_headers import MessageStatus

# Windows forbids colons in file names, so clients and copies there use one of the other separators.
_INFO_SUFFIX = re.compile("[:;!\uf022\uf03a]2,([A-Za-z]*)")
_STATUSES_BY_LETTER: dict[str, MessageStatus] = {
    "S": Flag.READ,
    "R": Flag.REPLIED,
    "F": Flag.STARRED,
    "D": SkipReason.DRAFT,
    "T": SkipReason.DELETED,
}
_MESSAGE_DIRECTORIES = ("cur", "new")


def is_message_directory(directory_name: str) -> bool:
    return directory_name in _MESSAGE_DIRECTORIES


def is_message_file(directory_name: str, file_name: str) -> bool:
    """Return whether `file_name` is certainly one message, not an mbox in a folder named "new"."""
    return directory_name == "cur" or (directory_name == "new" and file_name[:9].isdecimal())


def parse_statuses(file_name: str) -> list[MessageStatus]:
    info = _INFO_SUFFIX.search(file_name)
    letters = info[1] if info else ""
    return [_STATUSES_BY_LETTER[letter] for letter in letters if letter in _STATUSES_BY_LETTER]


def find_renamed_path(path: str) -> str | None:
    """Return the current path of the message at `path`, after a move to `cur` or a flag change."""
    directory, name = os.path.split(path)
    maildir_path, directory_name = os.path.split(directory)
    if not is_message_directory(directory_name):
        return None
    cur_directory = os.path.join(maildir_path, "cur")
    try:
        file_names = _index_by_unique_name(cur_directory, os.stat(cur_directory).st_mtime_ns)
    except OSError:
        return None
    new_name = file_names.get(_get_unique_name(name))
    return new_name and os.path.join(cur_directory, new_name)


def _get_unique_name(file_name: str) -> str:
    return _INFO_SUFFIX.split(file_name)[0]


@lru_cache(maxsize=1)
def _index_by_unique_name(directory: str, _modified_ns: int) -> dict[str, str]:
    """Map unique names to the file names in `directory`.

    The result is cached for each `_modified_ns`, because "mark all read" renames every file.
    """
    return {_get_unique_name(name): name for name in os.listdir(directory)}
