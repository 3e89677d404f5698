"""Detection of the quoted and forwarded messages inside a message.

One regex scan finds the candidate offsets at which a quotation may start. The remaining text is
never parsed line by line, and history without ">" prefixes is not scanned at all.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from strive_desktop.mail.client_strings import CANONICAL_FIELD_NAMES
from strive_desktop.text import attributions, quote_headers
from strive_desktop.text.quote_headers import BLANK_LINES, QuoteHeader, skip_pattern

_QUOTE_PREFIX = r"[ \t]{0,8}>(?!From[ ]|[\d=$]|[ ]?(?:wrote)?:)"
_GROUPWISE_ATTRIBUTION = r">>>[ ][^\n]{3,120}[ ]\d\d?:\d\d[ ]?(?:[AP]M[ ])?>>>"
_GMAIL_ATTRIBUTION = (
    r"20\d\d[-/]\d\d?[-/]\d\d?[ ](?:[^\n<]{1,80}+<[^\s>]{3,99}+>"
    r"|\d\d:\d\d[ ]GMT[+-]\d\d:\d\d(?:[ ][A-Z][a-z]++){2,3}(?=\n\n))"
)
_QUOTE_CANDIDATE = re.compile(
    rf"""\n(?: (?P<timestamp>{_GROUPWISE_ATTRIBUTION}|{_GMAIL_ATTRIBUTION}) [ ]*+$
             | (?P<quote>{_QUOTE_PREFIX})
             | [ \t\xa0*\ufeff]*+ (?=(?P<field>[^\n:：*]{{1,16}}+)\*?[:：]) )
      | :(?: (?P<colon>[ \t\xa0*\u202c]*+$) | (?<=[ ]{{3}}To:)(?P<columns>) )
      | ：(?P<wide_colon>[ \t]*+$)
      | ---(?P<separator>[ ]?[^\W\d_])
      | On[ ](?P<inline>(?:[A-Z][a-z]{{2,8}},?[ ]|\d)[^\n@]{{10,120}}+@\S{{3,99}}+[ ]wrote:)""",
    re.VERBOSE | re.MULTILINE,
)
_QUOTED_LINES = re.compile(r"(?:\n[ \t]{0,8}>.*+|\n[ \t\xa0]*+(?=\n[ \t]{0,8}>))++")
# A line that also ends in "|" is a table row.
_NONSTANDARD_QUOTED_LINES = re.compile(
    r"(?:\n[ ]{0,4}(?:[|:](?!\S|.*\|$)|\w{1,10}>).*+)++", re.MULTILINE
)
# A greeting between the attribution and the first quoted line is authored text.
_GREETING = re.compile(r"(?:\n[^\n:>]{0,40}+){1,6}\n>")
_OVERFLOW_LINE = re.compile(r"\n(?![A-Z]\w* [a-z])[^\n>?]{1,25}+(?=\n>)")


class Quotation(NamedTuple):
    start: int  # offset of the quote header: an attribution, a separator or a header block
    body_start: int  # offset of the text after the quote header
    end: int
    is_prefixed: bool  # the lines start with ">"; otherwise it extends to the end of the text
    is_forward: bool  # the quote header announces a forward
    subject: str


def find_quotations(text: str) -> Iterator[Quotation]:
    """Yield the top-level quotations of `text`, in order."""
    padded_text = "\n" + text
    min_offset = offset = 0  # the next quotation cannot start before `min_offset`
    while candidate := _QUOTE_CANDIDATE.search(padded_text, offset):
        offset = candidate.end()
        if header := _parse_quote_header(padded_text, candidate, min_offset):
            first_line = skip_pattern(BLANK_LINES, padded_text, header.end)
            quoted_end = _find_quoted_lines_end(padded_text, first_line)
            is_prefixed = quoted_end > first_line or (
                not header.subject and bool(_GREETING.match(padded_text, header.end))
            )
            min_offset = offset = quoted_end if is_prefixed else len(padded_text)
            yield Quotation(
                _to_text_offset(padded_text, header.start),
                _to_text_offset(padded_text, header.end),
                _to_text_offset(padded_text, offset),
                is_prefixed,
                header.is_forward,
                header.subject,
            )


def _to_text_offset(padded_text: str, offset: int) -> int:
    """Convert `offset` to the unpadded text. A newline maps to the start of the next line."""
    return offset if padded_text.startswith("\n", offset) else offset - 1


def _parse_quote_header(
    padded_text: str, candidate: re.Match[str], min_offset: int
) -> QuoteHeader | None:
    start, end = candidate.span()
    match candidate.lastgroup:
        case "quote":
            return QuoteHeader(start, start, quote_headers.is_quoted_forward(padded_text, start))
        case "field":
            if candidate["field"].rstrip().lower() not in CANONICAL_FIELD_NAMES:
                return None
            return quote_headers.parse_header_block(padded_text, start, min_offset)
        case "separator":
            return quote_headers.parse_separator(padded_text, start, min_offset)
        case "timestamp":
            return QuoteHeader(start, end)
        case "columns":
            return quote_headers.parse_lotus_columns(padded_text, start, min_offset)
        case "inline":
            return attributions.parse_inline_attribution(padded_text, start, end, min_offset)
        case _:
            return attributions.parse_attribution(padded_text, end, min_offset)


def _find_quoted_lines_end(padded_text: str, start: int) -> int:
    end = skip_pattern(_QUOTED_LINES, padded_text, start)
    if end == start:
        return skip_pattern(_NONSTANDARD_QUOTED_LINES, padded_text, start)
    while (overflow := _OVERFLOW_LINE.match(padded_text, end)) and _is_rewrapped(padded_text, end):
        end = skip_pattern(_QUOTED_LINES, padded_text, overflow.end())
    return end


def _is_rewrapped(padded_text: str, line_end: int) -> bool:
    """Return whether a client may have wrapped the line ending at `line_end` after quoting it."""
    line = padded_text[padded_text.rfind("\n", 0, line_end) + 1 : line_end].rstrip()
    return 60 <= len(line) <= 80 and line[-1] not in ".?!:"
