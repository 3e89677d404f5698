"""The starter's three pretrained base classifiers, and the tokenised batch that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.document import Document, HeaderSignal
from strive_desktop.ranking.ensemble import (
    ClassifierOutput,
    CombinerInputs,
    Ensemble,
    build_striving_inputs,
)
from strive_desktop.ranking.network import Float32Array, SentenceNetwork
from strive_desktop.ranking.ngram_classifier import NgramClassifier, extract_ngram_features
from strive_desktop.ranking.tokens import (
    END_ID,
    GAP_ID,
    HashedVocabulary,
    Offsets,
    Passage,
    TokenIds,
)

type NamedArrays = Mapping[str, NDArray[Any]]

# A forwarded request may already be complete, or be addressed to someone else.
_FORWARDED_LOG_ODDS_PENALTY = 1.5
# A reply's subject was written by the other party, and is often the question being answered.
_ANSWERED_SUBJECT_LOG_ODDS_PENALTY = 8.0
_TOP_LINE_COUNT = 3  # pooling only these keeps a document's score from growing with its length
_MISSING_LOG_ODDS = -5.0  # pads a document that has fewer lines
_MAX_DOCUMENT_LOG_ODDS = 5.0
_MAX_LENGTH_INDICATOR_LINES = 40


@dataclass(frozen=True, eq=False)
class LineBatch:
    """Documents as lines (the subject, then each sentence), tokenised and scored once."""

    token_ids: TokenIds  # each line is terminated by END_ID
    line_log_odds: Float32Array  # the network's output, after penalties
    line_token_offsets: Offsets  # each line's first index in `token_ids`, then the token count
    document_line_offsets: Offsets  # each document's first line index, then the line count
    signals: NDArray[np.int64]

    @classmethod
    def from_documents(
        cls, documents: Sequence[Document], vocabulary: HashedVocabulary, network: SentenceNetwork
    ) -> Self:
        passages, placeholder_lines = [], []
        penalties: list[float] = []
        for document in documents:
            authored_count = len(document.sentences) - document.forwarded_count
            passages.append(Passage(document.subject, document.sentences[:authored_count]))
            subject_penalty = _ANSWERED_SUBJECT_LOG_ODDS_PENALTY if document.is_answered else 0
            penalties += [subject_penalty] + [0] * authored_count
            if document.forwarded_count:
                # A separate passage, so that a forwarded newsletter does not affect the scores of
                # the note above it. Its empty subject is a placeholder, and is deleted below.
                passages.append(Passage("", document.sentences[authored_count:]))
                placeholder_lines.append(len(penalties))
                penalties += [_FORWARDED_LOG_ODDS_PENALTY] * (document.forwarded_count + 1)
        stream = vocabulary.encode_passages(passages)
        line_log_odds = network.predict_log_odds(stream) - np.array(penalties, np.float32)
        token_ids = stream[stream != GAP_ID]
        token_ids = np.delete(token_ids, np.flatnonzero(token_ids == END_ID)[placeholder_lines])
        return cls(
            token_ids,
            np.delete(line_log_odds, placeholder_lines),
            np.append(0, np.flatnonzero(token_ids == END_ID) + 1),
            np.cumsum([0] + [len(document.sentences) + 1 for document in documents]),
            np.array([document.signals for document in documents], np.int64),
        )

    @cached_property
    def document_token_offsets(self) -> Offsets:
        """Each document's first index in `token_ids`, then the token count."""
        return self.line_token_offsets[self.document_line_offsets]

    @cached_property
    def ngram_features(self) -> NDArray[np.uint32]:
        return extract_ngram_features(self.token_ids)


def predict_with_network(batch: LineBatch) -> ClassifierOutput:
    """Pool the top line log-odds of each document in `batch` with a smooth maximum."""
    starts, line_counts = batch.document_line_offsets[:-1], np.diff(batch.document_line_offsets)
    order = np.lexsort((-batch.line_log_odds, np.arange(len(line_counts)).repeat(line_counts)))
    ranks = np.arange(_TOP_LINE_COUNT)[:, None]
    top_log_odds = batch.line_log_odds[order].take(starts + ranks, mode="clip")
    top_log_odds = np.where(ranks < line_counts, top_log_odds, _MISSING_LOG_ODDS)
    indicators = {
        "runner-up": np.maximum(top_log_odds[1], _MISSING_LOG_ODDS),
        "length": np.log(np.minimum(line_counts, _MAX_LENGTH_INDICATOR_LINES)),
    }
    for signal in HeaderSignal:
        indicators[str(signal.name).lower()] = np.sign(batch.signals & signal).astype(np.float32)
    return ClassifierOutput(np.asarray(np.logaddexp.reduce(2 * top_log_odds) / 2), indicators)


def _predict_with_sentence_ngrams(
    classifier: NgramClassifier, batch: LineBatch
) -> ClassifierOutput:
    log_odds = classifier.predict_log_odds(batch.ngram_features, batch.line_token_offsets)
    starts = batch.document_line_offsets[:-1]
    mean = np.add.reduceat(log_odds, starts) / np.diff(batch.document_line_offsets)
    return ClassifierOutput(np.maximum.reduceat(log_odds, starts), {"sentence mean": mean})


def _predict_with_document_ngrams(
    classifier: NgramClassifier, batch: LineBatch
) -> ClassifierOutput:
    log_odds = classifier.predict_log_odds(batch.ngram_features, batch.document_token_offsets)
    # A long text repeats its words, so its unclipped log-odds would grow without bound.
    return ClassifierOutput(np.clip(log_odds, -_MAX_DOCUMENT_LOG_ODDS, _MAX_DOCUMENT_LOG_ODDS), {})


class StarterClassifiers:
    def __init__(self, arrays: NamedArrays) -> None:
        self.vocabulary = HashedVocabulary(arrays["checksums"])
        self.network = SentenceNetwork(_select_arrays(arrays, "network."))
        sentence_classifier = _load_ngram_classifier(arrays, "sentence.")
        document_classifier = _load_ngram_classifier(arrays, "document.")
        # The names of classifiers and indicators are stored in the model's `input_names`.
        self.ensemble: Ensemble[LineBatch] = Ensemble(
            {
                "network": predict_with_network,
                "sentence words": partial(_predict_with_sentence_ngrams, sentence_classifier),
                "document words": partial(_predict_with_document_ngrams, document_classifier),
            }
        )

    def build_batch(self, documents: Sequence[Document]) -> LineBatch:
        return LineBatch.from_documents(documents, self.vocabulary, self.network)

    def compute_combiner_inputs(self, batch: LineBatch) -> CombinerInputs:
        return build_striving_inputs(self.ensemble.predict(batch), best_name="network")


def _load_ngram_classifier(arrays: NamedArrays, prefix: str) -> NgramClassifier:
    return NgramClassifier(arrays[f"{prefix}weights"].astype(np.float32), arrays[f"{prefix}bias"])


def _select_arrays(arrays: NamedArrays, prefix: str) -> NamedArrays:
    """Return the `arrays` whose name starts with `prefix`, keyed by the rest of the name."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
