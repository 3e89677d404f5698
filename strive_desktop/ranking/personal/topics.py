"""Topics: groups of messages that share a template or a subject matter instead of a header."""

from typing import NamedTuple

import numpy as np

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.ensemble import RowIndices
from strive_desktop.ranking.personal.batch import RecordBatch

MAX_KEYWORDS = 48

_LENGTH_SCALE_WORDS = 20  # distinct words
# Membership falls to 0 over this interval below the threshold. A typical member scores 1.
_RAMP_WIDTH = 0.08
# A message at the topic's threshold then barely crosses the action threshold, so a false member
# does little harm to the ranking.
_MEMBERSHIP_AT_THRESHOLD = 0.6


class Topic(NamedTuple):
    """A linear scorer over a message's keywords and its topic vector."""

    keyword_ids: RowIndices
    keyword_weights: Floats
    length_exponent: float  # discounts long messages, which contain keywords by chance
    centroid: Floats  # scaled, in the space of the starter's topic vectors
    threshold: float = 0.0  # the score at which membership is more likely than not
    saturation: float = 0.0  # the score at which membership is certain

    def compute_scores(self, batch: RecordBatch) -> Floats:
        keyword_scores = batch.build_term_matrix(self.keyword_ids) @ self.keyword_weights
        length_factors = compute_length_factors(batch, self.length_exponent)
        scores: Floats = keyword_scores * length_factors + batch.topic_vectors @ self.centroid
        return scores

    def compute_membership(self, batch: RecordBatch) -> Floats:
        """Return each message's soft membership, a piecewise-linear function of its score."""
        knots = [self.threshold - _RAMP_WIDTH, self.threshold, self.saturation]
        return np.interp(self.compute_scores(batch), knots, [0, _MEMBERSHIP_AT_THRESHOLD, 1])


def compute_length_factors(batch: RecordBatch, exponent: float) -> Floats:
    """Return the length normalisation of each message's keyword score."""
    factors: Floats = (1 + batch.message_lengths / _LENGTH_SCALE_WORDS) ** -exponent
    return factors
