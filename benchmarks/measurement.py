"""Measures the wall time and memory of a command, including its child processes."""

import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import psutil

STRIVE_COMMAND = (sys.executable, "-m", "strive_desktop")

_POLL_INTERVAL_SECONDS = 0.005
_MEMORY_SAMPLE_INTERVAL_SECONDS = 0.2


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float  # resident memory, summed over the process tree


def get_resident_megabytes(process: psutil.Process) -> float:
    """Return the total resident memory of `process` and its descendants."""
    total_bytes = 0
    with suppress(psutil.NoSuchProcess):
        for tree_process in (process, *process.children(recursive=True)):
            total_bytes += tree_process.memory_info().rss
    return total_bytes / 1e6


def measure_command(*command: str | Path, env: Mapping[str, str] | None = None) -> Measurement:
    """Run `command` with its output discarded. Raise `CalledProcessError` if it fails."""
    start_time = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env)
    process, peak_megabytes = psutil.Process(child.pid), 0.0
    last_sample_time = start_time
    while child.poll() is None:
        time.sleep(_POLL_INTERVAL_SECONDS)
        if time.perf_counter() - last_sample_time > _MEMORY_SAMPLE_INTERVAL_SECONDS:
            last_sample_time = time.perf_counter()
            peak_megabytes = max(peak_megabytes, get_resident_megabytes(process))
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Measurement(time.perf_counter() - start_time, peak_megabytes)


def get_disk_megabytes(directory: Path) -> float:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file()) / 1e6


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, flushing each of `rows` as soon as it is computed."""
    for cells in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print()
