"""Loads real, unlabelled text for pseudo-labelling, without any text of the labelled corpora."""

import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

from strive_desktop.evaluation.corpus import read_records
from strive_desktop.ranking.tokens import tokenize_text
from strive_desktop.text.authored import build_outline
from strive_desktop.text.quotations import find_quotations
from strive_desktop.text.sentences import find_sentence_spans
from training.starter.raw_mail import is_held_out, load_spamassassin_messages, parse_mail_files
from training.starter.samples import PRESUMED_NEGATIVE, TRAINING, Sample

_MAX_SENTENCES = 60
_MEETING_TURN_COUNT = 14_000
_PRESUMED_NEGATIVES_PER_SOURCE = 350  # the sources are spam and newsletters
_MIN_DISTINCTIVE_WORDS = 7  # a shorter sentence may occur in unrelated messages
# A sentence in more labelled messages is boilerplate, and identifies none of them.
_MAX_DISTINCTIVE_OCCURRENCES = 3
_DISFLUENCY = re.compile(r"\{\w+\}|\b(?:uh|um|mm|hmm)\b(?: ,)?", re.IGNORECASE)


def load_unlabelled_samples(
    data_directory: Path, spamassassin_directory: Path, labelled: Sequence[Sample]
) -> list[Sample]:
    random = Random(0)
    posts = load_spamassassin_messages(spamassassin_directory, "easy-ham-*").values()
    spam = load_spamassassin_messages(spamassassin_directory, "spam-*").values()
    turns = list(_load_meeting_turns(data_directory / "questions" / "qmsum-train.jsonl.gz"))
    samples = [
        *_load_enron_samples(data_directory / "mail" / "enron-inboxes.tar.xz"),
        *(_build_sample("lists", m.subject, m.text) for m in posts if not is_held_out(m)),
        *(_build_sample("spam", m.subject, m.text) for m in spam),
        *random.sample(turns, _MEETING_TURN_COUNT),
    ]
    random.shuffle(samples)
    return list(_label_advertisements(_drop_duplicates(drop_labelled_text(labelled, samples))))


def _load_enron_samples(archive_path: Path) -> Iterator[Sample]:
    with tarfile.open(archive_path) as archive:
        files = (
            (member.name, file.read())
            for member in archive
            if member.isfile() and (file := archive.extractfile(member))
        )
        for _, message in parse_mail_files(files):
            sample = _build_sample("enron", message.subject, message.text)
            is_personal = message.sender.email.endswith("enron.com") or ":" in message.subject[:4]
            if not is_personal and "unsubscribe" in message.text.lower():
                yield sample._replace(source="newsletter")
            else:
                yield sample
                yield from _extract_quoted_samples(message.text)


def _extract_quoted_samples(text: str) -> Iterator[Sample]:
    """Yield the messages quoted in `text`: an inbox has no other text by its owner."""
    while (
        quotation := next(find_quotations(text), None)
    ) and 0 < quotation.body_start <= quotation.end:
        text = re.sub(r"(?m)^> ?", "", text[quotation.body_start : quotation.end])
        yield _build_sample("quoted", quotation.subject, text)


def _load_meeting_turns(path: Path) -> Iterator[Sample]:
    for _, meeting in read_records(path):
        for turn in meeting["documents"]:
            text = re.sub(r" (?=[,.?!])", "", " ".join(_DISFLUENCY.sub("", turn["text"]).split()))
            if 30 < len(text) < 1200:
                sentences = [text[start:end] for start, end in find_sentence_spans(text)]
                yield Sample("meetings", TRAINING, "", sentences)


def _build_sample(source: str, subject: str, text: str) -> Sample:
    _, spans, forwarded_count = build_outline(text, subject)
    authored_spans = spans[: len(spans) - forwarded_count][:_MAX_SENTENCES]
    sentences = [" ".join(text[start:end].split()) for start, end in authored_spans]
    return Sample(source, TRAINING, subject, sentences)


def _compute_text_key(text: str) -> bytes:
    """Return the letters of `text`, ignoring its wrapping, punctuation and tokenisation."""
    return re.sub(rb"[^a-z]", b"", b"".join(tokenize_text(text)))


def drop_labelled_text(labelled: Sequence[Sample], samples: Iterable[Sample]) -> Iterator[Sample]:
    """Drop the `samples` that equal one of `labelled`, or share a distinctive sentence with one."""
    sentence_counts = Counter(
        _compute_text_key(text)
        for sample in labelled
        for text in set(sample.sentences)
        if len(text.split()) >= _MIN_DISTINCTIVE_WORDS
    )
    distinctive_keys = {
        key for key, count in sentence_counts.items() if count <= _MAX_DISTINCTIVE_OCCURRENCES
    }
    message_keys = {_compute_text_key(" ".join(sample.sentences)) for sample in labelled}
    for sample in samples:
        keys = [_compute_text_key(text) for text in sample.sentences]
        if distinctive_keys.isdisjoint(keys) and b"".join(keys) not in message_keys:
            yield sample


def _drop_duplicates(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Drop repeated `samples`, including reports that differ only in their numbers."""
    seen_keys = set()
    for sample in samples:
        key = _compute_text_key(" ".join(sample.sentences))
        if key and key not in seen_keys:
            seen_keys.add(key)
            yield sample


def is_advertisement(sample: Sample) -> bool:
    return sample.source in ("spam", "newsletter") and len(sample.sentences) >= 8


def label_as_negative(sample: Sample) -> Sample:
    labels = [False] * len(sample.passage.lines)
    return sample._replace(source=PRESUMED_NEGATIVE, is_action=False, labels=labels)


def _label_advertisements(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Label the first advertisements in `samples` as negative: no labelled corpus has real ones."""
    counts: Counter[str] = Counter()
    for sample in samples:
        counts[sample.source] += is_advertisement(sample)
        if is_advertisement(sample) and counts[sample.source] <= _PRESUMED_NEGATIVES_PER_SOURCE:
            truncated = sample._replace(sentences=sample.sentences[: _MAX_SENTENCES // 2])
            sample = label_as_negative(truncated)
        yield sample
