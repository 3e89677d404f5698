"""Sections 3.4 and 3.6: document scores and indicators from a sentence-level classifier."""

import numpy as np

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import Example
from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.paper.ngrams import NgramCounts, get_sentences


def infer_sentence_labels(example: Example) -> list[bool]:
    """Return a training label for every sentence of `example`.

    An unlabelled sentence is negative, unless the message is positive and no sentence is.
    """
    default_label = bool(example.is_action) and not any(example.sentence_labels.values())
    sentence_count = len(get_sentences(example.document))
    return [example.sentence_labels.get(index, default_label) for index in range(sentence_count)]


def compute_document_confidence(sentence_log_odds: Floats, counts: NgramCounts) -> Floats:
    """Return λ(d): Σ λ(s) over the positive sentences if any, else max λ(s), divided by n(d)."""
    maximum = np.maximum.reduceat(sentence_log_odds, counts.document_offsets)
    positive_sum = np.add.reduceat(np.maximum(sentence_log_odds, 0), counts.document_offsets)
    n_d = np.maximum(counts.tokens_per_document, 1)
    confidence: Floats = np.where(maximum > 0, positive_sum, maximum) / n_d
    return confidence


def aggregate_sentence_output(
    sentence_output: ClassifierOutput, counts: NgramCounts
) -> ClassifierOutput:
    """Return λ(d), the mean of each indicator, and the mean and standard deviation of λ(s)."""
    log_odds = sentence_output.log_odds
    mean_log_odds = _average_by_document(log_odds, counts)
    residuals = log_odds - mean_log_odds.repeat(counts.sentences_per_document)
    indicators = {
        name: _average_by_document(values, counts)
        for name, values in sentence_output.indicators.items()
    } | {
        "sentence mean": mean_log_odds,
        "sentence deviation": np.sqrt(_average_by_document(residuals**2, counts)),
    }
    return ClassifierOutput(compute_document_confidence(log_odds, counts), indicators)


def _average_by_document(sentence_values: Floats, counts: NgramCounts) -> Floats:
    totals = np.add.reduceat(sentence_values, counts.document_offsets)
    means: Floats = totals / counts.sentences_per_document
    return means
