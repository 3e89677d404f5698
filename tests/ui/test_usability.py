from collections import Counter
from datetime import date

import pytest
from PySide6.QtCore import SIGNAL, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLabel, QLineEdit

from strive_desktop.ui import formatters, theme
from strive_desktop.ui.actions import MENUS, get_action_specs
from tests.mailboxes import REQUEST, build_message

ACTION_SPECS = [spec for menu in MENUS for spec in get_action_specs(menu)]


def test_shortcuts_are_unique():
    assert (
        max(Counter(key for spec in ACTION_SPECS for key in spec.shortcuts.split()).values()) == 1
    )


def test_every_action_is_connected_and_every_shortcut_is_in_the_help(driver):
    signals = [SIGNAL("triggered()"), SIGNAL("triggered(bool)"), SIGNAL("toggled(bool)")]
    unconnected = [
        spec.name
        for spec in ACTION_SPECS
        if not any(map(driver.window.action_registry[spec.name].receivers, signals))
    ]
    assert unconnected == []
    driver.press_keys("?")
    help_texts = {label.text() for label in driver.wait_for_dialog().findChildren(QLabel)}
    assert {spec.text.removesuffix("…") for spec in ACTION_SPECS if spec.shortcuts} <= help_texts
    driver.close_dialog()


def test_layout_zoom_and_theme_persist(driver, open_window):
    row_height = driver.browser.mail_pane.list_view.rowHeight(0)
    driver.press_keys("Ctrl+=", "Ctrl+=")
    driver.trigger_action("theme:dark")
    assert driver.highlights == [REQUEST]
    driver.browser.setSizes([230, 793])
    sidebar_width = driver.browser.sidebar.width()
    driver.close()
    QApplication.setPalette(QColor("white"))
    reopened = open_window()
    assert theme.get_colours() is theme.DARK
    assert reopened.browser.mail_pane.list_view.rowHeight(0) > row_height
    assert reopened.browser.sidebar.width() == sidebar_width
    assert reopened.listed_names == ["contract", "form", "desk"]


def test_long_headers_and_words_do_not_exceed_a_small_screen(open_window):
    driver = open_window(
        build_message(
            "a", f"{REQUEST} {'w' * 900}", Subject="W" * 900, sender=f"{'N' * 300} <a@b.c>"
        )
    )
    driver.press_keys("W")
    assert driver.window.minimumSizeHint().width() <= 1024
    assert driver.window.minimumSizeHint().height() <= 640


def test_controls_have_accessible_names(driver):
    for widget_type in (QAbstractButton, QAbstractItemView, QLineEdit):
        for control in filter(widget_type.isVisible, driver.window.findChildren(widget_type)):
            name = control.accessibleName() or (widget_type is QAbstractButton and control.text())
            assert name or control.parent() is driver.browser.search_box, control
    accessible_text = driver.browser.mail_pane.list_view.currentIndex().data(
        Qt.ItemDataRole.AccessibleTextRole
    )
    assert REQUEST in accessible_text


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_contrast_meets_wcag(colours):
    def compute_luminance(colour):
        channels = QColor(colour).getRgbF()[:3]
        r, g, b = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in channels)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05

    backgrounds = (colours.window, colours.pane, colours.surface, colours.selected, colours.hover)
    pairs = [
        (foreground, background)
        for foreground in (colours.text, colours.muted, colours.accent)
        for background in backgrounds
    ]
    pairs += [
        (colours.text, colours.highlight),
        (colours.text, colours.search_match),
        (colours.highlight_text, colours.highlight),
        (colours.error, colours.error_background),
    ]
    for pair in [*pairs, (colours.on_accent, colours.accent), (colours.muted, colours.border)]:
        darker, lighter = sorted(map(compute_luminance, pair))
        assert lighter / darker >= 4.5, pair


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        (date(2026, 3, 2), "Due today"),
        (date(2026, 3, 6), "Due Fri"),
        (date(2026, 3, 9), "Due 9 Mar"),
        (date(2026, 2, 27), "Overdue · 27 Feb"),
        (date(2001, 5, 4), "Overdue · 4 May 2001"),
    ],
)
def test_format_due_date(day, expected, monkeypatch):
    monkeypatch.setattr(formatters, "get_today", lambda: date(2026, 3, 2))
    assert formatters.format_due_date(day) == expected


def test_out_of_range_timestamps_are_clamped():
    assert formatters.format_short_timestamp(-62135596800 - 86400).endswith("Jan 1")
    assert formatters.format_short_timestamp(253402300800 + 86400).endswith("9999")
