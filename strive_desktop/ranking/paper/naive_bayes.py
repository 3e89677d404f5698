"""Section 3.3: the smoothing that NB and MBNB share, and four of their six indicators."""

import numpy as np

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.paper.features import Labels
from strive_desktop.ranking.paper.locality import (
    compute_expectation,
    compute_reversal_rate,
    normalize_weights,
)


def compute_laplace_log_odds(labels: Labels) -> float:
    """Return the log-odds of the Laplace m-estimate of the class probability in `labels`."""
    return float(np.log((labels.sum() + 1) / ((~labels).sum() + 1)))


def compute_bayesian_estimate(
    occurrences: Floats, trial_count: float, word_prior: Floats, m: int
) -> Floats:
    """Return P(word | class), smoothed with `m` pseudo-trials that follow `word_prior`."""
    return (occurrences + m * word_prior) / (trial_count + m)


def compute_deletion_indicators(
    counts: Floats, weights: Floats, log_odds: Floats
) -> dict[str, Floats]:
    """Return statistics of the change in `log_odds` when one occurrence in `counts` is deleted.

    Absent features are excluded. With them, the indicators would be nearly constant across
    documents, and would only identify the fold whose model produced them.
    """
    delta, changes = normalize_weights(counts), np.where(counts > 0, -weights, 0)
    return {
        "mean absolute change": compute_expectation(delta, np.abs(changes)),
        "max increase": changes.max(axis=1, initial=0),
        "max decrease": -changes.min(axis=1, initial=0),
        "reversal rate": compute_reversal_rate(delta, changes, log_odds),
    }
