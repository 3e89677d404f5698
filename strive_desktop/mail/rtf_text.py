"""Conversion of RTF to text. Some Outlook messages have no other body."""

import re

lazy from striprtf.striprtf import rtf_to_text  # seldom needed

from strive_desktop.mail.charsets import sanitize_text

# striprtf's patterns for these groups take superlinear time on malformed input.
_SLOW_GROUPS = re.compile(r"(?i)\\(?:fonttbl|fldinst)")
_FONT_CHARSET = re.compile(r"(\\f\d{1,9})(?:\\[a-z0-9]{1,20}+ ?){0,4}?(\\fcharset\d{1,3})")


def convert_rtf(source: str) -> str:
    """Return the text of `source`, or an empty string if it is malformed."""
    fonts = "".join(f"{number}{charset} font;" for number, charset in _FONT_CHARSET.findall(source))
    normalized = _SLOW_GROUPS.sub(r"\\*\\ignored", source) + "{\\fonttbl" + fonts + "}"
    try:
        return sanitize_text(rtf_to_text(normalized, errors="replace"))
    except ValueError, LookupError, TypeError, OverflowError:
        return ""
