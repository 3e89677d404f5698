import tracemalloc
from compression import gzip, zstd

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.mail import limits
from tests.mail.samples import (
    build_mbox,
    build_multipart,
    build_part,
    build_raw_message,
    parse_bytes,
    read_items,
    write_files,
)


def build_nested_multipart(depth):
    part_arguments = {"content_type": "text/plain", "body": "core"}
    for level in range(depth):
        part_arguments = build_multipart(
            "mixed", build_part(**part_arguments), boundary=f"b{level}"
        )
    return build_raw_message(**part_arguments)


def build_html_message(source):
    return build_raw_message(body=source, content_type="text/html")


@pytest.mark.parametrize(
    ("build_data", "cause"),
    [
        (lambda: build_nested_multipart(limits.MAX_MIME_DEPTH + 1), "100 levels"),
        (
            lambda: build_raw_message(
                **build_multipart("mixed", *[b"\nx"] * limits.MAX_MIME_PARTS)
            ),
            "10,000 MIME parts",
        ),
        (lambda: build_raw_message("x" * limits.MAX_HEADER_BYTES), "header is larger"),
        (lambda: build_raw_message(body="x" * (limits.MAX_TEXT_BYTES + 1)), "text is larger"),
        (lambda: build_html_message("<div>" * 100_000), "2,000 levels"),
        (lambda: build_html_message("<span><div></span>" * 10_000), "2,000 levels"),
        (lambda: build_html_message("<div><!--</div>-->" * 10_000), "2,000 levels"),
        (lambda: build_html_message("<br>" * (limits.MAX_HTML_TAGS + 1)), "HTML tags"),
        (
            lambda: build_html_message("<a " + " ".join(f"a{index}" for index in range(50_000))),
            "attributes",
        ),
    ],
)
def test_message_over_a_limit_raises_an_error_that_names_the_limit(build_data, cause):
    data = build_data()
    with pytest.raises(StriveError, match=cause):
        parse_bytes(data)


def test_deeply_nested_or_malformed_message_within_limits_is_parsed():
    assert parse_bytes(build_nested_multipart(limits.MAX_MIME_DEPTH)).text == "core"
    assert parse_bytes(build_html_message("<div>" * limits.MAX_HTML_DEPTH + "core")).text == "core"
    assert (
        parse_bytes(build_html_message("<table>" + "<tr><td><font><p>x" * 3000)).text.count("x")
        == 3000
    )
    unclosed_tags = "".join(f"<b id={index}>" for index in range(1500))
    assert (
        parse_bytes(build_html_message(f"<p>{unclosed_tags}" + "<p>x" * 20_000)).text.count("x")
        == 20_000
    )


def test_oversized_message_is_rejected_and_adjacent_messages_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MESSAGE_BYTES", limits.MEGABYTE)
    oversized_message = build_raw_message(body="line\n" * 500_000)
    write_files(
        tmp_path,
        {
            "Inbox": build_mbox(
                build_raw_message("One"), oversized_message, build_raw_message("Two")
            ),
            "huge.eml": oversized_message,
        },
    )
    first, failure, second = read_items(tmp_path / "Inbox")
    assert (first.data, second.data) == (build_raw_message("One"), build_raw_message("Two"))
    assert failure.location.endswith(f"byte {len(build_mbox(build_raw_message('One')))}")
    assert "limit of 1 MB" in failure.cause
    assert [item.cause for item in read_items(tmp_path / "huge.eml")] == [failure.cause]


@pytest.mark.parametrize(
    ("name", "encode_file"),
    [
        ("huge.eml", bytes),
        ("huge.emlx", lambda data: b"%d\n%b" % (len(data), data)),
        ("huge.eml.gz", lambda data: gzip.compress(data, 1)),
        ("Inbox", build_mbox),
        ("Unbroken", lambda data: build_mbox(data.replace(b"x\n", b"xx"))),
        ("Counted", lambda data: build_mbox(b"Content-Length: %d\n%b" % (len(data), data))),
        ("Inbox.gz", lambda data: gzip.compress(build_mbox(data), 1)),
        ("huge.eml.zst", zstd.compress),
        ("Inbox.zst", lambda data: zstd.compress(build_mbox(data))),
    ],
)
def test_oversized_message_is_rejected_in_bounded_memory(tmp_path, monkeypatch, name, encode_file):
    monkeypatch.setattr(limits, "MAX_MESSAGE_BYTES", limits.MEGABYTE)
    write_files(
        tmp_path,
        {name: encode_file(build_raw_message(body=("x" * 63 + "\n") * (limits.MEGABYTE // 8)))},
    )
    tracemalloc.start()
    try:
        (failure,) = read_items(tmp_path / name)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "limit of 1 MB" in failure.cause
    assert peak_bytes < 3 * limits.MAX_MESSAGE_BYTES


@pytest.mark.parametrize("codec", [gzip, zstd])
def test_file_over_the_expansion_or_compression_depth_limit_is_rejected(
    tmp_path, monkeypatch, codec
):
    monkeypatch.setattr(limits, "BASE_EXPANSION_BYTES", limits.MEGABYTE)
    nested_data = build_raw_message()
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        nested_data = codec.compress(nested_data)
    write_files(
        tmp_path,
        {
            "too_large": codec.compress(build_mbox(build_raw_message(body="x" * 9_000_000))),
            "too_deep": nested_data,
        },
    )
    assert ["100 times" in failure.cause for failure in read_items(tmp_path / "too_large")] == [
        True
    ]
    assert ["4 levels" in failure.cause for failure in read_items(tmp_path / "too_deep")] == [True]


def test_zstandard_window_over_the_limit_is_reported_with_advice(tmp_path):
    def compress_with_window(window_log):
        # With streamed input, the frame declares the whole window whatever the content size.
        compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: window_log})
        return compressor.compress(build_raw_message()) + compressor.flush()

    write_files(tmp_path, {"128": compress_with_window(27), "256": compress_with_window(28)})
    [raw], [failure] = read_items(tmp_path / "128"), read_items(tmp_path / "256")
    assert raw.data == build_raw_message()
    assert "limit of 128 MB" in failure.cause
    assert "zstd -d" in failure.cause
