# PyInstaller spec for Linux, Windows and macOS. `./run package` builds the app into dist/.
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata
from PySide6.QtGui import QImageReader

PACKAGING_DIRECTORY = Path(SPECPATH)
ROOT = PACKAGING_DIRECTORY.parent
SVG_ICON = ROOT / "resources" / "icons" / "strive.svg"
IS_LINUX = sys.platform == "linux"

UNUSED_MODULES = """
    hypothesis matplotlib mypy nltk pandas PIL psutil pygments pytest setuptools tkinter
    torch transformers
""".split()
# PyInstaller's Qt hooks collect every plugin and its libraries. The app uses none of these.
UNUSED_PATH_FRAGMENTS = """
    Qt/translations PySide6/translations plugins/egldeviceintegrations plugins/generic
    plugins/networkinformation plugins/tls qeglfs qlinuxfb qminimal qvkkhrdisplay qvnc qgif qicns
    qjpeg qpdf qtga qtiff qwbmp qwebp qtvirtualkeyboard Qt6EglFS Qt6EglFs Qt6Pdf Qt6Qml Qt6Quick
    Qt6VirtualKeyboard opengl32sw
""".split()
# Linux desktops provide these, and an older bundled copy would break their themes and drivers.
UNUSED_PATH_FRAGMENTS += """
    libatk libatspi libcairo libgdk libgtk libpango libpixman libstdc++ libgcc_s.
""".split()


def remove_unused_files(entries):
    return [
        entry
        for entry in entries
        if not any(fragment in Path(entry[0]).as_posix() for fragment in UNUSED_PATH_FRAGMENTS)
    ]


def render_icon():
    """Render `SVG_ICON` to a PNG and return its path. PyInstaller converts it to .ico or .icns."""
    reader = QImageReader(str(SVG_ICON))
    reader.setScaledSize(reader.size() * (1024 / reader.size().width()))
    path = str(Path(workpath) / "strive.png")
    if not reader.read().save(path):
        raise SystemExit(f"Cannot render {SVG_ICON}: {reader.errorString()}")
    return path


analysis = Analysis(
    [str(ROOT / "strive_desktop" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / "resources"), "strive_desktop/resources"), *copy_metadata("strive-desktop")],
    excludes=UNUSED_MODULES,
)
archive = PYZ(analysis.pure)
icon = None if IS_LINUX else render_icon()


def build_executable(name, console):
    return EXE(
        archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon
    )


# On Windows and macOS an executable is either a console or a windowed app, so both are built.
executables = [] if IS_LINUX else [build_executable("strive-app", console=False)]
executables.append(build_executable("strive", console=True))
collection = COLLECT(
    *executables,
    remove_unused_files(analysis.binaries),
    remove_unused_files(analysis.datas),
    name="strive",
)

if IS_LINUX:
    # Strip only the interpreter: stripping breaks the libraries that wheels have relocated.
    internal_directory = Path(DISTPATH) / "strive" / "_internal"
    interpreter_libraries = [
        *internal_directory.glob("libpython*"),
        *internal_directory.glob("python3*/lib-dynload/*.so"),
    ]
    subprocess.run(["strip", "--strip-debug", *interpreter_libraries], check=True)
    for extra_file in [SVG_ICON, *(PACKAGING_DIRECTORY / "linux").iterdir()]:
        shutil.copy(extra_file, Path(DISTPATH) / "strive")
elif sys.platform == "darwin":
    BUNDLE(
        collection,
        name="Strive.app",
        icon=icon,
        bundle_identifier="org.strive-desktop.Strive",
        version=version("strive-desktop"),
        info_plist={"CFBundleExecutable": "strive-app", "LSBackgroundOnly": False},
    )
