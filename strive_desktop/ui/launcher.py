"""Starts the window, reporting a missing display or system library as a `StriveError`."""

from collections.abc import Sequence
from pathlib import Path

from strive_desktop.errors import StriveError
lazy from strive_desktop.ui.application import StriveApplication
lazy from strive_desktop.ui.display_check import check_display


def run_window(library_directory: Path, paths: Sequence[Path]) -> int:
    """Show the library, importing `paths`, until the user closes the window."""
    try:  # the first use of each lazy name loads Qt, which fails if a system library is missing
        check_display()
        application = StriveApplication()
    except ImportError as error:
        raise StriveError(f"Qt cannot start: {error}") from error
    return application.run_until_closed(library_directory.expanduser().absolute(), paths)
