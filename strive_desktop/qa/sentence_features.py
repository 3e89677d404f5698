"""The paper's sentence features (§2), in the paper's order, and BM25.

Each feature has a value for every sentence of the pool. The paper only names the features. Those
that need WordNet or a parser are approximated.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import groupby

import numpy as np

from strive_desktop.qa import rouge
from strive_desktop.qa.arrays import Floats, scale_by_max
from strive_desktop.qa.candidates import WHOLE_THREAD_WORDS, CandidatePool
from strive_desktop.qa.matches import TermMatches
from strive_desktop.qa.relevance_features import BM25_K1
from strive_desktop.qa.stemming import FUNCTION_STEMS, extract_stems
from strive_desktop.ranking.geometry import normalize_rows

_MIN_HYPERNYM_COSINE = 0.35
_BM25_B = 0.75

_NAMED_ENTITY_PATTERN = re.compile(r"(?<=\s)[A-Z]\w|\b\d")
_CUE_STEMS = extract_stems("""
    agree because conclude conclusion decide decision finally important must need overall plan
    propose reason recommend result should significant suggest summary therefore think
    """)


def compute_paper_features(matches: TermMatches) -> list[Floats]:
    """Return the feature columns, in the order that the shipped weights expect."""
    pool = matches.pool
    return [
        compute_ngram_overlap(matches, 1),
        compute_ngram_overlap(matches, 2),
        compute_lcs(matches),
        compute_wlcs(matches),
        compute_skip_bigram_overlap(matches),
        compute_basic_element_overlap(matches),
        compute_syntactic_tree_similarity(matches),
        compute_exact_word_overlap(matches),
        compute_synonym_overlap(matches),
        compute_hypernym_hyponym_overlap(matches),
        compute_gloss_overlap(matches),
        *compute_sentence_position(pool),
        compute_sentence_length(pool),
        *compute_named_entity_match(matches),
        compute_cue_word_match(pool),
        compute_title_match(pool),
    ]


def compute_ngram_overlap(matches: TermMatches, n: int) -> Floats:
    return _compute_ngram_recall(matches, partial(rouge.count_ngrams, n=n))


def compute_lcs(matches: TermMatches) -> Floats:
    """Return the Longest Common Subsequence with the question, over the question's length."""
    return _compute_subsequence_recall(matches, rouge.compute_lcs_length)


def compute_wlcs(matches: TermMatches) -> Floats:
    """Return the Weighted LCS with the question, over the question's length."""
    return _compute_subsequence_recall(matches, rouge.compute_wlcs_length)


def compute_skip_bigram_overlap(matches: TermMatches) -> Floats:
    return _compute_ngram_recall(matches, rouge.count_skip_bigrams)


def compute_exact_word_overlap(matches: TermMatches) -> Floats:
    return np.asarray((matches.exact_counts > 0).sum(axis=1) / max(len(matches.question.terms), 1))


def compute_synonym_overlap(matches: TermMatches) -> Floats:
    """Approximate synonyms by words whose vectors are very close to a term's."""
    matched_count = np.minimum(matches.synonym_counts, 1).sum(axis=1)
    return np.asarray(matched_count / max(len(matches.question.terms), 1))


def compute_hypernym_hyponym_overlap(matches: TermMatches) -> Floats:
    """Approximate hypernyms and hyponyms by words whose vectors are fairly close to a term's."""
    is_related = matches.cosines.max(axis=1, initial=0) > _MIN_HYPERNYM_COSINE
    return np.asarray(matches.pool.sum_over_words(is_related) / (matches.pool.token_counts + 1))


def compute_gloss_overlap(matches: TermMatches) -> Floats:
    """Approximate it by the IDF-weighted mean cosine of the words with the question's vector."""
    pool, question_vector = matches.pool, normalize_rows(matches.term_idf @ matches.term_vectors)
    weighted_cosines = matches.word_vectors @ question_vector * matches.word_idf
    return pool.sum_over_words(weighted_cosines) / (pool.sum_over_words(matches.word_idf) + 1)


def compute_basic_element_overlap(matches: TermMatches) -> Floats:
    """Approximate a Basic Element (BE), a head with its modifier, by adjacent content words."""
    return _compute_ngram_recall(matches, _count_basic_elements)


def compute_syntactic_tree_similarity(matches: TermMatches) -> Floats:
    """Approximate a shared subtree by a shared trigram."""
    return compute_ngram_overlap(matches, 3)


def compute_sentence_position(pool: CandidatePool) -> list[Floats]:
    """Return the reciprocal position in the message, a last-sentence flag, and thread position."""
    ones = np.ones(len(pool))
    indices = np.arange(len(pool)) - np.searchsorted(pool.message_indices, pool.message_indices)
    counts_before = pool.sum_window(ones, WHOLE_THREAD_WORDS, 0)
    counts_after = pool.sum_window(ones, 0, WHOLE_THREAD_WORDS)
    return [
        1 / (1 + indices),
        1.0 * (indices + 1 == pool.sum_message(ones)),
        counts_before / (counts_before + counts_after),
    ]


def compute_sentence_length(pool: CandidatePool) -> Floats:
    return np.asarray(np.log1p(pool.token_counts))


def compute_named_entity_match(matches: TermMatches) -> list[Floats]:
    """Return the log count of named entities, and the count of capitalised terms that match."""
    entity_counts = [len(_NAMED_ENTITY_PATTERN.findall(s.text)) for s in matches.pool.sentences]
    is_entity = np.array([term.is_capitalized for term in matches.question.terms], float)
    return [np.log1p(entity_counts), (matches.exact_counts > 0) @ is_entity]


def compute_cue_word_match(pool: CandidatePool) -> Floats:
    return np.log1p(pool.sum_over_words(pool.mask_vocabulary(_CUE_STEMS)))


def compute_title_match(pool: CandidatePool) -> Floats:
    """Return the smoothed fraction of the subject's content words that each sentence has."""
    subjects = [sentence.subject for sentence in pool.sentences]
    titles = {subject: set(extract_stems(subject)) - FUNCTION_STEMS for subject in set(subjects)}
    return np.array(
        [
            len(titles[subject].intersection(stems)) / (len(titles[subject]) + 1)
            for subject, stems in zip(subjects, pool.stems, strict=True)
        ]
    )


def compute_bm25(matches: TermMatches) -> Floats:
    """Return BM25 as a fraction of the pool's maximum. The paper does not use this feature."""
    counts, token_counts = matches.exact_counts, matches.pool.token_counts
    relative_lengths = token_counts / max(token_counts.mean(), 1)
    length_norms = BM25_K1 * (1 - _BM25_B + _BM25_B * relative_lengths)
    frequencies = (counts > 0).sum(axis=0)
    idf = np.log1p((len(token_counts) - frequencies + 0.5) / (frequencies + 0.5))
    return scale_by_max(counts / (counts + length_norms[:, None]) @ idf)


def _compute_ngram_recall(
    matches: TermMatches, count_ngrams: Callable[[Sequence[str]], rouge.NgramCounts]
) -> Floats:
    question_ngrams = count_ngrams(matches.question.stems)
    return _score_matching_sentences(
        matches, lambda stems: rouge.compute_overlap(count_ngrams(stems), question_ngrams).recall
    )


def _compute_subsequence_recall(
    matches: TermMatches, compute_length: Callable[[Sequence[str], Sequence[str]], float]
) -> Floats:
    question_stems = matches.question.stems

    @cache
    def compute_recall(collapsed_stems: tuple[str, ...]) -> float:
        return compute_length(collapsed_stems, question_stems) / len(question_stems)

    return _score_matching_sentences(
        matches, lambda stems: compute_recall(_collapse_unshared_runs(stems, question_stems))
    )


def _score_matching_sentences(
    matches: TermMatches, score_stems: Callable[[Sequence[str]], float]
) -> Floats:
    """Apply `score_stems` to the sentences that contain a question term. The others score 0.

    Sequence overlaps are slow, and uninformative for a sentence that shares only function words.
    """
    scores = np.zeros(len(matches.pool))
    rows = np.flatnonzero(matches.exact_counts.any(axis=1))
    scores[rows] = [score_stems(matches.pool.stems[row]) for row in rows]
    return scores


def _collapse_unshared_runs(stems: Sequence[str], question_stems: Sequence[str]) -> tuple[str, ...]:
    """Replace each run of `stems` outside `question_stems` by "". LCS and WLCS do not change."""
    runs = groupby(stems, question_stems.__contains__)
    return tuple(stem for is_shared, run in runs for stem in (run if is_shared else [""]))


def _count_basic_elements(stems: Sequence[str]) -> rouge.NgramCounts:
    """Count the bigrams of the content words of `stems`, in both orders."""
    content_stems = [stem for stem in stems if stem not in FUNCTION_STEMS]
    return rouge.count_ngrams(content_stems, 2) + rouge.count_ngrams(content_stems[::-1], 2)
