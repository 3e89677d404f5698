"""The jobs that the window runs in child processes.

Pickling a function imports its module. These wrappers keep the models out of the window's process.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from strive_desktop.bundled import SAMPLE_MAILBOX
from strive_desktop.services import mailboxes
from strive_desktop.services.importing.import_report import ImportReport
from strive_desktop.services.progress import ProgressCallback
from strive_desktop.storage.database import Library
lazy from strive_desktop.services.importing import importer
lazy from strive_desktop.services.model import quality_report, training


def import_paths(
    library: Library, paths: Sequence[Path], on_progress: ProgressCallback
) -> ImportReport:
    if SAMPLE_MAILBOX not in paths:  # its fictional to-dos must not be listed among real ones
        mailboxes.remove_sample_source(library)
    return importer.import_paths(library, paths, on_progress)


def rescan_sources(
    library: Library, hints: Collection[str] | None, on_progress: ProgressCallback
) -> ImportReport:
    return importer.rescan_sources(library, hints, on_progress)


def update_stale_scores(
    library: Library, priority_ids: Sequence[int], on_progress: ProgressCallback
) -> None:
    training.update_stale_scores(library, priority_ids, on_progress)


def retrain_model(
    library: Library, priority_ids: Sequence[int], on_progress: ProgressCallback
) -> None:
    training.retrain_model(library, priority_ids, on_progress)


def reset_model(library: Library, on_progress: ProgressCallback) -> None:
    training.reset_model(library, on_progress)


def build_quality_report(
    library: Library, on_progress: ProgressCallback
) -> quality_report.QualityReport:
    return quality_report.build_quality_report(library, on_progress)
