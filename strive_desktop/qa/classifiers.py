"""The paper's base models (SVM, HMM, CRF and MaxEnt), stored as plain arrays.

Each returns a decision value for every sentence.
"""

from dataclasses import dataclass
from math import exp

import numpy as np

from strive_desktop.qa.arrays import Floats, Integers
from strive_desktop.ranking.serialization import serialize_as

_MAX_Z_SCORE = 6  # mail has outliers that the training meetings do not have
_MAX_LOG_ODDS = 30  # keeps the forward-backward recursion finite


@dataclass(frozen=True)
class ClippingScaler:
    """Standardises features and clips their outliers."""

    mean: Floats
    scale: Floats = serialize_as("spread")

    def transform(self, features: Floats) -> Floats:
        z_scores = ((features - self.mean) / self.scale).clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
        return np.asarray(z_scores, dtype=np.float32)


@dataclass(frozen=True)
class PolynomialSvms:
    """SVMs with the third-order polynomial kernel (x · y / feature_count + 1)³."""

    support: Floats  # the support vectors, which the SVMs share
    coefficients: Floats  # a column for each SVM
    biases: Floats

    def compute_decision_values(self, features: Floats) -> Floats:
        """Return a row for each row of `features`, and a column for each SVM."""
        base = features @ self.support.T.astype(np.float32) / features.shape[1] + 1
        decision_values: Floats = (base * base * base) @ self.coefficients + self.biases
        return decision_values


@dataclass(frozen=True)
class MaxEnt:
    """The Maximum Entropy classifier, which for two classes is logistic regression."""

    weights: Floats
    bias: Floats

    def predict_log_odds(self, features: Floats) -> Floats:
        log_odds: Floats = features @ self.weights + self.bias
        return log_odds


@dataclass(frozen=True)
class LinearChain:
    """The Hidden Markov Model (HMM) or the Conditional Random Field (CRF) over a thread.

    A sentence's state is 1 if it is in the answer, and 0 otherwise. One class serves both models:
    the HMM's states emit Gaussians with a shared covariance, so the log ratio of their densities
    is linear in the features, as the CRF's state scores are.
    """

    transitions: Floats  # log potentials, from the row's state to the column's
    start: Floats  # log-odds of the first state
    emission: MaxEnt = serialize_as("evidence")

    def predict_log_odds(self, features: Floats, thread_indices: Integers) -> Floats:
        """Return each sentence's posterior given its thread, by the forward-backward algorithm."""
        emissions = self.emission.predict_log_odds(features).astype(float)
        emissions = emissions.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        potentials = np.exp(self.transitions - self.transitions.max())
        forward = _compute_forward_odds(emissions, thread_indices, potentials, exp(self.start))
        backward = _compute_forward_odds(emissions[::-1], thread_indices[::-1], potentials.T, 1)
        posterior: Floats = emissions + np.log(forward * backward[::-1])
        return posterior


def _compute_forward_odds(
    emissions: Floats, thread_indices: Integers, potentials: Floats, start_odds: float
) -> Floats:
    """Return the odds of state 1 for each sentence, given only the earlier ones of its thread."""
    (a00, a01), (a10, a11) = potentials.tolist()
    thread_starts = np.diff(thread_indices, prepend=-1) != 0
    priors, odds = [], start_odds
    for likelihood, is_start in zip(
        np.exp(emissions).tolist(), thread_starts.tolist(), strict=True
    ):
        prior = start_odds if is_start else (a01 + odds * a11) / (a00 + odds * a10)
        priors.append(prior)
        odds = prior * likelihood
    return np.array(priors)
