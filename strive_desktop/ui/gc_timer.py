"""Runs garbage collection on the main thread, the only thread that may destroy Qt objects."""

import gc

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MS = 2000


class GarbageCollectionTimer(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        gc.freeze()  # imported objects are never garbage, and are slow to traverse
        self.timeout.connect(_collect_garbage)
        self.start(_INTERVAL_MS)


def _collect_garbage() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(2 if counts[2] > thresholds[2] else 1 if counts[1] > thresholds[1] else 0)
