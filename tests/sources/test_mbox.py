import codecs
import io
import re
import tracemalloc
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Flag, SkipReason
from strive_desktop.sources.files import fetch_message, list_mail_files, read_messages
from strive_desktop.sources.formats import mbox
from tests.mail.samples import (
    ENVELOPE,
    build_mbox,
    build_raw_message,
    parse_items,
    parse_messages,
    read_items,
    write_files,
)

BODY_LINES = st.sampled_from(
    [b"", b"text", b"From here on", b">From here", b"> >From", b"Room: 4", b"\xe9", b"x" * 20_000]
)
SEPARATOR_LIKE_LINES = BODY_LINES | st.sampled_from(
    [ENVELOPE.strip(), b"From -", b"To: a", b"Subject: b"]
)
ENVELOPES = st.sampled_from([ENVELOPE, b"From -\n", b"From \n", b'From "Dana Ruiz" at home\n'])


def build_bodies_strategy(line_strategy):
    line_lists = st.lists(line_strategy, max_size=8)
    return st.lists(line_lists.map(lambda lines: b"\n".join([*lines, b"end\n"])))


def split_mbox(data, chunk_size=mbox.CHUNK_BYTES):
    with mock.patch.object(mbox, "CHUNK_BYTES", chunk_size):
        return list(mbox.split_messages(io.BytesIO(data)))


@given(
    build_bodies_strategy(SEPARATOR_LIKE_LINES),
    ENVELOPES,
    st.sampled_from([b"\n", b"\r\n"]),
    st.integers(7, 5000),
)
def test_mboxrd_round_trips_at_any_chunk_size(bodies, envelope, line_ending, chunk_size):
    originals = [build_raw_message(body=text) for text in bodies]
    records = [envelope + re.sub(rb"(?m)^(>*From )", rb">\1", data) + b"\n" for data in originals]
    records = [data.replace(b"\n", line_ending) for data in records]
    entries = split_mbox(b"".join(records), chunk_size)
    assert [entry.data for entry in entries] == [
        data.replace(b"\n", line_ending) for data in originals
    ]
    assert [entry.offset for entry in entries] == [
        sum(map(len, records[:index])) for index in range(len(records))
    ]


@given(build_bodies_strategy(SEPARATOR_LIKE_LINES), st.integers(7, 5000))
def test_content_length_delimits_unescaped_bodies(bodies, chunk_size):
    bodies = [b"From me\n" + text for text in bodies]
    originals = [build_raw_message(body=text, content_length=str(len(text))) for text in bodies]
    assert [entry.data for entry in split_mbox(build_mbox(*originals), chunk_size)] == originals


@given(build_bodies_strategy(BODY_LINES), st.integers(1, 3))
def test_body_line_starting_with_from_is_not_a_separator_despite_wrong_content_length(
    bodies, length
):
    originals = [
        build_raw_message(body=b"Hello\n" + text, content_length=str(length)) for text in bodies
    ]
    assert len(split_mbox(build_mbox(*originals))) == len(originals)


STANDARD_MBOX = build_mbox(
    build_raw_message("One", "Grüße\n>From Monday on\n"), build_raw_message("Two")
)


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + STANDARD_MBOX,
        b"\n\n" + STANDARD_MBOX,
        STANDARD_MBOX.replace(b"\n", b"\r\n"),
        STANDARD_MBOX.replace(b"\n", b"\r"),
        STANDARD_MBOX.replace(b"\n", b"\r\n", 3),
        STANDARD_MBOX.rstrip(),
        STANDARD_MBOX.replace(b"\n\nFrom d", b"\nFrom d"),
        STANDARD_MBOX.replace(ENVELOPE, ENVELOPE + b">From - Tue Mar  5 09:30:00 2024\n"),
        STANDARD_MBOX.decode().encode("utf-16"),
        build_mbox(build_raw_message("Folder data", x_imap="1709631000 0000000002"))
        + STANDARD_MBOX,
    ],
    ids=range(10),
)
def test_nonstandard_mbox_parses_like_a_standard_one(tmp_path, data):
    write_files(tmp_path, {"a/Inbox": STANDARD_MBOX, "b/Inbox": data})
    messages = parse_items(tmp_path / "b")
    assert messages == parse_items(tmp_path / "a")
    assert [message.text for message in messages] == [
        "Grüße\nFrom Monday on",
        "Please send the figures.",
    ]
    assert all(fetch_message(raw.locator) == raw.data for raw in read_items(tmp_path / "b"))


def test_reading_resumes_at_a_message_and_restarts_after_compaction(tmp_path):
    path = tmp_path / "Inbox"
    path.write_bytes(build_mbox(build_raw_message("One"), build_raw_message("Two")))
    last_locator = read_items(path)[-1].locator

    def read_from_last_offset():
        [file] = list_mail_files(path)
        return [raw.data for raw in read_messages(file, last_locator.offset)]

    path.write_bytes(
        build_mbox(build_raw_message("One"), build_raw_message("Two"), build_raw_message("Three"))
    )
    assert read_from_last_offset() == [build_raw_message("Two"), build_raw_message("Three")]
    path.write_bytes(build_mbox(build_raw_message("Three"), build_raw_message("Four")))
    assert read_from_last_offset() == [build_raw_message("Three"), build_raw_message("Four")]
    with pytest.raises(StriveError, match="no longer"):
        fetch_message(last_locator)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": "RO", "x_status": "AF"}, Flag.READ | Flag.REPLIED | Flag.STARRED),
        ({"status": "Rejected", "x_status": "Done"}, Flag(0)),
        ({"x_status": "D"}, SkipReason.DELETED),
        ({"x_status": "T"}, SkipReason.DRAFT),
        ({"x_mozilla_status": "0005"}, Flag.READ | Flag.STARRED),
        ({"x_mozilla_status": "0009"}, SkipReason.DELETED),
        ({"x_mozilla_status2": "00200000"}, SkipReason.DELETED),
    ],
)
def test_status_headers_set_flags_or_skip_reason(tmp_path, fields, expected):
    [result] = parse_items(
        write_files(tmp_path, {"Inbox": build_mbox(build_raw_message(**fields))})
    )
    assert getattr(result, "flags", result) == expected


def test_messages_adjacent_to_corrupt_data_are_read(tmp_path):
    expected = [build_raw_message("One"), b"\0\1\2\n", build_raw_message("Two")]
    write_files(tmp_path, {"a.mbox": b"junk\n" + build_mbox(*expected)})
    assert [raw.data for raw in read_items(tmp_path)] == expected


def test_message_without_date_header_uses_the_envelope_date(tmp_path):
    [message] = parse_messages(
        write_files(tmp_path, {"Inbox": build_mbox(build_raw_message(date=None))})
    )
    assert message.date.isoformat() == "2024-03-05T09:30:00+00:00"


def test_peak_memory_is_independent_of_file_size(tmp_path):
    write_files(tmp_path, {"Inbox": build_mbox(build_raw_message(body="line\n" * 4000)) * 1000})
    tracemalloc.start()
    message_count = sum(1 for _ in read_messages(next(list_mail_files(tmp_path))))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert message_count == 1000
    assert peak_bytes < 1_000_000
