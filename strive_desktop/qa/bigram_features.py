"""Features for predicting which bigrams of a pool occur in a reference answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from strive_desktop.qa.arrays import Floats, scale_by_max
from strive_desktop.qa.lexicon import ChecksumTable, hash_bigrams, hash_words
from strive_desktop.qa.matches import TermMatches
from strive_desktop.ranking.serialization import serialize_as


@dataclass(frozen=True)
class ReferenceCounts:
    """Occurrence counts of each word and bigram over the training questions.

    A row counts the questions that have it in their reference answer, in their relevant passage,
    and in both.
    """

    words: ChecksumTable
    bigrams: ChecksumTable = serialize_as("pairs")


def compute_bigram_features(
    matches: TermMatches, relevance: Floats, reference_counts: ReferenceCounts
) -> Floats:
    """Return a feature row for each distinct bigram of the pool."""
    pool, question = matches.pool, matches.question
    question_keys = hash_words(question.stems)
    weightings = _compute_sentence_weightings(matches, relevance)
    word_features = np.column_stack(
        [
            *_compute_count_features(reference_counts.words[pool.word_keys]),
            *(_compute_smoothed_log(pool.count_words(weights)) for weights in weightings),
            pool.mask_vocabulary(question.stems),
            matches.cosines.max(axis=1, initial=0),
            matches.word_idf,
            pool.is_content_word,
        ]
    )
    bigram_count = len(pool.bigram_keys)
    return np.column_stack(
        [
            *_compute_count_features(reference_counts.bigrams[pool.bigram_keys]),
            *(_compute_smoothed_log(pool.count_bigrams(weights)) for weights in weightings),
            np.isin(pool.bigram_keys, hash_bigrams(question_keys[:-1], question_keys[1:])),
            word_features[pool.first_word_ids],
            word_features[pool.second_word_ids],
            np.full(bigram_count, np.log1p(relevance @ pool.token_counts)),
            np.full(bigram_count, matches.sender_scores.max()),
            np.full(bigram_count, not question.terms),
        ]
    )


def _compute_sentence_weightings(matches: TermMatches, relevance: Floats) -> list[Floats]:
    """Return alternative sentence weights for counting the occurrences of a word or bigram."""
    pool = matches.pool
    matched_idf = (matches.exact_counts > 0) @ matches.term_idf
    return [
        np.ones(len(pool)),
        relevance,
        scale_by_max(relevance) ** 3,
        relevance * matches.sender_scores,
        relevance * scale_by_max(pool.sum_window(matched_idf, 20, 10)),
        relevance * pool.average_over_words(pool.is_content_word),
        relevance * np.minimum(pool.sum_message(pool.token_counts) / 150, 1),
    ]


def _compute_count_features(counts: Floats) -> Iterator[Floats]:
    """Yield the logs of `ReferenceCounts` rows, then the smoothed log P(answer | passage)."""
    answer_counts, passage_counts, joint_counts = counts.T
    yield from np.log1p([answer_counts, passage_counts, joint_counts])
    yield np.log((joint_counts + 0.1) / (passage_counts + 2))


def _compute_smoothed_log(counts: Floats) -> Floats:
    return np.asarray(np.log(counts + 0.01))
