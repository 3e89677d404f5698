"""Replaces a damaged library with one that has the user data from the backup."""

import time
from pathlib import Path

from strive_desktop.errors import StriveError
from strive_desktop.services.label_files import LabelReport, import_labels
from strive_desktop.storage.database import BACKUP_NAME, DATABASE_NAME, DamagedLibraryError, Library


def recover_library(directory: Path) -> tuple[Path, LabelReport]:
    """Return the directory to which the damaged database was moved, and what was restored."""
    try:
        with Library(directory) as library:
            library.verify_integrity()
    except DamagedLibraryError as error:
        directory = error.directory
    else:
        raise StriveError(f"The library in {directory} is sound, and needs no recovery.")
    quarantine_directory = directory / time.strftime("damaged-%Y%m%d-%H%M%S")
    quarantine_directory.mkdir(0o700)
    for path in list(directory.glob(f"{DATABASE_NAME}*")):
        path.move_into(quarantine_directory)
    with Library(directory) as library:
        backup_path = directory / BACKUP_NAME
        report = import_labels(library, backup_path) if backup_path.exists() else LabelReport()
    return quarantine_directory, report
