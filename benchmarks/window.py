"""Measure the window's latency: python -m benchmarks.window LIBRARY

It runs on a copy of LIBRARY. Each duration is from a key press to the end of the resulting paint.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer, SignalInstance
from PySide6.QtTest import QTest

from benchmarks.mailboxes import write_maildir
from benchmarks.measurement import get_resident_megabytes, print_table
from strive_desktop.services.progress import Stage
from strive_desktop.storage import messages, source_store
from strive_desktop.ui.application import StriveApplication
from strive_desktop.ui.main_window import MainWindow
from strive_desktop.ui.workspace import Workspace

_SEARCHES = ("meeting tomorrow", "from:john report", '"let me know"', "the contract is:open")
_STALL_SAMPLE_SECONDS = 30  # of an import or a retrain
_IDLE_SECONDS = 10

# Runs the real command, and prints a line after the first row is painted.
_LAUNCH_SCRIPT = """
from strive_desktop.cli.main import main
from strive_desktop.ui.list_panes.row_delegate import MessageRowDelegate

def report_first_paint(*arguments, paint=MessageRowDelegate.paint, once=iter([True])):
    paint(*arguments)
    if next(once, False):
        print(flush=True)

MessageRowDelegate.paint = report_first_paint
main()
"""

type ResultRow = tuple[str, str]


def measure_launch(library_directory: Path) -> Iterator[ResultRow]:
    durations = []
    for is_last in (False, False, False, False, True):
        start = time.perf_counter()
        command = [sys.executable, "-c", _LAUNCH_SCRIPT, "--library", str(library_directory)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            if not child.stdout or not child.stdout.readline():
                raise SystemExit("The window did not show a list.")
            durations.append(time.perf_counter() - start)
            if is_last:
                yield (
                    "Launch to the first list, median of 5",
                    f"{statistics.median(durations):.2f} s",
                )
                yield from _measure_idle_usage(psutil.Process(child.pid))
            child.terminate()


def _measure_idle_usage(process: psutil.Process) -> Iterator[ResultRow]:
    while _measure_cpu_fraction(process, 3) > 0.05:
        pass  # wait for the initial rescan
    yield "Idle CPU, all processes", f"{_measure_cpu_fraction(process, _IDLE_SECONDS):.1%}"
    yield "Idle memory, all processes", f"{get_resident_megabytes(process):.0f} MB"


def _measure_cpu_fraction(process: psutil.Process, seconds: float) -> float:
    def get_cpu_seconds() -> float:
        # The third and fourth values are the times of terminated children.
        return sum(sum(member.cpu_times()[:4]) for member in (process, *process.children()))

    before = get_cpu_seconds()
    time.sleep(seconds)
    return (get_cpu_seconds() - before) / seconds


@contextmanager
def open_window(library_directory: Path) -> Iterator[MainWindow]:
    with closing(Workspace(library_directory)) as workspace:
        window = MainWindow(workspace)
        window.show()
        window.activateWindow()
        _wait_until(lambda: window.isActiveWindow() and not workspace.is_busy)
        yield window
        window.hide()


def measure_interactions(window: MainWindow) -> Iterator[ResultRow]:
    browser, workspace = window.browser, window.workspace
    list_shown = browser.mail_pane.list_view.current_message_changed
    scroll_bar = browser.mail_pane.list_view.verticalScrollBar()

    def time_keys(
        keys: Iterable[str], completion_signal: SignalInstance | None = None
    ) -> list[float]:
        return [_time_action(partial(_press_key, key), completion_signal) for key in keys]

    window.action_registry["days:0"].trigger()  # the slowest query
    _wait_until(lambda: not workspace.is_busy)
    yield _format_percentile("Switch view", time_keys("12345" * 12, list_shown))
    _wait_until(lambda: not workspace.is_busy)
    yield _format_percentile("Next message", time_keys("j" * 100))
    offsets = (scroll_bar.maximum() * n // 100 for n in range(100))
    yield _format_percentile(
        "Scroll",
        [_time_action(partial(scroll_bar.setValue, offset)) for offset in offsets],
    )
    search_durations = []
    for search in _SEARCHES:
        browser.search_box.focus_and_select()
        search_durations += time_keys(search, list_shown)
    yield _format_percentile("Search keystroke", search_durations)
    window.action_registry["go:action"].trigger()
    _wait_until(lambda: not workspace.is_busy)
    yield _format_percentile("Label", time_keys("an" * 15))
    yield _format_percentile(
        "Label, until it is on disk", time_keys("an" * 15, workspace.write_worker.became_idle)
    )
    deadline = time.perf_counter() + _STALL_SAMPLE_SECONDS
    stall = _measure_longest_stall(
        lambda: not workspace.background_jobs.is_busy or time.perf_counter() > deadline
    )
    yield "Longest stall while retraining", f"{1000 * stall:.0f} ms"


def measure_rescoring(window: MainWindow) -> Iterator[ResultRow]:
    jobs = window.workspace.background_jobs
    _wait_until(lambda: not (window.workspace.is_busy or jobs.is_busy))
    start = time.perf_counter()
    _press_key("n")
    # Scoring first reports progress after the visible rows are scored.
    _wait_until(lambda: getattr(jobs.progress, "stage", None) is Stage.SCORING)
    yield "A label, until the visible rows are rescored", f"{time.perf_counter() - start:.1f} s"
    _wait_until(lambda: not jobs.is_busy)
    yield "A label, until all mail is rescored", f"{time.perf_counter() - start:.1f} s"


def measure_new_mail(window: MainWindow, maildir: Path) -> Iterator[ResultRow]:
    workspace = window.workspace
    message_template = b"From: lee@example.org\nSubject: %d\n\nCan you call me?\n"
    write_maildir(maildir, [message_template % 0])
    workspace.background_jobs.start()
    window.import_paths([maildir])
    idle_deadline = time.perf_counter() + _IDLE_SECONDS
    _wait_until(
        lambda: time.perf_counter() > idle_deadline and not workspace.background_jobs.is_busy
    )
    count, start = messages.count_messages(workspace.library), time.perf_counter()
    (maildir / "new" / "1.benchmark").write_bytes(message_template % 1)
    _wait_until(lambda: messages.count_messages(workspace.library) > count)
    yield "New mail, until it is ranked", f"{time.perf_counter() - start:.1f} s"


def measure_first_import(window: MainWindow, paths: list[Path]) -> Iterator[ResultRow]:
    start = time.perf_counter()
    jobs = window.workspace.background_jobs
    jobs.start()
    window.import_paths(paths)
    stall = _measure_longest_stall(
        lambda: bool(window.browser.mail_pane.list_view.list_model.ids) or not jobs.is_busy
    )
    yield "First ranked mail of an import", f"{time.perf_counter() - start:.1f} s"
    deadline = start + _STALL_SAMPLE_SECONDS
    stall = max(
        stall, _measure_longest_stall(lambda: not jobs.is_busy or time.perf_counter() > deadline)
    )
    yield "Longest stall while importing", f"{1000 * stall:.0f} ms"


def _press_key(key: str) -> None:
    widget = StriveApplication.focusWidget()
    if widget is None:
        raise SystemExit("No widget has the keyboard focus.")
    QTest.keyClicks(widget, key)


def _time_action(
    action: Callable[[], object], completion_signal: SignalInstance | None = None
) -> float:
    loop, start = QEventLoop(), time.perf_counter()
    action()
    if completion_signal:
        completion_signal.connect(loop.quit)
        loop.exec()
    StriveApplication.processEvents()
    duration = time.perf_counter() - start
    resume_time = time.perf_counter() + 0.15  # a fast typist's key interval
    _wait_until(lambda: time.perf_counter() > resume_time)
    return duration


def _wait_until(condition: Callable[[], bool]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    timer.stop()


def _measure_longest_stall(condition: Callable[[], bool]) -> float:
    ticks = [time.perf_counter()]

    def record_tick() -> bool:
        ticks.append(time.perf_counter())
        return condition()

    _wait_until(record_tick)
    return max(later - earlier for earlier, later in itertools.pairwise(ticks))


def _format_percentile(name: str, durations: list[float]) -> ResultRow:
    return (
        f"{name}, 95th percentile",
        f"{1000 * statistics.quantiles(durations, n=20)[-1]:.0f} ms",
    )


def run_benchmarks(library_directory: Path, temporary_directory: Path) -> Iterator[ResultRow]:
    library_copy = Path(shutil.copytree(library_directory, temporary_directory / "copy"))
    yield from measure_launch(library_copy)
    with open_window(library_copy) as window:
        yield "Messages", f"{messages.count_messages(window.workspace.library):,}"
        paths = [source.path for source in source_store.list_sources(window.workspace.library)]
        yield from measure_rescoring(window)
        yield from measure_interactions(window)
        yield from measure_new_mail(window, temporary_directory / "maildir")
    with open_window(temporary_directory / "new") as window:
        yield from measure_first_import(window, paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a library whose mailboxes are still in place")
    library_directory = parser.parse_args().library
    StriveApplication()
    with tempfile.TemporaryDirectory() as temporary_directory:
        print_table(
            ["Window", "Measured"], run_benchmarks(library_directory, Path(temporary_directory))
        )


if __name__ == "__main__":
    main()
