"""Read-only listing and reading of the mail files under a root path."""

import io
import os
import stat
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from strive_desktop.errors import StriveError
from strive_desktop.mail.folder_names import find_skip_reason
from strive_desktop.mail.message import Flag, MessageLocator, RawMessage, SkipReason
from strive_desktop.mail.status_headers import combine_flags
from strive_desktop.sources import layout
from strive_desktop.sources.formats import maildir
from strive_desktop.sources.formats.archives import HEAD_BYTES
from strive_desktop.sources.formats.extraction import (
    ExtractedMessage,
    ExtractionFailure,
    MessageExtractor,
)
from strive_desktop.sources.source import ReadFailure


class MailFile(NamedTuple):
    """A file that may contain mail. Its format is unknown until it is read."""

    path: str
    folder: str  # mail folder of its directory; an mbox or archive extends it for each message
    size: int
    modified_ns: int
    root: str = ""  # the path that the user selected; empty means `path`


def list_mail_files(root: Path) -> Iterator[MailFile | ReadFailure]:
    """Iterate over the files at or under `root` that may contain mail, without opening them.

    Raise `StriveError` at once if `root` itself is unreadable.
    """
    root_path = layout.normalize_root_path(root)
    try:
        file_stat = os.stat(root_path)
        if stat.S_ISREG(file_stat.st_mode):
            return iter([_build_mail_file(root_path, root_path, file_stat)])
        if not stat.S_ISDIR(file_stat.st_mode):
            raise StriveError(f"{MessageLocator(root_path)} is neither a file nor a folder.")
        with os.scandir(root_path) as entries:
            if next(entries, None) is None and layout.requires_full_disk_access(root_path):
                raise StriveError(layout.FULL_DISK_ACCESS_ADVICE)
    except OSError as error:
        cause = _describe_os_error(error, root_path)
        raise StriveError(f"Cannot read {MessageLocator(root_path)}. {cause}") from error
    return _walk_tree(root_path)


def _walk_tree(root: str) -> Iterator[MailFile | ReadFailure]:
    # Symlinks are visited last, so that a directory that is also a link target keeps its own name.
    pending_directories, pending_symlinks = [root], list[str]()
    visited_ids = set()
    while pending_directories or pending_symlinks:
        directory = (pending_directories or pending_symlinks).pop()
        try:
            directory_stat = os.stat(directory)
            file_id = (directory_stat.st_dev, directory_stat.st_ino or os.path.realpath(directory))
            if file_id in visited_ids:
                continue
            visited_ids.add(file_id)
            subdirectories: list[os.DirEntry[str]] = []
            yield from _scan_directory(root, directory, subdirectories)
        except FileNotFoundError:
            continue
        except OSError as error:
            yield _build_read_failure(error, directory)
            continue
        for entry in sorted(subdirectories, key=lambda entry: entry.name, reverse=True):
            if layout.should_traverse(root, entry.path):
                (pending_symlinks if entry.is_symlink() else pending_directories).append(entry.path)


def _scan_directory(
    root: str, directory: str, subdirectories: list[os.DirEntry[str]]
) -> Iterator[MailFile | ReadFailure]:
    """Yield the files in `directory`, and append its directories to `subdirectories`."""
    folder = layout.resolve_folder(root, directory).name
    with os.scandir(directory) as entries:
        for entry in entries:
            try:
                if entry.is_file():
                    if not layout.is_metadata_file(entry.name):
                        file_stat = entry.stat()
                        yield MailFile(
                            entry.path, folder, file_stat.st_size, file_stat.st_mtime_ns, root
                        )
                elif entry.is_dir():
                    subdirectories.append(entry)
            except FileNotFoundError:  # renamed since the listing; `read_messages` follows it
                yield MailFile(entry.path, folder, 0, 0, root)
            except OSError as error:
                yield _build_read_failure(error, entry.path)


def get_mail_file(root: Path, path: str) -> MailFile | None:
    """Return what `list_mail_files(root)` yields for `path`, or None if it omits `path`."""
    root_path, path = layout.normalize_root_path(root), os.path.abspath(path)
    if path != root_path:
        is_under_root = Path(path).is_relative_to(root_path)
        if not is_under_root or layout.is_metadata_file(os.path.basename(path)):
            return None
        if not all(
            layout.should_traverse(root_path, os.path.join(root_path, ancestor))
            for ancestor in Path(path).relative_to(root_path).parents[:-1]
        ):
            return None
    try:
        file_stat = os.stat(path)
    except OSError:
        return None
    return _build_mail_file(root_path, path, file_stat) if stat.S_ISREG(file_stat.st_mode) else None


def _build_mail_file(root: str, path: str, file_stat: os.stat_result) -> MailFile:
    folder = layout.resolve_folder(root, os.path.dirname(path)).name
    return MailFile(path, folder, file_stat.st_size, file_stat.st_mtime_ns, root)


def read_messages(
    file: MailFile, start: int = 0
) -> Iterator[RawMessage | SkipReason | ReadFailure]:
    """Stream the messages of `file`.

    In an uncompressed mbox, begin with the message at byte offset `start`. If no message starts
    at that offset any more, read the whole file.
    """
    root = file.root or file.path
    directory = os.path.dirname(file.path)
    try:
        for path, result in _extract_from_file(file.path, file.size, start):
            locator = MessageLocator(path, result.member, result.offset)
            if isinstance(result, ExtractionFailure):
                yield ReadFailure(str(locator), result.cause)
                continue
            if result.member or result.is_in_folder_file:
                folder = layout.resolve_folder(root, path, result.member, result.is_in_folder_file)
            else:
                folder = layout.resolve_folder(root, directory)
            skip_reason, flags = _resolve_status(folder, tuple(result.statuses))
            yield skip_reason or RawMessage(
                result.data,
                locator,
                folder.name,
                flags,
                folder.included_categories,
                result.envelope_date,
                file.modified_ns,
            )
    except OSError as error:
        yield _build_read_failure(error, file.path)


@lru_cache(maxsize=1024)
def _resolve_status(
    folder: layout.MailFolder, statuses: tuple[Flag | SkipReason, ...]
) -> tuple[SkipReason | None, Flag]:
    """Return the skip reason and the flags of a message in `folder` that has `statuses`."""
    skip_reason = folder.skip_reason or find_skip_reason(statuses, folder.included_categories)
    return skip_reason, folder.flags | combine_flags(statuses)


def fetch_message(locator: MessageLocator) -> bytes:
    """Return the message that is now at `locator`, as `read_messages` yields it.

    After an mbox is compacted, a different message can be at the same offset.
    """
    path, offset = locator.path, locator.offset
    try:
        size = os.path.getsize(path) if os.path.exists(path) else 0
        with closing(_extract_from_file(path, size, offset, locator.member)) as results:
            result = next((result for _, result in results if result.offset >= offset), None)
    except OSError as error:
        raise StriveError(f"Cannot read {locator}. {_describe_os_error(error, path)}") from error
    if isinstance(result, ExtractionFailure):
        raise StriveError(f"Cannot read {locator}. {result.cause}")
    if result is None or result.offset != offset:
        raise StriveError(f"The message is no longer at {locator}.")
    return result.data


def _extract_from_file(
    path: str, file_size: int, start_offset: int, member: str | None = None
) -> Generator[tuple[str, ExtractedMessage | ExtractionFailure]]:
    """Yield each result with the file's current path, which differs from `path` after a rename."""
    try:
        file = io.FileIO(path)
    except FileNotFoundError:
        path = maildir.find_renamed_path(path) or path
        file = io.FileIO(path)
    stream: io.BufferedReader = io.BufferedReader(file, HEAD_BYTES)
    with stream:
        extractor = MessageExtractor(path, file_size, member)
        for result in extractor.extract_messages(stream, start_offset):
            yield path, result


def _build_read_failure(error: OSError, path: str) -> ReadFailure:
    return ReadFailure(str(MessageLocator(path)), _describe_os_error(error, path))


def _describe_os_error(error: OSError, path: str) -> str:
    if isinstance(error, PermissionError) and layout.requires_full_disk_access(path):
        return layout.FULL_DISK_ACCESS_ADVICE
    return f"{error.strerror}."
