from xml.etree.ElementTree import fromstring

import pytest

from strive_desktop.evaluation.svg_chart import ChartAxis, render_line_chart


def test_points_align_with_evenly_spaced_ticks_and_names_are_escaped():
    series_by_name = {"<b> & co": ([0, 5, 100], [0.5, 0.75, 1])}
    x_axis, y_axis = ChartAxis("Labels", [0, 5, 100]), ChartAxis("AUC", [0.5, 1])
    svg = fromstring(render_line_chart("Curve", x_axis, y_axis, series_by_name))
    text_elements = {element.text: element for element in svg.findall("{*}text")}
    assert {"Curve", "Labels", "AUC", "<b> & co"} <= text_elements.keys()
    points = [point.split(",") for point in svg.find(".//{*}polyline").get("points").split()]
    assert [x for x, _ in points] == [text_elements[tick].get("x") for tick in ("0", "5", "100")]
    bottom_y, middle_y, top_y = (float(y) for _, y in points)
    assert bottom_y - middle_y == pytest.approx(middle_y - top_y)
    assert top_y < bottom_y
