"""Estimates each candidate sentence's relevance and expected ROUGE. The paper has neither."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strive_desktop.qa.arrays import Floats, Mask, scale_by_max
from strive_desktop.qa.bigram_features import ReferenceCounts, compute_bigram_features
from strive_desktop.qa.candidates import CandidatePool
from strive_desktop.qa.matches import TermMatches
from strive_desktop.qa.mlp import MlpClassifier
from strive_desktop.qa.relevance_features import (
    compute_feedback_features,
    compute_relevance_features,
)
from strive_desktop.qa.sentence_features import compute_bm25, compute_paper_features
from strive_desktop.ranking.serialization import serialize_as

_LENGTH_PENALTY_WORDS = 4  # added to each sentence's length, so that fragments do not rank first


def compute_rouge_per_word(pool: CandidatePool, bigram_hits: Floats | Mask) -> Floats:
    """Return each sentence's ROUGE-2 hits per word. `bigram_hits` holds labels or probabilities."""
    hit_counts = pool.sum_over_bigrams(bigram_hits)
    return np.asarray(hit_counts / (pool.token_counts + _LENGTH_PENALTY_WORDS))


@dataclass(frozen=True)
class PoolEstimates:
    matches: TermMatches
    relevance: Floats  # each sentence's probability of being in the relevant passage
    bigram_probabilities: Floats  # each bigram's probability of being in a reference answer

    @cached_property
    def expected_rouge(self) -> Floats:
        return compute_rouge_per_word(self.matches.pool, self.bigram_probabilities)

    @cached_property
    def extra_features(self) -> dict[str, Floats]:
        """The sentence features that we add to the paper's."""
        pool = self.matches.pool
        return {
            "log expected ROUGE": np.log(self.expected_rouge + 1e-3),
            "relative expected ROUGE": scale_by_max(self.expected_rouge),
            "log relevance": np.log(self.relevance + 1e-3),
            "relative relevance": scale_by_max(self.relevance),
            "BM25": compute_bm25(self.matches),
            "sender score": self.matches.sender_scores,
            "content word fraction": pool.average_over_words(pool.is_content_word),
        }

    @cached_property
    def features(self) -> Floats:
        """The input of the base classifiers, with a row for each sentence."""
        paper_features = compute_paper_features(self.matches)
        return np.column_stack([*paper_features, *self.extra_features.values()])


def compute_first_pass_features(matches: TermMatches, term_model: MlpClassifier) -> Floats:
    term_weights = term_model.predict_probabilities(matches.compute_term_features())
    return compute_relevance_features(matches, term_weights)


def compute_second_pass_features(
    matches: TermMatches, first_pass_features: Floats, first_pass_model: MlpClassifier
) -> Floats:
    relevance = first_pass_model.predict_probabilities(first_pass_features)
    return np.column_stack([first_pass_features, compute_feedback_features(matches, relevance)])


@dataclass(frozen=True)
class RelevanceModel:
    """Weights the question terms, finds their passage, and refines it by relevance feedback."""

    term_model: MlpClassifier = serialize_as("terms")
    first_pass_model: MlpClassifier = serialize_as("first")
    second_pass_model: MlpClassifier = serialize_as("second")

    def predict(self, matches: TermMatches) -> Floats:
        """Return each sentence's relevance, which is 0 for a later copy of a sentence."""
        features = compute_first_pass_features(matches, self.term_model)
        features = compute_second_pass_features(matches, features, self.first_pass_model)
        relevance = self.second_pass_model.predict_probabilities(features)
        return relevance * matches.pool.is_earliest_copy


@dataclass(frozen=True)
class PoolEstimator:
    relevance_model: RelevanceModel = serialize_as("locator")
    reference_counts: ReferenceCounts = serialize_as("habits")
    bigram_model: MlpClassifier = serialize_as("wording")

    def predict(self, matches: TermMatches) -> PoolEstimates:
        relevance = self.relevance_model.predict(matches)
        features = compute_bigram_features(matches, relevance, self.reference_counts)
        return PoolEstimates(matches, relevance, self.bigram_model.predict_probabilities(features))
