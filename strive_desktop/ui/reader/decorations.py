"""Paints the reader's gutter: avatars, icons, quote bars and separators."""

import zlib

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from strive_desktop.ui import theme
from strive_desktop.ui.reader.thread_document import BlockDecoration, ThreadDocument
from strive_desktop.ui.widgets import draw_icon


def draw_decoration(
    painter: QPainter, document: ThreadDocument, block_rect: QRectF, decoration: BlockDecoration
) -> None:
    colours, zoom, top = theme.get_colours(), document.zoom, round(block_rect.top())
    if decoration.has_separator:
        painter.fillRect(
            QRect(0, top - round(14 * zoom), painter.device().width(), 1), colours.hover
        )
    if decoration.kind == "avatar":
        _draw_avatar(
            painter, QRectF(0, top + 1, 31 * zoom, 31 * zoom), decoration.sender_name, zoom
        )
    elif decoration.kind == "quote":
        painter.fillRect(
            QRectF(document.gutter_width, top - 4 * zoom, 2, block_rect.height() + 9 * zoom),
            colours.border,
        )
    else:
        icon_size = round(16 * zoom)
        draw_icon(
            painter,
            QRect(document.gutter_width - icon_size - 6, top, icon_size, icon_size),
            decoration.kind,
            colours.muted,
        )


def get_initials(name: str) -> str:
    family_name, comma, given_name = name.partition("@")[0].partition(",")
    words = (f"{given_name} {family_name}" if comma else family_name).replace(".", " ").split()
    letters = [word[0] for word in words if word[0].isalpha()]
    return "".join(letters[:1] + letters[1:][-1:]).upper()


def _draw_avatar(painter: QPainter, rect: QRectF, name: str, zoom: float) -> None:
    hue = zlib.crc32(get_initials(name).encode()) % 12 * 30
    light, dark = QColor.fromHsl(hue, 95, 226), QColor.fromHsl(hue, 60, 66)
    background, foreground = (dark, light) if theme.get_colours() is theme.DARK else (light, dark)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(background)
    painter.drawEllipse(rect)
    painter.setPen(foreground)
    painter.setFont(theme.get_font(0.9 * zoom, theme.BOLD))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, get_initials(name))
