"""Runs a job in a child process that never outlives its parent."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from strive_desktop.errors import StriveError
from strive_desktop.services.progress import CancelledError, Progress, ProgressCallback, Stage
from strive_desktop.storage.database import Library

SPAWN_CONTEXT = multiprocessing.get_context("spawn")
_PROGRESS_INTERVAL_SECONDS = 0.1
_JOB_NICENESS = 5  # the window's process has priority


def initialize_worker() -> None:
    """Make this child process ignore Ctrl-C, and exit when its parent exits for any reason."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


class ProcessJob[Result]:
    """Runs `job(library, on_progress=...)` in a new process, with its own connection.

    `job` must be picklable: a module-level function, or a `functools.partial` of one.
    """

    def __init__(self, library_directory: Path, job: Callable[..., Result]) -> None:
        self._pipe, child_pipe = SPAWN_CONTEXT.Pipe()
        self._process = SPAWN_CONTEXT.Process(
            target=_run_job, args=(library_directory, job, child_pipe)
        )
        self._process.start()
        child_pipe.close()

    def wait(self, on_progress: ProgressCallback) -> Result:
        """Return the job's result, or raise its `StriveError` or `CancelledError`."""
        try:
            while isinstance(event := self._pipe.recv(), Progress):
                on_progress(event)
        except EOFError, ConnectionError:
            raise StriveError("The background work stopped early. Nothing was lost.") from None
        finally:
            self._process.join()
        if isinstance(event, Exception):
            raise event
        result: Result = event
        return result

    def cancel(self) -> None:
        """Make the job stop at its next progress report. Thread-safe."""
        try:
            self._pipe.send(None)
        except ConnectionError:
            return  # the job has already ended

    def kill(self) -> None:
        """Terminate the process. This is safe, because jobs write only in transactions."""
        self._process.kill()


def _run_job(library_directory: Path, job: Callable[..., object], pipe: Connection) -> None:
    initialize_worker()
    if hasattr(os, "nice"):
        os.nice(_JOB_NICENESS)
    last_stage: Stage | None = None
    next_report_time = 0.0

    def send_progress(progress: Progress) -> None:
        nonlocal last_stage, next_report_time
        if pipe.poll():
            pipe.recv()
            raise CancelledError
        if progress.stage is not last_stage or time.monotonic() >= next_report_time:
            last_stage = progress.stage
            next_report_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
            pipe.send(progress)

    try:
        with Library(library_directory) as library:
            pipe.send(job(library, on_progress=send_progress))
    except (StriveError, CancelledError) as error:
        pipe.send(error)
    except OSError as error:
        pipe.send(StriveError(str(error)))
    except Exception as error:  # noqa: BLE001
        traceback.print_tb(error.__traceback__)  # not the error's message, which could quote mail
        pipe.send(StriveError(f"The background work failed with {type(error).__name__}."))
