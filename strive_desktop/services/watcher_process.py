"""Watches a library's sources from a child process.

Registering file watches holds the GIL while it walks each directory: a second for a large Maildir.
"""

import queue
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from strive_desktop.services.mailboxes import open_source
from strive_desktop.services.processes import SPAWN_CONTEXT, initialize_worker
from strive_desktop.sources.source import ChangeCallback

# Time for the watcher's threads to start. They then hold the GIL until their watches exist.
_STARTUP_DELAY_SECONDS = 0.3


class WatcherProcess:
    """Calls `on_change` from a thread. With `initial_scan`, the first call passes None."""

    def __init__(
        self,
        source_paths: Sequence[Path],
        library_directory: Path,
        on_change: ChangeCallback,
        initial_scan: bool,
    ) -> None:
        self._pipe, child_pipe = SPAWN_CONTEXT.Pipe(duplex=False)
        arguments = (source_paths, library_directory, initial_scan, child_pipe)
        self._process = SPAWN_CONTEXT.Process(target=_watch_sources, args=arguments, daemon=True)
        self._process.start()
        child_pipe.close()
        self._thread = threading.Thread(target=self._forward_hints, args=(on_change,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._thread.join()
        self._pipe.close()

    def _forward_hints(self, on_change: ChangeCallback) -> None:
        with suppress(EOFError, OSError):
            while True:
                on_change(self._pipe.recv())


def _watch_sources(
    source_paths: Sequence[Path], library_directory: Path, initial_scan: bool, pipe: Connection
) -> None:
    initialize_worker()
    hints: queue.SimpleQueue[set[str] | None] = queue.SimpleQueue()
    sources = [open_source(library_directory, path) for path in source_paths]
    for source_type in {type(source) for source in sources}:
        source_type.watch_changes(
            [source for source in sources if type(source) is source_type], hints.put
        )
    if initial_scan:
        time.sleep(_STARTUP_DELAY_SECONDS)  # so that no mail arrives between the scan and the watch
        hints.put(None)
    while True:
        pipe.send(hints.get())
