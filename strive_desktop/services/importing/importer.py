"""Imports mail. This process reads the sources and writes the library; workers parse and score."""

import os
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from strive_desktop.errors import StriveError
from strive_desktop.services import mailboxes
from strive_desktop.services.importing import import_worker
from strive_desktop.services.importing.address_inference import infer_own_addresses
from strive_desktop.services.importing.batch_writer import write_batch
from strive_desktop.services.importing.import_report import ImportReport
from strive_desktop.services.importing.import_worker import PreparedBatch
from strive_desktop.services.importing.thread_matching import link_by_subject
from strive_desktop.services.model import scoring, training
from strive_desktop.services.processes import SPAWN_CONTEXT
from strive_desktop.services.progress import Progress, ProgressCallback, Stage, ignore_progress
from strive_desktop.sources.source import ContainerUpdate, NewCopy, SourceChanges
from strive_desktop.storage import message_locations, source_store
from strive_desktop.storage.database import Library
from strive_desktop.storage.source_store import StoredSource

_MAX_BATCH_MESSAGES = 250
_MAX_BATCH_UPDATES = 1000
_MAX_BATCH_BYTES = 6 << 20
_MAX_WORKERS = 6  # enough to saturate the single writer
_MAX_INFERENCE_SOURCES = 20  # each dropped file is a source, so there may be thousands


def import_paths(
    library: Library, paths: Sequence[Path], on_progress: ProgressCallback = ignore_progress
) -> ImportReport:
    """Add `paths` as sources, and import their changes. A new source without mail is not kept."""
    known_sources = set(source_store.list_sources(library))
    on_progress(Progress(Stage.SCANNING))
    run = _ImportRun(library, on_progress)
    for path in dict.fromkeys(map(mailboxes.resolve_source_path, paths)):
        source = source_store.add_source(library, path)
        if not run.scan_source(source) and source not in known_sources:
            source_store.delete_source(library, source)
    run.apply_changes()
    for source in run.changes:
        if not source_store.has_messages(library, source):
            run.report.source_errors.append(f"No mail to import was found in {source.path}.")
            if source not in known_sources:
                source_store.delete_source(library, source)
    return run.report


def rescan_sources(
    library: Library,
    hints: Collection[str] | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> ImportReport:
    """Import the changes in every source, or only in the paths `hints` that a watcher reported."""
    run = _ImportRun(library, on_progress)
    for source in source_store.list_sources(library):
        if hints is None:
            run.scan_source(source)
        elif own_hints := [hint for hint in hints if Path(hint).is_relative_to(source.path)]:
            run.scan_source(source, own_hints)
    run.apply_changes()
    return run.report


@dataclass
class _SourceBatch:
    source: StoredSource
    new_copies: list[NewCopy] = field(default_factory=list)
    updates: list[ContainerUpdate] = field(default_factory=list)
    byte_count: int = 0
    bytes_read: int = 0  # by the whole import, at the end of this batch

    @property
    def is_full(self) -> bool:
        return (
            len(self.new_copies) >= _MAX_BATCH_MESSAGES
            or len(self.updates) >= _MAX_BATCH_UPDATES
            or self.byte_count >= _MAX_BATCH_BYTES
        )


class _ImportRun:
    def __init__(self, library: Library, on_progress: ProgressCallback) -> None:
        library.enable_bulk_writes()
        self.report = ImportReport()
        self.changes: dict[StoredSource, SourceChanges] = {}
        self._library = library
        self._on_progress = on_progress
        self._ranker = scoring.load_current_ranker(library)
        self._copy_counts: Counter[int] = Counter()  # by source id

    def scan_source(self, source: StoredSource, hints: Collection[str] | None = None) -> bool:
        """Add the changes of `source` to the run. Return False, and report it, if unreachable."""
        mail_source = mailboxes.open_source(self._library.directory, source.path)
        cursor = message_locations.StoredCursor(self._library, source.id)
        try:
            self.changes[source] = mail_source.list_changes(cursor, hints)
        except StriveError as error:
            self.report.source_errors.append(str(error))
        return source in self.changes

    def apply_changes(self) -> None:
        library, report, changes = self._library, self.report, self.changes
        total_bytes = sum(each.total_bytes for each in changes.values()) or 1
        try:
            for batch, prepared in self._prepare_batches(self._read_batches()):
                self._store_batch(batch, prepared)
                count = len(report.added_ids) + report.duplicate_count
                self._on_progress(Progress(Stage.IMPORTING, batch.bytes_read / total_bytes, count))
        finally:
            # Also after a cancellation, so that a partial import is as usable as a complete one.
            link_by_subject(library)
            if largest := dict(self._copy_counts.most_common(_MAX_INFERENCE_SOURCES)):
                report.inferred_addresses = infer_own_addresses(library, largest)
        # Removals come last, so that a message that moved to another file is never absent.
        for source, source_changes in changes.items():
            if source_changes.removed_paths:
                with library.transaction():
                    message_locations.delete_files(library, source.id, source_changes.removed_paths)
        training.update_stale_scores(library, on_progress=self._on_progress)

    def _read_batches(self) -> Iterator[_SourceBatch]:
        earlier_bytes = 0
        for source, source_changes in self.changes.items():
            batch = _SourceBatch(source)
            for event in source_changes:
                if isinstance(event, NewCopy):
                    batch.new_copies.append(event)
                    batch.byte_count += len(event.raw.data)
                elif isinstance(event, ContainerUpdate):
                    batch.updates.append(event)
                else:
                    self.report.record_omission(event)
                if batch.is_full:
                    batch.bytes_read = earlier_bytes + source_changes.bytes_read
                    yield batch
                    batch = _SourceBatch(source)
            batch.bytes_read = earlier_bytes = earlier_bytes + source_changes.bytes_read
            if batch.new_copies or batch.updates:
                yield batch

    def _prepare_batches(
        self, batches: Iterator[_SourceBatch]
    ) -> Iterator[tuple[_SourceBatch, PreparedBatch]]:
        """Yield in order. Workers start at the first full batch, which this process prepares."""
        for first in batches:
            if first.is_full:
                break
            yield first, import_worker.prepare_batch(self._ranker, first.new_copies)
        else:
            return
        worker_count = min(os.process_cpu_count() or 1, _MAX_WORKERS)
        pool = ProcessPoolExecutor(
            worker_count,
            SPAWN_CONTEXT,
            import_worker.initialize_import_worker,
            (self._library.directory,),
        )
        pending: deque[tuple[_SourceBatch, Future[PreparedBatch]]] = deque()

        def fill_queue() -> None:
            while len(pending) < 2 * worker_count and (batch := next(batches, None)):
                future = pool.submit(import_worker.prepare_batch_in_worker, batch.new_copies)
                pending.append((batch, future))

        try:
            fill_queue()
            yield first, import_worker.prepare_batch(self._ranker, first.new_copies)
            while pending:
                batch, future = pending.popleft()
                fill_queue()
                yield batch, future.result()
        except BrokenExecutor:
            raise StriveError(
                "A worker was killed during the import. Import again to go on."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)

    def _store_batch(self, batch: _SourceBatch, prepared: PreparedBatch) -> None:
        with self._library.transaction():
            if not source_store.has_source(self._library, batch.source):
                return  # the user removed it during the import
            new_ids = write_batch(self._library, batch.source.id, prepared, batch.updates)
        self.report.added_ids += new_ids
        self.report.duplicate_count += len(prepared.records) - len(new_ids)
        self._copy_counts[batch.source.id] += len(prepared.records)
        for omission in prepared.omissions:
            self.report.record_omission(omission)
