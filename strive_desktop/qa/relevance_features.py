"""Features for finding the passage of a conversation that is relevant to a question."""

from collections.abc import Iterator

import numpy as np

from strive_desktop.qa.arrays import Floats, scale_by_max
from strive_desktop.qa.candidates import CandidatePool
from strive_desktop.qa.matches import TermMatches
from strive_desktop.qa.rouge import count_ngrams

BM25_K1 = 1.2

# Words before and after a sentence. An answer tends to follow the words that introduce its topic.
_CONTEXT_WINDOWS = ((25, 25), (80, 80), (250, 250), (700, 700), (120, 0), (400, 0), (0, 150))
_LOCAL_WINDOWS = ((60, 40), (300, 150))
_FEEDBACK_WINDOWS = ((50, 50), (200, 200), (600, 600), (300, 0), (0, 300))
_PEAK_WINDOWS = (*_FEEDBACK_WINDOWS, (1000, 0), (0, 1000))


def compute_relevance_features(matches: TermMatches, term_weights: Floats) -> Floats:
    """Return a feature row for each sentence, given a weight for each question term."""
    pool = matches.pool
    weights = term_weights / np.maximum(term_weights.sum(), 1e-9)
    # A term in the subject counts once in its message, however many sentences that has.
    counts = matches.exact_counts + matches.in_subject / pool.sum_message(np.ones((len(pool), 1)))
    counts_with_synonyms = counts + matches.synonym_counts
    coverage = np.column_stack(
        [
            *(_saturate_counts(sums) @ weights for sums in _sum_contexts(pool, counts)),
            *(
                _saturate_counts(sums) @ weights
                for sums in _sum_local_contexts(pool, counts_with_synonyms)
            ),
            *map(_saturate_counts, _sum_local_contexts(pool, _count_question_bigrams(matches))),
            matches.in_subject @ weights,
            (pool.sum_message(matches.exact_counts) + matches.in_subject > 0) @ weights,
        ]
    )
    return np.column_stack(
        [
            coverage,
            scale_by_max(coverage),
            # The pool's best coverage by a sentence, a message and a window of 250 words.
            np.tile(coverage.max(axis=0)[[0, 2, 6]], (len(pool), 1)),
            *_compute_sender_features(matches),
            *_compute_structure_features(pool),
            np.full(len(pool), np.log1p(term_weights.sum())),
            np.full(len(pool), not matches.question.terms),
        ]
    )


def compute_feedback_features(matches: TermMatches, relevance: Floats) -> Floats:
    """Return pseudo-relevance feedback features from the first-pass `relevance`."""
    pool = matches.pool
    lengths = pool.token_counts + 1
    expansion_scores = _score_expansion_words(matches, relevance)
    window_lengths = [pool.sum_window(lengths, *window) for window in _FEEDBACK_WINDOWS]
    window_means = np.column_stack(
        [
            pool.sum_window(values, *window) / window_length
            for values in (relevance * lengths, expansion_scores)
            for window, window_length in zip(_FEEDBACK_WINDOWS, window_lengths, strict=True)
        ]
    )
    message_means = pool.sum_message(expansion_scores) / pool.sum_message(pool.token_counts + 5)
    is_peak = np.arange(len(pool)) == relevance.argmax()
    return np.column_stack(
        [
            np.log(relevance + 1e-4),
            scale_by_max(relevance),
            scale_by_max(window_means),
            scale_by_max(message_means),
            *(pool.sum_window(is_peak * 1.0, *window) for window in _PEAK_WINDOWS),
            np.full(len(pool), relevance.max()),
            np.full(len(pool), np.log1p(relevance @ pool.token_counts)),
        ]
    )


def _score_expansion_words(matches: TermMatches, relevance: Floats) -> Floats:
    """Score each sentence by its words that recur in relevant sentences and are rare elsewhere."""
    pool = matches.pool
    sentence_weights = scale_by_max(relevance) ** 2
    total_counts = pool.count_words(np.ones(len(pool)))
    expected_counts = total_counts * np.average(sentence_weights, weights=pool.token_counts + 1)
    excess_counts = (pool.count_words(sentence_weights) - expected_counts).clip(min=0)
    word_scores = excess_counts / (total_counts + 1) * (total_counts > 1) * pool.is_content_word
    return pool.sum_over_words(word_scores * matches.word_idf)


def _saturate_counts(counts: Floats) -> Floats:
    return counts / (counts + BM25_K1)


def _sum_contexts(pool: CandidatePool, counts: Floats) -> Iterator[Floats]:
    """Yield `counts` by sentence, by previous, same and next message, and by window."""
    yield counts
    yield from (pool.sum_message(counts, offset) for offset in (-1, 0, 1))
    yield from (pool.sum_window(counts, *window) for window in _CONTEXT_WINDOWS)


def _sum_local_contexts(pool: CandidatePool, counts: Floats) -> Iterator[Floats]:
    yield pool.sum_message(counts)
    yield from (pool.sum_window(counts, *window) for window in _LOCAL_WINDOWS)


def _count_question_bigrams(matches: TermMatches) -> Floats:
    """Return each sentence's count of the question's bigrams, weighting rare ones highest."""
    pool, question = matches.pool, matches.question
    question_bigrams = count_ngrams(question.stems, 2)
    is_in_question = pool.mask_vocabulary(question.stems)
    is_term = pool.mask_vocabulary(term.stem for term in question.terms)
    stems = list(pool.vocabulary)
    weights = np.zeros(len(pool.bigram_keys))
    has_question_words = is_in_question[pool.first_word_ids] & is_in_question[pool.second_word_ids]
    for bigram_id in np.flatnonzero(has_question_words):
        first_id, second_id = pool.first_word_ids[bigram_id], pool.second_word_ids[bigram_id]
        if (stems[first_id], stems[second_id]) in question_bigrams:
            weights[bigram_id] = (int(is_term[first_id]) + int(is_term[second_id])) ** 2 / 4
    return pool.sum_over_bigrams(weights / np.sqrt(pool.count_bigrams(np.ones(len(pool)))))


def _compute_sender_features(matches: TermMatches) -> Iterator[Floats]:
    """Yield how far the sender that the question names wrote each sentence and its context."""
    pool, sender_scores = matches.pool, matches.sender_scores
    yield sender_scores
    yield np.full(len(pool), sender_scores.max())
    for radius in (80, 300):
        sender_token_counts = pool.sum_window(sender_scores * pool.token_counts, radius, radius)
        yield sender_token_counts / pool.sum_window(pool.token_counts + 1, radius, radius)


def _compute_structure_features(pool: CandidatePool) -> Iterator[Floats]:
    """Yield the features that do not depend on the question."""
    is_question = np.array([s.text.endswith("?") for s in pool.sentences], dtype=float)
    lengths, content_counts = pool.token_counts, pool.sum_over_words(pool.is_content_word)
    yield np.log1p(lengths)
    yield np.log1p(pool.sum_message(lengths))
    yield np.log1p(pool.sum_message(is_question, -1))
    yield np.log1p(pool.sum_message(is_question))
    yield np.log1p(pool.sum_window(lengths, 500, 0))
    yield np.log1p(pool.sum_window(lengths, 0, 500))
    yield pool.sum_window(content_counts, 100, 100) / pool.sum_window(lengths + 1, 100, 100)
