"""Discovers local mailboxes at the default paths of mail clients, without a disk search."""

import configparser
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_THUNDERBIRD_DIRECTORIES = (
    ".thunderbird",
    ".config/thunderbird",
    "snap/thunderbird/common/.thunderbird",
    ".var/app/org.mozilla.Thunderbird/.thunderbird",
    ".var/app/net.thunderbird.Thunderbird/.thunderbird",
    "Library/Thunderbird",
)
_MAILBOX_NAMES_BY_PATH = {
    "Library/Mail": "Apple Mail",
    ".local/share/evolution/mail/local": "Evolution",
    ".local/share/local-mail": "KMail",
    "Maildir": "Maildir",
    ".maildir": "Maildir",
    "Mail": "Mail folder",
    "mail": "Mail folder",
    ".mail": "Mail folder",
    ".local/share/mail": "Mail folder",
    "mbox": "mbox",
}


class DiscoveredMailbox(NamedTuple):
    name: str
    path: Path


def find_mailboxes() -> list[DiscoveredMailbox]:
    """Return the non-empty mailboxes at known paths, each once."""
    home = Path.home()
    candidates = [
        *_find_thunderbird_profiles(home),
        *(DiscoveredMailbox(name, home / path) for path, name in _MAILBOX_NAMES_BY_PATH.items()),
        *(
            DiscoveredMailbox(name, Path(os.environ[variable]))
            for variable, name in (("MAILDIR", "Maildir"), ("MAIL", "System mailbox"))
            if os.environ.get(variable)
        ),
        *_find_exports(home / "Downloads"),
    ]
    # Keyed by file ID: "Mail" and "mail" are one directory on most Windows and macOS file systems.
    mailboxes_by_file_id: dict[tuple[int, int], DiscoveredMailbox] = {}
    for mailbox in candidates:
        if file_id := _get_nonempty_file_id(mailbox.path):
            mailboxes_by_file_id.setdefault(file_id, mailbox)
    return list(mailboxes_by_file_id.values())


def _find_thunderbird_profiles(home: Path) -> Iterator[DiscoveredMailbox]:
    directories = [home / path for path in _THUNDERBIRD_DIRECTORIES]
    if app_data := os.environ.get("APPDATA"):
        directories.append(Path(app_data, "Thunderbird"))
    for directory in directories:
        profiles = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            profiles.read(directory / "profiles.ini", encoding="utf-8-sig")
        except configparser.Error, UnicodeError:
            continue
        for profile in profiles.values():
            path = directory / profile.get("path", "")  # an absolute path replaces `directory`
            if "path" in profile and any(
                _get_nonempty_file_id(path / name) for name in ("Mail", "ImapMail")
            ):
                yield DiscoveredMailbox(f"Thunderbird ({profile.get('name', path.name)})", path)


def _find_exports(downloads_directory: Path) -> Iterator[DiscoveredMailbox]:
    for pattern in ("takeout-*.zip", "takeout-*.tgz", "Takeout", "*.mbox"):
        for path in sorted(downloads_directory.glob(pattern)):
            label = "Exported mail" if path.suffix == ".mbox" else "Google Takeout"
            yield DiscoveredMailbox(f"{label} ({path.name})", path)


def _get_nonempty_file_id(path: Path) -> tuple[int, int] | None:
    """Return the device and inode of `path`, or None if it is missing or empty."""
    try:
        file_stat = path.stat()
    except OSError:
        return None
    try:
        has_content = any(path.iterdir()) if path.is_dir() else file_stat.st_size > 0
    except OSError:  # still listed, because the import error explains how to grant access
        has_content = True
    return (file_stat.st_dev, file_stat.st_ino) if has_content else None
