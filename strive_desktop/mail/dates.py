"""Date parsing for the Date and Received fields."""

import re
from datetime import UTC, datetime, timedelta, timezone
from email.utils import parsedate_tz

_RECEIVED_FIELD = re.compile(rb"(?im)^received:(.*+(?:\n[ \t].*+)*+)")
_MERIDIEM = re.compile(r"(?<=\d) ?([AP])M\b")
_PLAUSIBLE_YEARS = range(1971, 2100)


def parse_date(value: str) -> datetime | None:
    """Parse `value` in its own time zone, or in UTC if it has none. Return None if invalid."""
    try:
        date = _parse_rfc5322_date(value) or datetime.fromisoformat(value.strip())
    except ValueError, OverflowError, IndexError:
        return None
    if date.year not in _PLAUSIBLE_YEARS:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _parse_rfc5322_date(value: str) -> datetime | None:
    meridiem = _MERIDIEM.search(value) if "M" in value[4:] else None
    parsed = parsedate_tz(_MERIDIEM.sub("", value) if meridiem else value)
    if parsed is None:
        return None
    year, month, day, hour, minute, second = parsed[:6]
    if meridiem:
        hour = hour % 12 + 12 * (meridiem[1] == "P")
    if year < 1000:  # programs with the year-2000 bug count from 1900
        year += 1900
    zone = timezone(timedelta(seconds=parsed[9] or 0))
    return datetime(year, month, day, hour, minute, min(second, 59), tzinfo=zone)


def find_delivery_date(header: bytes) -> datetime | None:
    """Return the date of the topmost Received field in `header` that has a valid one."""
    timestamps = (
        field.rpartition(b";")[2].decode("latin-1") for field in _RECEIVED_FIELD.findall(header)
    )
    return next(filter(None, map(parse_date, timestamps)), None)


def convert_timestamp(seconds: float) -> datetime:
    """Convert the Unix time `seconds` to UTC, clamped to the years 1970 to 2100."""
    max_seconds = datetime(_PLAUSIBLE_YEARS.stop, 1, 1, tzinfo=UTC).timestamp()
    return datetime.fromtimestamp(int(min(max(seconds, 0), max_seconds)), UTC)
