"""The `MailSource` for a local file or directory."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from strive_desktop.mail.message import MessageLocator
from strive_desktop.sources import change_detection, files
from strive_desktop.sources.source import ChangeCallback, SourceChanges, SourceCursor, SourceWatcher
lazy from strive_desktop.sources.watcher import FileWatcher


@dataclass(frozen=True)
class FileSource:
    path: Path
    database_path: Path  # the library's, which may be inside `path` and is never read as mail

    def list_changes(
        self, cursor: SourceCursor, hints: Collection[str] | None = None
    ) -> SourceChanges:
        return change_detection.detect_changes(self.path, cursor, hints, self.database_path)

    def fetch_message(self, locator: MessageLocator) -> bytes:
        return files.fetch_message(locator)

    @classmethod
    def watch_changes(cls, sources: Sequence[Self], on_change: ChangeCallback) -> SourceWatcher:
        ignored_directories = {source.database_path.parent for source in sources}
        return FileWatcher([source.path for source in sources], ignored_directories, on_change)
