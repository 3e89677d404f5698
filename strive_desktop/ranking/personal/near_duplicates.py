"""The "wording" and "sentences" classifiers: similarity-weighted votes of near-duplicate texts."""

from dataclasses import dataclass

import numpy as np

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.personal.batch import BoolArray
from strive_desktop.ranking.serialization import serialize_as

_MIN_SIMILARITY = 0.45  # unrelated texts have a lower cosine similarity
_EXACT_MATCH_SIMILARITY = 0.999
# The prior prediction has weight 1. A text's own label outweighs several near-duplicates.
_MAX_NEIGHBOUR_WEIGHT = 8.0
_EXACT_MATCH_WEIGHT = 40.0
_CHUNK_ROWS = 1024  # bounds the size of the similarity matrix


@dataclass(frozen=True, eq=False)
class NearDuplicateClassifier:
    """A radius-neighbours classifier over the `sketches` of labelled texts."""

    sketches: Floats
    labels: BoolArray = serialize_as("actions")

    def predict(self, sketches: Floats, prior_log_odds: Floats) -> ClassifierOutput:
        """Return what the neighbours of each of `sketches` add to its `prior_log_odds`."""
        negative_votes, positive_votes = self._sum_votes(sketches)
        log_odds = np.log(
            (sigmoid(prior_log_odds) + positive_votes) / (sigmoid(-prior_log_odds) + negative_votes)
        )
        total_votes = negative_votes + positive_votes
        support = (positive_votes - negative_votes) / (1 + total_votes)
        corrections = np.where(total_votes > 0, log_odds - prior_log_odds, 0)
        return ClassifierOutput(corrections, {"support": support})

    def _sum_votes(self, sketches: Floats) -> Floats:
        """Return the negative and the positive vote totals, with one column per sketch."""
        one_hot_labels = np.column_stack([~self.labels, self.labels]).astype(np.float32)
        votes = np.zeros((len(sketches), 2))
        for start in range(0, len(sketches), _CHUNK_ROWS):
            similarities = sketches[start : start + _CHUNK_ROWS] @ self.sketches.T
            rows = np.flatnonzero(similarities.max(axis=1, initial=0) > _MIN_SIMILARITY)
            votes[start + rows] = _compute_vote_weights(similarities[rows]) @ one_hot_labels
        return votes.T


def _compute_vote_weights(similarities: Floats) -> Floats:
    excess: Floats = np.maximum(similarities - _MIN_SIMILARITY, 0) / (1 - _MIN_SIMILARITY)
    is_exact_match = similarities > _EXACT_MATCH_SIMILARITY
    return np.where(is_exact_match, _EXACT_MATCH_WEIGHT, _MAX_NEIGHBOUR_WEIGHT * excess**2)
