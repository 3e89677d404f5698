"""Section 3.2: selection of the top features by the chi-squared statistic, and TF-IDF weighting."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.ensemble import RowIndices
from strive_desktop.ranking.geometry import normalize_rows
from strive_desktop.ranking.paper.ngrams import FeaturePool

type Labels = NDArray[np.bool_]  # true for an action item

_MAX_FEATURES = 300


class TermVectors(NamedTuple):
    """The input of a base classifier: one row per text, one column per selected feature."""

    counts: Floats
    tfidf: Floats  # L2-normalised

    def select_rows(self, rows: RowIndices) -> TermVectors:
        return TermVectors(self.counts[rows], self.tfidf[rows])


@dataclass(frozen=True)
class ChiSquaredSelector:
    columns: RowIndices  # in descending order of chi-squared
    idf: Floats

    @classmethod
    def fit(cls, counts: sparse.csr_array, labels: Labels, feature_pool: FeaturePool) -> Self:
        """Select the top columns of `feature_pool` among those that occur in `counts`."""
        presence = counts.sign().T
        positive_frequency = presence @ labels.astype(float)
        negative_frequency = presence @ (1.0 - labels)
        document_frequency = positive_frequency + negative_frequency
        candidates = np.flatnonzero(feature_pool & (document_frequency > 0))
        chi_squared = compute_chi_squared(
            positive_frequency[candidates], negative_frequency[candidates], labels
        )
        columns = candidates[np.argsort(-chi_squared, kind="stable")[:_MAX_FEATURES]]
        idf = np.log((len(labels) + 1) / document_frequency[columns])
        return cls(columns, idf.astype(np.float32))

    def transform(self, counts: sparse.csr_array) -> TermVectors:
        selected_counts = counts[:, self.columns].toarray()
        return TermVectors(selected_counts, normalize_rows(selected_counts * self.idf))


def compute_chi_squared(
    positive_frequency: Floats, negative_frequency: Floats, labels: Labels
) -> Floats:
    """Return Pearson's chi-squared statistic of each feature's 2 × 2 table of presence by class.

    The frequencies count the texts of each class that contain the feature. scikit-learn's `chi2`
    is another statistic, which omits the two cells for absence, and SciPy's `chi2_contingency`
    rejects the zero margin of a feature that occurs in every text.
    """
    total, positive_count = len(labels), int(labels.sum())
    negative_count = total - positive_count
    frequency = positive_frequency + negative_frequency
    determinant = positive_frequency * negative_count - negative_frequency * positive_count
    margin_product = frequency * (total - frequency) * positive_count * negative_count
    chi_squared: Floats = total * determinant**2 / np.maximum(margin_product, 1)
    return chi_squared


def find_unique_rows(matrix: Floats) -> tuple[RowIndices, RowIndices]:
    """Return the first index of each unique row of `matrix`, and the inverse, as in `np.unique`."""
    row_bytes = np.ascontiguousarray(matrix).view(f"V{matrix.shape[1] * matrix.itemsize}").ravel()
    _, unique_rows, inverse = np.unique(row_bytes, return_index=True, return_inverse=True)
    return unique_rows, inverse
