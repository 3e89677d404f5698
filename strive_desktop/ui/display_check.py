"""Detects a missing display or system library on Linux, for which Qt would abort the process."""

import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo

from strive_desktop.errors import StriveError

_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)


def check_display() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or platform not in ("", "xcb"):
        return
    if not platform and os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise StriveError(
            "There is no display to open the window on. The other commands need none: "
            "see `strive --help`."
        )
    plugin_directory = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    try:  # Qt's own error names libxcb-cursor, whichever library is missing
        ctypes.CDLL(str(plugin_directory / "platforms" / "libqxcb.so"))
    except OSError as error:
        raise StriveError(
            f"The window needs a system library ({error}). On Debian or Ubuntu, run "
            f"`sudo apt install {_DEBIAN_PACKAGES}`."
        ) from None
