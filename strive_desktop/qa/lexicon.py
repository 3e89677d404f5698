"""Word vectors and document frequencies. Words are stored only as checksums."""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from strive_desktop.qa.arrays import Floats, Integers
from strive_desktop.ranking.geometry import normalize_rows
from strive_desktop.ranking.serialization import serialize_as
from strive_desktop.ranking.tokens import HASH_MULTIPLIER


def hash_words(stems: Iterable[str]) -> Integers:
    return np.array([crc32(stem.encode()) for stem in stems], dtype=np.uint32)


def hash_bigrams(first_keys: Integers, second_keys: Integers) -> Integers:
    return first_keys * HASH_MULTIPLIER + second_keys


@dataclass(frozen=True)
class ChecksumTable:
    keys: Integers  # sorted
    rows: Integers

    def __getitem__(self, keys: Integers) -> Floats:
        """Return a row for each of `keys`: zeros for a key that is not in the table."""
        indices = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        rows: Floats = self.rows[indices].astype(float) * (self.keys[indices] == keys)[:, None]
        return rows


@dataclass(frozen=True)
class Lexicon:
    """Word statistics from unlabelled mail and meetings. The vectors replace WordNet."""

    vectors: ChecksumTable = serialize_as("directions")
    # 0 for an unknown word, 255 for one that is in every passage.
    log_frequencies: ChecksumTable = serialize_as("commonness")

    def get_unit_vectors(self, keys: Integers) -> Floats:
        return normalize_rows(self.vectors[keys])

    def get_idf(self, keys: Integers) -> Floats:
        """Return the inverse document frequency of each of `keys`, scaled to at most 1."""
        return 1 - self.log_frequencies[keys][:, 0] / 256
