"""Samples, stacks and scales training rows."""

from collections.abc import Iterable

import numpy as np

from strive_desktop.qa.arrays import Floats, Integers, Mask
from strive_desktop.qa.classifiers import ClippingScaler

type TrainingRows = tuple[Floats, Floats | Mask, Floats]  # features, targets in [0, 1], weights


def sample_rows(
    importance: Floats | Integers, size: float, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """Sample about `size` rows by `importance`. Also return their inverse probabilities."""
    probabilities = np.minimum(importance / importance.sum() * size, 1)
    rows = np.flatnonzero(rng.random(len(probabilities)) < probabilities)
    return rows, 1 / probabilities[rows]


def stack_rows(parts: Iterable[TrainingRows]) -> list[Floats]:
    return [np.concatenate(column, dtype=np.float32) for column in zip(*parts, strict=True)]


def fit_scaler(features: Floats) -> ClippingScaler:
    deviations = features.std(axis=0, dtype=float)
    # An infinite scale zeroes a feature that was constant in training, whose weights are arbitrary.
    scale = np.where(deviations > 1e-6, deviations, np.inf)
    return ClippingScaler(features.mean(axis=0, dtype=float), scale)
