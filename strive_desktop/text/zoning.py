"""Segmentation of a message body into authored, forwarded, quoted, signature and footer zones.

Ambiguous text is classified as authored: a lost request costs far more than a stray quoted line.
"""

import re
from itertools import chain

from strive_desktop.mail import subjects
from strive_desktop.mail.message import Segment, Zone
from strive_desktop.text.footers import find_footers
from strive_desktop.text.quotations import Quotation, find_quotations
from strive_desktop.text.signatures import find_signatures

_MAX_FORWARD_DEPTH = 6  # deeper forwards are classified as quoted

_INLINE_REPLY_NOTICE = re.compile(
    r"[ \n](?:(?:comments|answers|responses|replies|notes|questions) (?:are )?"
    r"(?:in-?line|in line|below|embedded|in (?:red|blue|green|bold|caps))|(?<=see )in-?line)"
)
_NOTICE_WINDOW_CHARACTERS = 300  # at the start of the authored text
_MAX_GAP_CHARACTERS = 10  # white space before a quotation
_FILLER_CHARACTERS = "-_=*~#+ \t\n\xa0\ufeff"
_FILLER = re.compile(f"[{_FILLER_CHARACTERS}]*+")
_FIRST_QUOTE_PREFIX = re.compile(r"^([ \t]{0,8})>", re.MULTILINE)


def split_into_zones(text: str, subject: str = "") -> list[Segment]:
    """Return contiguous segments that cover `text`. Each forwarded message starts a new one."""
    return _split_message(text, subject, 0)


def _split_message(text: str, subject: str, depth: int) -> list[Segment]:
    all_quotations = list(find_quotations(text))
    if not all_quotations:
        return _split_unquoted_text(text, 0, len(text))
    segments = _split_unquoted_text(text, 0, all_quotations[0].start)
    gap_ends = [*(quotation.start for quotation in all_quotations[1:]), len(text)]
    segments_by_gap = [
        _split_unquoted_text(text, quotation.end, gap_end)
        for quotation, gap_end in zip(all_quotations, gap_ends, strict=True)
    ]
    unquoted_segments = chain(segments, *segments_by_gap)
    authored = "".join(
        [text[start:end] for start, end, zone in unquoted_segments if zone is Zone.AUTHORED]
    ).strip(_FILLER_CHARACTERS)
    for quotation, gap_segments in zip(all_quotations, segments_by_gap, strict=True):
        if depth < _MAX_FORWARD_DEPTH and _is_forwarded(text, quotation, subject, authored):
            _append_segments(segments, text, _split_forward(text, quotation, depth + 1))
        else:
            _append_segments(segments, text, [Segment(quotation.start, quotation.end, Zone.QUOTED)])
        _append_segments(segments, text, gap_segments)
    return segments


def _is_forwarded(text: str, quotation: Quotation, subject: str, authored: str) -> bool:
    """Return whether `quotation` is content for the recipient to read, rather than history."""
    if quotation.is_forward or subjects.is_forward(subject):
        return True
    if not authored:
        return not (quotation.is_prefixed and subjects.is_reply(subject))
    starts_thread = bool(subject) and not subjects.may_have_prefix(subject)
    if quotation.is_prefixed:
        # A notification: "Ana commented on your plan:", followed by the comment.
        preceding = text[max(0, quotation.start - _MAX_GAP_CHARACTERS) : quotation.start]
        has_header = quotation.start != quotation.body_start
        return starts_thread and not has_header and preceding.rstrip().endswith(":")
    if starts_thread:
        return True  # the earlier message was pasted in to be read
    # Inline answers are indistinguishable from unprefixed history, so all of it is included.
    return bool(_INLINE_REPLY_NOTICE.search(f" {authored[:_NOTICE_WINDOW_CHARACTERS]}".lower()))


def _split_forward(text: str, quotation: Quotation, depth: int) -> list[Segment]:
    offset = quotation.body_start
    content = text[offset : quotation.end]
    if quotation.is_prefixed:
        content = _FIRST_QUOTE_PREFIX.sub(r"\1 ", content)  # a space preserves the offsets
    nested = _split_message(content, quotation.subject, depth)
    # The quote header and the authored text below it form one segment.
    first_end = nested.pop(0).end if nested and nested[0].zone is Zone.AUTHORED else 0
    return [
        Segment(quotation.start, offset + first_end, Zone.FORWARDED),
        *(
            Segment(offset + start, offset + end, Zone.FORWARDED if zone is Zone.AUTHORED else zone)
            for start, end, zone in nested
        ),
    ]


def _split_unquoted_text(text: str, start: int, end: int) -> list[Segment]:
    """Split `text[start:end]` into authored, signature and footer segments."""
    segments: list[Segment] = []
    offset = start
    for footer in find_footers(text[start:end]) if start < end else ():
        _append_segments(segments, text, _split_signatures(text, offset, start + footer.start))
        offset = start + footer.end
        _append_segments(segments, text, [Segment(start + footer.start, offset, Zone.FOOTER)])
    _append_segments(segments, text, _split_signatures(text, offset, end))
    return segments


def _split_signatures(text: str, start: int, end: int) -> list[Segment]:
    """Split `text[start:end]` into authored and signature segments, which may be empty."""
    segments = []
    offset = start
    for signature in find_signatures(text[start:end]) if start < end else ():
        segments.append(Segment(offset, start + signature.start, Zone.AUTHORED))
        offset = start + signature.end
        segments.append(Segment(start + signature.start, offset, Zone.SIGNATURE))
    return [*segments, Segment(offset, end, Zone.AUTHORED)]


def _append_segments(segments: list[Segment], text: str, new_segments: list[Segment]) -> None:
    """Append `new_segments` to `segments`, dropping empty ones.

    Merge a segment into the previous one if they share a zone other than FORWARDED, or if it is
    authored and contains only blank lines and horizontal rules.
    """
    for segment in new_segments:
        start, end, zone = segment
        if segments and (
            zone is segments[-1].zone is not Zone.FORWARDED
            or (zone is Zone.AUTHORED and _FILLER.fullmatch(text, start, end))
        ):
            segments[-1] = Segment(segments[-1].start, end, segments[-1].zone)
        elif start < end:
            segments.append(segment)
