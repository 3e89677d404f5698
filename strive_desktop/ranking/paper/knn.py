"""kNN (sections 2.4 and 3.3): a cosine-weighted vote of the neighbours, with an s-cut threshold.

Δ is uniform over the shifts d_i = d + β_i (n_i − d) of a document d toward each neighbour n_i,
as far as the boundary of the Voronoi cell of d.
"""

from math import ceil, log2
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import confusion_matrix_at_thresholds

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.ensemble import ClassifierOutput, RowIndices
from strive_desktop.ranking.geometry import normalize_rows
from strive_desktop.ranking.paper.features import Labels, TermVectors, find_unique_rows
from strive_desktop.ranking.paper.locality import (
    BLOCK_ROWS,
    MIN_SQUARED_DISTANCE,
    compute_expectation,
    compute_reversal_rate,
    compute_sensitivity_indicators,
    compute_standard_deviation,
    normalize_weights,
    predict_in_blocks,
)

_MAX_S_CUT_POINTS = 1000
_COLUMNS_PER_GROUP = 8  # see `_find_top_k`


class _Neighbourhood(NamedTuple):
    """The unique training points nearest to each document, nearest first."""

    rows: RowIndices
    cosines: Floats
    multiplicities: Floats  # how many of the k neighbours are duplicates of each point


class KnnClassifier:
    """A neighbour shares at least one feature with the document, so there may be fewer than k.

    Duplicate training points are stored once, with their count and their mean class sign. They
    therefore contribute equally when only some of them are among the k nearest.
    """

    def __init__(self, vectors: TermVectors, labels: Labels) -> None:
        self.k = _compute_k(len(labels))
        unique_rows, inverse = find_unique_rows(vectors.tfidf)
        # `_find_top_k` needs whole groups. Zero vectors are never neighbours, so pad with them.
        group_count = max(ceil(len(unique_rows) / _COLUMNS_PER_GROUP), self.k + 1)
        padded_size = group_count * _COLUMNS_PER_GROUP
        padding = ((0, padded_size - len(unique_rows)), (0, 0))
        self._points = np.pad(vectors.tfidf[unique_rows], padding)
        self._transposed_points = np.ascontiguousarray(self._points.T)
        self._duplicate_counts = np.bincount(inverse, minlength=padded_size)
        sign_sums = np.bincount(inverse, np.where(labels, 1, -1), padded_size)
        self._class_signs = sign_sums / self._duplicate_counts.clip(1)
        sample = slice(None, None, ceil(len(labels) / _MAX_S_CUT_POINTS))
        self.threshold = self._fit_s_cut(vectors.tfidf[sample], labels[sample])

    def __call__(self, vectors: TermVectors) -> ClassifierOutput:
        return predict_in_blocks(self._predict_block, vectors.tfidf)

    def _find_neighbours(self, points: Floats, k: int) -> _Neighbourhood:
        queries = sparse.csr_array(points)
        rows, cosines = np.empty((len(points), k), np.intp), np.empty((len(points), k))
        for start in range(0, len(points), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            rows[block], cosines[block] = _find_top_k(queries[block] @ self._transposed_points, k)
        running_counts = (self._duplicate_counts[rows] * (cosines > 0)).cumsum(axis=1)
        multiplicities = np.diff(np.minimum(running_counts, k), axis=1, prepend=0)
        return _Neighbourhood(rows, cosines, multiplicities.astype(float))

    def _compute_vote(self, neighbours: _Neighbourhood) -> Floats:
        """Return λ_kNN(x): Σ cos(x, n) over positive neighbours n, minus that over the others."""
        signs = self._class_signs[neighbours.rows]
        votes: Floats = (neighbours.multiplicities * neighbours.cosines * signs).sum(axis=1)
        return votes

    def _fit_s_cut(self, points: Floats, labels: Labels) -> float:
        """Return the threshold that maximises the leave-one-out F1 on the training `points`."""
        self_votes = np.where(labels, 1, -1) * points.any(axis=1)
        votes = self._compute_vote(self._find_neighbours(points, self.k + 1)) - self_votes
        levels = np.unique(votes.round(3))
        thresholds = (levels[1:] + levels[:-1]) / 2
        if not len(thresholds):
            return 0.0
        return float(thresholds[compute_f1_by_threshold(labels, votes, thresholds).argmax()])

    def _predict_block(self, points: Floats) -> ClassifierOutput:
        neighbours = self._find_neighbours(points, self.k)
        votes = self._compute_vote(neighbours)
        log_odds = votes - self.threshold
        delta = normalize_weights(neighbours.multiplicities)
        offsets = self._points[neighbours.rows] - points[:, None]  # n_i − d
        beta = _compute_voronoi_beta(offsets)

        # Search again only for the shifts that have nonzero probability and length.
        row, i = np.nonzero(delta * beta)
        shifted_points = normalize_rows(points[row] + beta[row, i, None] * offsets[row, i])  # d_i
        shifted_votes = self._compute_vote(self._find_neighbours(shifted_points, self.k))
        changes = np.zeros_like(delta)
        changes[row, i] = shifted_votes - votes[row]

        distances, signs = np.linalg.norm(offsets, axis=2), self._class_signs[neighbours.rows]
        indicators = compute_sensitivity_indicators(delta, changes) | {
            "reversal rate": compute_reversal_rate(delta, changes, log_odds),
            "mean shift length": compute_expectation(delta, beta * distances),
            "min distance": distances[:, 0] * (delta[:, 0] > 0),
            "max distance": (distances * (delta > 0)).max(axis=1),
            "mean distance": compute_expectation(delta, distances),
            "distance deviation": compute_standard_deviation(delta, distances),
            "positive fraction": compute_expectation(delta, (signs + 1) / 2),
            "class agreement": np.abs(compute_expectation(delta, signs)),
        }
        return ClassifierOutput(log_odds, indicators)


def _compute_k(training_size: int) -> int:
    """Return k = 2(⌈log₂ N⌉ + 1), where N is `training_size`."""
    return 2 * (ceil(log2(training_size)) + 1)


def _compute_voronoi_beta(offsets: Floats) -> Floats:
    """Return the largest β_i for which d + β_i (n_i − d) is within the Voronoi cell of d.

    `offsets` holds n_i − d for each document d and neighbour n_i. The paper uses bisection, but
    there is a closed form: the shift crosses the bisector of d and a training point t at
    β = ‖t − d‖² / (2 (n_i − d)·(t − d)). That is ½ for t = n_i, and can be less only for a t
    nearer than n_i, so only the neighbours need to be tested.
    """
    dot_products = offsets @ offsets.transpose(0, 2, 1)
    squared_distances = dot_products.diagonal(axis1=1, axis2=2)
    is_distinct = squared_distances > MIN_SQUARED_DISTANCE
    crossings = np.divide(
        squared_distances[:, None],
        2 * dot_products,
        out=np.full_like(dot_products, 0.5),
        where=(dot_products > 0) & is_distinct[:, None],
    )
    beta: Floats = crossings.min(axis=2) * is_distinct
    return beta


def compute_f1_by_threshold(labels: Labels, scores: Floats, thresholds: Floats) -> Floats:
    """Return the F1 of the prediction `scores` > t for each t in `thresholds`.

    One pass gives every confusion matrix. A call of `f1_score` per threshold would spend more
    time on input validation than the rest of the experiment takes.
    """
    _, false_positives, false_negatives, true_positives, descending_scores = (
        confusion_matrix_at_thresholds(labels, scores)
    )
    f1_scores = 2 * true_positives / (2 * true_positives + false_positives + false_negatives)
    # Index by the number of distinct scores above t. With none, nothing is positive and F1 is 0.
    indices = np.searchsorted(-descending_scores, -thresholds)
    f1_by_threshold: Floats = np.append(0, f1_scores)[indices]
    return f1_by_threshold


def _find_top_k(values: Floats, k: int) -> tuple[RowIndices, Floats]:
    """Return the columns and the values of the `k` largest in each row, in descending order.

    They lie within the `k` groups of columns that have the largest maxima. Selecting those groups
    first is several times faster than partitioning whole rows, which would dominate the run time.
    """
    row_count, group_count = len(values), values.shape[1] // _COLUMNS_PER_GROUP
    group_maxima = values.reshape(row_count, _COLUMNS_PER_GROUP, group_count).max(axis=1)
    top_groups = group_maxima.argpartition(-k, axis=1)[:, -k:]
    column_offsets = group_count * np.arange(_COLUMNS_PER_GROUP)[:, None]
    candidates = (top_groups[:, None] + column_offsets).reshape(row_count, -1)
    rows = np.arange(row_count)[:, None]
    columns = candidates[rows, np.argsort(-values[rows, candidates], axis=1)[:, :k]]
    return columns, values[rows, columns]
