"""Drawing primitives for item delegates and custom widgets."""

import re
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from strive_desktop.ui import theme
from strive_desktop.ui.utf16 import count_utf16_units, utf16_to_index

_LINE_SPACING = 1.1
_KEYBOARD_FOCUS_STATE = QStyle.StateFlag.State_HasFocus | QStyle.StateFlag.State_KeyboardFocusChange
_ALIGN_V_CENTRE = Qt.AlignmentFlag.AlignVCenter


def draw_row_background(painter: QPainter, option: QStyleOptionViewItem, rect: QRect) -> None:
    colours, state = theme.get_colours(), option.state
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if state & QStyle.StateFlag.State_Selected:
        fill_rounded_rect(painter, rect, colours.selected, 8)
    elif state & QStyle.StateFlag.State_MouseOver:
        fill_rounded_rect(painter, rect, colours.hover, 8)
    if state & _KEYBOARD_FOCUS_STATE == _KEYBOARD_FOCUS_STATE:
        painter.setPen(QColor(colours.accent))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


def fill_rounded_rect(painter: QPainter, rect: QRect | QRectF, colour: str, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(rect, radius, radius)


def draw_trailing_text(
    painter: QPainter, line_rect: QRect, text: str, font: QFont, colour: str
) -> None:
    """Draw `text` at the right of `line_rect`, and shrink `line_rect` to exclude it."""
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(line_rect, _ALIGN_V_CENTRE | Qt.AlignmentFlag.AlignRight, text)
    line_rect.setRight(line_rect.right() - painter.fontMetrics().horizontalAdvance(text) - 8)


def draw_chip(
    painter: QPainter, line_rect: QRect, text: str, font: QFont, foreground: str, background: str
) -> None:
    """Draw `text` at the right of `line_rect`, and shrink `line_rect` to exclude it."""
    width = QFontMetrics(font).horizontalAdvance(text) + 12
    if width > line_rect.width():
        return
    chip_rect = QRect(line_rect.right() - width + 1, line_rect.top(), width, line_rect.height())
    fill_rounded_rect(painter, chip_rect, background, 5)
    painter.setFont(font)
    painter.setPen(QColor(foreground))
    painter.drawText(chip_rect, Qt.AlignmentFlag.AlignCenter, text)
    line_rect.setRight(chip_rect.left() - 6)


def draw_text(
    painter: QPainter,
    rect: QRect,
    text: str,
    font: QFont,
    colour: str,
    search_pattern: re.Pattern[str] | None = None,
    max_lines: int = 1,
) -> None:
    """Draw `text` elided to `max_lines`, highlighting the matches of `search_pattern`."""
    visible_text, layout = _layout_elided_text(text, font, rect.width(), max_lines)
    match_ranges = []
    for match in search_pattern.finditer(visible_text) if search_pattern else ():
        match_range = QTextLayout.FormatRange()
        match_range.start = count_utf16_units(visible_text[: match.start()])
        match_range.length = count_utf16_units(match[0])
        match_range.format.setBackground(QColor(theme.get_colours().search_match))
        match_ranges.append(match_range)
    painter.setPen(QColor(colour))
    layout.draw(painter, QPointF(rect.topLeft()), match_ranges)


@lru_cache(200)
def _layout_elided_text(
    text: str, font: QFont, width: int, max_lines: int
) -> tuple[str, QTextLayout]:
    wrapped = layout_text(text, font, width, max_lines - 1)
    last_line_start = utf16_to_index(
        text, sum(wrapped.lineAt(i).textLength() for i in range(wrapped.lineCount()))
    )
    last_line = QFontMetrics(font).elidedText(
        text[last_line_start:], Qt.TextElideMode.ElideRight, width - 1
    )
    visible_text = text[:last_line_start] + last_line
    return visible_text, layout_text(visible_text, font, width, max_lines)


def layout_text(text: str, font: QFont, width: int, max_lines: int) -> QTextLayout:
    layout, option = QTextLayout(text, font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    for line_index in range(max_lines):
        if not (line := layout.createLine()).isValid():
            break
        line.setLineWidth(width)
        line.setPosition(QPointF(0, line_index * get_line_height(font)))
    layout.endLayout()
    return layout


@cache
def get_line_height(font: QFont) -> int:
    return round(QFontMetrics(font).height() * _LINE_SPACING)
