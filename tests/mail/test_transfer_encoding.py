import base64
import binascii
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.mail.transfer_encoding import decode_body
from tests.mail.samples import build_raw_message, parse_bytes

TEXT = ("Please return the keys to the Zürich office before the inspection. " * 3).encode()
FOOTERS = [
    b"-- \nSent to the tenants list\n",
    b"______________________________\nTenants mailing list\ntenants@example.org\n",
    b"==============================\nTo leave, reply with STOP\n",
    b"You receive this because you subscribed\n",
    b"https://lists.example.org/leave/0123456789abcdef0123456789abcdef0123456789abcdef\n",
    b"Thanks\nThe list owners\n",
    b"\nArchives\nhttps://example.org/a?id=12\n",
    b"Unsubscribe\n",
    "Liste gérée par l'équipe\n".encode(),
]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("footer", FOOTERS)
def test_footer_after_base64_is_dropped(footer, newline):
    for length in range(1, len(TEXT)):
        content = TEXT[:length]
        padded = base64.encodebytes(content)
        for body in (padded, base64.encodebytes(b"A") + padded):
            expected = content if body is padded else b"A" + content
            assert decode_body((body + footer).replace(b"\n", newline), "base64") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"S2V5cw\n-- \nA footer\n", b"Keys"),
        (b"S2V5cw==-- \nA footer\n", b"Keys"),
        (b"S2V5______\nA footer\n", b"Key"),
        (b"S2V5cw==\nHelp\n", b"Keys"),
        (b"S2V5cw==\nQ3\nA footer\n", b"Keys"),
        (b"S2V5cw==\nid=12345\n", b"Keys"),
        (b"Sw==ZXk=cw==\n-- \nA footer\n", b"Keys"),
        (b"Sw==ZXk=cw==-- \nA footer\n", b"Keys"),
        (b"Sw=\n=\nZXlz\n", b"Keys"),
        (b"\n S2 \n\nV5\t\ncw\n", b"Keys"),
        (b"S2V5 cw==\n", b"Keys"),
        (b"S2V5c", b"Key"),
        (b"", b""),
    ],
)
def test_malformed_base64_is_decoded(body, expected):
    assert decode_body(body, "base64") == expected


@pytest.mark.parametrize("stray_bytes", [b"!\n ", b" ", b"\0"])
def test_stray_bytes_do_not_truncate_base64(stray_bytes):
    body = base64.encodebytes(TEXT)
    assert decode_body(body[:120] + stray_bytes + body[120:], "base64") == TEXT


@given(st.binary(max_size=300), st.integers(1, 80))
def test_valid_base64_is_decoded_at_any_line_length(content, line_length):
    body = base64.b64encode(content, wrapcol=line_length)
    assert decode_body(body, "base64") == content


def test_last_base64_line_that_spells_a_word_is_kept():
    assert decode_body(b"S2V5cyBh\nHelp\n", "base64") == base64.b64decode(b"S2V5cyBhHelp")


@given(st.lists(st.binary(min_size=1, max_size=100)), st.sampled_from([b"", b"\n"]))
def test_concatenated_base64_blocks_are_decoded(chunks, separator):
    chunks.append(b"Keys")
    body = separator.join(map(base64.b64encode, chunks))
    assert decode_body(body + b"\n" + FOOTERS[0], "base64") == b"".join(chunks)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"in= \nspec=\t \r\ntion= ", b"inspection"),
        (b"a = b \nc=20\n", b"a = b \nc \n"),
        (b"=== \na", b"== \na"),
    ],
)
def test_only_whitespace_after_soft_line_break_is_dropped(body, expected):
    assert decode_body(body, "quoted-printable") == expected


def test_uuencode_is_decoded():
    body = b"begin 644 a.txt\n" + binascii.b2a_uu(b"Keys") + b"`\nend\n"
    assert decode_body(body, "x-uuencode") == b"Keys"


@pytest.mark.parametrize("value", ["base64 (sic)", "(a (b) c) Base64", "base64(a;\n b)"])
def test_comment_in_transfer_encoding_is_ignored(value):
    data = build_raw_message(body="S2V5cw==\n", content_transfer_encoding=value)
    assert parse_bytes(data).text == "Keys"


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
@pytest.mark.parametrize("unit", [b"A", b"=", b" ", b"\n", b"QQ==", b"Word\n", b"A" * 30 + b"!\n"])
def test_repetitive_body_is_decoded_in_linear_time(unit, encoding):
    body = b"=" + unit * (400_000 // len(unit)) + b"?"
    start = time.process_time()
    decode_body(body, encoding)
    decode_body(body[1:], encoding)
    assert time.process_time() - start < 5
