"""A small line chart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from strive_desktop.ui import theme

_Alignment = Qt.AlignmentFlag
_MAX_MARKED_POINTS = 12  # a longer series has no point markers


class LineChartAxis(NamedTuple):
    title: str
    ticks: Mapping[float, str]  # label by value; the extremes are the axis limits

    def normalize_value(self, value: float) -> float:
        return (value - min(self.ticks)) / (max(self.ticks) - min(self.ticks))


class LineChart(QWidget):
    """Plots the personal model as a solid line, and the starter as a dashed line."""

    def __init__(
        self,
        x_axis: LineChartAxis,
        y_axis: LineChartAxis,
        personal_points: Sequence[tuple[float, float]],
        starter_points: Sequence[tuple[float, float]],
    ) -> None:
        super().__init__()
        self._x_axis = x_axis
        self._y_axis = y_axis
        self._personal_points = personal_points
        self._starter_points = starter_points
        self.setAccessibleName(f"{y_axis.title} against {x_axis.title}")
        self.setMinimumSize(240, 220)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.get_colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.get_font(0.85))
            self._draw_axes(painter)
            for points, pen in (
                (self._starter_points, QPen(QColor(colours.muted), 1.5, Qt.PenStyle.DashLine)),
                (
                    self._personal_points,
                    QPen(QColor(colours.accent), 2.2, j=Qt.PenJoinStyle.RoundJoin),
                ),
            ):
                painter.setPen(pen)
                painter.drawPolyline([self._map_to_pixel(*point) for point in points])
            painter.setBrush(QColor(colours.surface))
            for point in (
                self._personal_points if len(self._personal_points) <= _MAX_MARKED_POINTS else ()
            ):
                painter.drawEllipse(self._map_to_pixel(*point), 3, 3)

    def _get_plot_rect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(40, 26, -16, -40)

    def _map_to_pixel(self, x: float, y: float) -> QPointF:
        plot_rect = self._get_plot_rect()
        x_offset = self._x_axis.normalize_value(x) * plot_rect.width()
        y_offset = self._y_axis.normalize_value(y) * plot_rect.height()
        return plot_rect.bottomLeft() + QPointF(x_offset, -y_offset)

    def _draw_axes(self, painter: QPainter) -> None:
        colours, plot_rect = theme.get_colours(), self._get_plot_rect()
        painter.setPen(QColor(colours.muted))
        for value, text in self._y_axis.ticks.items():
            y = round(self._map_to_pixel(0, value).y())
            painter.fillRect(QRectF(plot_rect.left(), y, plot_rect.width(), 1), colours.border)
            label_rect = QRectF(0, y - 10, plot_rect.left() - 8, 20)
            painter.drawText(label_rect, _Alignment.AlignRight | _Alignment.AlignVCenter, text)
        for value, text in self._x_axis.ticks.items():
            label_rect = QRectF(
                self._map_to_pixel(value, 0).x() - 30, plot_rect.bottom() + 3, 60, 18
            )
            painter.drawText(label_rect, _Alignment.AlignCenter, text)
        painter.drawText(
            self.rect(), _Alignment.AlignTop | _Alignment.AlignLeft, self._y_axis.title
        )
        x_title_rect = QRectF(plot_rect.left(), 0, plot_rect.width(), self.height())
        painter.drawText(
            x_title_rect, _Alignment.AlignBottom | _Alignment.AlignHCenter, self._x_axis.title
        )
