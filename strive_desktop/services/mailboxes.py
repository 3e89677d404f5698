"""The library's sources: opening and removing them, and fetching original messages."""

import os
from contextlib import suppress
from pathlib import Path

from strive_desktop.bundled import SAMPLE_MAILBOX
from strive_desktop.errors import StriveError
from strive_desktop.sources.source import MailSource
from strive_desktop.storage import messages, source_store
from strive_desktop.storage.database import DATABASE_NAME, Library
lazy from strive_desktop.mail.attachments import extract_attachment
lazy from strive_desktop.mail.fingerprint import compute_fingerprint
lazy from strive_desktop.mail.mime import parse_mime_tree
lazy from strive_desktop.sources.file_source import FileSource
lazy from strive_desktop.sources.layout import normalize_root_path


def open_source(library_directory: Path, path: Path) -> MailSource:
    """Return the `MailSource` for `path`. Only this function selects an implementation."""
    return FileSource(path, library_directory.resolve() / DATABASE_NAME)


def resolve_source_path(path: Path) -> Path:
    """Return the canonical path under which `path` is stored as a source."""
    # Unlike `Path.expanduser`, `os.path.expanduser` accepts a file named "~draft".
    return Path(os.path.realpath(normalize_root_path(Path(os.path.expanduser(path)))))


def remove_source(library: Library, path: Path) -> int:
    """Remove the source stored as `path`. Return the number of messages that left the library."""
    for source in source_store.list_sources(library):
        if source.path == path:
            return source_store.delete_source(library, source)
    raise StriveError(f"{path} is not a source. `strive sources` lists them.")


def remove_sample_source(library: Library) -> None:
    for source in source_store.list_sources(library):
        if source.path == SAMPLE_MAILBOX.resolve():
            source_store.delete_source(library, source)


def fetch_original(library: Library, message_id: int) -> bytes:
    """Return the bytes of a message from any source that still has it."""
    expected = messages.load_message(library, message_id).fingerprint
    for locator, source_path in source_store.get_locators(library, message_id).items():
        with suppress(StriveError):
            data = open_source(library.directory, source_path).fetch_message(locator)
            # After a compaction, `locator` may point to another message.
            if compute_fingerprint(parse_mime_tree(data)) == expected:
                return data
    raise StriveError("The original is no longer where Strive found it. Is its mailbox connected?")


def save_original(library: Library, message_id: int, path: Path) -> None:
    path.write_bytes(fetch_original(library, message_id))


def save_attachment(library: Library, message_id: int, index: int, path: Path) -> None:
    path.write_bytes(extract_attachment(fetch_original(library, message_id), index))
