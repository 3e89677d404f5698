import io
import struct
import tarfile
import zipfile
from compression import bz2, gzip, lzma, zstd

import pytest

from strive_desktop.mail.message import Flag, SkipReason
from strive_desktop.sources.files import fetch_message
from tests.mail.samples import (
    build_mbox,
    build_raw_message,
    get_folders_by_subject,
    parse_bytes,
    parse_items,
    parse_messages,
    read_items,
    write_files,
)

TAKEOUT_FILES = {
    "Takeout/archive_browser.html": b"<html>",
    "Takeout/Mail/All mail Including Spam and Trash.mbox": build_mbox(
        build_raw_message(
            "One", x_gmail_labels="Inbox,Opened,Work/Q1", x_gm_thrid="18446744073709551615"
        ),
        build_raw_message("Offer", x_gmail_labels="Spam"),
        build_raw_message("Two"),
    ),
    "__MACOSX/Takeout/._a.eml": b"\0\5",
}


def build_zip(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def build_tar(files, mode):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def build_tar_gz(files):
    return build_tar(files, "w:gz")


def build_tar_zst(files):
    return build_tar(files, "w:zst")


def compress_with_checksum(data):
    """Compress `data` like the `zstd` command, which adds a checksum by default."""
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: True})


@pytest.mark.parametrize("build_archive", [build_zip, build_tar_gz, build_tar_zst])
def test_takeout_archive_is_read_with_labels_as_folders(tmp_path, build_archive):
    path = write_files(tmp_path, {"download": build_archive(TAKEOUT_FILES)}) / "download"
    first, spam, second = parse_items(path)
    assert (first.folders, first.flags) == (("Inbox", "Work/Q1"), Flag.READ)
    assert first.gmail_thread_id == "18446744073709551615"
    assert spam is SkipReason.SPAM
    assert second.folders == ("All mail Including Spam and Trash",)
    assert all(fetch_message(raw.locator) == raw.data for raw in read_items(path))


@pytest.mark.parametrize("build_archive", [build_zip, build_tar_gz, build_tar_zst])
def test_archive_directories_map_to_mail_folders(tmp_path, build_archive):
    files = {
        "Work/cur/1:2,S": build_raw_message("One"),
        "Work/tmp/2": build_raw_message("Half"),
        "Trash/3": build_raw_message("Old"),
    }
    assert get_folders_by_subject(write_files(tmp_path, {"a": build_archive(files)}) / "a") == {
        "One": ("Work",)
    }


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd])
def test_compression_is_recognized_without_a_suffix(tmp_path, codec):
    files = {
        "Old": build_mbox(build_raw_message("One"), build_raw_message("Two")),
        "Work/cur/1;2,": build_raw_message("Three"),
    }
    write_files(tmp_path, {name: codec.compress(data) for name, data in files.items()})
    assert get_folders_by_subject(tmp_path) == {
        "One": ("Old",),
        "Two": ("Old",),
        "Three": ("Work",),
    }
    assert all(fetch_message(raw.locator) == raw.data for raw in read_items(tmp_path))


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [
        (gzip, "gz"),
        (bz2, "bz2"),
        (lzma, "xz"),
        (zstd, "zst"),
    ],
)
def test_compression_suffix_is_not_part_of_the_folder_name(tmp_path, codec, suffix):
    data = codec.compress(build_mbox(build_raw_message("One")))
    write_files(tmp_path, {f"Work.mbox.{suffix}": data, f"Trash.{suffix}": data})
    assert [message.folders for message in parse_messages(tmp_path)] == [("Work",)]


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd])
def test_compressed_dovecot_maildir_keeps_data_and_flags(tmp_path, codec):
    data = build_raw_message()
    name = f"cur/1700000001.M1P2.host,S={len(data)};2,RS"
    [raw] = read_items(write_files(tmp_path / "Maildir", {name: codec.compress(data)}))
    assert (raw.data, raw.folder, raw.flags) == (data, "Inbox", Flag.READ | Flag.REPLIED)
    assert fetch_message(raw.locator) == data


@pytest.mark.parametrize(
    "prefix", [b"", struct.pack("<III", 0x184D2A50, 4, 0)], ids=["data frame", "skippable frame"]
)
def test_all_zstandard_frames_are_read(tmp_path, prefix):
    expected = [build_raw_message("One"), build_raw_message("Two")]
    frames = [prefix + zstd.compress(build_mbox(data)) for data in expected]
    write_files(tmp_path, {"Inbox": b"".join(frames)})
    assert [raw.data for raw in read_items(tmp_path)] == expected


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, compress_with_checksum])
@pytest.mark.parametrize("name", ["a.mbox", "cur/1"])
def test_corrupt_compressed_file_is_reported(tmp_path, compress, name):
    data = bytearray(compress(build_mbox(build_raw_message())))
    data[len(data) // 2] ^= 0xFF
    [failure] = read_items(write_files(tmp_path, {name: data}))
    assert failure.cause == "The file is damaged or cut short."


@pytest.mark.parametrize("build_archive", [build_tar_gz, build_tar_zst])
def test_truncated_tar_yields_its_messages_then_a_failure(tmp_path, build_archive):
    data = build_archive({f"{index}.eml": build_raw_message(str(index)) for index in range(2000)})
    items = read_items(write_files(tmp_path, {"backup": data[: len(data) // 2]}))
    assert items[0].data == build_raw_message("0")
    assert "cut short" in items[-1].cause


@pytest.mark.parametrize("codec", [gzip, zstd])
def test_truncated_file_yields_its_messages_then_a_failure(tmp_path, codec):
    data = codec.compress(build_mbox(*(build_raw_message(str(index)) for index in range(9000))))
    *messages, failure = read_items(write_files(tmp_path, {"a.mbox": data[: len(data) // 2]}))
    assert len(messages) > 3000
    assert "cut short" in failure.cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (build_zip({"inner.zip": build_zip({"1.eml": build_raw_message()})}), "inside another"),
        (build_zip({"a.tzst": build_tar_zst({"1.eml": build_raw_message()})}), "inside another"),
        (build_zip({"1.eml": build_raw_message()}, zipfile.ZIP_BZIP2), "unusual compression"),
        (build_zip({"1.eml": build_raw_message()})[:-30], "damaged"),
    ],
    ids=range(4),
)
def test_unreadable_archive_is_reported(tmp_path, data, cause):
    [failure] = read_items(write_files(tmp_path, {"a.zip": data}))
    assert cause in failure.cause


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ('Unread,"Smith, Jones",\n Starred', (("Smith, Jones", "Starred"), Flag.STARRED)),
        ("=?UTF-8?Q?Envoy=C3=A9,Ouvert?=", (("Envoyé",), Flag.SENT | Flag.READ)),
        ("Contracts/Drafts,Ungelesen", (("Contracts/Drafts",), Flag(0))),
        ("Posteingang,Papierkorb", SkipReason.TRASH),
        ("[Imap]/Drafts", SkipReason.DRAFT),
        ("Chat", SkipReason.CHAT),
    ],
)
def test_gmail_labels_set_folders_flags_and_skip_reason(labels, expected):
    result = parse_bytes(build_raw_message(x_gmail_labels=labels))
    assert (
        result if isinstance(result, SkipReason) else (result.folders, result.flags)
    ) == expected
