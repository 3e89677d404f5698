"""A linear classifier over unigrams and hashed bigrams. Each feature costs one table lookup."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.tokens import HASH_MULTIPLIER, ID_COUNT, Offsets, TokenIds

_BIGRAM_HASH_BITS = 17
FEATURE_COUNT = ID_COUNT + 2**_BIGRAM_HASH_BITS


def extract_ngram_features(token_ids: TokenIds) -> NDArray[np.uint32]:
    """Return two rows of feature indices: each token, and the hashed bigram that it ends."""
    unigrams = token_ids.astype(np.uint32)
    bigrams = np.roll(unigrams, 1) << 16 | unigrams  # the token that wraps around is an END_ID
    return np.stack([unigrams, ID_COUNT + (bigrams * HASH_MULTIPLIER >> 32 - _BIGRAM_HASH_BITS)])


def compute_length_scales(token_offsets: Offsets) -> Floats:
    """Return the feature value that gives each text between `token_offsets` about equal norm."""
    scales: Floats = np.diff(token_offsets) ** -0.5
    return scales


@dataclass(frozen=True, eq=False)
class NgramClassifier:
    weights: Floats
    bias: Floats

    def predict_log_odds(self, features: NDArray[np.uint32], token_offsets: Offsets) -> Floats:
        """Return the log-odds of each text: the `features` between adjacent `token_offsets`."""
        token_weights = self.weights.take(features).sum(axis=0)
        text_weights = np.add.reduceat(token_weights, token_offsets[:-1])
        log_odds: Floats = text_weights * compute_length_scales(token_offsets) + self.bias
        return log_odds
