"""Conversion of an iCalendar invitation to text, for messages without a text body."""

from datetime import date, datetime

lazy from icalendar import Calendar  # slow to import, and seldom needed

from strive_desktop.mail.charsets import sanitize_text

_HEADING_BY_METHOD = {
    "REQUEST": "Invitation",
    "CANCEL": "Cancelled",
    "REPLY": "Reply to invitation",
}
_MAX_SOURCE_LENGTH = 1 << 20


def convert_invitation(source: str) -> str:
    """Return the summary, time, location and description of the first event or task in `source`.

    The result is empty if `source` is malformed.
    """
    # icalendar is slow on each line, and quadratic on empty ones.
    lines = filter(None, source[:_MAX_SOURCE_LENGTH].replace("\r", "").split("\n"))
    parse_calendar = Calendar.from_ical  # outside `try`, which would hide an ImportError
    try:
        calendar = parse_calendar("\n".join(lines).encode())
        event = next(
            component for component in calendar.walk() if component.name in ("VEVENT", "VTODO")
        )
        details = {
            _HEADING_BY_METHOD.get(str(calendar.get("method")).upper(), "Event"): event.get(
                "summary"
            ),
            "When": _format_time(event.decoded("dtstart", None)),
            "Due": _format_time(event.decoded("due", None)),
            "Where": event.get("location"),
        }
    except Exception:  # noqa: BLE001 - icalendar raises many exception types on malformed input
        return ""
    heading = [f"{label}: {value}" for label, value in details.items() if value]
    return sanitize_text("\n".join([*heading, "", str(event.get("description", ""))]))


def _format_time(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M %Z}".strip()
    return value.isoformat() if isinstance(value, date) else ""
