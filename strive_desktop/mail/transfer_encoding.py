"""Content-Transfer-Encoding decoding by `email`, after removing the input that it misreads."""

import email.message
import re
import string
from collections.abc import Iterator

IDENTITY_ENCODINGS = ("", "7bit", "8bit", "binary")

# RFC 2045 section 6.7 allows whitespace after a soft line break. A run of "=" is a rule instead.
_PADDED_SOFT_BREAK = re.compile(rb"=(?<!==)[ \t]++(?=\r?\n|\Z)")

_BASE64_ALPHABET = f"{string.ascii_letters}{string.digits}+/=".encode()
_NON_BASE64_BYTES = bytes(byte for byte in range(256) if byte not in _BASE64_ALPHABET)
_DIGIT = rb"[A-Za-z0-9+/]"
_PADDED_GROUPS = rb"(?:%b{4})*+(?:%b{3}=|%b{2}==)" % (_DIGIT, _DIGIT, _DIGIT)
_LINE_END = rb"={0,2}+[ \t]*+(?:[\r\n]|\Z)\s*+"
_BASE64_LINES = re.compile(
    rb"\s*+(?:%b*+%b|(?:%b)++%b*+%b)*+" % (_DIGIT, _LINE_END, _PADDED_GROUPS, _DIGIT, _LINE_END)
)
# The last line of data, where a footer was appended without a line break.
_UNTERMINATED_LINE = re.compile(rb"(?:%b)++|(?:%b{4})++(?=--|__)" % (_PADDED_GROUPS, _DIGIT))
_LINE = re.compile(rb"[^\r\n]*+")
# Lines of a footer that are also valid base64: "Thanks", "MailScanner", "NOTICE", "2024".
_SINGLE_WORD = re.compile(rb"(?:[A-Z]?[a-z]{2,}+)++\d*+|[A-Z]{3,}+|\d{4,}+")
_BLOCK = re.compile(rb"[^=]++")
_MAX_FOOTER_WORD_BYTES = 64
_MIN_DIGITS_PER_STRAY_BYTE = 24


def decode_body(body: bytes, encoding: str) -> bytes:
    """Decode `body` from the lower-case transfer `encoding`. An unknown one leaves it as it is."""
    if encoding in IDENTITY_ENCODINGS:
        return body
    message = email.message.Message()
    message["content-transfer-encoding"] = encoding
    if encoding == "quoted-printable":
        return _decode_payload(message, _PADDED_SOFT_BREAK.sub(b"=", body))
    if encoding != "base64":
        return _decode_payload(message, body)
    # As one line, because `email` builds a list of all lines, which can be far larger than `body`.
    content = _decode_payload(message, body.replace(b"\n", b"").replace(b"\r", b""))
    if not message.defects:
        return content
    repaired = bytearray()
    for block in _split_base64_blocks(_strip_footer(body)):
        message.defects.clear()
        repaired += _decode_payload(message, block)
    return bytes(repaired)


def _decode_payload(message: email.message.Message, payload: bytes) -> bytes:
    message.set_payload(payload)
    content = message.get_payload(decode=True)
    assert isinstance(content, bytes)
    return content


def _split_base64_blocks(body: bytes) -> Iterator[bytes]:
    """Yield the separately padded blocks of `body`, without padding, which `email` restores."""
    digits = body.translate(None, _NON_BASE64_BYTES).rstrip(b"=")
    blocks = (match[0] for match in _BLOCK.finditer(digits)) if b"=" in digits else [digits]
    for block in blocks:
        # Truncated data can end in a lone digit, for which `email` returns the block undecoded.
        yield block[:-1] if len(block) % 4 == 1 else block


def _strip_footer(body: bytes) -> bytes:
    """Return the base64 `body` without the plain text that a mailing list or a gateway appended.

    A decoder ignores padding and punctuation, so it would turn the footer's letters into garbage.
    """
    end = 0
    while True:
        lines = _BASE64_LINES.match(body, end)
        assert lines  # the pattern matches the empty string
        end = lines.end()
        line = _LINE.match(body, end)
        assert line
        if last_line := _UNTERMINATED_LINE.match(body, end):
            if not body[:end].rstrip().endswith(b"="):
                return body[: last_line.end()]
            break
        if not _is_damaged_base64(line[0].rstrip()):
            break
        end = line.end()
    data = body[:end].strip()
    # Without any base64 line, no footer can be identified.
    return _strip_trailing_words(data, has_footer=end < len(body)) if data else body


def _is_damaged_base64(line: bytes) -> bool:
    """Return whether `line` is data with a few stray bytes, such as a relay's "!", and no URL."""
    stray_bytes = line.translate(None, _BASE64_ALPHABET)
    return (
        0 < len(stray_bytes) * _MIN_DIGITS_PER_STRAY_BYTE <= len(line) - line.count(b"=")
        and b":" not in stray_bytes
    )


def _strip_trailing_words(data: bytes, has_footer: bool) -> bytes:
    """Remove the one-word lines that start a footer from the end of `data`.

    Base64 can spell a word by chance, so they are kept wherever they can be its continuation.
    `has_footer` says whether other text followed them.
    """
    padded, _, tail = data.rpartition(b"=")
    is_incomplete = len(tail.translate(None, _NON_BASE64_BYTES)) % 4 != 0
    if padded and is_incomplete and has_footer and b"\n" not in tail.lstrip():
        return padded
    end = len(data)
    while (line_start := data.rfind(b"\n", max(0, len(data) - _MAX_FOOTER_WORD_BYTES), end)) >= 0:
        line = data[line_start:end].strip()
        if line and not _SINGLE_WORD.fullmatch(line):
            break
        end = line_start
    if end == len(data):
        return data
    head, words = data[:end].rstrip(), data[end:]
    if head.endswith(b"="):
        return head
    if is_incomplete and len(words.strip()) > 3:  # fewer digits can be an unpadded last group
        return head
    ends_in_short_line = len(head.rpartition(b"\n")[2]) < len(head.partition(b"\n")[0].rstrip())
    follows_blank_line = words.startswith((b"\n\n", b"\n\r\n"))
    return head if has_footer and (ends_in_short_line or follows_blank_line) else data
