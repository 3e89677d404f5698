"""Header parsing by regular expression, limited to the fields that Strive uses."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from functools import lru_cache

from strive_desktop.mail import limits
from strive_desktop.mail.charsets import decode_bytes

# Raw values by lower-case name: folded and encoded, with bytes over 127 as surrogate escapes.
type HeaderFields = dict[str, str]

PARSED_FIELDS = frozenset(
    """
    from sender to cc reply-to delivered-to x-original-to envelope-to subject date message-id
    references in-reply-to content-type content-transfer-encoding content-disposition
    list-id list-post list-unsubscribe mailing-list precedence auto-submitted return-path
    x-autoreply x-autorespond x-mailer feedback-id x-campaign x-campaignid x-campaign-id x-mc-user
    x-sg-eid x-mailgun-sid x-ses-outgoing x-sfmc-stack x-marketoid x-csa-complaints x-rpcampaign
    status x-status x-mozilla-status x-mozilla-status2 x-gmail-labels x-gm-thrid x-from
    x-apple-content-length
    """.split()  # noqa: SIM905
)
# An RFC 5322 comment, with at most one level of nesting.
COMMENT = re.compile(r"\((?:[^()]++|\([^()]*+\))*+\)")

_FIELD_NAME = rb"[!-9;-~]++[ \t]*+:"
_FIELD_START = re.compile(_FIELD_NAME)
_FIELD = re.compile(rb"(" + _FIELD_NAME + rb")[ \t]*+(.*+(?:\n[ \t].*+)*+)\n?")
_FIELD_LINES = re.compile(rb"(?:(?:" + _FIELD_NAME + rb"|[ \t]).*+\n?)*+")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_DISTINCTIVE_FIELD = re.compile(
    rb"(?im)^(from|to|cc|date|subject|message-id|received|return-path|delivered-to|mime-version"
    rb"|x-gm-thrid|x-mozilla-status) *:"
)
_TECHNICAL_FIELD = re.compile(rb"(?i)\n(?:content-type|mime-version|message-id|x-[a-z-]++):")
_ENCODED_WORD = r"=\?[!->@-~]*+\?[bBqQ]\?[ ->@-~]*+\?="
# The length of a run is bounded because `decode_header` takes quadratic time.
_ENCODED_WORD_RUN = re.compile(rf"{_ENCODED_WORD}(?: ?{_ENCODED_WORD}){{0,200}}+")
_BRACKETED_ID = re.compile(r"<([^<>]++)>")
_TOKEN = re.compile(r"""[\s"';]*+([^\s"';(]*+)""")
_MAX_TOKEN_FIELD_LENGTH = 1_000
_FIELD_NAME_BY_LABEL = {f"{name}:".encode(): name for name in PARSED_FIELDS}


def parse_header(data: bytes, start: int, end: int) -> tuple[HeaderFields, int]:
    """Return the fields of the message or part in `data[start:end]`, and its body offset."""
    header_end = _find_header_end(data, start, min(end, start + limits.MAX_HEADER_BYTES))
    if header_end - start >= limits.MAX_HEADER_BYTES:
        raise limits.build_size_error("The message's header", limits.MAX_HEADER_BYTES)
    fields: HeaderFields = {}
    for label, value in _FIELD.findall(data, start, header_end):
        if name := _FIELD_NAME_BY_LABEL.get(label.lower()):
            text = value.rstrip().decode("ascii", "surrogateescape")
            if fields.setdefault(name, text) is not text and name in ("to", "cc"):
                fields[name] += f", {text}"
    if data.startswith(b"\r\n", header_end, end):
        return fields, header_end + 2
    return fields, header_end + data.startswith(b"\n", header_end, end)


def _find_header_end(data: bytes, start: int, end: int) -> int:
    lines = _FIELD_LINES.match(data, start, end)
    assert lines  # the pattern matches the empty string
    header_end = lines.end()
    if header_end in (start, end) or data[header_end] in b"\r\n":
        return header_end
    # Either the blank line is missing, or a field was folded without indenting it.
    blank_line = _BLANK_LINE.search(data, header_end, end)
    if blank_line and _TECHNICAL_FIELD.search(data, header_end, blank_line.start()):
        return blank_line.start() + 1
    return header_end


def starts_with_field(data: bytes) -> bool:
    return _FIELD_START.match(data) is not None


def looks_like_mail(head: bytes) -> bool:
    """Return whether `head`, the start of a file, is a mail header, not just lines with colons."""
    if not starts_with_field(head):
        return False
    seen_names = set()
    blank_line = _BLANK_LINE.search(head)
    header_end = blank_line.start() if blank_line else len(head)
    for field in _DISTINCTIVE_FIELD.finditer(head, 0, header_end):
        seen_names.add(field[1].lower())
        if len(seen_names) == 2:
            return True
    return False


def encode_raw_field(value: str) -> bytes:
    return value.encode("ascii", "surrogateescape")


def decode_field(value: str, charset: str = "") -> str:
    """Unfold and decode the raw `value`. `charset` is the body's, used for unencoded bytes."""
    if not value.isascii() or "\x1b" in value or "\0" in value:
        value = decode_bytes(encode_raw_field(value), charset)
    value = " ".join(value.split())
    if "=?" in value:
        value = " ".join(_ENCODED_WORD_RUN.sub(_decode_encoded_words, value).split())
    return value


def _decode_encoded_words(match: re.Match[str]) -> str:
    try:
        chunks = decode_header(match[0])
    except HeaderParseError:
        return match[0]
    return "".join(decode_bytes(data, (label or "").partition("*")[0]) for data, label in chunks)


def parse_token(value: str) -> str:
    """Return the first token of `value` in lower case, without comments or quotes.

    The result is empty if the token is not ASCII.
    """
    return _parse_token(value[:_MAX_TOKEN_FIELD_LENGTH]) if value else ""


@lru_cache(maxsize=256)
def _parse_token(value: str) -> str:
    match = _TOKEN.match(COMMENT.sub(" ", value))
    return match[1].lower() if match and match[1].isascii() else ""


def parse_message_ids(value: str) -> list[str]:
    """Return the IDs in a Message-ID, References or In-Reply-To `value`, without brackets."""
    text = decode_field(value)
    if identifiers := _BRACKETED_ID.findall(text):
        return [identifier.replace(" ", "") for identifier in identifiers if identifier != " "]
    return [text] if text.strip("<>") and " " not in text else []
