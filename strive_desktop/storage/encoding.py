"""Encodings of values for columns and query parameters."""

import json
from array import array
from collections.abc import Iterable, Iterator
from itertools import batched, chain

# SQL membership test for a parameter made by `encode_list`. Unlike "IN (?, ?)", it has no limit.
IN_LIST = "IN (SELECT value FROM json_each(?))"
NOW = "CAST(strftime('%s', 'now') AS INTEGER)"

encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode_list(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))  # ASCII, because user input can contain lone surrogates


def pack_tuples(tuples: Iterable[Iterable[int]]) -> bytes:
    return array("I", chain.from_iterable(tuples)).tobytes()


def unpack_tuples(data: bytes, width: int) -> Iterator[tuple[int, ...]]:
    return batched(array("I", data), width, strict=True)
