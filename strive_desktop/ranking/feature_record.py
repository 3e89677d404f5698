"""The starter's cached features of one document, from which it can be rescored without its text."""

import struct
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.ranking.tokens import TokenIds

# Three identity hashes, the signals, the forwarded count and the lengths of the first three arrays.
_HEADER = struct.Struct("<8I")


class FeatureRecord(NamedTuple):
    sender_hash: int  # this and the next two fields are results of `hash_identity`
    domain_hash: int
    mailing_list_hash: int
    signals: HeaderSignal
    forwarded_count: int
    inputs: NDArray[np.float32]  # the combiner's inputs, in the order of `Starter.input_names`
    sentence_log_odds: NDArray[np.float32]  # the network's output, after the forwarding penalty
    topic_vector: NDArray[np.float16]  # a unit vector, or zeros if the document has no known word
    token_ids: TokenIds  # the subject, then each sentence, each terminated by END_ID

    def to_bytes(self) -> bytes:
        arrays = self[5:]
        header = _HEADER.pack(*self[:5], *(len(array) for array in arrays[:-1]))
        return b"".join([header, *(array.tobytes() for array in arrays)])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        (
            sender_hash,
            domain_hash,
            mailing_list_hash,
            signals,
            forwarded_count,
            input_count,
            sentence_count,
            topic_dimensions,
        ) = _HEADER.unpack_from(data)
        floats = np.frombuffer(data, np.float32, input_count + sentence_count, _HEADER.size)
        topic_offset = _HEADER.size + floats.nbytes
        topic_vector = np.frombuffer(data, np.float16, topic_dimensions, topic_offset)
        token_ids = np.frombuffer(data, np.uint16, offset=topic_offset + topic_vector.nbytes)
        scalars = (
            sender_hash,
            domain_hash,
            mailing_list_hash,
            HeaderSignal(signals),
            forwarded_count,
        )
        return cls(*scalars, floats[:input_count], floats[input_count:], topic_vector, token_ids)


def hash_identity(name: str) -> int:
    """Return a case-insensitive hash of an address, domain or list `name`, and 0 for ""."""
    return crc32(name.lower().encode(errors="replace"))
