import hashlib
import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.mail import fingerprint as fingerprint_module
from tests.mail.samples import build_multipart, build_part, build_raw_message, parse_bytes

BODY = "Hello\n\nFrom Monday, 1 23\n"
ORIGINAL = build_raw_message("Q1 budget", BODY, cc="Bo <bo@example.net>", message_id="<1@x>")


def parse_fingerprint(data):
    return parse_bytes(data).fingerprint


def test_fingerprint_format_is_stable():
    hashed_bytes = (
        b"dana@example.org\nbo@example.net lee@example.net\nTue,5Mar202409:30:00+0100\n\nQ1budget"
        b"\nHello\n\nFrom Monday, 1 23"
    )
    assert parse_fingerprint(ORIGINAL) == hashlib.sha256(hashed_bytes).digest()[:16]
    assert parse_fingerprint(ORIGINAL).hex() == "5793188bb45ab9270d58fbc0cf91511e"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"\n", b"\r\n"),
        (b"Hello", b"Hello \t"),
        (b"23\n", b"23\n\n\n"),
        (b"Q1 budget", b"Q1\n budget"),
        (b"\nFrom Monday", b"\n>>From Monday"),
        (b"<1@x>", b"<2@x>\nStatus: RO\nX-Folder: Sent\nBcc: c@example.net"),
        (b"Dana Ruiz <dana@", b'"Ruiz, Dana" <Dana@'),
    ],
)
def test_copies_have_equal_fingerprints(old, new):
    assert old in ORIGINAL
    assert parse_fingerprint(ORIGINAL.replace(old, new)) == parse_fingerprint(ORIGINAL)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"1 23", b"12 3"),
        (b"Hello", b"> Hello"),
        (b"Q1", b"Q2"),
        (b":30:00", b":30:01"),
        (b"dana@", b"dan@"),
        (b"bo@", b"jo@"),
    ],
)
def test_different_messages_with_same_message_id_differ(old, new):
    assert parse_fingerprint(ORIGINAL.replace(old, new)) != parse_fingerprint(ORIGINAL)


def test_message_id_is_hashed_if_date_is_missing():
    assert (
        len(
            {
                parse_fingerprint(build_raw_message(date=None, message_id=message_id))
                for message_id in ("<1>", "<2>")
            }
        )
        == 2
    )


@pytest.mark.parametrize("block_bytes", range(1, 9))
def test_fingerprint_is_independent_of_block_size(block_bytes):
    expected = parse_fingerprint(ORIGINAL)
    with mock.patch.object(fingerprint_module, "_BLOCK_BYTES", block_bytes):
        assert (
            parse_fingerprint(ORIGINAL.replace(b"\n", b" \r\n").replace(b" \r\n \r\nH", b"\n\nH"))
            == expected
        )


@pytest.mark.parametrize(("encoding", "is_hashed"), [("7bit", False), ("7bit (comment)", True)])
def test_external_part_of_attached_message_is_hashed_only_if_encoded(encoding, is_hashed):
    fingerprints = set()
    for content in ("one", "two"):
        external = build_part("image/png", content, "X-Apple-Content-Length: 3\n")
        attached = build_raw_message(**build_multipart("mixed", external))
        data = build_raw_message(
            body=attached, content_type="message/rfc822", content_transfer_encoding=encoding
        )
        fingerprints.add(parse_fingerprint(data))
    assert len(fingerprints) == 1 + is_hashed


BODY_TOKENS = [b"QUJD", b"\n", b"\r\n", b"\r", b" ", b"\t", b"\f", b"\v", b">From"]


@given(st.lists(st.sampled_from(BODY_TOKENS)), st.integers(1, 20))
def test_body_normalization_matches_a_line_by_line_reference(tokens, block_bytes):
    body = b"".join(tokens)
    lines = [re.sub(rb"^>+(?=From(\s|$))", b"", line.rstrip()) for line in body.splitlines()]
    with mock.patch.object(fingerprint_module, "_BLOCK_BYTES", block_bytes):
        normalized = b"".join(fingerprint_module._normalize_body(body))
    assert normalized == b"".join(b"\n" + line for line in lines)
