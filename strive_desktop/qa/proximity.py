"""Favours sentences near the question's terms in a short thread.

The answer in a short thread is usually next to the terms, whereas a long one needs a summary.
"""

from strive_desktop.qa.arrays import Floats, scale_by_max
from strive_desktop.qa.estimators import PoolEstimates

_HALF_STRENGTH_THREAD_WORDS = 800
_WINDOW_RADIUS_WORDS = 40


def compute_proximity_factors(estimates: PoolEstimates) -> Floats:
    """Return a score multiplier for each sentence. It tends to 1 as the top thread grows."""
    matches, pool = estimates.matches, estimates.matches.pool
    weights = matches.term_idf**2
    sentence_coverage = scale_by_max((matches.exact_counts > 0) @ weights)
    counts = pool.sum_window(matches.exact_counts, _WINDOW_RADIUS_WORDS, _WINDOW_RADIUS_WORDS)
    window_coverage = scale_by_max((counts + matches.in_subject > 0) @ weights)
    top_thread_index = pool.thread_indices[estimates.relevance.argmax()]
    thread_length = pool.token_counts[pool.thread_indices == top_thread_index].sum()
    strength = 1 / (1 + (thread_length / _HALF_STRENGTH_THREAD_WORDS) ** 2)
    factors: Floats = ((1 + 2 * sentence_coverage) * (0.1 + window_coverage**2)) ** strength
    return factors
