"""Fits the n-gram classifiers without pseudo-labels, so their errors differ from the student's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from strive_desktop.ranking.ngram_classifier import (
    FEATURE_COUNT,
    compute_length_scales,
    extract_ngram_features,
)
from strive_desktop.ranking.starter_classifiers import NamedArrays
from strive_desktop.ranking.tokens import END_ID, GAP_ID, HashedVocabulary, Offsets
from training.starter.samples import Sample

_L2_PENALTY = 1 / 3


def fit_ngram_classifiers(samples: Sequence[Sample], vocabulary: HashedVocabulary) -> NamedArrays:
    """Return the weights and bias of the "sentence" and the "document" classifier."""
    stream = vocabulary.encode_passages(sample.passage for sample in samples)
    token_ids = stream[stream != GAP_ID]
    features = extract_ngram_features(token_ids)
    line_offsets = np.append(0, np.flatnonzero(token_ids == END_ID) + 1)
    document_offsets = line_offsets[np.cumsum([0, *(len(s.passage.lines) for s in samples)])]
    line_labels = [label for s in samples for label in s.labels[: len(s.passage.lines)]]
    views = {
        "sentence": (line_offsets, np.array(line_labels, float)),
        "document": (document_offsets, np.array([sample.is_action for sample in samples], float)),
    }
    arrays = {}
    for view, (token_offsets, labels) in views.items():
        is_labelled = ~np.isnan(labels)
        # The bias is the weight of a constant column, so that it is regularised too.
        model = LogisticRegression(
            alpha=_L2_PENALTY, fit_intercept=False, solver="newton-cg", tol=1e-8
        )
        model.fit(_build_design_matrix(features, token_offsets)[is_labelled], labels[is_labelled])
        arrays[f"{view}.weights"] = model.coef_[0, :-1].astype(np.float16)
        arrays[f"{view}.bias"] = model.coef_[0, -1]
    return arrays


def _build_design_matrix(features: NDArray[np.uint32], token_offsets: Offsets) -> sparse.csr_array:
    """Return a row per text between `token_offsets`: its scaled feature counts, then a 1."""
    row_offsets = len(features) * token_offsets
    values = compute_length_scales(token_offsets).repeat(np.diff(row_offsets))
    text_count = len(token_offsets) - 1
    counts = sparse.csr_array(
        (values, features.T.ravel(), row_offsets), (text_count, FEATURE_COUNT)
    )
    counts.sum_duplicates()
    return sparse.hstack([counts, np.ones((text_count, 1))], format="csr")
