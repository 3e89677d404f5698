"""Untrained sentence scorers, against which the trained systems are measured."""

import numpy as np

from strive_desktop.qa.arrays import Floats
from strive_desktop.qa.matches import TermMatches


def score_lead(matches: TermMatches) -> Floats:
    """Score sentences by position, which selects the lead sentences: the paper's baseline."""
    return 1 / np.arange(1.0, len(matches.pool) + 1)


def score_tf_idf(matches: TermMatches) -> Floats:
    """Return each sentence's TF-IDF cosine with the question terms, up to a constant factor."""
    pool = matches.pool
    vocabulary_size = len(pool.vocabulary)
    cells, counts = np.unique(
        pool.token_rows * vocabulary_size + pool.token_ids, return_counts=True
    )
    rows, word_ids = np.divmod(cells, vocabulary_size)
    idf = np.log((1 + len(pool)) / (1 + np.bincount(word_ids, minlength=vocabulary_size))) + 1
    query_vector = idf * pool.mask_vocabulary(term.stem for term in matches.question.terms)
    norms = np.sqrt(np.bincount(rows, (counts * idf[word_ids]) ** 2, len(pool)))
    cosines: Floats = pool.sum_over_words(query_vector * idf) / np.maximum(norms, 1)
    return cosines


def score_smoothed_tf_idf(matches: TermMatches) -> Floats:
    """Smooth the TF-IDF scores over neighbouring sentences, and favour longer sentences."""
    scores, pool = score_tf_idf(matches), matches.pool
    smoothed: Floats = (scores + pool.sum_window(scores, 60, 60) / 4) * np.log1p(pool.token_counts)
    return smoothed
