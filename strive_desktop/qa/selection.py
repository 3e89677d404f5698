"""Greedy selection of scored sentences under a length limit, without redundancy."""

import numpy as np

from strive_desktop.qa.arrays import Floats
from strive_desktop.qa.candidates import CandidatePool

# A sentence is redundant once this fraction of its bigrams is in the answer.
_REDUNDANCY_THRESHOLD = 0.6


def select_sentences(
    pool: CandidatePool, scores: Floats, bigram_weights: Floats, max_words: int
) -> list[int]:
    """Return rows of `pool` with at most `max_words` in all, grouped by thread, best thread first.

    Each step takes the highest of `scores`, discounted by the fraction of the sentence's
    `bigram_weights` that the answer already has. A sentence that scores zero is never selected.
    """
    total_weights = np.maximum(pool.sum_over_bigrams(bigram_weights), 1e-12)
    redundancy_limits = _REDUNDANCY_THRESHOLD * np.maximum(pool.token_counts - 1, 1)
    is_bigram_used = np.zeros(len(bigram_weights), dtype=bool)
    is_available = pool.is_earliest_copy & (scores > 0)
    remaining_words = max_words
    selected_rows: list[int] = []
    while (is_available := is_available & (pool.word_counts <= remaining_words)).any():
        novelty = 1 - pool.sum_over_bigrams(bigram_weights * is_bigram_used) / total_weights
        best_row = int(np.where(is_available, scores * novelty, -1).argmax())
        selected_rows.append(best_row)
        remaining_words -= int(pool.word_counts[best_row])
        is_bigram_used[pool.bigram_ids[pool.bigram_rows == best_row]] = True
        is_available &= pool.sum_over_bigrams(is_bigram_used) < redundancy_limits
        is_available[best_row] = False
    order = [pool.thread_indices[row] for row in selected_rows]
    return sorted(selected_rows, key=lambda row: (order.index(pool.thread_indices[row]), row))
