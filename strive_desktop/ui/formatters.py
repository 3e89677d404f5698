"""Formats dates, sizes, scores and previews for display."""

import re
from datetime import date

from PySide6.QtCore import QDate, QDateTime, QLocale

from strive_desktop.services.formatting import flatten_text, format_count

_RELATIVE_DAY_NAMES = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_HORIZONTAL_RULE_PATTERN = re.compile(r"[-_=*]{4,}")


def get_today() -> date:
    return date.today()


def truncate_line(text: str, max_length: int) -> str:
    """Return `text` as one line of at most `max_length` characters, which bounds layout time."""
    line = flatten_text(text[: 4 * max_length])
    return line if len(line) <= max_length else f"{line[: max_length - 1].rstrip()}…"


def format_preview(text: str, max_length: int) -> str:
    """Return the start of `text` as one line, without ASCII horizontal rules."""
    return truncate_line(_HORIZONTAL_RULE_PATTERN.sub(" ", text[: 4 * max_length]), max_length)


def format_subject(text: str) -> str:
    return truncate_line(text, 140) or "(no subject)"


def format_percent(score: float) -> str:
    return f"{min(max(score, 0.01), 0.99):.0%}"  # never 0% or 100%


def format_size(byte_count: int) -> str:
    return QLocale().formattedDataSize(byte_count, 0, QLocale.DataSizeFormat.DataSizeSIFormat)


def format_date(day: date) -> str:
    days_ahead = (day - get_today()).days
    if days_ahead in _RELATIVE_DAY_NAMES:
        return _RELATIVE_DAY_NAMES[days_ahead]
    if 0 < days_ahead < 7:
        return f"{day:%a}"
    omit_year = day.year == get_today().year or abs(days_ahead) < 60
    return f"{day.day} {day:%b}" + ("" if omit_year else f" {day.year}")


def is_overdue(due: date) -> bool:
    return due < get_today()


def format_due_date(day: date) -> str:
    return f"Overdue · {format_date(day)}" if is_overdue(day) else f"Due {format_date(day)}"


def format_short_timestamp(timestamp: float) -> str:
    day = to_local_date(timestamp)
    if day == get_today():
        return _format_time(timestamp)
    if 1 < (get_today() - day).days < 7:
        return f"{day:%a}"
    text = format_date(day)
    return text[0].upper() + text[1:]


def format_full_timestamp(timestamp: float) -> str:
    day = to_local_date(timestamp)
    return f"{day:%a} {day.day} {day:%b} {day.year}, {_format_time(timestamp)}"


def format_age(timestamp: float) -> str:
    days = (get_today() - to_local_date(timestamp)).days
    for unit, unit_days, min_days in (("year", 365, 730), ("month", 30, 60), ("day", 1, 1)):
        if days >= min_days:
            return format_count(days // unit_days, unit)
    return "Today"


def from_qdate(qdate: QDate) -> date:
    """Convert `qdate`, clamped to Python's narrower range: a Date header can hold any year."""
    return date.fromordinal(min(max(QDate(1, 1, 1).daysTo(qdate) + 1, 1), date.max.toordinal()))


def to_local_date(timestamp: float) -> date:
    return from_qdate(QDateTime.fromSecsSinceEpoch(int(timestamp)).date())


def _format_time(timestamp: float) -> str:
    return QDateTime.fromSecsSinceEpoch(int(timestamp)).toString("HH:mm")
