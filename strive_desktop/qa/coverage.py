"""Decides whether a pool covers a question, and which of its sentences an answer may use."""

import numpy as np

from strive_desktop.qa.arrays import Floats, Mask, scale_by_max
from strive_desktop.qa.bigram_features import ReferenceCounts
from strive_desktop.qa.candidates import WHOLE_THREAD_WORDS, CandidatePool
from strive_desktop.qa.estimators import PoolEstimates
from strive_desktop.qa.lexicon import hash_words
from strive_desktop.qa.matches import TermMatches

_PASSAGE_RADIUS_WORDS = 400
_MIN_PRESENT_TO_MISSING_RATIO = 2.5  # of the weights of the question terms, in one passage

# Thresholds for a thread, as fractions of the best thread's value.
_MIN_RELATIVE_RELEVANCE = 0.1
_MIN_RELATIVE_COVERAGE = 0.5


def mask_eligible_sentences(estimates: PoolEstimates, reference_counts: ReferenceCounts) -> Mask:
    """Select the sentences of the relevant threads, or none if no passage covers the question."""
    matches, pool = estimates.matches, estimates.matches.pool
    if not matches.question.terms:
        return _mask_self_contained(pool)
    term_counts = matches.exact_counts + (matches.synonym_counts > 0.6)
    passage_counts = pool.sum_window(term_counts, _PASSAGE_RADIUS_WORDS, _PASSAGE_RADIUS_WORDS)
    is_present = passage_counts + matches.in_subject + matches.in_sender > 0
    if not _mask_covering_passages(matches, is_present, reference_counts).any():
        return np.zeros(len(pool), dtype=bool)

    coverage = _compute_relative_thread_max(pool, is_present @ matches.term_idf**2)
    is_covering = (coverage >= _MIN_RELATIVE_COVERAGE)[pool.thread_indices]
    relevance = _compute_relative_thread_max(pool, estimates.relevance * is_covering)
    is_relevant = (relevance >= _MIN_RELATIVE_RELEVANCE)[pool.thread_indices]
    return is_relevant & _mask_self_contained(pool)


def _compute_relative_thread_max(pool: CandidatePool, values: Floats) -> Floats:
    """Return each thread's maximum of `values`, as a fraction of the overall maximum."""
    _, first_rows = np.unique(pool.thread_indices, return_index=True)
    return scale_by_max(np.maximum.reduceat(values, first_rows))


def _mask_covering_passages(
    matches: TermMatches, is_present: Mask, reference_counts: ReferenceCounts
) -> Mask:
    """Select the sentences in whose passage the present terms outweigh the missing terms."""
    pool, terms, weights = matches.pool, matches.question.terms, matches.term_idf**2
    # Terms that co-occur, or that recur in a thread, are seldom chance matches.
    thread_counts = pool.sum_window(matches.exact_counts, WHOLE_THREAD_WORDS, WHOLE_THREAD_WORDS)
    recurrence = np.log(thread_counts.clip(min=1))
    present_weight = (is_present * (1 + 1.5 * recurrence)) @ weights * is_present.sum(axis=1)
    # A missing term counts less if it is often a paraphrase, such as "solution". A name is not.
    answer_counts, _, joint_counts = reference_counts.words[hash_words(t.stem for t in terms)].T
    verbatim_rates = (joint_counts + 0.5) / (answer_counts + 0.5)
    name_factors = [1 + term.is_capitalized for term in terms]
    missing_weight = ~is_present @ (weights * (verbatim_rates * name_factors))
    is_covering: Mask = present_weight > _MIN_PRESENT_TO_MISSING_RATIO * missing_weight
    return is_covering


def _mask_self_contained(pool: CandidatePool) -> Mask:
    """Exclude greetings, sign-off names and backchannels such as "Yeah, okay."."""
    has_full_stop = np.array([sentence.text.endswith(".") for sentence in pool.sentences])
    has_content_word = pool.sum_over_words(pool.is_content_word) > 0
    return np.asarray(((pool.token_counts > 2) | has_full_stop) & has_content_word)
