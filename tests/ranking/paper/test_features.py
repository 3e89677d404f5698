import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from strive_desktop.ranking.document import Document
from strive_desktop.ranking.paper.features import (
    ChiSquaredSelector,
    compute_chi_squared,
    find_unique_rows,
)
from strive_desktop.ranking.paper.ngrams import NgramVocabulary


@given(*[st.integers(1, 500)] * 4)
def test_chi_squared_matches_scipy(a, b, c, d):
    labels = np.repeat([True, False], [a + c, b + d])
    expected = chi2_contingency([[a, b], [c, d]], correction=False).statistic
    actual = compute_chi_squared(np.array([a], float), np.array([b], float), labels)
    assert actual == pytest.approx(expected)


def test_selector_keeps_top_300_training_features_in_descending_order():
    documents = [Document([f"w{index} {'kindly' * (index % 2)}"]) for index in range(500)]
    vocabulary = NgramVocabulary(documents)
    counts = vocabulary.count_ngrams(documents).by_sentence
    labels = np.arange(400) % 2 == 1
    selector = ChiSquaredSelector.fit(counts[:400], labels, vocabulary.feature_pools["words"])
    vectors = selector.transform(counts)
    assert vectors.counts.shape == (500, 300)
    assert vectors.counts[:, 0].tolist() == [0, 1] * 250
    assert not vectors.counts[400:, 1:].any()
    idf = np.log([401 / 200, 401 / 1])
    two_feature_row = vectors.tfidf[vectors.counts.sum(axis=1).argmax()]
    assert two_feature_row[two_feature_row > 0] == pytest.approx(idf / np.linalg.norm(idf))


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_unique_rows_and_inverse_reconstruct_the_matrix(rows):
    matrix = np.array(rows, dtype=np.float32)
    unique_rows, inverse = find_unique_rows(matrix)
    assert len(unique_rows) == len(set(rows))
    assert np.array_equal(matrix[unique_rows][inverse], matrix)
