"""Parsers for the separators and header blocks that precede a quoted or forwarded message.

All offsets index `padded_text`: the message text with a newline prepended, so that every line,
including the first, starts with a literal character that a regex can search for quickly. No quote
header starts before `min_offset`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from strive_desktop.mail import client_strings

_HEADER_FIELD = re.compile(r"\n[ \t\xa0*\ufeff]*+([^\n:：*]{1,16}+)\*?[:：](.*)")
BLANK_LINES = re.compile(r"(?:\n[ \t\xa0]*+(?=\n))*+")
_SEPARATOR = re.compile(
    rf"""---[ ]?(?:
        (?P<lotus>Forwarded[ ]by[ ][^\n]{{1,100}}?(?:\n[^\n]{{0,60}}?)??)
      | (?P<forward>(?:[^\W\d]+[ ]){{0,2}}\w{{0,6}}?
            (?:{client_strings.FORWARD_SEPARATOR_PATTERN})[^\n]{{0,99}}?)
      | (?:{client_strings.ORIGINAL_SEPARATOR_PATTERN})[^\n]{{0,20}}?
      | (?:On[ ][^\n]{{9,150}}?[ ]|(?-i:[A-Z]\S{{0,40}}+[ ]){{1,3}})wrote
    ) \s{{0,3}}--++ (?![ ]Forwarded) \*?""",
    re.VERBOSE | re.IGNORECASE,
)
FORWARD_INTRO = re.compile(
    rf"[\s>]{{0,20}}(?:{client_strings.FORWARD_INTRO_PATTERN})\s?[:：]", re.IGNORECASE
)
# Yahoo and Samsung put the header block on the same line as the separator.
_INLINE_FIELDS = re.compile(r"[ \t\xa0]*+(?:[\w ]{1,12}+:.{0,400}+$)?", re.MULTILINE)
_CONTINUATION_LINE = re.compile(r"\n[ \t\xa0]*+[^\s>].*")
_QUOTED_DASHES = re.compile(r"[\s>]{1,20}+---++")
_HORIZONTAL_RULE_ABOVE = re.compile(r"\n[ \t]*+[-_=]{8,}+\s*+\Z")
DATE_WITH_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[-/.]\d\d?[-/.]\d\d")
_LOTUS_COLUMNS = re.compile(r":(?s:(?>.{0,1500}?\scc:).{0,900}?)\sSubject:(.{0,200})")
_LOTUS_TIMESTAMP = re.compile(
    r"\d\d?[/.]\d\d?[/.]\d{2,4}\s+\d\d?:\d\d(?::\d\d)?(?:\s+[A-Z]{2,3}){0,2}\s*$"
)
_MAX_ATTRIBUTION_LINES = 5
MAX_ATTRIBUTION_CHARACTERS = 300
_MAX_RECIPIENT_LINES = 300


class QuoteHeader(NamedTuple):
    """The attribution line, separator or header block that precedes an earlier message."""

    start: int
    end: int
    is_forward: bool = False
    subject: str = ""


def skip_pattern(pattern: re.Pattern[str], padded_text: str, offset: int) -> int:
    """Return the end of the match of `pattern` at `offset`, or `offset` if there is none."""
    match = pattern.match(padded_text, offset)
    return match.end() if match else offset


def is_quoted_forward(padded_text: str, start: int) -> bool:
    """Return whether the ">" line at `start` announces a forwarded message."""
    dashes = _QUOTED_DASHES.match(padded_text, start)
    separator = dashes and _SEPARATOR.match(padded_text, dashes.end() - len("---"))
    return bool(separator.lastgroup if separator else FORWARD_INTRO.match(padded_text, start))


def find_margin_start(padded_text: str, start: int, min_offset: int) -> int:
    """Return the offset of the dashes and indentation that directly precede `start`."""
    search_start = max(min_offset, start - 100)
    margin_start = search_start + len(padded_text[search_start:start].rstrip(" \t\xa0\ufeff*-"))
    starts_line = padded_text[margin_start - 1] == "\n"
    return max(min_offset, margin_start - 1) if starts_line else margin_start


def parse_separator(padded_text: str, start: int, min_offset: int) -> QuoteHeader | None:
    """Parse a line such as "-----Original Message-----" and the header fields below it."""
    separator = _SEPARATOR.match(padded_text, start)
    if not separator:
        return None
    start = find_margin_start(padded_text, start, min_offset)
    end = skip_pattern(_INLINE_FIELDS, padded_text, separator.end())
    return build_quote_header(padded_text, start, end, is_forward=separator.lastgroup is not None)


def build_quote_header(padded_text: str, start: int, end: int, *, is_forward: bool) -> QuoteHeader:
    """Return a header that spans `start` to `end` and any header fields that follow `end`."""
    fields, fields_end = _parse_fields(padded_text, skip_pattern(BLANK_LINES, padded_text, end))
    return QuoteHeader(start, max(end, fields_end), is_forward, fields.get("subject", ""))


def _parse_fields(padded_text: str, offset: int) -> tuple[dict[str, str], int]:
    """Return the consecutive header fields at `offset`, by kind, and their end (0 if none)."""
    fields: dict[str, str] = {}
    end = continuations_left = 0
    while True:
        field = _HEADER_FIELD.match(padded_text, offset)
        if field and (kind := client_strings.CANONICAL_FIELD_NAMES.get(field[1].rstrip().lower())):
            if kind in fields:
                break
            fields[kind] = field[2]
            offset = end = field.end()
            continuations_left = _MAX_RECIPIENT_LINES if kind in ("to", "cc", "bcc") else 2
        elif continuations_left and (continuation := _CONTINUATION_LINE.match(padded_text, offset)):
            offset = continuation.end()
            continuations_left = 0 if "subject" in fields else continuations_left - 1
        elif (
            "subject" not in fields
            and (next_line := skip_pattern(BLANK_LINES, padded_text, offset)) > offset
        ):
            offset, continuations_left = next_line, 0  # Lotus Notes has blank lines between fields
        else:
            break
    return fields, end


def parse_header_block(padded_text: str, start: int, min_offset: int) -> QuoteHeader | None:
    """Parse header fields that have no separator, rejecting those of a memo or an itinerary."""
    fields, end = _parse_fields(padded_text, start)
    if len(fields) < 2:
        return None
    first_kind = next(iter(fields))
    subject = fields.get("subject", "")
    if first_kind in ("to", "sender") and "subject" in fields and "from" not in fields:
        sender_start = _find_lotus_sender(padded_text, start, min_offset)
        return None if sender_start is None else QuoteHeader(sender_start, end, subject=subject)
    sender = fields.get("from")
    if sender is None:
        return None
    has_mail_field = "subject" in fields or "sent" in fields
    if "@" in sender:
        is_header = has_mail_field or ("date" in fields and first_kind == "from")
    else:
        is_header = has_mail_field and first_kind == "from" and len(fields) > 2
    if not is_header:
        return None
    rule = _HORIZONTAL_RULE_ABOVE.search(padded_text, max(min_offset, start - 150), start)
    return QuoteHeader(rule.start() if rule else start, end, subject=subject)


def iter_previous_line_starts(padded_text: str, end: int, min_offset: int) -> Iterator[int]:
    """Yield the starts of the non-blank lines before `end`, nearest first.

    Stop at `_MAX_ATTRIBUTION_LINES` lines or `MAX_ATTRIBUTION_CHARACTERS` characters.
    """
    search_start = max(min_offset, end - MAX_ATTRIBUTION_CHARACTERS)
    line_count = 0
    while (
        line_count < _MAX_ATTRIBUTION_LINES
        and (start := padded_text.rfind("\n", search_start, end)) >= 0
    ):
        if padded_text[start:end].strip():
            line_count += 1
            yield start
        end = start


def _find_lotus_sender(padded_text: str, fields_start: int, min_offset: int) -> int | None:
    """Return the offset of the name and timestamp that Lotus Notes writes instead of From."""
    line_starts = iter_previous_line_starts(padded_text, fields_start, min_offset)
    end = fields_start
    for start in line_starts:
        if timestamp := _LOTUS_TIMESTAMP.search(padded_text, start, end):
            has_name = padded_text[start : timestamp.start()].strip() not in ("", "on")
            return start if has_name else next(line_starts, start)
        end = start
    return None


def parse_lotus_columns(padded_text: str, colon_offset: int, min_offset: int) -> QuoteHeader | None:
    """Parse the Lotus Notes layout with the name and timestamp in a column beside the fields."""
    fields = _LOTUS_COLUMNS.match(padded_text, colon_offset)
    if not fields:
        return None
    start = max(min_offset, padded_text.rfind("\n", min_offset, colon_offset))
    for line_start in iter_previous_line_starts(padded_text, start, min_offset):
        if not padded_text.startswith("\n    ", line_start):
            break
        start = line_start
    has_date = DATE_WITH_YEAR.search(padded_text, start, fields.end() + MAX_ATTRIBUTION_CHARACTERS)
    return QuoteHeader(start, fields.end(), subject=fields[1]) if has_date else None
