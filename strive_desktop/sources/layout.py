"""Directory layouts of mail clients: which paths to read, and the mail folder of each path."""

import os
from functools import lru_cache
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

from strive_desktop.mail.folder_names import find_skip_reason, get_folder_role, parse_folder_path
from strive_desktop.mail.message import Flag, SkipReason

FULL_DISK_ACCESS_ADVICE = (
    "macOS hides Apple Mail's folder until you allow Strive under "
    "System Settings > Privacy & Security > Full Disk Access."
)

_METADATA_FILE_SUFFIXES = (".msf", ".emlxpart", ".lock", ".DS_Store")
_METADATA_FILE_PREFIXES = ("._", "dovecot.", "dovecot-")
_EXCLUDED_DIRECTORY_SUFFIXES = (".git", ".notmuch", ".mozmsgs", "__MACOSX", "MailData")
_THUNDERBIRD_MAIL_DIRECTORIES = ("Mail", "ImapMail")
# A directory named by a key is excluded if one of these siblings shows that it is in a mail store.
_EXCLUDING_SIBLINGS = {"tmp": ("cur", "new"), "Attachments": ("Messages",)}


class MailFolder(NamedTuple):
    name: str
    skip_reason: SkipReason | None
    flags: Flag
    # Categories that are normally skipped, but that the user selected through the root path.
    included_categories: tuple[SkipReason, ...]


def normalize_root_path(root: Path) -> str:
    """Return `root` as an absolute path, without the suffix ".msf".

    Users easily select Thunderbird's index X.msf in place of its mbox X.
    """
    return os.path.abspath(root).removesuffix(".msf")


def requires_full_disk_access(path: str) -> bool:
    return "/Library/Mail/" in f"{path}/"


def is_metadata_file(name: str) -> bool:
    return name.endswith(_METADATA_FILE_SUFFIXES) or name.startswith(_METADATA_FILE_PREFIXES)


def should_traverse(root: str, directory: str) -> bool:
    """Return whether a walk from `root` descends into `directory`."""
    parent, name = os.path.split(directory)
    if name.endswith(_EXCLUDED_DIRECTORY_SUFFIXES):
        return False
    if os.path.islink(directory):  # a link to an ancestor of `root` would import unrelated files
        target = os.path.realpath(directory)
        if PurePath(os.path.realpath(root)).is_relative_to(target):
            return False
    siblings = _EXCLUDING_SIBLINGS.get(name, ())
    if any(os.path.isdir(os.path.join(parent, sibling)) for sibling in siblings):
        return False
    if name in _THUNDERBIRD_MAIL_DIRECTORIES:
        return True
    # The rest of a Thunderbird profile is caches and databases, which change constantly.
    return not os.path.exists(os.path.join(parent, "prefs.js"))


@lru_cache(maxsize=1024)
def resolve_folder(
    root: str, path: str, member: str = "", is_folder_file: bool = False
) -> MailFolder:
    """Return the mail folder of the directory or mbox at `path`, or of its archive `member`.

    `is_folder_file` means that `member` is an mbox, so its file name is part of the folder name.
    """
    member_parts = PurePosixPath(member).parts[: None if is_folder_file else -1]
    # If `root` is a single message, `path` is its parent directory, which supplies only the name.
    if len(path) < len(root):
        name = _format_root_name(parse_folder_path(PurePath(path).parts[1:])[-1:])
        return MailFolder(name, None, Flag(0), included_categories=tuple(SkipReason))
    root_names = parse_folder_path(PurePath(root).parts[1:])[-1:]
    subfolder_names = parse_folder_path(PurePath(path).relative_to(root).parts + member_parts)
    root_roles = list(map(get_folder_role, root_names))
    subfolder_roles = list(map(get_folder_role, subfolder_names))
    included = tuple(root_role for root_role in root_roles if isinstance(root_role, SkipReason))
    if included == (SkipReason.TRASH,):
        included += (SkipReason.DELETED,)
    return MailFolder(
        name="/".join(subfolder_names) or _format_root_name(root_names),
        skip_reason=find_skip_reason(subfolder_roles, included),
        flags=Flag.SENT if Flag.SENT in subfolder_roles + root_roles else Flag(0),
        included_categories=included,
    )


def _format_root_name(names: tuple[str, ...]) -> str:
    return "/".join("Inbox" if name == "Maildir" else name for name in names)
