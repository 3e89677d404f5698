"""Compares the header and boundary search with the `email` parser, on all the shared mail."""

import email
import email.header
import email.utils
import re

import pytest

from strive_desktop.mail.addresses import parse_addresses
from strive_desktop.mail.charsets import decode_bytes
from strive_desktop.mail.headers import PARSED_FIELDS, decode_field
from strive_desktop.mail.message import RawMessage
from strive_desktop.mail.mime import parse_mime_tree
from strive_desktop.sources.files import list_mail_files, read_messages

# How getaddresses parses a malformed list depends on the Python version.
WELL_FORMED_ADDRESS_LIST = re.compile(
    r'(?:\s*(?:A|(?:"[^"\\]*"|[\w\s]*)\s*<A>)\s*(?:,|$))+'.replace("A", r"[\w.+-]+@[\w.-]*\w"),
    re.ASCII,
)
MEDIA_TYPE = re.compile(r"\s*[\w.+-]+/[\w.+-]+\s*(;|$)")


def compare_fields(part, reference):
    expected = {}
    for name, value in reference.raw_items():
        if name.lower() in PARSED_FIELDS:
            expected.setdefault(name.lower(), []).append(value.strip())
    assert {name: value.strip() for name, value in part.fields.items()} == {
        name: ", ".join(values) if name in ("to", "cc") else values[0]
        for name, values in expected.items()
    }


def compare_header(part, seen_values):
    for value in {part.fields.get(name, "") for name in ("from", "to", "cc")} - seen_values:
        seen_values.add(value)
        if len(value) < 1000 and WELL_FORMED_ADDRESS_LIST.fullmatch(value):
            expected = [
                address.lower() for _, address in email.utils.getaddresses([value]) if address
            ]
            assert [address.email for address in parse_addresses(value)] == expected
    subject = part.fields.get("subject", "")
    if "=?" in subject and subject.isascii():
        runs = email.header.decode_header(" ".join(subject.split()))
        text = "".join(
            run if isinstance(run, str) else decode_bytes(run, charset or "")
            for run, charset in runs
        )
        assert decode_field(subject).split() == text.split()


def compare_message(data, seen_values):
    """Compare both parsers on `data`. Return False if it is too malformed to have one result."""
    reference, part = email.message_from_bytes(data), parse_mime_tree(data)
    if any(subpart.defects for subpart in reference.walk()):
        return False
    compare_header(part, seen_values)
    compare_parts(part, reference)
    return True


def compare_parts(part, reference):
    if "pkcs7-mime" in reference.get_content_type():  # `email` does not unwrap it
        return
    compare_fields(part, reference)
    if not MEDIA_TYPE.match(part.fields.get("content-type", "text/plain")):
        return
    assert part.media_type == reference.get_content_type()
    if not reference.is_multipart():
        content = reference.get_payload(decode=True)  # also records base64 defects
        assert part.decode_content().rstrip(b"\r\n") == content.rstrip(b"\r\n") or reference.defects
        assert part.charset == reference.get_content_charset("").partition(" ")[0]
        name = reference.get_filename("")
        assert part.file_name == name or not name.isascii() or "=?" in name or "\n" in name
    elif part.children and part.children[0].data is part.data:
        for pair in zip(part.children, reference.get_payload(), strict=True):
            compare_parts(*pair)


@pytest.mark.parametrize(
    ("corpus_path", "min_count"),
    [
        ("formats", 300),
        ("mail/enron-one-person.tar.xz", 3400),
        ("mail/enron-inboxes.tar.xz", 32_000),
    ],
)
def test_parts_and_fields_match_email_package(shared_data, corpus_path, min_count):
    seen_values = set()
    items = (
        item for file in list_mail_files(shared_data / corpus_path) for item in read_messages(file)
    )
    assert (
        sum(
            compare_message(item.data, seen_values)
            for item in items
            if isinstance(item, RawMessage)
        )
        >= min_count
    )
