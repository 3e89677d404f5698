"""Colours, fonts and icons of the light and dark themes."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontInfo,
    QIcon,
    QPainter,
    QPalette,
    QPixmap,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from strive_desktop.bundled import RESOURCES

_ICON_DIRECTORY = RESOURCES / "icons"
NORMAL = QFont.Weight.Normal
MEDIUM = QFont.Weight.Medium
BOLD = QFont.Weight.DemiBold


@dataclass(frozen=True)
class ThemeColours:
    window: str  # around the panes
    pane: str
    surface: str
    border: str
    hover: str
    text: str
    muted: str
    faint: str  # disabled or decorative elements only: too low in contrast for text
    accent: str
    on_accent: str
    selected: str
    highlight: str
    highlight_text: str
    highlight_border: str
    search_match: str
    error: str
    error_background: str


LIGHT = ThemeColours(
    window="#f2f1ec",
    pane="#fbfaf7",
    surface="#ffffff",
    border="#e3e1da",
    hover="#eae8e2",
    text="#1e2425",
    muted="#5d6566",
    faint="#a9aeac",
    accent="#176a62",
    on_accent="#ffffff",
    selected="#dfeeea",
    highlight="#fff0bd",
    highlight_text="#755000",
    highlight_border="#dd9f10",
    search_match="#c6e3fb",
    error="#a8321f",
    error_background="#fbe6e0",
)
DARK = ThemeColours(
    window="#15181a",
    pane="#1a1e20",
    surface="#202527",
    border="#303638",
    hover="#292f31",
    text="#e6e9e8",
    muted="#a0a9a8",
    faint="#5d6666",
    accent="#72cfc1",
    on_accent="#0d2624",
    selected="#213a38",
    highlight="#483c17",
    highlight_text="#f5d580",
    highlight_border="#e5b23e",
    search_match="#234d6e",
    error="#f7a394",
    error_background="#462622",
)

_Role = QPalette.ColorRole
_PALETTE_ROLES = {
    "window": [_Role.Window],
    "surface": [_Role.Base, _Role.Button, _Role.ToolTipBase],
    "pane": [_Role.AlternateBase],
    "text": [_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText],
    "muted": [_Role.PlaceholderText],
    "accent": [_Role.Highlight, _Role.Link, _Role.Accent],
    "on_accent": [_Role.HighlightedText],
}


@cache
def get_colours() -> ThemeColours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(window: QWidget, is_dark: bool) -> None:
    colours = asdict(DARK if is_dark else LIGHT)
    palette = QPalette(QColor(colours["window"]))
    for name, roles in _PALETTE_ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    for role in _PALETTE_ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    QApplication.setPalette(palette)
    get_colours.cache_clear()
    template = Template((RESOURCES / "window.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(template.substitute(colours))


def configure_application() -> None:
    QApplication.setStyle("Fusion")
    QApplication.setFont(get_font())
    QApplication.setWindowIcon(QIcon(str(_ICON_DIRECTORY / "strive.svg")))


@cache
def get_font(scale: float = 1.0, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """Return the application font at `scale` times the system's font size."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    font.setPixelSize(round(max(QFontInfo(font).pixelSize(), 13) * scale))
    if QFontDatabase.hasFamily("Inter"):
        font.setFamily("Inter")
    font.setWeight(weight)
    return font


@cache
def render_icon(name: str, colour: str, size: int, pixel_ratio: float = 2.0) -> QPixmap:
    svg = (_ICON_DIRECTORY / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(round(size * pixel_ratio), round(size * pixel_ratio))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg).render(painter)
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap


def create_icon(name: str) -> QIcon:
    colours, icon = get_colours(), QIcon()
    icon.addPixmap(render_icon(name, colours.muted, 24))
    icon.addPixmap(render_icon(name, colours.faint, 24), QIcon.Mode.Disabled)
    icon.addPixmap(render_icon(name, colours.accent, 24), state=QIcon.State.On)
    return icon
