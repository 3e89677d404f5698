"""Array types and column scaling."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.combiner import Floats as Floats

type Integers = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]


def scale_by_max(values: Floats) -> Floats:
    """Divide each column of `values` by its maximum."""
    scaled: Floats = values / np.maximum(values.max(axis=0), 1e-9)
    return scaled
