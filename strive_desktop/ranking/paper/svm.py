"""SVM (sections 2.4 and 3.3): a linear SVM on TF-IDF. Δ shifts toward the support vectors."""

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.paper.features import Labels, TermVectors
from strive_desktop.ranking.paper.locality import (
    MIN_SQUARED_DISTANCE,
    compute_expectation,
    compute_sensitivity_indicators,
    normalize_weights,
    predict_in_blocks,
)

SOLVER_TOLERANCE = 0.01  # also the tolerance of the test for a point on the margin


def fit_linear_svm(points: Floats, labels: Labels) -> tuple[Floats, float]:
    """Return the weights and the bias, fitted with the hinge loss and SVM-light's default C."""
    mean_norm = float(np.linalg.norm(points, axis=1).mean())
    if labels.all() or not labels.any() or mean_norm == 0:
        return np.zeros(points.shape[1]), 1.0 if labels.mean() > 0.5 else -1.0
    svm = LinearSVC(
        C=1 / mean_norm**2,
        loss="hinge",
        intercept_scaling=3 * mean_norm,  # makes liblinear's penalty on the bias negligible
        tol=SOLVER_TOLERANCE,
        max_iter=1_000_000,
        random_state=0,
    ).fit(sparse.csr_array(points), labels)
    return svm.coef_[0], float(svm.intercept_[0])


class SupportVectorMachine:
    def __init__(self, vectors: TermVectors, labels: Labels) -> None:
        weights, self.bias = fit_linear_svm(vectors.tfidf, labels)
        self.weights = weights.astype(vectors.tfidf.dtype)
        margins = np.where(labels, 1, -1) * self._compute_margin_score(vectors.tfidf)
        is_support = margins <= max(1, margins.min()) + SOLVER_TOLERANCE
        self._support_vectors = vectors.tfidf[is_support]
        self._support_labels = labels[is_support]
        self._support_log_odds = self._compute_margin_score(self._support_vectors)
        self._support_squared_norms = (self._support_vectors**2).sum(axis=1)

    def __call__(self, vectors: TermVectors) -> ClassifierOutput:
        return predict_in_blocks(self._predict_block, vectors.tfidf)

    def _compute_margin_score(self, points: Floats) -> Floats:
        """Return λ_SVM, the uncalibrated log-odds of `points`."""
        margin_scores: Floats = points @ self.weights + self.bias
        return margin_scores

    def _compute_distances(self, points: Floats) -> Floats:
        """Return ‖v_i − d‖ for each document d in `points` and each support vector v_i."""
        squared_distances = (points**2).sum(axis=1)[:, None] - 2 * points @ self._support_vectors.T
        squared_distances += self._support_squared_norms
        # The lower bound keeps β_i finite. `_compute_epsilon` treats it as zero.
        distances: Floats = np.sqrt(np.maximum(squared_distances, MIN_SQUARED_DISTANCE))
        return distances

    def _predict_block(self, points: Floats) -> ClassifierOutput:
        log_odds, distances = self._compute_margin_score(points), self._compute_distances(points)
        epsilon = _compute_epsilon(distances)
        delta = _compute_delta(distances, epsilon)
        # λ_SVM is linear, so the shift d_i = d + β_i (v_i − d) changes it by β_i (λ(v_i) − λ(d)).
        changes = _compute_beta(distances, epsilon) * (self._support_log_odds - log_odds[:, None])
        indicators = compute_sensitivity_indicators(delta, changes) | {
            "min distance": 2 * epsilon[:, 0],
            "mean distance": compute_expectation(delta, distances),
            "positive fraction": delta @ self._support_labels,
        }
        return ClassifierOutput(log_odds, indicators)


def _compute_epsilon(distances: Floats) -> Floats:
    """Return ε = ½ min ‖v − d‖ as a column, which is zero where d is a support vector."""
    min_distance = distances.min(axis=1, keepdims=True)
    is_nonzero = min_distance > np.sqrt(MIN_SQUARED_DISTANCE, dtype=distances.dtype)
    epsilon: Floats = min_distance / 2 * is_nonzero
    return epsilon


def _compute_beta(distances: Floats, epsilon: Floats) -> Floats:
    """Return β_i = ε / ‖v_i − d‖, which gives every shift the length ε."""
    return epsilon / distances


def _compute_delta(distances: Floats, epsilon: Floats) -> Floats:
    """Return P_Δ(d_i) ∝ exp(−‖v_i − d‖ + 2ε).

    It is zero where ε = 0, which makes every indicator zero, as the paper's footnote 1 requires.
    """
    return normalize_weights(np.exp(-distances + 2 * epsilon) * (epsilon > 0))
