"""Short digests that identify message bytes and thread keys. Libraries store them."""

import hashlib


def compute_digest(data: bytes) -> int:
    """Return a signed 64-bit digest of `data`, which SQLite stores and compares as an integer."""
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)
