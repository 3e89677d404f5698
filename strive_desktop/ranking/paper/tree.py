"""Dnet (sections 2.4 and 3.3): a Bayesian decision tree on feature presence.

Δ gives high probability to the documents that would land in nearby leaves.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betaln

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.paper.features import Labels, TermVectors
from strive_desktop.ranking.paper.locality import compute_sensitivity_indicators, normalize_weights
from strive_desktop.ranking.paper.naive_bayes import compute_laplace_log_odds

type _ClassCounts = NDArray[np.int_]  # the last axis is (positive count, negative count)

STRUCTURE_PRIOR = 0.01  # κ: each additional leaf multiplies a tree's prior probability by this


class DecisionTree:
    """A tree stored as the path and the log-odds of each leaf.

    A path is 1 where a feature must be present, −1 where it must be absent, and 0 elsewhere.
    """

    def __init__(self, vectors: TermVectors, labels: Labels) -> None:
        leaves = _grow_leaves(sparse.csr_array(vectors.counts > 0), labels)
        paths, log_odds = zip(*leaves, strict=True)
        self._leaf_paths, self._leaf_log_odds = np.array(paths), np.array(log_odds)

    def __call__(self, vectors: TermVectors) -> ClassifierOutput:
        flip_counts = self._count_flips(vectors.counts)
        log_odds = self._leaf_log_odds[flip_counts.argmin(axis=1)]
        delta = normalize_weights(np.exp(-flip_counts) * (flip_counts > 0))
        changes = self._leaf_log_odds - log_odds[:, None]
        return ClassifierOutput(log_odds, compute_sensitivity_indicators(delta, changes))

    def _count_flips(self, counts: Floats) -> Floats:
        """Return how many presence bits must flip for each row of `counts` to reach each leaf."""
        flip_counts: Floats = (self._leaf_paths > 0).sum(axis=1) - (counts > 0) @ self._leaf_paths.T
        return flip_counts


def _grow_leaves(presence: sparse.csr_array, labels: Labels) -> Iterator[tuple[Floats, float]]:
    """Split greedily, and yield each leaf's path and Laplace-corrected log-odds."""
    stack = [(np.zeros(presence.shape[1]), presence, labels)]
    while stack:
        path, node_presence, node_labels = stack.pop()
        gains = _compute_split_gains(node_presence, node_labels)
        feature = gains.argmax()
        if gains[feature] <= 0:
            yield path, compute_laplace_log_odds(node_labels)
            continue
        one_hot = (np.arange(len(path)) == feature).astype(float)
        has_feature = node_presence @ one_hot > 0
        stack.append((path + one_hot, node_presence[has_feature], node_labels[has_feature]))
        stack.append((path - one_hot, node_presence[~has_feature], node_labels[~has_feature]))


def _compute_split_gains(presence: sparse.csr_array, labels: Labels) -> Floats:
    """Return the log posterior odds of a split on each column of `presence` against no split."""
    node_counts = np.array([labels.sum(), (~labels).sum()])
    present_counts = presence.T @ np.column_stack([labels, ~labels]).astype(int)
    absent_counts = node_counts - present_counts
    split_evidence = _compute_log_evidence(present_counts) + _compute_log_evidence(absent_counts)
    gains: Floats = split_evidence - _compute_log_evidence(node_counts) + np.log(STRUCTURE_PRIOR)
    return gains


def _compute_log_evidence(class_counts: _ClassCounts) -> Floats:
    """Return the log marginal likelihood of `class_counts` under a uniform prior on the rate."""
    log_evidence: Floats = betaln(class_counts[..., 0] + 1, class_counts[..., 1] + 1)
    return log_evidence
