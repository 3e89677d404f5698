"""Extraction of the text that the sender wrote, and of the sentences to score."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from strive_desktop.mail.message import Segment, Span, Zone
from strive_desktop.text.quotations import find_quotations
from strive_desktop.text.sentences import find_sentence_spans
from strive_desktop.text.zoning import split_into_zones

# Enough for a greeting, "see below" in a sentence or two, and a name.
_SHORT_NOTE_CHARACTERS = 200

_QUOTE_PREFIXES = re.compile(r"^[ \t]{0,8}>[ \t>]*+", re.MULTILINE)


class Outline(NamedTuple):
    """The zones of a message body and its sentences to score."""

    segments: list[Segment]
    sentences: list[Span]  # authored sentences, then forwarded ones
    forwarded_count: int  # number of forwarded sentences at the end of `sentences`


def build_outline(text: str, subject: str = "") -> Outline:
    """Split `text` into zones and select the sentences to score.

    Include a forwarded message only while the sentences selected before it total fewer than
    `_SHORT_NOTE_CHARACTERS`.
    """
    segments = split_into_zones(text, subject)
    sentences = []
    for start, end, zone in segments:
        if zone is Zone.AUTHORED:
            sentences += find_sentence_spans(text, start, end)
    authored_count = len(sentences)
    character_count = _count_characters(sentences)
    should_include = character_count < _SHORT_NOTE_CHARACTERS
    for segment in segments:
        if should_include and segment.zone is Zone.FORWARDED:
            start = _find_content_start(text, segment)
            # A segment without a quote header continues the previous forwarded message.
            should_include = start == segment.start or character_count < _SHORT_NOTE_CHARACTERS
            if should_include:
                forwarded_sentences = find_sentence_spans(text, start, segment.end)
                sentences += forwarded_sentences
                character_count += _count_characters(forwarded_sentences)
    return Outline(segments, sentences, len(sentences) - authored_count)


def extract_authored_text(text: str, segments: list[Segment]) -> str:
    """Return the authored `segments` of `text` or, if those are blank, the forwarded content."""
    authored = (text[start:end] for start, end, zone in segments if zone is Zone.AUTHORED)
    return _join_passages(authored) or _join_passages(_iter_forwarded_content(text, segments))


def _count_characters(spans: list[Span]) -> int:
    return sum([end - start for start, end in spans])


def _join_passages(passages: Iterator[str]) -> str:
    return "\n\n".join(passage.strip() for passage in passages if passage.strip())


def _iter_forwarded_content(text: str, segments: list[Segment]) -> Iterator[str]:
    for segment in segments:
        if segment.zone is Zone.FORWARDED:
            yield _QUOTE_PREFIXES.sub("", text[_find_content_start(text, segment) : segment.end])


def _find_content_start(text: str, segment: Segment) -> int:
    """Return the offset in `text` that follows any quote header of the forwarded `segment`."""
    passage = _QUOTE_PREFIXES.sub(
        lambda prefix: " " * len(prefix[0]), text[segment.start : segment.end]
    )
    quotation = next(find_quotations(passage), None)
    if quotation and not passage[: quotation.start].strip():
        return segment.start + quotation.body_start
    return segment.start
