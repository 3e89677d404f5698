"""The "words" classifier: a linear model of the residuals that the group biases leave."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.ensemble import ClassifierOutput, RowIndices
from strive_desktop.ranking.personal.batch import RecordBatch
from strive_desktop.ranking.personal.label_statistics import LabelStatistics
from strive_desktop.ranking.tokens import ID_COUNT

_PRIOR_VARIANCE = 0.5  # of the Gaussian prior on each weight
_ITERATION_COUNT = 12
_HEADER_FEATURE_VALUE = 0.3  # a message's word features have a norm of about 1
_NORM_SMOOTHING = 10  # added to the squared norm, to limit the words of a very short message


@dataclass(frozen=True, eq=False)
class ResidualClassifier:
    """L2-regularised logistic regression on words and header hashes, with a per-message offset."""

    features: RowIndices
    weights: Floats

    @classmethod
    def fit(cls, statistics: LabelStatistics, log_odds: Floats) -> Self:
        """Fit by preconditioned gradient ascent, with the calibrated `log_odds` as the offset."""
        feature_ids, rows, values = _build_sparse_features(statistics.batch)
        distinct_ids, columns = np.unique(feature_ids, return_inverse=True)
        row_count = len(statistics.batch)
        offsets = statistics.calibrate_log_odds(log_odds)
        curvature = sigmoid(offsets) * sigmoid(-offsets) * statistics.training_mask
        # Step sizes are the inverse row sums of the Hessian, not its inverse diagonal, because all
        # the weights of a message are updated simultaneously.
        row_curvature = curvature * np.bincount(rows, values, row_count)
        step_sizes = 1 / (1 / _PRIOR_VARIANCE + np.bincount(columns, values * row_curvature[rows]))
        weights = np.zeros(len(distinct_ids))
        for _ in range(_ITERATION_COUNT):
            fitted_log_odds = offsets + np.bincount(rows, values * weights[columns], row_count)
            residuals = (statistics.labels - sigmoid(fitted_log_odds)) * statistics.training_mask
            gradient = np.bincount(columns, values * residuals[rows]) - weights / _PRIOR_VARIANCE
            weights += step_sizes * gradient
        return cls(distinct_ids, weights * statistics.representativeness)

    def predict(self, batch: RecordBatch) -> ClassifierOutput:
        dense_weights = np.zeros(2 * ID_COUNT)
        dense_weights[self.features] = self.weights
        feature_ids, rows, values = _build_sparse_features(batch)
        corrections = np.bincount(rows, values * dense_weights[feature_ids], len(batch))
        return ClassifierOutput(corrections.astype(float), {})


def _build_sparse_features(batch: RecordBatch) -> tuple[RowIndices, RowIndices, Floats]:
    """Return the feature matrix in coordinate format: feature ids, rows and values.

    Ids below `ID_COUNT` are words, and the others are header hashes.
    """
    word_ids, word_rows = batch.postings
    values = (1 + batch.word_salience[word_ids]) / 2
    values = values / np.sqrt(np.bincount(word_rows, values**2) + _NORM_SMOOTHING)[word_rows]
    header_rows, header_columns = np.nonzero(batch.header_hashes)
    header_ids = ID_COUNT + batch.header_hashes[header_rows, header_columns] % ID_COUNT
    return (
        np.append(word_ids, header_ids),
        np.append(word_rows, header_rows),
        np.append(values, np.full(len(header_ids), _HEADER_FEATURE_VALUE)),
    )
