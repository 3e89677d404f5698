"""Vector normalisation for cosine similarity."""

import numpy as np

from strive_desktop.ranking.combiner import Floats


def normalize_rows(rows: Floats) -> Floats:
    """Scale each of `rows` to an L2 norm of 1. A row of zeros is unchanged."""
    norms = np.linalg.norm(rows, axis=-1, keepdims=True)
    normalized: Floats = rows / np.where(norms > 0, norms, 1)
    return normalized
