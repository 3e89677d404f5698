"""Labelled corpora in JSON Lines: `text`, `action`, and optional `subject`, `thread`, `spans`."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Span
from strive_desktop.mail.subjects import is_response
from strive_desktop.ranking.document import Document, Example
from strive_desktop.services.json_lines import parse_object, read_numbered_lines
from strive_desktop.text.authored import build_outline


def read_corpus(path: Path) -> list[Example]:
    examples = []
    for line_number, record in read_records(path):
        try:
            examples.append(parse_example(record))
        except ValueError as error:
            raise StriveError(f"{path}, line {line_number}: {error}.") from error
    return examples


def is_question_corpus(path: Path) -> bool:
    """Return whether the first record in `path` belongs to a question-answering corpus."""
    return next(("questions" in record for _, record in read_records(path)), False)


def read_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and the object of each line in `path`, which may be gzipped."""
    for line_number, line in read_numbered_lines(path):
        try:
            yield line_number, parse_object(line)
        except ValueError as error:
            raise StriveError(f"{path}, line {line_number}: {error}.") from error


def parse_example(record: dict[str, Any]) -> Example:
    """Convert a corpus `record` to an example. Raise `ValueError` if a field is invalid."""
    text, action = record.get("text"), record.get("action")
    subject, thread = record.get("subject") or "", record.get("thread")
    if not isinstance(text, str) or not isinstance(subject, str):
        raise ValueError('"text", and "subject" if given, must be strings')
    if action not in (True, False):
        raise ValueError('"action" must be true or false')
    request_spans = _parse_spans(record.get("spans") or [], len(text))
    if request_spans and not action:
        raise ValueError('"spans" mark a request, but "action" is false')
    _, sentence_spans, forwarded_count = build_outline(text, subject)
    sentences = [text[start:end] for start, end in sentence_spans]
    return Example(
        Document(sentences, subject, forwarded_count, is_answered=is_response(subject)),
        bool(action),
        _label_sentences(sentence_spans, request_spans, bool(action)),
        "" if thread is None else str(thread),
    )


def _parse_spans(json_value: object, text_length: int) -> list[Span]:
    spans = []
    for item in json_value if isinstance(json_value, list) else [None]:
        match item:
            case [int(start), int(end)] if 0 <= start <= end <= text_length:
                spans.append(Span(start, end))
            case _:
                raise ValueError('"spans" must be a list of [start, end] within "text"')
    return spans


def _label_sentences(
    sentence_spans: Sequence[Span], request_spans: Sequence[Span], has_action: bool
) -> dict[int, bool]:
    """Return labels by sentence index: true for the first sentence that each request overlaps."""
    sentence_count = len(sentence_spans)
    sentence_ends = [sentence.end for sentence in sentence_spans]
    request_indices = set()
    for request in request_spans:
        index = bisect_right(sentence_ends, request.start)
        last_offset = max(request.start, request.end - 1)
        if index < sentence_count and sentence_spans[index].start <= last_offset:
            request_indices.add(index)
    if has_action and not request_indices:
        # The request's position is unknown, so no sentence can be labelled negative.
        return {0: True} if sentence_count == 1 and not request_spans else {}
    return {index: index in request_indices for index in range(sentence_count)}
