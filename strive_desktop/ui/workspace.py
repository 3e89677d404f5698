"""The state that the window's components share: library, settings, undo stack and workers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from strive_desktop.services import queries
from strive_desktop.services.commands import Change, undo_change
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, View
from strive_desktop.ui import formatters
from strive_desktop.ui.background_jobs import BackgroundJobs
from strive_desktop.ui.workers import LibraryWorker, ProcessJobRunner

type Command = Callable[[Library], Change]

_POLL_INTERVAL_MS = 1000
_BUSY_POLL_INTERVAL_MS = 300
_FAST_POLL_MAX_MESSAGES = 20_000
_CLOCK_INTERVAL_MS = 30_000


class Workspace(QObject):
    """`library` is the main thread's connection, for fast reads. Writes use `write_worker`."""

    library_changed = Signal()
    failed = Signal(Exception)
    toast_requested = Signal(str, bool)  # the text, and whether to offer Undo
    selection_requested = Signal(int)  # the id of the message that an undo affected

    def __init__(self, library_directory: Path) -> None:
        super().__init__()
        self.library = Library(library_directory)
        self.settings = QSettings(
            str(self.library.directory / "window.ini"), QSettings.Format.IniFormat
        )
        self.undo_stack = QUndoStack(self)
        self.background_jobs = BackgroundJobs(self.library, self)
        self.background_jobs.state_changed.connect(self._update_poll_interval)
        self._read_workers: list[LibraryWorker] = []
        self.write_worker = LibraryWorker(self.library.directory, self)
        # Writes files; its tasks are never cancelled.
        self.file_worker = LibraryWorker(self.library.directory, self)
        self.write_worker.failed.connect(self.failed)
        self.file_worker.failed.connect(self.failed)
        self.write_worker.became_idle.connect(self.notify_library_changed)
        self._data_version = self.library.get_data_version()
        self._clock_state: object = None
        self._poll_timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._poll_data_version)
        self._clock_timer = QTimer(self, interval=_CLOCK_INTERVAL_MS)
        self._clock_timer.timeout.connect(self.check_clock)
        self._poll_timer.start()
        self._clock_timer.start()

    @property
    def is_saving(self) -> bool:
        return self.write_worker.is_busy or self.file_worker.is_busy

    @property
    def is_busy(self) -> bool:
        """Whether foreground work is pending. This excludes `background_jobs`."""
        return self.is_saving or any(worker.is_busy for worker in self._read_workers)

    def create_read_worker(self) -> LibraryWorker:
        return self._register_worker(LibraryWorker(self.library.directory, self))

    def create_job_runner(self) -> ProcessJobRunner:
        runner = ProcessJobRunner(self.library.directory, self)
        self._register_worker(runner)
        return runner

    def run_command(
        self, description: str, command: Command, message_id: int | None = None
    ) -> None:
        """Queue `command` for the write worker. Undoing it selects `message_id`."""
        self.undo_stack.push(
            _UndoCommand(description, self, _CommandExecution(command), message_id)
        )

    def get_setting(self, key: str, default: Any) -> Any:
        return self.settings.value(key, default, type(default))

    def notify_library_changed(self) -> None:
        self._data_version = self.library.get_data_version()
        if not self.write_worker.is_busy:  # queued labels should join the same training run
            self.background_jobs.sync_with_library()
        self.library_changed.emit()

    def check_clock(self) -> None:
        """Detect expired snoozes and a change of date, neither of which writes to the library."""
        clock_state = (
            formatters.get_today(),
            queries.count_rows(self.library, ListQuery(View.SNOOZED)),
        )
        if clock_state != self._clock_state:
            self._clock_state = clock_state
            self.library_changed.emit()

    def close(self) -> None:
        self.blockSignals(True)
        self._poll_timer.stop()
        self._clock_timer.stop()
        self.undo_stack.blockSignals(True)
        self.write_worker.close()
        self.file_worker.close()
        for worker in self._read_workers:
            worker.cancel_tasks()
        self.background_jobs.close()
        for worker in self._read_workers:
            worker.close()
        self.settings.sync()
        self.library.close()

    def _register_worker(self, worker: LibraryWorker) -> LibraryWorker:
        worker.failed.connect(self.failed)
        self._read_workers.append(worker)
        return worker

    def _update_poll_interval(self) -> None:
        if not self.background_jobs.is_busy:
            self._poll_data_version()
        # Each detected change triggers queries, which in a large library would slow the job.
        poll_fast = (
            self.background_jobs.is_busy
            and queries.get_max_message_id(self.library) < _FAST_POLL_MAX_MESSAGES
        )
        interval = _BUSY_POLL_INTERVAL_MS if poll_fast else _POLL_INTERVAL_MS
        if interval != self._poll_timer.interval():
            self._poll_timer.setInterval(interval)

    def _poll_data_version(self) -> None:
        if not self.signalsBlocked() and self.library.get_data_version() != self._data_version:
            self.notify_library_changed()


@dataclass
class _CommandExecution:
    """Both methods run in order on the write worker, so an undo can be queued immediately."""

    command: Command
    change: Change | None = None  # stays None if the command fails

    def execute(self, library: Library) -> None:
        self.change = None
        self.change = self.command(library)

    def undo(self, library: Library) -> None:
        if self.change:
            undo_change(library, self.change)


class _UndoCommand(QUndoCommand):
    def __init__(
        self,
        description: str,
        workspace: Workspace,
        execution: _CommandExecution,
        message_id: int | None,
    ) -> None:
        super().__init__(description)
        self._workspace, self._execution, self._message_id = workspace, execution, message_id

    def redo(self) -> None:
        self._workspace.write_worker.submit_task(self._execution.execute)
        self._workspace.toast_requested.emit(self.text(), True)

    def undo(self) -> None:
        self._workspace.write_worker.submit_task(self._execution.undo)
        self._workspace.toast_requested.emit(f"Undone: {self.text()}", False)
        if self._message_id is not None:
            self._workspace.selection_requested.emit(self._message_id)
