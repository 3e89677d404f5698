"""The candidate sentences of an answer, indexed as arrays of word IDs."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from strive_desktop.qa.arrays import Floats, Integers, Mask
from strive_desktop.qa.lexicon import hash_bigrams, hash_words
from strive_desktop.qa.stemming import FUNCTION_STEMS, extract_stems

WHOLE_THREAD_WORDS = 1e8  # a window size that covers any thread


class CandidateSentence(NamedTuple):
    text: str
    message_id: int
    thread_id: int
    sender: str
    subject: str
    timestamp: float


class CandidatePool:
    """At least one sentence, grouped by thread and in reading order within each thread.

    A row is an index into `sentences`, and a word ID is an index into `vocabulary`.
    """

    def __init__(self, sentences: Sequence[CandidateSentence]) -> None:
        self.sentences = sentences
        self.stems = [extract_stems(sentence.text) for sentence in sentences]
        self.token_counts = np.array([len(stems) for stems in self.stems])
        # The length limit of an answer counts whitespace-separated words, not tokens.
        self.word_counts = np.array([len(sentence.text.split()) for sentence in sentences])
        self.message_indices = _number_runs([sentence.message_id for sentence in sentences])
        self.thread_indices = _number_runs([sentence.thread_id for sentence in sentences])
        self.is_earliest_copy = _mask_earliest_copies(
            self.stems, [sentence.timestamp for sentence in sentences]
        )

        tokens = list(chain.from_iterable(self.stems))
        self.vocabulary = {stem: word_id for word_id, stem in enumerate(dict.fromkeys(tokens))}
        self.word_keys = hash_words(self.vocabulary)
        self.is_content_word = ~self.mask_vocabulary(FUNCTION_STEMS)
        self.token_ids = np.array([self.vocabulary[stem] for stem in tokens], dtype=int)
        self.token_rows = np.repeat(np.arange(len(sentences)), self.token_counts)

        # `bigram_ids` and `bigram_rows` have an element for each occurrence of a bigram. The other
        # arrays have one for each distinct bigram.
        is_same_sentence = self.token_rows[:-1] == self.token_rows[1:]
        codes = (self.token_ids[:-1] * len(self.vocabulary) + self.token_ids[1:])[is_same_sentence]
        distinct_codes, self.bigram_ids = np.unique(codes, return_inverse=True)
        self.bigram_rows = self.token_rows[1:][is_same_sentence]
        self.first_word_ids, self.second_word_ids = np.divmod(distinct_codes, len(self.vocabulary))
        self.bigram_keys = hash_bigrams(
            self.word_keys[self.first_word_ids], self.word_keys[self.second_word_ids]
        )

        # Each sentence's centre, in tokens. The offset keeps every window inside one thread.
        thread_offsets = self.thread_indices * 2 * WHOLE_THREAD_WORDS
        self._positions = self.token_counts.cumsum() - self.token_counts / 2 + thread_offsets

    def __len__(self) -> int:
        return len(self.sentences)

    def mask_vocabulary(self, stems: Iterable[str]) -> Mask:
        """Return, for each word of the vocabulary, whether it is in `stems`."""
        mask = np.zeros(len(self.vocabulary), dtype=bool)
        mask[[self.vocabulary[stem] for stem in stems if stem in self.vocabulary]] = True
        return mask

    def sum_over_words(self, word_values: Floats | Mask) -> Floats:
        """Return each sentence's sum of `word_values`, which is indexed by word ID."""
        return _sum_groups(self.token_rows, word_values[self.token_ids], len(self))

    def average_over_words(self, word_values: Floats | Mask) -> Floats:
        return np.asarray(self.sum_over_words(word_values) / np.maximum(self.token_counts, 1))

    def sum_over_bigrams(self, bigram_values: Floats | Mask) -> Floats:
        """Return each sentence's sum of `bigram_values`, which is indexed by bigram ID."""
        return _sum_groups(self.bigram_rows, bigram_values[self.bigram_ids], len(self))

    def count_words(self, sentence_weights: Floats) -> Floats:
        """Return each word's occurrence count, weighted by `sentence_weights`."""
        return _sum_groups(self.token_ids, sentence_weights[self.token_rows], len(self.vocabulary))

    def count_bigrams(self, sentence_weights: Floats) -> Floats:
        """Return each bigram's occurrence count, weighted by `sentence_weights`."""
        weights = sentence_weights[self.bigram_rows]
        return _sum_groups(self.bigram_ids, weights, len(self.bigram_keys))

    def sum_window(
        self, values: Floats | Integers, words_before: float, words_after: float
    ) -> Floats:
        """Sum `values` over a window around each sentence, within the sentence's thread."""
        starts = np.searchsorted(self._positions, self._positions - words_before, side="left")
        ends = np.searchsorted(self._positions, self._positions + words_after, side="right")
        return _sum_ranges(values, starts, ends)

    def sum_message(self, values: Floats | Integers, offset: int = 0) -> Floats:
        """Sum `values` over each sentence's message, or the one `offset` later in its thread."""
        positions = self.message_indices + self.thread_indices * (abs(offset) + 1)
        starts = np.searchsorted(positions, positions + offset, side="left")
        ends = np.searchsorted(positions, positions + offset, side="right")
        return _sum_ranges(values, starts, ends)


def _mask_earliest_copies(sentences: list[list[str]], timestamps: list[float]) -> Mask:
    newest_first = np.argsort(timestamps, kind="stable")[::-1]
    earliest_rows = {tuple(sentences[row]): row for row in newest_first}
    return np.isin(np.arange(len(sentences)), list(earliest_rows.values()))


def _number_runs(values: Sequence[int]) -> Integers:
    """Return the index of the run of equal `values` that each element belongs to."""
    return np.cumsum(np.diff(values, prepend=values[0]) != 0)


def _sum_groups(groups: Integers, values: Floats | Mask, group_count: int) -> Floats:
    return np.bincount(groups, values, group_count).astype(float)


def _sum_ranges(values: Floats | Integers, starts: Integers, ends: Integers) -> Floats:
    zero_row = np.zeros((1, *values.shape[1:]))
    prefix_sums = np.concatenate([zero_row, values.cumsum(axis=0, dtype=float)])
    sums: Floats = prefix_sums[ends] - prefix_sums[starts]
    return sums
