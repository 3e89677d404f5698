"""Section 2.3: statistics under Δ, the locality distribution of points z near a document x.

Arrays have one row per document and one column per z: `delta` holds P_Δ(z), and `changes` holds
λ(z) − λ(x). If a document has no z, its row of `delta` is zero, and so is every statistic.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.ensemble import ClassifierOutput, concatenate_outputs

MIN_SQUARED_DISTANCE = 1e-5  # a smaller value is float32 rounding error, and counts as zero
BLOCK_ROWS = 64  # keeps a matrix of documents by training points within the CPU cache


def normalize_weights(weights: Floats) -> Floats:
    """Return the Δ that is proportional to `weights` in each row."""
    totals = weights.sum(axis=1, keepdims=True)
    delta: Floats = weights / np.where(totals > 0, totals, 1)
    return delta


def compute_expectation(delta: Floats, values: Floats | NDArray[np.bool_]) -> Floats:
    """Return E_Δ[`values`]."""
    expectation: Floats = (delta * values).sum(axis=1)
    return expectation


def compute_standard_deviation(delta: Floats, values: Floats) -> Floats:
    """Return Var_Δ^½[`values`]."""
    residuals = values - compute_expectation(delta, values)[:, None]
    return np.sqrt(compute_expectation(delta, residuals**2))


def compute_sensitivity_indicators(delta: Floats, changes: Floats) -> dict[str, Floats]:
    """Return E_Δ[λ(z) − λ(x)] and Var_Δ^½[λ(z) − λ(x)], which every base classifier reports."""
    return {
        "mean change": compute_expectation(delta, changes),
        "change deviation": compute_standard_deviation(delta, changes),
    }


def compute_reversal_rate(delta: Floats, changes: Floats, log_odds: Floats) -> Floats:
    """Return P_Δ(the predicted class of z differs from that of x), where `log_odds` is λ(x)."""
    lambda_x = log_odds[:, None]
    return compute_expectation(delta, (lambda_x + changes > 0) != (lambda_x > 0))


def predict_in_blocks(
    predict_block: Callable[[Floats], ClassifierOutput], points: Floats
) -> ClassifierOutput:
    """Apply `predict_block` to `BLOCK_ROWS` of `points` at a time, and concatenate the outputs."""
    starts = range(0, len(points), BLOCK_ROWS)
    return concatenate_outputs(
        [predict_block(points[start : start + BLOCK_ROWS]) for start in starts]
    )
