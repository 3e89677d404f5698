"""SVG line charts that are readable without colour and on any page background."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

type ChartSeries = tuple[Iterable[float], Iterable[float]]  # x values, y values

# Lengths and coordinates are in pixels.
_CHART_WIDTH, _CHART_HEIGHT = 640, 480  # without the legend
_PLOT_LEFT, _PLOT_RIGHT, _PLOT_TOP, _PLOT_BOTTOM = 70, 615, 45, 420
_LEGEND_ROW_HEIGHT = 20
_LINE_STYLES = (  # the Okabe-Ito colours, each with its own dash pattern
    ("#0072b2", "none"),
    ("#d55e00", "8 4"),
    ("#009e73", "2 3"),
    ("#cc79a7", "10 3 2 3"),
    ("#e69f00", "4 4"),
    ("#000000", "14 4"),
)


@dataclass(frozen=True)
class ChartAxis:
    """An axis whose ascending `ticks` are evenly spaced, so 0, 5, 20, 100 is a non-linear scale."""

    title: str
    ticks: Sequence[float]

    def to_pixel(self, value: float, start: float, end: float) -> float:
        """Return the coordinate of `value` if the axis runs from `start` to `end`."""
        tick_pixels = np.linspace(start, end, len(self.ticks))
        return round(float(np.interp(value, self.ticks, tick_pixels)), 1)


def render_line_chart(
    title: str, x_axis: ChartAxis, y_axis: ChartAxis, series_by_name: Mapping[str, ChartSeries]
) -> str:
    """Return the SVG document. A point outside the range of the ticks is clamped to the edge."""
    height = _CHART_HEIGHT + _LEGEND_ROW_HEIGHT * len(series_by_name)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_CHART_WIDTH} {height}")
    svg.attrib |= {"width": str(_CHART_WIDTH), "font-family": "sans-serif", "font-size": "13"}
    _add_element(svg, "title", title)
    _add_element(svg, "rect", width="100%", height="100%", fill="white")
    _add_element(svg, "text", title, x=_CHART_WIDTH / 2, y=26, text_anchor="middle", font_size=16)
    _draw_x_axis(svg, x_axis)
    _draw_y_axis(svg, y_axis)
    _draw_axis_titles(svg, x_axis.title, y_axis.title)
    line_styles = cycle(_LINE_STYLES)
    for index, (name, series) in enumerate(series_by_name.items()):
        colour, dash_pattern = next(line_styles)
        group = _add_element(
            svg, "g", fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dash_pattern
        )
        _add_element(group, "polyline", points=_format_points(series, x_axis, y_axis))
        legend_y = _CHART_HEIGHT + _LEGEND_ROW_HEIGHT * index
        _add_element(group, "path", d=f"M{_PLOT_LEFT} {legend_y}h36")
        _add_element(svg, "text", name, x=_PLOT_LEFT + 44, y=legend_y + 4)
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"


def _format_points(series: ChartSeries, x_axis: ChartAxis, y_axis: ChartAxis) -> str:
    x_values, y_values = series
    x_pixels = (x_axis.to_pixel(x, _PLOT_LEFT, _PLOT_RIGHT) for x in x_values)
    y_pixels = (y_axis.to_pixel(y, _PLOT_BOTTOM, _PLOT_TOP) for y in y_values)
    return " ".join(f"{x},{y}" for x, y in zip(x_pixels, y_pixels, strict=True))


def _draw_x_axis(svg: Element, axis: ChartAxis) -> None:
    for tick in axis.ticks:
        x = axis.to_pixel(tick, _PLOT_LEFT, _PLOT_RIGHT)
        _add_element(svg, "path", d=f"M{x} {_PLOT_TOP}V{_PLOT_BOTTOM}", stroke="#ddd")
        _add_element(svg, "text", f"{tick:g}", x=x, y=_PLOT_BOTTOM + 18, text_anchor="middle")


def _draw_y_axis(svg: Element, axis: ChartAxis) -> None:
    for tick in axis.ticks:
        y = axis.to_pixel(tick, _PLOT_BOTTOM, _PLOT_TOP)
        _add_element(svg, "path", d=f"M{_PLOT_LEFT} {y}H{_PLOT_RIGHT}", stroke="#ddd")
        _add_element(svg, "text", f"{tick:g}", x=_PLOT_LEFT - 8, y=y + 4, text_anchor="end")


def _draw_axis_titles(svg: Element, x_title: str, y_title: str) -> None:
    centre_x, centre_y = (_PLOT_LEFT + _PLOT_RIGHT) / 2, (_PLOT_TOP + _PLOT_BOTTOM) / 2
    _add_element(svg, "text", x_title, x=centre_x, y=_PLOT_BOTTOM + 40, text_anchor="middle")
    transform = f"translate(20 {centre_y}) rotate(-90)"
    _add_element(svg, "text", y_title, transform=transform, text_anchor="middle")


def _add_element(
    parent: Element, tag: str, text: str | None = None, **attributes: object
) -> Element:
    """Append a child to `parent`. Underscores in the names of `attributes` become hyphens."""
    svg_attributes = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    child = SubElement(parent, tag, svg_attributes)
    child.text = text
    return child
