"""Progress reporting and cancellation for long-running services."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple


class Stage(Enum):
    """What a service is doing. The values are display text."""

    SCANNING = "Looking for mail"
    IMPORTING = "Importing"
    TRAINING = "Learning"
    SCORING = "Ranking"
    SELECTING = "Choosing"
    VALIDATING = "Checking"
    ANSWERING = "Answering"


class Progress(NamedTuple):
    stage: Stage
    fraction: float | None = None  # None if the total is unknown
    message_count: int = 0

    def format_text(self) -> str:
        count = f" {self.message_count:,}" if self.message_count else ""
        return self.stage.value + count


class CancelledError(Exception):
    """Raised by a progress callback to stop the service. Committed work is kept."""


type ProgressCallback = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default `ProgressCallback`."""
