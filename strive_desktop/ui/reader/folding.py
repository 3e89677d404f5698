"""Selects the visible parts of a message, which bounds the time to render a large one."""

from collections.abc import Iterable, Iterator, Sequence

from strive_desktop.mail.message import Segment, Span, Zone

_MAX_INLINE_QUOTE_CHARS = 400  # a quotation that an inline reply answers
_CONTEXT_CHARS = 200  # on each side of a required span
_MIN_SEGMENT_COST = 100  # in characters; thousands of tiny segments are slow too
_MAX_REQUIRED_SPANS = 20
_MAX_WORD_CHARS = 40  # how far a boundary moves to avoid splitting a word


def compute_visible_spans(
    text: str,
    segments: Sequence[Segment],
    max_chars: int,
    required_spans: Sequence[Span],
    unfolded_spans: Iterable[Span],
) -> list[Span]:
    """Return the sorted, disjoint spans of `text` to render.

    They cover the sender's text up to `max_chars`, `required_spans` with their context, and
    `unfolded_spans`.
    """
    spans = [*_iter_default_spans(segments, max_chars), *unfolded_spans]
    for start, end in required_spans[:_MAX_REQUIRED_SPANS]:
        if not any(span.start <= start and end <= span.end for span in spans):
            spans.append(
                Span(max(start - _CONTEXT_CHARS, 0), min(end, start + max_chars) + _CONTEXT_CHARS)
            )
    merged: list[Span] = []
    for start, end in sorted(spans):
        start, end = _snap_to_word_end(text, start), _snap_to_word_end(text, end)
        if merged and (start <= merged[-1].end or is_blank(text, merged[-1].end, start)):
            previous = merged.pop()
            start, end = previous.start, max(end, previous.end)
        merged.append(Span(start, end))
    return merged


def is_blank(text: str, start: int, end: int) -> bool:
    return end - start < _MAX_INLINE_QUOTE_CHARS and not text[start:end].strip("> \t\n")


def _iter_default_spans(segments: Sequence[Segment], max_chars: int) -> Iterator[Span]:
    last_authored_start = max(
        (segment.start for segment in segments if segment.zone is Zone.AUTHORED), default=0
    )
    for start, end, zone in segments:
        is_inline_quote = (
            zone is Zone.QUOTED
            and start < last_authored_start
            and end - start <= _MAX_INLINE_QUOTE_CHARS
        )
        if max_chars <= 0:
            return
        if is_inline_quote or zone not in (Zone.QUOTED, Zone.FOOTER):
            yield Span(start, min(end, start + max_chars))
            max_chars -= max(end - start, _MIN_SEGMENT_COST)


def _snap_to_word_end(text: str, position: int) -> int:
    """Return the end of the word that `position` splits, or else `position`."""
    position = min(position, len(text))
    if position == 0 or text[position - 1].isspace():
        return position
    lookahead = text[position : position + _MAX_WORD_CHARS]
    return position + next(
        (i for i, character in enumerate(lookahead) if character.isspace()), len(lookahead)
    )
