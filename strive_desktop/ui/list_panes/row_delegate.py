"""Paints a message row: sender, date, subject, status chips and preview."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from strive_desktop.ranking.document import ACTION_THRESHOLD
from strive_desktop.services.queries import MessageSummary, View
from strive_desktop.ui import formatters, theme
from strive_desktop.ui.list_panes.list_model import MessageListItem, MessageListModel, ModelIndex
from strive_desktop.ui.painting import (
    draw_chip,
    draw_row_background,
    draw_text,
    draw_trailing_text,
    fill_rounded_rect,
    get_line_height,
)
from strive_desktop.ui.widgets import draw_icon

_PADDING = 10
_LINE_GAP = 2
_GAUGE_THRESHOLDS = (0.2, ACTION_THRESHOLD, 0.7, 0.85)


class MessageRowDelegate(QStyledItemDelegate):
    def __init__(self, model: MessageListModel) -> None:
        super().__init__(model)
        self._model = model
        self.zoom = 1.0

    def get_row_height(self) -> int:
        return 4 * get_line_height(theme.get_font(self.zoom)) + 2 * _PADDING + 2 * _LINE_GAP

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        if not (item := self._model.get_item(self._model.ids[index.row()])):
            return
        painter.save()
        draw_row_background(painter, option, option.rect.adjusted(8, 1, -4, -1))
        height = get_line_height(theme.get_font(self.zoom))
        content_rect = option.rect.adjusted(18, _PADDING, -14, 0)
        gauge_rect = QRect(content_rect.left(), content_rect.top(), height - 2, height - 2)
        _draw_score_gauge(painter, gauge_rect, item.summary)
        line_rect = QRect(
            content_rect.left() + height + 8,
            content_rect.top(),
            content_rect.width() - height - 8,
            height,
        )
        if not option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            separator_rect = QRect(line_rect.left(), option.rect.bottom(), line_rect.width(), 1)
            painter.fillRect(separator_rect, QColor(theme.get_colours().hover))
        self._draw_heading(painter, QRect(line_rect), item)
        self._draw_subject(painter, line_rect.translated(0, height + _LINE_GAP), item)
        colours = theme.get_colours()
        preview_rect = line_rect.translated(0, 2 * (height + _LINE_GAP))
        foreground = colours.text if item.summary.highlight_text else colours.muted
        draw_text(
            painter,
            preview_rect,
            item.preview,
            theme.get_font(self.zoom),
            foreground,
            self._model.search_pattern,
            max_lines=2,
        )
        painter.restore()

    def _draw_heading(self, painter: QPainter, line_rect: QRect, item: MessageListItem) -> None:
        colours, summary = theme.get_colours(), item.summary
        format_timestamp = (
            formatters.format_age
            if self._model.query.view is View.WAITING
            else formatters.format_short_timestamp
        )
        draw_trailing_text(
            painter,
            line_rect,
            format_timestamp(summary.timestamp),
            theme.get_font(0.9 * self.zoom),
            colours.muted,
        )
        for is_set, icon_name in (
            (summary.has_attachments, "attachment"),
            (summary.starred, "star"),
        ):
            if is_set:
                icon_size = line_rect.height() - 4
                icon_rect = QRect(
                    line_rect.right() - icon_size, line_rect.top() + 2, icon_size, icon_size
                )
                draw_icon(painter, icon_rect, icon_name, colours.muted)
                line_rect.setRight(icon_rect.left() - 4)
        if summary.unread:
            fill_rounded_rect(
                painter,
                QRectF(line_rect.right() - 6, line_rect.center().y() - 2, 6, 6),
                colours.accent,
                3,
            )
            line_rect.setRight(line_rect.right() - 12)
        font = theme.get_font(self.zoom, theme.BOLD)
        draw_text(
            painter,
            line_rect.translated(0, 1),
            item.correspondent,
            font,
            colours.text,
            self._model.search_pattern,
        )

    def _draw_subject(self, painter: QPainter, line_rect: QRect, item: MessageListItem) -> None:
        for text, foreground, background in self._iter_chips(item):
            draw_chip(
                painter,
                line_rect,
                text,
                theme.get_font(0.85 * self.zoom, theme.MEDIUM),
                foreground,
                background,
            )
        font, colour = theme.get_font(0.94 * self.zoom), theme.get_colours().muted
        if line_rect.width() > 2 * line_rect.height():
            draw_text(
                painter,
                line_rect.translated(0, 1),
                item.subject,
                font,
                colour,
                self._model.search_pattern,
            )

    def _iter_chips(self, item: MessageListItem) -> Iterator[tuple[str, str, str]]:
        """Yield the text, foreground and background of each status chip of `item`."""
        colours, summary = theme.get_colours(), item.summary
        if summary.done:
            if self._model.query.view is not View.DONE:
                yield "Done", colours.muted, colours.border
            return
        if summary.snoozed_until > time.time():
            yield (
                f"Until {formatters.format_date(formatters.to_local_date(summary.snoozed_until))}",
                colours.muted,
                colours.border,
            )
        if summary.due and summary.is_open:
            text = formatters.format_due_date(summary.due)
            if formatters.is_overdue(summary.due):
                yield text, colours.error, colours.error_background
            else:
                yield text, colours.highlight_text, colours.highlight
        if summary.has_reply and summary.is_open and not summary.is_own:
            yield "Replied", colours.accent, colours.selected
        if item.message_count > 1:
            yield f"+{item.message_count - 1}", colours.muted, colours.border


def _draw_score_gauge(painter: QPainter, rect: QRect, summary: MessageSummary) -> None:
    """Draw the score as bars, or an icon if the user has labelled the message."""
    colours = theme.get_colours()
    if summary.label is not None:
        icon_name, foreground = (
            ("flag", colours.accent) if summary.label else ("none", colours.muted)
        )
        draw_icon(painter, rect.adjusted(-1, -1, 1, 1), icon_name, foreground)
        return
    bar_pitch = rect.width() / len(_GAUGE_THRESHOLDS)
    for index, threshold in enumerate(_GAUGE_THRESHOLDS):
        height = rect.height() * (index + 2) / (len(_GAUGE_THRESHOLDS) + 2)
        bar_rect = QRectF(
            rect.left() + index * bar_pitch, rect.bottom() - height, 0.7 * bar_pitch, height
        )
        active_colour = colours.highlight_border if summary.is_action else colours.faint
        fill_rounded_rect(
            painter, bar_rect, active_colour if summary.score >= threshold else colours.border, 1
        )
