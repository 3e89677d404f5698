"""Resolution of a date phrase to a calendar date, relative to the date on which it was sent.

Each kind of component has a resolver that maps its text to a set of candidate dates.
"""

import re
from calendar import FRIDAY, SATURDAY, SUNDAY, monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from strive_desktop.text.date_phrases import (
    MONTH_ABBREVIATIONS,
    MONTH_NAME,
    NUMBER_WORDS,
    WEEKDAY_ABBREVIATIONS,
    DatePhrase,
)

_HOURS_PER_UNIT = {"h": 1, "hr": 1, "hour": 1, "day": 24, "week": 168, "fortnight": 336}
# The window for a date without a year. One that is further ahead refers to the previous year.
_MAX_FUTURE_OFFSET = timedelta(days=270)
_MAX_PAST_OFFSET = timedelta(days=30)


def resolve_date(phrase: DatePhrase, sent: date) -> date | None:
    """Return the date of `phrase`, or None if it is ambiguous or before `sent`.

    A period resolves to its last day.
    """
    components = phrase.components
    kinds = components.keys() & _RESOLVERS.keys()
    if len(kinds) > 1:
        kinds.discard("week")  # redundant in "next week, March 3rd"
    candidate_sets = [_RESOLVERS[kind](components[kind], sent) for kind in kinds]
    if candidate_sets:
        candidates = set.intersection(*candidate_sets)
    else:
        candidates = {sent + timedelta("morning" in components)}
    if "weekday" in components:
        weekday = WEEKDAY_ABBREVIATIONS.index(components["weekday"].rpartition(" ")[2][:3])
        if not candidate_sets:
            candidates = _resolve_weekday(weekday, components, sent)
        elif kinds == {"week"}:
            candidates = {day + timedelta(weekday - day.weekday()) for day in candidates}
        else:
            candidates = {day for day in candidates if day.weekday() == weekday}
    return candidates.pop() if len(candidates) == 1 and min(candidates) >= sent else None


def _resolve_weekday(weekday: int, components: dict[str, str], sent: date) -> set[date]:
    text = components["weekday"]
    if text.startswith("next"):
        return {sent + timedelta(7 - sent.weekday() + weekday)}
    days_ahead = (weekday - sent.weekday()) % 7
    # "By Friday", written on a Friday, means either today or in seven days.
    is_unambiguous = days_ahead or len(components) > 1 or text.split()[-2:-1] == ["this"]
    return {sent + timedelta(days_ahead)} if is_unambiguous else set()


def _resolve_week(text: str, sent: date) -> set[date]:
    if "month" in text:
        return _resolve_period_end(text, sent)
    last_weekday = SUNDAY if "weekend" in text else FRIDAY
    is_next_week = "next" in text or sent.weekday() > last_weekday
    return {sent + timedelta(7 * is_next_week + last_weekday - sent.weekday())}


def _resolve_period_end(text: str, sent: date) -> set[date]:
    if "week" in text or text == "eow":
        return _resolve_week(text.replace("weekend", "week"), sent)  # "by the weekend" is Friday
    if month := _parse_month(text):
        if year := re.search(r"\d{4}", text):
            return {_get_month_end(int(year[0]), month)}
        month_ends = _get_month_end(sent.year, month), _get_month_end(sent.year + 1, month)
        return {end for end in month_ends if sent <= end <= sent + _MAX_FUTURE_OFFSET}
    months_per_period = 1 if "month" in text or text == "eom" else 3 if "q" in text else 12
    period_number = (sent.month - 1) // months_per_period + 1 + ("next" in text)
    # Any quarter other than the current calendar quarter may be a fiscal quarter.
    if text[-1].isdigit() and int(text[-1]) != period_number:
        return set()
    return {_get_month_end(sent.year, period_number * months_per_period)}


def _resolve_period_start(text: str, sent: date) -> set[date]:
    period_ends = _resolve_period_end(text, sent)
    if "week" in text:
        return {end - timedelta(end.weekday()) for end in period_ends}
    return {end.replace(day=1) for end in period_ends}


def _get_month_end(year: int, month: int) -> date:
    """Return the last day of `month`. A `month` above 12 carries into later years."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, monthrange(year, month)[1])


def _resolve_duration(text: str, sent: date) -> set[date]:
    tokens = re.findall(r"\d+|[a-z]+", text.partition(" from ")[0])
    unit = tokens[-1].removesuffix("s")
    count = max(int(token) if token.isdigit() else NUMBER_WORDS.get(token, 0) for token in tokens)
    if tokens[:2] == ["in", "the"] and "next" not in tokens:
        return set()
    if text in ("within the day", "within the week", "within the month"):
        return {sent} if unit == "day" else _resolve_period_end(unit, sent)
    if unit == "month":
        month_end = _get_month_end(sent.year, sent.month + count)
        return {month_end.replace(day=min(sent.day, month_end.day))}
    if unit == "day" and ("business" in tokens or "working" in tokens):
        days = (sent + timedelta(days_ahead) for days_ahead in range(1, 2 * count + 3))
        return set([day for day in days if day.weekday() < SATURDAY][count - 1 : count])
    return {sent + timedelta(count * _HOURS_PER_UNIT[unit] // 24)}


def _parse_month(text: str) -> int | None:
    name = re.search(rf"(?<![a-z]){MONTH_NAME}", text)
    return MONTH_ABBREVIATIONS.index(name[0][:3]) + 1 if name else None


def _parse_integers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _build_valid_dates(years: list[int], month: int, day: int) -> set[date]:
    """Return the date in each of `years` in which it exists. A two-digit year means 20xx."""
    dates = set()
    for year in years:
        with suppress(ValueError):
            dates.add(date(year if year > 99 else 2000 + year, month, day))
    return dates


def _resolve_day_and_month(day: int, month: int, years: list[int], sent: date) -> set[date]:
    """Return the date in `years` or, if `years` is empty, its occurrence near `sent`."""
    if years:
        return _build_valid_dates(years, month, day)
    return {
        candidate
        for candidate in _build_valid_dates([sent.year - 1, sent.year, sent.year + 1], month, day)
        if sent - _MAX_PAST_OFFSET <= candidate <= sent + _MAX_FUTURE_OFFSET
    }


def _resolve_month_name_date(text: str, sent: date) -> set[date]:
    day, *years = _parse_integers(text.replace("first", "1"))
    month = _parse_month(re.sub(r"\d(?:st|nd|rd|th)", " ", text)) or 0
    return _resolve_day_and_month(day, month, years, sent)


def _resolve_numeric_date(text: str, sent: date) -> set[date]:
    first, second, *years = _parse_integers(text)
    if "." in text:
        return _build_valid_dates(years, second, first)  # only day-first locales use full stops
    candidates = _resolve_day_and_month(first, second, years, sent)
    candidates |= _resolve_day_and_month(second, first, years, sent)
    # Discard one field order if its date is much further from `sent` than the other's.
    min_distance = min((abs(day - sent) for day in candidates), default=_MAX_PAST_OFFSET)
    return {day for day in candidates if abs(day - sent) <= 5 * min_distance + 2 * _MAX_PAST_OFFSET}


def _resolve_ordinal(text: str, sent: date) -> set[date]:
    [day] = _parse_integers(text)
    is_next_month = "next" in text or (day < sent.day and "this" not in text)
    month_end = _get_month_end(sent.year, sent.month + is_next_month)
    return _build_valid_dates([month_end.year], month_end.month, day)


def _resolve_iso_date(text: str, sent: date) -> set[date]:
    year, month, day = _parse_integers(text)
    return _build_valid_dates([year], month, day)


_RESOLVERS: dict[str, Callable[[str, date], set[date]]] = {
    "period_end": _resolve_period_end,
    "period_start": _resolve_period_start,
    "vague": lambda *_: set(),
    "week": _resolve_week,
    "today": lambda _, sent: {sent},
    "tomorrow": lambda text, sent: {sent + timedelta(2 if "after" in text else 1)},
    "duration": _resolve_duration,
    "iso": _resolve_iso_date,
    "numeric": _resolve_numeric_date,
    "month_first": _resolve_month_name_date,
    "day_first": _resolve_month_name_date,
    "ordinal": _resolve_ordinal,
}
