"""Fits word vectors, by SVD of positive pointwise mutual information (PPMI), and frequencies."""

from collections import Counter
from collections.abc import Iterable
from itertools import batched

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from strive_desktop.qa.arrays import Integers
from strive_desktop.qa.lexicon import ChecksumTable, Lexicon, hash_words
from strive_desktop.qa.stemming import FUNCTION_STEMS, extract_stems
from strive_desktop.ranking.geometry import normalize_rows

_PASSAGE_WORDS = 150
_WINDOW_RADIUS_WORDS = 5


def fit_lexicon(texts: Iterable[str], vector_count: int = 14_000, dimensions: int = 64) -> Lexicon:
    passages = list(
        dict.fromkeys(  # boilerplate counts once
            passage
            for text in texts
            for passage in batched(extract_stems(text), _PASSAGE_WORDS, strict=False)
        )
    )
    frequencies = Counter(stem for passage in passages for stem in set(passage))
    stems = sorted(frequencies, key=lambda stem: (-frequencies[stem], stem))[: 2 * vector_count]
    log_frequencies = np.log([frequencies[stem] for stem in stems]) / np.log(len(passages))
    content_stems = [stem for stem in stems if stem.isalpha() and stem not in FUNCTION_STEMS]
    content_stems = content_stems[:vector_count]
    ppmi = _compute_ppmi(passages, content_stems)
    left_vectors, singular_values, _ = randomized_svd(ppmi, dimensions, random_state=0)
    vectors = normalize_rows(left_vectors * np.sqrt(singular_values))
    vectors = normalize_rows(vectors - vectors.mean(axis=0))
    return Lexicon(
        _build_table(content_stems, np.round(vectors * 40).astype(np.int8)),
        _build_table(stems, np.round(log_frequencies * 255).astype(np.uint8)[:, None]),
    )


def _build_table(stems: list[str], rows: Integers) -> ChecksumTable:
    """Index `rows` by the checksums of `stems`. On a collision, the first stem is kept."""
    keys, first_indices = np.unique(hash_words(stems), return_index=True)
    return ChecksumTable(keys, rows[first_indices])


def _compute_ppmi(passages: list[tuple[str, ...]], stems: list[str]) -> sparse.csr_array:
    word_ids = {stem: word_id for word_id, stem in enumerate(stems)}
    tokens = np.array(
        [word_ids[stem] for passage in passages for stem in passage if stem in word_ids]
    )
    counts = sparse.csr_array((len(stems), len(stems)), dtype=np.float32)
    for offset in range(1, _WINDOW_RADIUS_WORDS + 1):
        ones = np.ones(len(tokens) - offset, dtype=np.float32)
        counts += sparse.csr_array((ones, (tokens[:-offset], tokens[offset:])), shape=counts.shape)
    matrix = (counts + counts.T).tocoo()
    totals = matrix.sum(axis=1)
    # Context distribution smoothing, without which rare words would dominate.
    context_probabilities = totals**0.75 / (totals**0.75).sum()
    ratios = matrix.data / totals[matrix.row] / context_probabilities[matrix.col]
    matrix.data = np.log(ratios).clip(min=0)
    matrix.eliminate_zeros()
    return matrix.tocsr()
