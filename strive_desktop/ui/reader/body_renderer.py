"""Renders a message body: paragraphs, quotations, links and highlights."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from enum import IntFlag

from PySide6.QtGui import QColor, QTextCharFormat

from strive_desktop.mail.message import Link, Span, Zone
from strive_desktop.services.queries import StoredMessage
from strive_desktop.ui import theme
from strive_desktop.ui.reader.thread_document import BlockDecoration, DocumentAnchor, ThreadDocument

_AUTHORED_FONT_SCALE = 1.1
_LINE_HEIGHT_PERCENT = 128
_MIN_WRAPPED_LINE_CHARS = 45  # a shorter line ends in an intentional break
_BYTE_RUN_PATTERN = re.compile(rb"(.)\1*+", re.DOTALL)
_QUOTE_ZONES = (Zone.QUOTED, Zone.FORWARDED)


class HighlightStyle(IntFlag):
    REQUEST = 1
    REJECTED = 2  # labelled as not a request
    SEARCH_MATCH = 4
    LINK = 8


class BodyRenderer:
    def __init__(
        self,
        document: ThreadDocument,
        message: StoredMessage,
        create_anchor: Callable[[str], DocumentAnchor],
    ) -> None:
        self._document, self._message, self._create_anchor = document, message, create_anchor
        self._links = sorted(message.links)
        labels = message.annotations.locate_span_labels(message.text)
        self.rejected_spans = [span for span, action in labels if not action]
        self._format_cache: dict[tuple[int, Zone, Link | None], QTextCharFormat] = {}

    def render_span(self, span: Span, zone: Zone, matches: Iterable[Span]) -> None:
        styles = self._compute_styles(span, matches)
        decoration = BlockDecoration("quote") if zone in _QUOTE_ZONES else None
        previous_line: Span | None = None
        for indent, line in self._iter_lines(span, zone):
            if line.start == line.end:
                previous_line = None
                continue
            if previous_line is None:
                self._document.append_block(9, decoration, _LINE_HEIGHT_PERCENT)
            elif self._is_wrapped_line(previous_line, line):
                style = styles[previous_line.end - span.start] & ~HighlightStyle.LINK
                self._append_run(previous_line.end, " ", style, zone)
            else:
                self._document.append_block(0, decoration, _LINE_HEIGHT_PERCENT)
                self._document.append_text(" " * indent, self._get_format(0, zone, None))
            for run in _BYTE_RUN_PATTERN.finditer(
                styles, line.start - span.start, line.end - span.start
            ):
                start, end = span.start + run.start(), span.start + run.end()
                self._append_run(start, self._message.text[start:end], run[1][0], zone)
            previous_line = line

    def _iter_lines(self, span: Span, zone: Zone) -> Iterator[tuple[int, Span]]:
        """Yield each line's indentation, and its span without indentation and quote markers."""
        position = span.start
        for line in self._message.text[span.start : span.end].split("\n"):
            content = line.lstrip("> \t" if zone in _QUOTE_ZONES else " \t")
            start = position + len(line) - len(content)
            indent = 0 if zone in _QUOTE_ZONES else min(start - position, 8)
            yield indent, Span(start, start + len(content.rstrip()))
            position += len(line) + 1

    def _is_wrapped_line(self, previous_line: Span, line: Span) -> bool:
        """Return whether the break before `line` comes from the sender's hard wrapping."""
        if previous_line.end - previous_line.start < _MIN_WRAPPED_LINE_CHARS:
            return False
        sentence = find_sentence_at(self._message, previous_line.end)
        return sentence is not None or self._message.text[line.start].islower()

    def _compute_styles(self, span: Span, matches: Iterable[Span]) -> bytearray:
        """Return the `HighlightStyle` bits of each character in `span`."""
        styles = bytearray(span.end - span.start)
        spans_by_style = {
            HighlightStyle.REQUEST: (highlight.span for highlight in self._message.highlights),
            HighlightStyle.REJECTED: self.rejected_spans,
            HighlightStyle.SEARCH_MATCH: matches,
            HighlightStyle.LINK: (Span(start, end) for start, end, _ in self._links),
        }
        for style, spans in spans_by_style.items():
            for start, end in spans:
                if start < span.end and span.start < end:
                    overlap = slice(max(start - span.start, 0), end - span.start)
                    styles[overlap] = bytes(map(int(style).__or__, styles[overlap]))
        return styles

    def _append_run(self, start: int, text: str, style: int, zone: Zone) -> None:
        link = None
        if style & HighlightStyle.LINK:
            link = self._links[bisect_left(self._links, (start + 1,)) - 1]
            # An adjacent link starts within `text`.
            if 0 < (length := link.end - start) < len(text):
                self._append_run(start, text[:length], style, zone)
                self._append_run(link.end, text[length:], style, zone)
                return
        self._document.append_message_text(
            self._message.id, start, text, self._get_format(style, zone, link)
        )

    def _get_format(self, style: int, zone: Zone, link: Link | None) -> QTextCharFormat:
        if (style, zone, link) not in self._format_cache:
            self._format_cache[style, zone, link] = self._create_format(
                HighlightStyle(style), zone, link
            )
        return self._format_cache[style, zone, link]

    def _create_format(
        self, style: HighlightStyle, zone: Zone, link: Link | None
    ) -> QTextCharFormat:
        colours, is_prominent = theme.get_colours(), zone in (Zone.AUTHORED, Zone.FORWARDED)
        colour = colours.accent if link else colours.text if is_prominent else colours.muted
        weight = theme.MEDIUM if HighlightStyle.REQUEST in style else theme.NORMAL
        char_format = self._document.create_format(
            colour, _AUTHORED_FONT_SCALE if zone is Zone.AUTHORED else 1.0, weight
        )
        if HighlightStyle.SEARCH_MATCH in style:
            char_format.setBackground(QColor(colours.search_match))
        elif HighlightStyle.REQUEST in style:
            char_format.setBackground(QColor(colours.highlight))
        if HighlightStyle.REQUEST in style:
            char_format.setFontUnderline(True)
            char_format.setUnderlineColor(QColor(colours.highlight_border))
        elif HighlightStyle.REJECTED in style:
            char_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
            char_format.setUnderlineColor(QColor(colours.muted))
        elif link:
            char_format.setFontUnderline(True)
        if link:
            return self._document.create_anchor_format(char_format, self._create_anchor(link.url))
        return char_format


def find_sentence_at(message: StoredMessage, position: int) -> Span | None:
    """Return the scored sentence of `message` that contains `position`, if any."""
    sentences = message.sentences
    authored_count = len(message.sentences) - message.forwarded_count
    # Authored and forwarded sentences are sorted separately.
    for first, last in ((0, authored_count), (authored_count, len(sentences))):
        next_index = bisect_right(sentences, position, first, last, key=lambda span: span.start)
        if next_index > first and position < sentences[next_index - 1].end:
            return sentences[next_index - 1]
    return None
