"""Evaluation metrics that scikit-learn does not provide."""

import numpy as np
from numpy.typing import ArrayLike


def compute_calibration_error(
    labels: ArrayLike, probabilities: ArrayLike, bin_count: int = 10
) -> float:
    """Return the expected calibration error of `probabilities` over equal-width bins.

    This is the mean absolute difference between a bin's mean probability and its fraction of
    positive `labels`, weighted by the size of the bin.
    """
    predicted = np.asarray(probabilities, dtype=np.float64)
    bin_indices = np.minimum((predicted * bin_count).astype(int), bin_count - 1)
    residual_sums = np.bincount(bin_indices, predicted - np.asarray(labels, dtype=bool))
    return float(np.abs(residual_sums).sum() / len(predicted))


def compute_rra(auc: float, baseline_auc: float) -> float:
    """Return the relative residual area (RRA), which is below 1 if `auc` exceeds the baseline.

    Return NaN if `baseline_auc` is 1, which leaves no residual area.
    """
    return (1 - auc) / (1 - baseline_auc) if baseline_auc < 1 else float("nan")
