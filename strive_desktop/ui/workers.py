"""Runs tasks off the main thread.

A task must capture plain values only, never Qt objects. Its `on_result` callback runs on the main
thread.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from strive_desktop.errors import StriveError
from strive_desktop.services.library import Library
from strive_desktop.services.processes import ProcessJob
from strive_desktop.services.progress import CancelledError, Progress


def _ignore_result(result: object) -> None:
    pass


class LibraryWorker(QObject):
    """A thread with its own library connection, which runs tasks in submission order."""

    failed = Signal(Exception)
    became_idle = Signal()
    _task_finished = Signal(int)

    def __init__(self, library_directory: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._library_directory = library_directory
        self._executor = ThreadPoolExecutor(1)
        self._library: Library | None = None
        self._task_ids = count()
        self._delay_cancelled = threading.Event()
        self._pending_tasks: dict[int, tuple[Future[Any], Callable[[Any], object]]] = {}
        self._task_finished.connect(self._deliver_result, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending_tasks)

    def submit_task[Result](
        self,
        task: Callable[[Library], Result],
        on_result: Callable[[Result], object] = _ignore_result,
    ) -> None:
        task_id, future = next(self._task_ids), self._executor.submit(self._run_task, task)
        self._pending_tasks[task_id] = future, on_result
        future.add_done_callback(lambda _: self._task_finished.emit(task_id))

    def replace_tasks[Result](
        self, task: Callable[[Library], Result], on_result: Callable[[Result], object]
    ) -> None:
        """Cancel all pending tasks, and submit `task`."""
        self.cancel_tasks()
        self.submit_task(task, on_result)

    def delay_tasks(self, seconds: float) -> None:
        """Delay later tasks by `seconds`; cancellation ends the delay."""
        cancelled = self._delay_cancelled = threading.Event()
        self.submit_task(lambda _: cancelled.wait(seconds))

    def cancel_tasks(self) -> None:
        self._delay_cancelled.set()
        for future, _ in self._pending_tasks.values():
            future.cancel()
        if self._pending_tasks and self._library:
            self._library.interrupt()
        self._pending_tasks.clear()

    def close(self) -> None:
        """Wait for the tasks that have not been cancelled, and stop the thread."""
        self._executor.submit(self._close_library)
        self._executor.shutdown()
        self._pending_tasks.clear()

    def _run_task[Result](self, task: Callable[[Library], Result]) -> Result:
        self._library = self._library or Library(self._library_directory)
        return task(self._library)

    def _close_library(self) -> None:
        if self._library:
            self._library.close()

    def _deliver_result(self, task_id: int) -> None:
        if task_id not in self._pending_tasks:
            return
        future, on_result = self._pending_tasks.pop(task_id)
        try:
            on_result(future.result())
        except (StriveError, OSError, CancelledError) as error:
            self.failed.emit(error)
        finally:
            if not self._pending_tasks:
                self.became_idle.emit()


class ProcessJobRunner(LibraryWorker):
    """Runs one job at a time, each in a separate process."""

    progress_changed = Signal()

    def __init__(self, library_directory: Path, parent: QObject) -> None:
        super().__init__(library_directory, parent)
        self.progress: Progress | None = None
        self._job: ProcessJob[Any] | None = None
        self._cancelled = threading.Event()

    def start_job[Result](
        self, job: Callable[..., Result], on_result: Callable[[Result], object] = _ignore_result
    ) -> None:
        self._cancelled.clear()
        self.progress = None
        self.submit_task(partial(self._run_job, job), on_result)

    def cancel_tasks(self) -> None:
        """Request cancellation. The job fails with `CancelledError`, unless it finishes first."""
        self._cancelled.set()
        if job := self._job:
            job.cancel()

    def close(self, timeout_seconds: float = 0) -> None:
        """Wait `timeout_seconds` for the running job, and then kill it."""
        futures = [future for future, _ in self._pending_tasks.values()]
        wait(futures, timeout_seconds)
        while wait(futures, 0.02).not_done:
            if job := self._job:
                job.kill()
        super().close()

    def _run_job[Result](self, job: Callable[..., Result], library: Library) -> Result:
        self._job = process_job = ProcessJob(library.directory, job)
        try:
            if self._cancelled.is_set():
                process_job.cancel()
            return process_job.wait(self._set_progress)
        finally:
            self._job = None

    def _set_progress(self, progress: Progress) -> None:
        self.progress = progress
        self.progress_changed.emit()
