"""The message fingerprint. Annotations are keyed by it, so the hashed bytes must never change."""

import hashlib
import re
from collections.abc import Iterator

from strive_desktop.mail.headers import encode_raw_field
from strive_desktop.mail.mime import MimePart

_ADDRESS_DELIMITERS = bytes.maketrans(b"<>,;:\"'()", b" " * 9)
_ESCAPED_FROM = re.compile(rb"\n>++From(?=\s|\Z)")
_BLOCK_BYTES = 1 << 14
_WHITESPACE_EXCEPT_LF = b" \t\r\v\f"


def compute_fingerprint(message: MimePart) -> bytes:
    """Hash `message` so that copies match, whatever their storage format, flags or Message-ID."""
    get_field = message.fields.get
    date = _remove_whitespace(get_field("date", ""))
    header_values = (
        _normalize_addresses(get_field("from", "")),
        _normalize_addresses(f"{get_field('to', '')},{get_field('cc', '')}"),
        date,
        b"" if date else _remove_whitespace(get_field("message-id", "")),
        _remove_whitespace(get_field("subject", "")),
    )
    digest = hashlib.sha256(b"\n".join(header_values))
    for chunk in _iter_body_chunks(message):
        for block in _normalize_body(chunk.strip()):
            digest.update(block)
    return digest.digest()[:16]


def _iter_body_chunks(message: MimePart) -> Iterator[bytes]:
    """Yield the raw body without its external parts, which Apple Mail may not have downloaded."""
    start = message.start
    for part in message.walk() if message.children else ():
        if part.is_external and part.data is message.data and part.start > start:
            yield message.data[start : part.start]
            start = part.end
    yield message.data[start:]


def _normalize_body(body: bytes) -> Iterator[bytes]:
    """Yield `body` in blocks, with LF line endings and no trailing whitespace or mbox escapes."""
    start = 0
    while start < len(body):  # a list of all lines can take more memory than the message
        end = body.find(b"\n", start + _BLOCK_BYTES) + 1 or len(body)
        block = body[start:end]
        if any(byte in block for byte in _WHITESPACE_EXCEPT_LF):
            lines = b"\n".join([b"", *map(bytes.rstrip, block.splitlines())])
        else:  # such as base64, which is most of the bytes of current mail
            lines = b"\n" + block.removesuffix(b"\n")
        yield _ESCAPED_FROM.sub(b"\nFrom", lines) if b">From" in lines else lines
        start = end


def _remove_whitespace(value: str) -> bytes:
    return b"".join(encode_raw_field(value).split())


def _normalize_addresses(value: str) -> bytes:
    """Return the sorted words of `value` that contain "@", or all of them if none does."""
    words = encode_raw_field(value).lower().translate(_ADDRESS_DELIMITERS).split()
    return b" ".join(sorted({word for word in words if 0x40 in word} or words))
