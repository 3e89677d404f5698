"""Sentence boundary detection for mail text.

Full stops are classified by the Punkt method (Kiss and Strunk, 2006), with the abbreviations and
sentence starters that training/punkt.py learns. Punkt ignores line breaks, which in mail end as
many sentences as full stops do, so line breaks have separate rules.
"""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from strive_desktop.bundled import RESOURCES
from strive_desktop.mail.message import Span

MAX_SENTENCE_WORDS = 80
MAX_SENTENCE_CHARACTERS = 2000  # leaves room for a sentence around a tracking link
_RUN_ON_THRESHOLD_CHARACTERS = 400  # words are not counted in a shorter sentence

PUNKT_PARAMETERS_PATH = RESOURCES / "punkt.json"
_PUNKT_PARAMETERS = json.loads(PUNKT_PARAMETERS_PATH.read_text(encoding="utf-8"))
_ABBREVIATIONS = _PUNKT_PARAMETERS["abbreviations"]
_SENTENCE_STARTERS = frozenset(_PUNKT_PARAMETERS["starters"])

# These never end a sentence, even before a sentence starter such as "Please" or "The".
_NON_FINAL_ABBREVIATIONS = [
    "mr",
    "mrs",
    "ms",
    "dr",
    "prof",
    "e.g",
    "i.e",
    "vs",
    "cf",
    "p.s",
    "ps",
    "pps",
    "pls",
]
_TRAILING_FUNCTION_WORD = re.compile(
    r" (?:an?|the|and|or|but|of|to|for|from|with|by|at|in|on|if|that|than|as|is|are|my|our|your"
    r"|before|until|next|about|ask|&)$"
)
_WRAP_COLUMNS = range(56, 100)  # where mail clients wrap lines
_GREETING = re.compile(r"[^a-z].{0,28}|\S+(?: \S+)?")
_BULLET = r"[-–—*+o][ \t]|[•·▪◦‣●☐]|\(?(?:\d\d?|[a-z])[.)](?!\S)|\[[ x]\]"


def _build_lookbehind(words: list[str]) -> str:
    """Return a pattern that matches after any of `words` and its full stop.

    `re` requires fixed-width look-behinds, so the words are grouped by length.
    """
    spellings = {case(word) for word in words for case in (str.lower, str.title, str.upper)}
    return "|".join(
        rf"(?<=(?<![\w'’@/])(?:{'|'.join(map(re.escape, group))})\.)"
        for _, group in groupby(sorted(sorted(spellings), key=len), len)
    )


# The regex classifies most candidates, because a decision in Python costs ten times as much. The
# name of the empty group is the candidate's kind, and its offset is where the sentence would end.
_BOUNDARY_CANDIDATE = re.compile(
    rf"""[\n.?!…。？！।\-=_*](?:
        (?<=\n) (?: (?=[ \t]*+\n\s*+[^a-z>]) (?P<paragraph>)
                  | (?!(?:(?<=[a-z]\n)|(?<=[a-z][ ]\n))(?!thank)[a-z]{{2}}) (?P<line>) )
      | (?<=\.) (?!\S) (?> (?:{_build_lookbehind(_NON_FINAL_ABBREVIATIONS)}) (?P<non_final>)
                         | (?:{_build_lookbehind(_ABBREVIATIONS)}|(?<=(?<![\w'’])[^\W\d_]\.))
                           (?P<abbreviation>)
                         | (?P<full_stop>) )
      | (?<=[.?!…]) [.?!…]*+ (?: (?<=[?!]) (?!\S) (?P<question>)
                               | ["'”’»)\]*]*+ (?!\S) (?P<trailing>)
                               | (?:(?<!\.)(?=[A-Za-z])|(?=[A-Z])) (?P<unspaced>)
                               | (?<=[.?!…]{{2}}) (?P<mid_word>) )
      | (?<=[。？！।]) [」』）]*+ (?P<wide_stop>)
      | (?<=[-=_*]) [-=_*]{{4,}}+ (?P<rule>)
    )[\s>]*+""",
    re.VERBOSE,
)
_UNAMBIGUOUS_KINDS = frozenset({"paragraph", "full_stop", "question", "wide_stop"})
_NEXT_WORD = re.compile(r"[\"'“‘(\[*]?([^\W\d_]{0,30})")
_NEW_ITEM = re.compile(
    rf"{_BULLET}|[A-Z][\w ]{{0,20}}+:\s|(?:thanks|thank you)\W{{0,3}}$", re.MULTILINE
)
_LEADING_DECORATION = re.compile(rf"[\s>]*+(?:(?:[-=_*~#]{{2,}}+|{_BULLET})[\s>]*+){{0,2}}")
_LETTER = re.compile(r"[^\W\d_]")
_MAX_WORDS_PREFIX = re.compile(rf"\s*+(?:\S++\s++){{{MAX_SENTENCE_WORDS}}}")


def find_sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Return the sentences of `text[start:end]` in order, as offsets into `text`.

    The spans exclude surrounding bullets, horizontal rules and white space.
    """
    passage = text[start:end]
    spans = []
    for span_start, span_end in _split_at_boundaries(passage):
        sentence = passage[span_start:span_end]
        if not sentence[:2].isalpha():
            span_start = _find_match_end(_LEADING_DECORATION, passage, span_start, span_end)
            sentence = passage[span_start:span_end]
            if not _LETTER.search(sentence):
                continue
        spans.append(Span(start + span_start, start + span_start + len(sentence.rstrip())))
    return spans


def _find_match_end(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    """Return the end of the match of `pattern` at `start`, or `end` if there is none."""
    match = pattern.match(text, start, end)
    return match.end() if match else end


def _split_at_boundaries(text: str) -> list[tuple[int, int]]:
    """Return the untrimmed spans between the sentence boundaries of `text`."""
    spans: list[tuple[int, int]] = []
    start = 0
    for candidate in _BOUNDARY_CANDIDATE.finditer(text):
        kind = candidate.lastgroup or ""
        if kind in _UNAMBIGUOUS_KINDS or _is_boundary(text, kind, *candidate.span()):
            end = candidate.start() if kind == "rule" else candidate.end(kind)
            if end - start > _RUN_ON_THRESHOLD_CHARACTERS:
                spans += _split_run_on_sentence(text, start, end)
            else:
                spans.append((start, end))
            start = candidate.end()
    return [*spans, *_split_run_on_sentence(text, start, len(text))]


def _split_run_on_sentence(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield spans of at most `MAX_SENTENCE_WORDS` words and `MAX_SENTENCE_CHARACTERS`."""
    while (
        limit := _find_match_end(
            _MAX_WORDS_PREFIX, text, start, min(end, start + MAX_SENTENCE_CHARACTERS)
        )
    ) < end:
        delimiter_offsets = (
            text.rfind(delimiter, (start + limit) // 2, limit)
            for delimiter in ("\n", "; ", ", ", " ")
        )
        split_offset = next((offset + 1 for offset in delimiter_offsets if offset >= 0), limit)
        yield start, split_offset
        start = split_offset
    yield start, end


def _is_boundary(text: str, kind: str, offset: int, next_start: int) -> bool:
    """Return whether the ambiguous candidate from `offset` to `next_start` ends a sentence."""
    if kind == "line":
        return _is_hard_line_break(text, offset, next_start)
    if kind == "rule":
        return not _is_inside_address(text, offset)
    if kind == "unspaced":
        return _is_unspaced_boundary(text, offset, next_start)
    if kind == "abbreviation" and _is_sentence_starter(_get_word_at(text, next_start)):
        return True
    # An ellipsis, or a full stop inside quotation marks or brackets, is often mid-sentence.
    if kind == "trailing" and not text[next_start : next_start + 1].islower():
        return True
    line_end = text.find("\n", offset, next_start)
    return line_end >= 0 and _is_hard_line_break(text, line_end, next_start)


def _get_word_at(text: str, start: int) -> str:
    match = _NEXT_WORD.match(text, start)
    return match[1] if match else ""


def _is_sentence_starter(word: str) -> bool:
    return word[:1].isupper() and word.lower() in _SENTENCE_STARTERS


def _is_inside_address(text: str, offset: int) -> bool:
    """Return whether `offset` appears to be inside a URL, a path or an e-mail address."""
    token = text[max(0, offset - 50) : offset + 1].rsplit(None, 1)[-1]
    return len(token) > 40 or "/" in token or "@" in token or "www." in token


def _is_unspaced_boundary(text: str, offset: int, next_start: int) -> bool:
    """Return whether the punctuation at `offset`, which no space follows, ends a sentence."""
    if text[offset] == ".":
        word = _get_word_at(text, next_start)
        word_end = next_start + len(word)
        if not (
            _is_sentence_starter(word)
            and text[word_end : word_end + 1] in " ,'"
            and text[max(0, offset - 2) : offset].islower()
        ):
            return False
    return not _is_inside_address(text, offset)


def _is_hard_line_break(text: str, line_end: int, next_start: int) -> bool:
    """Return whether the newline at `line_end` was typed, rather than added by line wrapping."""
    line = text[max(0, line_end - _WRAP_COLUMNS.stop) : line_end].rpartition("\n")[2].rstrip()
    newline_count = text.count("\n", line_end, next_start)
    is_continued = text[next_start : next_start + 1].islower()
    if _NEW_ITEM.match(text, next_start):
        return True
    if newline_count > 1:
        # Some gateways insert a blank line after every wrapped line.
        return not (
            newline_count == 2
            and is_continued
            and len(line) in _WRAP_COLUMNS
            and line[-1].isalpha()
        )
    if line.endswith((",", ":", "-")) and _GREETING.fullmatch(line):
        return True
    if is_continued or line.endswith(",") or _TRAILING_FUNCTION_WORD.search(line, len(line) - 8):
        return False
    next_word = _get_word_at(text, next_start)
    is_full = len(line) + len(next_word) in _WRAP_COLUMNS and "\t" not in line.lstrip()
    return (
        not is_full or line.endswith(":") or (next_word != "I" and _is_sentence_starter(next_word))
    )
