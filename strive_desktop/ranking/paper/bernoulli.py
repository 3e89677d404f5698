"""MBNB (sections 2.4 and 3.3): multivariate Bernoulli naive Bayes. Δ flips one presence bit."""

import numpy as np

from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.paper.features import Labels, TermVectors
from strive_desktop.ranking.paper.locality import compute_sensitivity_indicators, normalize_weights
from strive_desktop.ranking.paper.naive_bayes import (
    compute_bayesian_estimate,
    compute_deletion_indicators,
    compute_laplace_log_odds,
)


class BernoulliNaiveBayes:
    def __init__(self, vectors: TermVectors, labels: Labels) -> None:
        presence = vectors.counts > 0
        word_prior = (presence.sum(axis=0) + 1) / (len(labels) + 2)
        p_given_positive, p_given_negative = (
            compute_bayesian_estimate(rows.sum(axis=0, dtype=float), len(rows), word_prior, m=2)
            for rows in (presence[labels], presence[~labels])
        )
        absence_weights = np.log((1 - p_given_positive) / (1 - p_given_negative))
        self.weights = np.log(p_given_positive / p_given_negative) - absence_weights
        self.bias = compute_laplace_log_odds(labels) + absence_weights.sum()

    def __call__(self, vectors: TermVectors) -> ClassifierOutput:
        presence = np.sign(vectors.counts)
        log_odds = presence @ self.weights + self.bias
        changes = np.where(presence, -self.weights, self.weights)
        delta = normalize_weights(np.ones_like(changes))
        indicators = compute_sensitivity_indicators(delta, changes)
        indicators |= compute_deletion_indicators(presence, self.weights, log_odds)
        return ClassifierOutput(log_odds, indicators)
