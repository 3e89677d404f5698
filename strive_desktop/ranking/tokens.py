"""Converts a whole batch of text to token ids, once for all base classifiers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

type TokenIds = NDArray[np.uint16]
type Offsets = NDArray[np.intp]

END_ID = 0  # terminates a line
GAP_ID = 1  # pads the end of a passage
GAP_WIDTH = 7  # tokens; no classifier's receptive field extends further, so passages are isolated
ID_COUNT = 2**16
HASH_MULTIPLIER = np.uint32(
    2654435761
)  # 2³² divided by the golden ratio, for multiplicative hashing
_FIRST_WORD_ID = 2
_HASH_TABLE_SIZE = 2**21

# These bytes are invalid in UTF-8, so they cannot occur in encoded text.
_END_TOKEN, _GAP_TOKEN = b"\xfe", b"\xff"
_PUNCTUATION_TOKENS = b"?!.,:$%@("
_SEPARATORS = bytes(
    byte
    for byte in range(128)
    if not chr(byte).isalnum() and byte not in _PUNCTUATION_TOKENS + b"'"
)
_ASCII_NORMALIzATION = bytes.maketrans(
    (ascii_uppercase + digits).encode() + _SEPARATORS,
    ascii_lowercase.encode() + b"0" * len(digits) + b" " * len(_SEPARATORS),
)
_TYPOGRAPHY_TO_ASCII = str.maketrans("‘’ʼ“”„‐–—•·؟。", "'''\"\"\"---**?.")
_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]{1,64}")
_URL = re.compile(rb"https?://\S+")


class Passage(NamedTuple):
    """Text by one author. Its *lines* are the subject and then each sentence."""

    subject: str
    sentences: Sequence[str]

    @property
    def lines(self) -> list[str]:
        return [self.subject, *self.sentences]


def tokenize_text(text: str) -> list[bytes]:
    """Split `text` into lower-case words and punctuation.

    Accents are removed, each digit becomes "0" and each URL becomes "http".
    """
    return _split_tokens(_encode_text(text))


def _encode_text(text: str) -> bytes:
    if not text.isascii():
        text = _NON_ASCII_RUN.sub(lambda match: _fold_to_ascii(match[0]), text)
    return text.encode()


@lru_cache(maxsize=4096)
def _fold_to_ascii(run: str) -> str:
    """Return the ASCII equivalent of `run`, or else pad it so that "thanks🙏" yields "thanks"."""
    decomposed = unicodedata.normalize("NFKD", run.casefold()).translate(_TYPOGRAPHY_TO_ASCII)
    folded = "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf", "Cs"))
    return folded if folded.isascii() else f" {folded} "


def _split_tokens(text: bytes) -> list[bytes]:
    text = b" %b " % _URL.sub(b" http ", text).translate(_ASCII_NORMALIzATION)
    for byte in _PUNCTUATION_TOKENS:
        text = text.replace(b"%c" % byte, b" %c " % byte)
    return text.replace(b" '", b"  ").replace(b"' ", b"  ").split()


def compute_checksums(tokens: Sequence[bytes]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, tokens), np.uint32, len(tokens))


class HashedVocabulary:
    """Maps known words to ids below `size`, and hashes all other words to the remaining ids."""

    def __init__(self, checksums: NDArray[np.uint32]) -> None:
        """`checksums` has the CRC-32 of each token from `select_tokens`."""
        self.size = len(checksums)
        self._checksums = checksums
        self._hash_table = np.zeros(_HASH_TABLE_SIZE, np.uint16)
        self._hash_table[checksums % _HASH_TABLE_SIZE] = np.arange(self.size)

    @staticmethod
    def select_tokens(candidates: Iterable[bytes], max_size: int) -> list[bytes]:
        """Return the tokens in id order: the sentinels, then the non-colliding `candidates`."""
        tokens_by_slot: dict[int, bytes] = {}
        for token in (_END_TOKEN, _GAP_TOKEN, *candidates):
            tokens_by_slot.setdefault(crc32(token) % _HASH_TABLE_SIZE, token)
        return list(tokens_by_slot.values())[:max_size]

    def encode_tokens(self, tokens: Sequence[bytes]) -> TokenIds:
        checksums = compute_checksums(tokens)
        candidate_ids = self._hash_table[checksums % _HASH_TABLE_SIZE]
        is_known = self._checksums[candidate_ids] == checksums
        hashed_ids = self.size + checksums % (ID_COUNT - self.size)
        return np.where(is_known, candidate_ids, hashed_ids).astype(np.uint16)

    def encode_passages(self, passages: Iterable[Passage]) -> TokenIds:
        """Return one *stream*, with END_ID after each line and a gap after each of `passages`."""
        line_end = b" %b " % _END_TOKEN
        passage_end = line_end + b"%b " % _GAP_TOKEN * GAP_WIDTH
        texts = [line_end.join(map(_encode_text, p.lines)) + passage_end for p in passages]
        tokens = _split_tokens(b"".join(texts))
        stream = self.encode_tokens(tokens)
        # A word whose checksum collides with a sentinel's would shift all later lines.
        for index in np.flatnonzero(stream < _FIRST_WORD_ID).tolist():
            if tokens[index] not in (_END_TOKEN, _GAP_TOKEN):
                stream[index] = self.size
        return stream
