"""Schedules the jobs that keep the library current: imports, rescans and training."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from strive_desktop.services import job_registry, queries
from strive_desktop.services.importing.import_report import ImportReport
from strive_desktop.services.library import Library
from strive_desktop.services.model import model_status
from strive_desktop.services.progress import CancelledError, Progress, Stage
from strive_desktop.services.watcher_process import WatcherProcess
from strive_desktop.ui.workers import LibraryWorker, ProcessJobRunner

_SHUTDOWN_TIMEOUT_SECONDS = 3  # for an import to stop its workers when the window closes
_PROGRESS_THRESHOLD_MESSAGES = 100
# Short, because the job takes longer to start and reads the labels made meanwhile.
_TRAINING_DEBOUNCE_MS = 150


class BackgroundJobs(QObject):
    """Imports and training have separate job runners, so that neither blocks the other."""

    state_changed = Signal()  # a job started, progressed or ended
    import_finished = Signal(ImportReport)
    rescan_finished = Signal(ImportReport)
    import_cancelled = Signal()
    failed = Signal(Exception)
    _sources_changed = Signal(object)

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.get_visible_ids: Callable[[], Sequence[int]] = list
        self._library = library
        self.import_runner = ProcessJobRunner(library.directory, self)
        self.training_runner = ProcessJobRunner(library.directory, self)
        self._pending_paths: list[Path] = []
        self._pending_hints: set[str] | None = set()  # None requests a full rescan
        self._is_user_import = False
        self._pending_training_job: Callable[..., None] | None = None
        self._attempted_revision: int | None = None
        self._watched_paths: list[Path] | None = None  # None until `start`
        self._watcher: WatcherProcess | None = None
        # Starts and stops `_watcher` off the main thread.
        self._watcher_worker = LibraryWorker(library.directory, self)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_TRAINING_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._update_stale_scores)
        self._sources_changed.connect(self.rescan_sources)
        for runner in (self.import_runner, self.training_runner):
            runner.progress_changed.connect(self.state_changed)
            runner.failed.connect(self._on_job_failed)
            runner.became_idle.connect(self._start_pending_jobs)
        self.training_runner.progress_changed.connect(self._cancel_superseded_scoring)

    @property
    def is_importing(self) -> bool:
        """Whether an import that the user requested is running or queued."""
        return bool(self._pending_paths) or (self._is_user_import and self.import_runner.is_busy)

    @property
    def has_import_progress(self) -> bool:
        """Whether to show import progress. A rescan that finds few messages shows none."""
        progress = self.import_runner.progress if self.import_runner.is_busy else None
        return self.is_importing or (
            progress is not None and progress.message_count > _PROGRESS_THRESHOLD_MESSAGES
        )

    @property
    def is_busy(self) -> bool:
        return (
            self.import_runner.is_busy
            or self.training_runner.is_busy
            or self._debounce_timer.isActive()
        )

    @property
    def progress(self) -> Progress | None:
        if self.has_import_progress:
            return self.import_runner.progress or Progress(Stage.SCANNING)
        if self.training_runner.is_busy:
            return self.training_runner.progress or Progress(Stage.TRAINING)
        return None

    def start(self) -> None:
        """Import the mail that arrived while the window was closed, and start the watcher."""
        if not self.signalsBlocked():
            self._update_watched_paths(initial_scan=True)
            self.sync_with_library()

    def import_paths(self, paths: Sequence[Path]) -> None:
        self._pending_paths += paths
        self._start_pending_jobs()

    def rescan_sources(self, hints: set[str] | None = None) -> None:
        self._pending_hints = (
            None if hints is None or self._pending_hints is None else self._pending_hints | hints
        )
        self._start_pending_jobs()

    def cancel_import(self) -> None:
        self._pending_paths, self._pending_hints = [], set()
        self.import_runner.cancel_tasks()

    def retrain_model(self) -> None:
        self._queue_training_job(
            partial(job_registry.retrain_model, priority_ids=self.get_visible_ids())
        )

    def reset_model(self) -> None:
        self._debounce_timer.stop()
        self._queue_training_job(job_registry.reset_model)

    def sync_with_library(self) -> None:
        """Schedule training and update the watcher after any process changes the library."""
        library = self._library
        revision = model_status.get_learning_status(library).label_revision
        # Each revision is attempted once, so that a failing job is not retried indefinitely.
        if revision != self._attempted_revision and model_status.has_untrained_labels(library):
            self._attempted_revision = revision
            self._debounce_timer.start()
        if self._watched_paths is not None:
            self._update_watched_paths(initial_scan=False)

    def close(self) -> None:
        self.blockSignals(True)
        self._debounce_timer.stop()
        self._watcher_worker.submit_task(partial(self._restart_watcher, [], False))
        self.import_runner.cancel_tasks()
        self.training_runner.close()
        self.import_runner.close(_SHUTDOWN_TIMEOUT_SECONDS)
        self._watcher_worker.close()

    def _update_stale_scores(self) -> None:
        self._queue_training_job(
            self._pending_training_job
            or partial(job_registry.update_stale_scores, priority_ids=self.get_visible_ids())
        )

    def _queue_training_job(self, job: Callable[..., None]) -> None:
        self._pending_training_job = job
        self._start_pending_jobs()

    def _cancel_superseded_scoring(self) -> None:
        """Cancel scoring if another training job is queued, since its scores would be stale."""
        progress = self.training_runner.progress
        if self._pending_training_job and progress and progress.stage is Stage.SCORING:
            self.training_runner.cancel_tasks()

    def _start_pending_jobs(self) -> None:
        if self.signalsBlocked():
            return
        if not self.import_runner.is_busy and (self._pending_paths or self._pending_hints != set()):
            self._is_user_import = bool(self._pending_paths)
            if self._is_user_import:
                self.import_runner.start_job(
                    partial(job_registry.import_paths, paths=self._pending_paths),
                    self.import_finished.emit,
                )
                self._pending_paths = []
            else:
                self.import_runner.start_job(
                    partial(job_registry.rescan_sources, hints=self._pending_hints),
                    self.rescan_finished.emit,
                )
                self._pending_hints = set()
        if self._pending_training_job and not self.training_runner.is_busy:
            self.training_runner.start_job(self._pending_training_job)
            self._pending_training_job = None
        self.state_changed.emit()

    def _on_job_failed(self, error: Exception) -> None:
        if not isinstance(error, CancelledError):
            self.failed.emit(error)
        elif self.sender() is self.import_runner:
            self.import_cancelled.emit()
            if model_status.has_stale_scores(self._library):
                self._debounce_timer.start()

    def _update_watched_paths(self, initial_scan: bool) -> None:
        paths = [source.path for source in queries.list_sources(self._library)]
        if paths != self._watched_paths:
            self._watched_paths = paths
            self._watcher_worker.submit_task(partial(self._restart_watcher, paths, initial_scan))

    def _restart_watcher(self, paths: list[Path], initial_scan: bool, library: Library) -> None:
        if self._watcher:
            self._watcher.stop()
        on_change = self._sources_changed.emit
        self._watcher = (
            WatcherProcess(paths, library.directory, on_change, initial_scan) if paths else None
        )
