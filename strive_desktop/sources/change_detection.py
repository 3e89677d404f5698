"""Detects the changes in a file or directory of mail since a cursor."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from strive_desktop.mail.digest import compute_digest
from strive_desktop.mail.message import RawMessage, SkipReason
from strive_desktop.sources.files import MailFile, get_mail_file, list_mail_files, read_messages
from strive_desktop.sources.source import (
    INCOMPLETE_STAMP,
    ContainerUpdate,
    NewCopy,
    ReadFailure,
    SourceCursor,
    SourceEvent,
)


@dataclass
class FileChanges:
    """The `SourceChanges` of a `FileSource`."""

    cursor: SourceCursor
    is_incremental: bool  # read only the appended part of a file that has grown
    changed_files: list[MailFile] = field(default_factory=list)
    previous_sizes: dict[str, int] = field(default_factory=dict)  # of the known `changed_files`
    listing_failures: list[ReadFailure] = field(default_factory=list)
    removed_paths: list[str] = field(default_factory=list)
    total_bytes: int = 0
    bytes_read: int = 0

    def __iter__(self) -> Iterator[SourceEvent]:
        yield from self.listing_failures
        for file in self.changed_files:
            file_end = self.bytes_read + file.size
            for event in self._compare_file(file):
                if isinstance(event, NewCopy):  # a compressed file yields more than its size
                    self.bytes_read = min(self.bytes_read + len(event.raw.data), file_end)
                yield event
            self.bytes_read = file_end

    def _compare_file(self, file: MailFile) -> Iterator[SourceEvent]:
        previous_size = self.previous_sizes.get(file.path)
        known_offsets = {} if previous_size is None else self.cursor.get_offsets(file.path)
        stamp, items = (file.size, file.modified_ns), read_messages(file)
        has_grown = file.size > (previous_size or 0)
        if self.is_incremental and has_grown and (tail := _read_appended(file, known_offsets)):
            # The zero time makes the next full scan reread the file, for flags rewritten in place.
            stamp, items, known_offsets = (file.size, 0), tail, {}
        seen_digests: set[int] = set()
        moved_offsets: dict[int, int] = {}
        has_failure = False
        for item in items:
            if not isinstance(item, RawMessage):
                has_failure |= isinstance(item, ReadFailure)
                yield item
            elif (digest := compute_digest(item.data)) not in known_offsets:
                yield NewCopy(item, digest)
            elif digest not in seen_digests:
                seen_digests.add(digest)
                if known_offsets[digest] != item.locator.offset:
                    moved_offsets[digest] = item.locator.offset
        if has_failure:  # the copies that were not seen may still exist
            yield ContainerUpdate(file.path, INCOMPLETE_STAMP, moved_offsets, [])
        else:
            removed_digests = list(known_offsets.keys() - seen_digests)
            yield ContainerUpdate(file.path, stamp, moved_offsets, removed_digests)


def detect_changes(
    root: Path, cursor: SourceCursor, hints: Collection[str] | None, database_path: Path
) -> FileChanges:
    """Compare the stamps of the files under `root`, or only of `hints`, with those of `cursor`."""
    if hints is not None and any(map(os.path.isdir, hints)):
        hints = None
    changes = FileChanges(cursor, is_incremental=hints is not None)
    files = list_mail_files(root) if hints is None else (get_mail_file(root, p) for p in hints)
    unseen_stamps = dict(cursor.get_stamps(hints))
    # Closing the database or one of its journals would release this process's POSIX locks on it.
    database_prefix = str(database_path)
    for file in files:
        if isinstance(file, ReadFailure):
            changes.listing_failures.append(file)
        elif file is None or file.path.startswith(database_prefix):
            continue
        elif (stamp := unseen_stamps.pop(file.path, None)) != (file.size, file.modified_ns):
            changes.changed_files.append(file)
            changes.total_bytes += file.size
            if stamp:
                changes.previous_sizes[file.path] = stamp[0]
    changes.changed_files.sort(key=lambda file: (-file.modified_ns, file.path))
    # An unmounted drive leaves an empty directory or none, although its mail still exists.
    if root.is_file() or (root.is_dir() and any(root.iterdir())):
        unlisted = tuple(failure.location for failure in changes.listing_failures)
        changes.removed_paths = [path for path in unseen_stamps if not path.startswith(unlisted)]
    return changes


def _read_appended(
    file: MailFile, known_offsets: Mapping[int, int]
) -> Iterator[RawMessage | SkipReason | ReadFailure] | None:
    """Return the items after the last known message, or None if that message has changed."""
    if not known_offsets:
        return None
    last_digest = max(known_offsets, key=known_offsets.__getitem__)
    items = read_messages(file, known_offsets[last_digest])
    first = next(items, None)
    is_unchanged = (
        isinstance(first, RawMessage)
        and first.locator.offset == known_offsets[last_digest]
        and compute_digest(first.data) == last_digest
    )
    return items if is_unchanged else None
