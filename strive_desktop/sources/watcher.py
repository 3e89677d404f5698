"""File system notifications for mail files and directories."""

import os
import threading
from collections.abc import Collection, Sequence
from pathlib import Path

import watchfiles

from strive_desktop.sources.source import ChangeCallback

_REACHABILITY_INTERVAL_SECONDS = 15
_FALLBACK_POLL_SECONDS = 60


class FileWatcher:
    """Calls `on_change` from two threads, one for directories and one for files, until `stop`."""

    def __init__(
        self,
        paths: Sequence[Path],
        ignored_directories: Collection[Path],
        on_change: ChangeCallback,
    ) -> None:
        self._stop_event = threading.Event()
        self._paths = paths
        self._ignored_prefixes = tuple(os.path.join(path, "") for path in ignored_directories)
        self._on_change = on_change
        self._threads = [
            threading.Thread(target=self._watch_until_stopped, args=(directories,), daemon=True)
            for directories in (True, False)
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop_event.set()
        for thread in self._threads:
            thread.join()

    def _get_reachable_devices(self, directories: bool) -> dict[Path, int]:
        """Return the device of each reachable path. It changes when a drive is mounted there."""
        return {
            path: path.stat().st_dev
            for path in self._paths
            if (path.is_dir() if directories else path.is_file())
        }

    def _watch_until_stopped(self, directories: bool) -> None:
        while not self._stop_event.is_set():
            try:
                self._watch_reachable_paths(directories)
            except OSError, RuntimeError:
                # The system's watch limit is reached, or a drive was removed: poll instead.
                self._stop_event.wait(_FALLBACK_POLL_SECONDS)
            if not self._stop_event.is_set():
                self._on_change(None)

    def _watch_reachable_paths(self, directories: bool) -> None:
        """Report changes, and return when the set of reachable paths changes."""
        devices = self._get_reachable_devices(directories)
        if not devices:
            while not self._stop_event.wait(_REACHABILITY_INTERVAL_SECONDS):
                if self._get_reachable_devices(directories):
                    break
            return
        watched_paths = set(map(str, devices))

        def is_relevant(_: watchfiles.Change, path: str) -> bool:
            if directories:
                return not path.startswith(self._ignored_prefixes)
            return path in watched_paths

        for changes in watchfiles.watch(
            # A file is watched through its directory, because compaction replaces its inode.
            *(devices if directories else {path.parent for path in devices}),
            recursive=directories,
            watch_filter=is_relevant,
            debounce=400,
            step=150,
            stop_event=self._stop_event,
            rust_timeout=_REACHABILITY_INTERVAL_SECONDS * 1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if changes:
                self._on_change({path for _, path in changes})
            elif self._get_reachable_devices(directories) != devices:
                return
