"""Compares the test files of other parsers with the expected results that those parsers publish."""

import email
import json

import pytest

from strive_desktop.mail.attachments import extract_attachment
from strive_desktop.mail.message import SkipReason
from tests.mail.samples import parse_items, parse_messages, read_items, write_files


@pytest.fixture
def formats_directory(shared_data):
    return shared_data / "formats"


def load_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["content-length", "issue1189"])
def test_mimekit_mailboxes_split_at_the_expected_offsets(formats_directory, name):
    directory = formats_directory / "mimekit/UnitTests/TestData/mbox"
    expected = [
        entry["mboxMarkerOffset"] for entry in load_json(directory / f"{name}.unix-offsets.json")
    ]
    assert [raw.locator.offset for raw in read_items(directory / f"{name}.mbox.txt")] == expected


def test_unescaped_and_takeout_mailboxes_have_the_expected_message_counts(formats_directory):
    assert (
        len(parse_messages(formats_directory / "mimekit/UnitTests/TestData/mbox/unmunged.mbox.txt"))
        == 2
    )
    takeout_items = parse_items(formats_directory / "takeout-dogsheep")
    assert (len(takeout_items), takeout_items.count(SkipReason.CHAT)) == (6, 2)


def test_stalwart_messages_have_the_expected_subjects_and_senders(formats_directory):
    paths = sorted(formats_directory.glob("stalwart-mail-parser/resources/eml/*/*.eml"))
    assert len(paths) == 30
    for path in paths:
        [message] = parse_messages(path)
        headers = load_json(path.with_suffix(".json"))["parts"][0]["headers"]
        expected = {
            field["name"]: field["value"] for field in headers if isinstance(field["name"], str)
        }
        assert message.subject == expected.get("subject", {"Text": ""})["Text"], path
        if "from" in expected:
            address = expected["from"]["Address"]["List"][0]["address"] or ""
            assert message.sender.email == (address if "@" in address else ""), path


def test_outlook_messages_have_the_expected_fields_and_attachments(formats_directory):
    paths = sorted(formats_directory.glob("outlook-msgreader/test/*.msg"))
    assert len(paths) == 11
    for path in paths:
        [message], [raw] = parse_messages(path), read_items(path)
        expected = load_json(path.with_suffix(".json"))
        authored_text = message.text.partition("---------- Forwarded")[0]
        assert message.subject == expected.get("subject", ""), path
        assert authored_text.split() == expected.get("body", "").split(), path
        assert len(message.to + message.cc) == sum(
            recipient["recipType"] != "bcc" for recipient in expected["recipients"]
        )
        pairs = zip(message.attachments, expected["attachments"], strict=True)
        for index, (attachment, expected_attachment) in enumerate(pairs):
            assert attachment.name == expected_attachment.get(
                "fileName", f"{expected_attachment['name']}.eml"
            )
            size = len(extract_attachment(raw.data, index))
            assert attachment.size == size == expected_attachment.get("contentLength", size)


def test_outlook_message_fingerprint_is_stable(formats_directory):
    [message] = parse_messages(formats_directory / "outlook-msgreader/test/msgInMsg.msg")
    assert message.fingerprint.hex() == "dabd895a0b68083dc41996b9a9158d1c"


def test_truncated_outlook_message_is_reported(formats_directory, tmp_path):
    data = (formats_directory / "outlook-msgreader/test/sent.msg").read_bytes()[:700]
    [failure] = read_items(write_files(tmp_path, {"a.msg": data, "report.doc": data}))
    assert failure.location.endswith("a.msg")


@pytest.mark.parametrize("name", ["114862.emlx", "114892.partial.emlx"])
def test_emlx_payloads_match_the_reference_conversion(formats_directory, name):
    def get_payload_tokens(data):
        parts = email.message_from_bytes(data).walk()
        return [(part.get_payload(decode=True) or b"").split() for part in parts]

    directory = formats_directory / "emlx-partial-converter/test/__testdata"
    [raw] = read_items(directory / "input/Messages" / name)
    expected = (directory / "expected_results" / f"{name[:6]}.eml").read_bytes()
    assert get_payload_tokens(raw.data) == get_payload_tokens(expected)
