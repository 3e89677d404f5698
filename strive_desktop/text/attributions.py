"""Parsers for attribution lines, such as "On Monday, Dana wrote:".

The `quote_headers` module defines `padded_text` and `min_offset`.
"""

import re

from strive_desktop.mail import client_strings
from strive_desktop.text.quote_headers import (
    DATE_WITH_YEAR,
    FORWARD_INTRO,
    MAX_ATTRIBUTION_CHARACTERS,
    QuoteHeader,
    build_quote_header,
    find_margin_start,
    iter_previous_line_starts,
)

_WROTE = re.compile(client_strings.ATTRIBUTION_VERB_PATTERN)
_LEADING_DATE = re.compile(
    rf"[\s\ufeff-]*+(?:(?:{client_strings.ATTRIBUTION_PREPOSITION_PATTERN})\s"
    r"|\d|在|\w{2,12}\.?, \d|\w{2,4}\.? \d)",
    re.IGNORECASE,
)
_TIME = re.compile(r"[:.](?<=\d.)\d\d(?![\d.])")
_EMAIL_ADDRESS = re.compile(r"@(?<=\w@)\w")
_PROSE_WORD = re.compile(
    r"(?<!\S)(?:we|what|who|that|this|is|was|about|when|have|will|need|should|me"
    r"|[Pp]lease|[Cc]an you|[Cc]ould|[Ww]ould)(?!\S)|\?(?!\S)"
)
_PROSE_OR_NAME_WORD = re.compile(r"(?<!\S)(?:the|and)(?!\S)")  # "Friends of the Library"
_QUOTE_PREFIX_BELOW = re.compile(r"\s*+(?:\w{0,10}>|\| )")


def parse_attribution(padded_text: str, end: int, min_offset: int) -> QuoteHeader | None:
    """Parse the attribution, possibly wrapped over several lines, whose colon is at `end`."""
    context = padded_text[max(min_offset, end - MAX_ATTRIBUTION_CHARACTERS // 2) : end]
    last_line = context[context.rfind("\n") :]
    if FORWARD_INTRO.fullmatch(last_line.rstrip()):
        return build_quote_header(padded_text, end - len(last_line), end, is_forward=True)
    if not ("@" in context or _TIME.search(context) or _WROTE.search(last_line[-40:])):
        return None
    header = None
    for start in iter_previous_line_starts(padded_text, end, min_offset):
        candidate = padded_text[start:end]
        if _PROSE_WORD.search(candidate):
            break
        if header and not _is_attribution_prefix(
            padded_text[start : header.start], padded_text[header.start : end]
        ):
            break
        first_line, line_break, _ = candidate.strip().partition("\n")
        if line_break and not (
            _LEADING_DATE.match(candidate)
            or _WROTE.search(first_line)
            or _has_timestamp_and_address(first_line)
        ):
            continue
        if _is_attribution(padded_text, start, end):
            header = QuoteHeader(start, end)
            if DATE_WITH_YEAR.search(candidate) and (_WROTE.search(candidate) or "@" in candidate):
                break
    return header


def _is_attribution_prefix(prefix: str, attribution: str) -> bool:
    """Return whether `prefix` is the start of `attribution` rather than the end of the reply."""
    is_fragment = len(attribution.split()) < 3 or not attribution.lstrip()[0].isupper()
    return not prefix.endswith("\n") and bool(
        is_fragment or "<" in prefix or DATE_WITH_YEAR.search(prefix)
    )


def _has_timestamp_and_address(text: str) -> bool:
    """Check for the date, time and bracketed address that mail clients write in any language."""
    return bool("<" in text and "@" in text and DATE_WITH_YEAR.search(text) and _TIME.search(text))


def parse_inline_attribution(
    padded_text: str, start: int, end: int, min_offset: int
) -> QuoteHeader | None:
    """Parse an attribution with no line break on either side, as some phones write it."""
    candidate = padded_text[start:end]
    is_prose = _PROSE_WORD.search(candidate) or (
        _PROSE_OR_NAME_WORD.search(candidate) and not _has_timestamp_and_address(candidate)
    )
    if is_prose or not DATE_WITH_YEAR.search(candidate):
        return None
    return QuoteHeader(find_margin_start(padded_text, start, min_offset), end)


def _is_attribution(padded_text: str, start: int, end: int) -> bool:
    """Return whether `padded_text[start:end]` is an attribution.

    Require more evidence if no ">" lines follow, because a false positive would then discard the
    rest of the message.
    """
    candidate = padded_text[start:end]
    has_quote_below = _QUOTE_PREFIX_BELOW.match(padded_text, end)
    if _has_timestamp_and_address(candidate):
        if has_quote_below:
            return True
    elif _PROSE_OR_NAME_WORD.search(candidate):
        return False
    has_date = DATE_WITH_YEAR.search(candidate)
    has_time = _TIME.search(candidate)
    has_address = _EMAIL_ADDRESS.search(candidate)
    if not _WROTE.search(candidate):
        # Gmail omits the verb in some languages, and users configure custom verbs.
        has_timestamp = has_date and has_time and _LEADING_DATE.match(candidate)
        return bool(
            has_timestamp and (has_quote_below or (has_address and candidate.rstrip()[-2] == ">"))
        )
    if has_quote_below:
        return bool(has_date or has_time or has_address or len(candidate.split()) < 7)
    return bool((has_date and has_time) or (has_address and (has_date or "<" in candidate)))
