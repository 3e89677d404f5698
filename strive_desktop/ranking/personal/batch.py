"""Converts feature records to the arrays that all personal classifiers share."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.ranking.ensemble import RowIndices
from strive_desktop.ranking.feature_record import FeatureRecord
from strive_desktop.ranking.starter import Starter
from strive_desktop.ranking.tokens import END_ID, HASH_MULTIPLIER, ID_COUNT, TokenIds

type BoolArray = NDArray[np.bool_]

HEADER_FIELDS = ("sender", "list", "domain")

_MESSAGE_SKETCH_DIMENSIONS = 512
_SENTENCE_SKETCH_DIMENSIONS = 256


class RecordBatch:
    """Feature records in columnar form.

    Each public array has one row per message, unless its name refers to words or sentences.
    """

    def __init__(self, starter: Starter, records: Sequence[FeatureRecord]) -> None:
        self.records = records
        self.word_salience = _compute_word_salience(starter)
        self._is_delimiter = _build_delimiter_mask(starter)

        self.starter_inputs = _stack_rows(
            [record.inputs for record in records], len(starter.input_names)
        )
        self.starter_log_odds = starter.combiner.predict_log_odds(self.starter_inputs)
        vote_columns = [
            starter.input_names.index(name) for name in starter.classifiers.ensemble.members
        ]
        # One column per base classifier of the starter.
        self.starter_votes: BoolArray = self.starter_inputs[:, vote_columns] > 0
        self.topic_vectors = _stack_rows(
            [record.topic_vector for record in records], starter.word_topics.shape[1]
        )

        headers = np.array(
            [
                (record.sender_hash, record.mailing_list_hash, record.domain_hash, record.signals)
                for record in records
            ],
            np.int64,
        ).reshape(-1, 4)
        self.header_hashes = headers[:, :-1]  # in the order of HEADER_FIELDS; 0 if absent
        self.is_bulk_or_automatic: BoolArray = (
            headers[:, -1] & (HeaderSignal.BULK | HeaderSignal.AUTOMATIC) > 0
        )

        token_ids = [record.token_ids for record in records]
        self._token_ids = np.concatenate([np.zeros(0, np.uint16), *token_ids])
        self._token_rows = np.arange(len(records)).repeat([len(ids) for ids in token_ids])

    @classmethod
    def from_bytes(cls, starter: Starter, records: Sequence[bytes]) -> Self:
        return cls(starter, [FeatureRecord.from_bytes(data) for data in records])

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def postings(self) -> tuple[RowIndices, RowIndices]:
        """The inverted index: distinct (word id, message row) pairs, sorted by word id."""
        pairs = np.sort(self._token_ids.astype(np.int64) << 32 | self._token_rows)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return pairs >> 32, pairs & 0xFFFFFFFF

    @cached_property
    def _posting_offsets(self) -> RowIndices:
        return np.flatnonzero(np.diff(self.postings[0], prepend=-1))

    @cached_property
    def distinct_word_ids(self) -> RowIndices:
        """The batch's vocabulary, in ascending order."""
        return self.postings[0][self._posting_offsets]

    @cached_property
    def message_lengths(self) -> RowIndices:
        """The number of distinct words in each message."""
        return np.bincount(self.postings[1], minlength=len(self))

    def build_term_matrix(self, word_ids: RowIndices) -> Floats:
        """Return the binary document-term matrix whose columns are `word_ids`."""
        posting_word_ids, posting_rows = self.postings
        starts = np.searchsorted(posting_word_ids, word_ids)
        counts = np.searchsorted(posting_word_ids, word_ids, "right") - starts
        matches = np.arange(counts.sum()) + (starts - np.cumsum(counts) + counts).repeat(counts)
        matrix = np.zeros((len(self), len(word_ids)), np.float32)
        matrix[posting_rows[matches], np.arange(len(word_ids)).repeat(counts)] = 1
        return matrix

    def compute_document_frequencies(self, weights: Floats | BoolArray) -> Floats:
        """For each of `distinct_word_ids`, sum the `weights` of the messages that contain it."""
        return np.add.reduceat(weights.astype(np.float64)[self.postings[1]], self._posting_offsets)

    @cached_property
    def sentence_offsets(self) -> RowIndices:
        """The index of each message's first sentence, followed by the total sentence count."""
        return np.cumsum([0, *(len(record.sentence_log_odds) for record in self.records)])

    @cached_property
    def sentence_rows(self) -> RowIndices:
        """The message row of each sentence."""
        return np.arange(len(self)).repeat(np.diff(self.sentence_offsets))

    @cached_property
    def starter_sentence_log_odds(self) -> Floats:
        return np.concatenate([np.zeros(0), *(record.sentence_log_odds for record in self.records)])

    @cached_property
    def message_sketches(self) -> Floats:
        return self._compute_sketches(
            self._token_ids, self._token_rows, len(self), _MESSAGE_SKETCH_DIMENSIONS
        )

    def compute_sentence_sketches(self, sentence_indices: RowIndices) -> Floats:
        """Return a sketch for each of `sentence_indices`, which must be in ascending order."""
        is_line_end = self._token_ids == END_ID
        token_lines = np.cumsum(is_line_end) - is_line_end
        # The first line of each message is its subject.
        selected_lines = sentence_indices + self.sentence_rows[sentence_indices] + 1
        output_row_by_line = np.full(self.sentence_offsets[-1] + len(self), -1)
        output_row_by_line[selected_lines] = np.arange(len(sentence_indices))
        is_selected = output_row_by_line[token_lines] >= 0
        return self._compute_sketches(
            self._token_ids[is_selected],
            output_row_by_line[token_lines[is_selected]],
            len(sentence_indices),
            _SENTENCE_SKETCH_DIMENSIONS,
        )

    def _compute_sketches(
        self, token_ids: TokenIds, token_rows: RowIndices, row_count: int, dimensions: int
    ) -> Floats:
        """Return unit vectors made by signed feature hashing of unigrams and bigrams.

        The dot product of two sketches approximates the fraction of n-grams that the texts share.
        """
        unigrams, is_delimiter = token_ids.astype(np.uint32), self._is_delimiter[token_ids]
        # Every line ends in END, so the token that `roll` wraps around is a valid predecessor.
        bigrams = (np.roll(unigrams, 1) + 1) << 16 | unigrams
        hashes = np.concatenate([unigrams, bigrams]) * HASH_MULTIPLIER
        hashes = (hashes ^ hashes >> 15) * HASH_MULTIPLIER >> 16
        buckets = np.tile(token_rows * dimensions, 2) + (hashes >> 1 & dimensions - 1)
        # N-grams that consist only of delimiters would make any two short texts similar.
        is_ignored = np.concatenate([is_delimiter, is_delimiter & np.roll(is_delimiter, 1)])
        signs = ((hashes & 1) - 0.5) * ~is_ignored
        sums = np.bincount(buckets, signs, row_count * dimensions).astype(np.float32)
        sketches = np.sign(sums).reshape(row_count, dimensions)
        sketches /= np.sqrt(np.maximum(np.einsum("ij,ij->i", sketches, sketches), 1))[:, None]
        return sketches


@cache
def _compute_word_salience(starter: Starter) -> Floats:
    """Return the norm of each word's topic vector, scaled to [0, 1] and indexed by word id.

    An out-of-vocabulary word is rare, so it gets the maximum.
    """
    norms = np.linalg.norm(starter.word_topics.astype(np.float32), axis=1)
    return np.pad(norms / norms.max(), (0, ID_COUNT - len(norms)), constant_values=1)


@cache
def _build_delimiter_mask(starter: Starter) -> BoolArray:
    """Return a mask, indexed by word id, of the tokens that only end a clause or a line."""
    punctuation_ids = starter.classifiers.vocabulary.encode_tokens([b".", b",", b"!"])
    return np.isin(np.arange(ID_COUNT), [END_ID, *punctuation_ids])


def _stack_rows(rows: Sequence[Floats], column_count: int) -> Floats:
    return np.array(rows, np.float32).reshape(-1, column_count)
