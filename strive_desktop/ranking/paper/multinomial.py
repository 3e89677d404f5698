"""NB (sections 2.4 and 3.3): multinomial naive Bayes. Δ deletes one occurrence of a feature."""

import numpy as np

from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.paper.features import Labels, TermVectors
from strive_desktop.ranking.paper.locality import compute_sensitivity_indicators, normalize_weights
from strive_desktop.ranking.paper.naive_bayes import (
    compute_bayesian_estimate,
    compute_deletion_indicators,
    compute_laplace_log_odds,
)


class MultinomialNaiveBayes:
    def __init__(self, vectors: TermVectors, labels: Labels) -> None:
        class_counts = [vectors.counts[mask].sum(axis=0, dtype=float) for mask in (labels, ~labels)]
        word_counts = class_counts[0] + class_counts[1]
        word_prior = word_counts / word_counts.sum()
        p_given_positive, p_given_negative = (
            compute_bayesian_estimate(counts, counts.sum(), word_prior, m=len(word_prior))
            for counts in class_counts
        )
        self.weights = np.log(p_given_positive / p_given_negative)
        self.bias = compute_laplace_log_odds(labels)

    def __call__(self, vectors: TermVectors) -> ClassifierOutput:
        log_odds = vectors.counts @ self.weights + self.bias
        delta = normalize_weights(vectors.counts)
        indicators = compute_sensitivity_indicators(delta, changes=-self.weights)
        indicators |= compute_deletion_indicators(vectors.counts, self.weights, log_odds)
        return ClassifierOutput(log_odds, indicators)
