"""The metaclassifier: a linear model over standardised inputs, with one row per example."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.floating[Any]]

_MAX_NEWTON_STEPS = 100
_CONVERGENCE_TOLERANCE = 1e-10
# A smaller standard deviation, relative to the mean, is rounding error in a constant input.
_MIN_RELATIVE_DEVIATION = 1e-6


def sigmoid(log_odds: ArrayLike) -> Floats:
    probability: Floats = np.exp(-np.logaddexp(0, -np.asarray(log_odds, dtype=np.float64)))
    return probability


@dataclass(frozen=True, eq=False)
class Combiner:
    mean: Floats
    scale: Floats
    weights: Floats
    bias: float

    @classmethod
    def create_untrained(cls, inputs: Floats) -> Self:
        """Return a combiner with zero weights that standardises the columns of `inputs`."""
        mean = inputs.mean(axis=0, dtype=np.float64)
        deviation = inputs.std(axis=0, dtype=np.float64)
        scale = np.where(deviation > _MIN_RELATIVE_DEVIATION * np.abs(mean), deviation, 1.0)
        return cls(mean, scale, np.zeros_like(mean), 0.0)

    @classmethod
    def fit(
        cls,
        inputs: Floats,
        labels: ArrayLike,
        sample_weights: ArrayLike = 1.0,
        shrinkage: ArrayLike = 1.0,
    ) -> Self:
        """Fit an L2-regularised logistic regression whose bias is almost unregularised."""
        return cls.create_untrained(inputs).refit(
            inputs, labels, sample_weights, shrinkage, bias_shrinkage=1e-3
        )

    def refit(
        self,
        inputs: Floats,
        labels: ArrayLike,
        sample_weights: ArrayLike = 1.0,
        shrinkage: ArrayLike = 1.0,
        bias_shrinkage: float = 1.0,
    ) -> Self:
        """Fit a logistic regression regularised toward this combiner, with its standardisation.

        `shrinkage` (a scalar, or one value per input) and `bias_shrinkage` are the precisions of
        Gaussian priors centred on the current coefficients. `labels` may therefore be empty, or
        hold a single class.
        """
        coefficients = _fit_logistic_regression(
            np.column_stack([self.standardize_inputs(inputs), np.ones(len(inputs))]),
            np.asarray(labels, dtype=np.float64),
            np.asarray(sample_weights, dtype=np.float64),
            prior_mean=np.append(self.weights, self.bias),
            precision=np.append(np.broadcast_to(shrinkage, self.weights.shape), bias_shrinkage),
        )
        return replace(self, weights=coefficients[:-1], bias=float(coefficients[-1]))

    def standardize_inputs(self, inputs: Floats) -> Floats:
        return (inputs - self.mean) / self.scale

    def compute_contributions(self, inputs: Floats) -> Floats:
        """Return what each of `inputs` adds to `bias`, the log-odds of the mean example."""
        return self.standardize_inputs(inputs) * self.weights

    def predict_log_odds(self, inputs: Floats) -> Floats:
        total: Floats = self.compute_contributions(inputs).sum(axis=-1) + self.bias
        return total

    def predict_probability(self, inputs: Floats) -> Floats:
        return sigmoid(self.predict_log_odds(inputs))


def _fit_logistic_regression(
    design: Floats, targets: Floats, sample_weights: Floats, prior_mean: Floats, precision: Floats
) -> Floats:
    """Return the maximum a posteriori coefficients, by Newton's method.

    scikit-learn's LogisticRegression has no prior mean, per-coefficient penalty or soft targets.
    """

    def compute_loss(coefficients: Floats) -> float:
        log_odds = design @ coefficients
        log_losses = sample_weights * (np.logaddexp(0, log_odds) - targets * log_odds)
        return float(log_losses.sum() + precision @ (coefficients - prior_mean) ** 2 / 2)

    coefficients = prior_mean
    for _ in range(_MAX_NEWTON_STEPS):
        p = sigmoid(design @ coefficients)
        prior_gradient = precision * (coefficients - prior_mean)
        gradient = design.T @ (sample_weights * (p - targets)) + prior_gradient
        hessian = (design.T * (sample_weights * p * (1 - p))) @ design + np.diag(precision)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < _CONVERGENCE_TOLERANCE:
            break
        # Backtracking line search: a full step overshoots from a confidently wrong start.
        current_loss = compute_loss(coefficients)
        while compute_loss(coefficients - step) > current_loss:
            step /= 2
        coefficients = coefficients - step
    return coefficients
