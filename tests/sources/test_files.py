import codecs
import os
import pickle

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Flag, MessageLocator, SkipReason
from strive_desktop.sources.files import (
    fetch_message,
    get_mail_file,
    list_mail_files,
    read_messages,
)
from tests.mail.samples import (
    ENVELOPE,
    build_mbox,
    build_raw_message,
    get_folders_by_subject,
    parse_items,
    parse_messages,
    read_items,
    write_files,
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks and FIFOs")
THUNDERBIRD_PROFILE = {
    "prefs.js": b"// settings",
    "cache2/entries/A1": build_raw_message("Cached"),
    "Mail/Local Folders/Inbox": build_mbox(build_raw_message("One")),
    "Mail/Local Folders/Inbox.msf": b"// index",
    "Mail/Local Folders/Inbox.sbd/R&D-2": build_mbox(build_raw_message("Two")),
    "Mail/Local Folders/Archives.sbd/2019": build_mbox(build_raw_message("Three")),
    "Mail/Local Folders/Trash": build_mbox(build_raw_message("Old"), build_raw_message("Older")),
    "ImapMail/imap.example.net/Sent-1": build_mbox(build_raw_message("Four")),
    "ImapMail/imap.example.net/[Gmail].sbd/Spam": build_mbox(build_raw_message("Offer")),
}


def test_thunderbird_profile_maps_to_folders_flags_and_skip_reasons(tmp_path):
    write_files(tmp_path, THUNDERBIRD_PROFILE)
    assert get_folders_by_subject(tmp_path) == {
        "One": ("Local Folders/Inbox",),
        "Two": ("Local Folders/Inbox/R&D-2",),
        "Three": ("Local Folders/Archives/2019",),
        "Four": ("imap.example.net/Sent",),
    }
    skip_reasons = [item for item in parse_items(tmp_path) if isinstance(item, SkipReason)]
    assert sorted(skip_reasons) == [SkipReason.SPAM, SkipReason.TRASH, SkipReason.TRASH]
    sent_messages = [message for message in parse_messages(tmp_path) if message.flags & Flag.SENT]
    assert [message.subject for message in sent_messages] == ["Four"]
    assert get_folders_by_subject(tmp_path / "Mail/Local Folders/Inbox.msf") == {"One": ("Inbox",)}


def test_get_mail_file_agrees_with_list_mail_files(tmp_path):
    root = write_files(
        tmp_path / "profile", THUNDERBIRD_PROFILE | {"../outside": build_raw_message()}
    )
    files_by_path = {file.path: file for file in list_mail_files(root)}
    paths = [str(path) for path in [*tmp_path.rglob("*"), root / "gone"]]
    assert [get_mail_file(root, path) for path in paths] == [
        files_by_path.get(path) for path in paths
    ]


def test_maildir_names_set_folders_and_flags(tmp_path):
    root = write_files(
        tmp_path / "Maildir",
        {
            "cur/1700000001.a;2,FRS": build_raw_message("One"),
            "new/1700000002.a": ENVELOPE
            + build_raw_message("Two", build_mbox(build_raw_message("Pasted")).decode()),
            "tmp/1700000003.a": build_raw_message("Unfinished"),
            "cur/1700000004.a!2,ST": build_raw_message("Deleted"),
            ".Work.B&APw-ro/cur/1700000005.a;2,": build_raw_message("Three"),
            ".Entw&APw-rfe/cur/1700000006.a;2,": build_raw_message("Draft"),
        },
    )
    assert get_folders_by_subject(root) == {
        "One": ("Inbox",),
        "Two": ("Inbox",),
        "Three": ("Work/Büro",),
    }
    flags = {message.subject: message.flags for message in parse_messages(root)}
    assert flags == {"One": Flag.READ | Flag.REPLIED | Flag.STARRED, "Two": 0, "Three": 0}
    skip_reasons = {item for item in parse_items(root) if isinstance(item, SkipReason)}
    assert skip_reasons == {"deleted", "draft"}


def test_renamed_maildir_message_is_read_from_its_new_path(tmp_path):
    write_files(tmp_path, {"new/1700000001.a": build_raw_message()})
    (tmp_path / "cur").mkdir()
    [file] = list_mail_files(tmp_path)
    os.rename(file.path, tmp_path / "cur/1700000001.a;2,S")
    [raw] = read_messages(file)
    assert (raw.data, raw.flags) == (build_raw_message(), Flag.READ)
    assert fetch_message(MessageLocator(file.path)) == build_raw_message()


def test_mbox_in_a_directory_named_new_is_split(tmp_path):
    data = build_mbox(build_raw_message("One"), build_raw_message("Two"))
    assert len(parse_messages(write_files(tmp_path, {"new/Inbox": data}))) == 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("deleted_items", SkipReason.TRASH),
        ("Junk E-mail", SkipReason.SPAM),
        ("INBOX.Papierkorb", SkipReason.TRASH),
        ("E\u0301le\u0301ments supprime\u0301s", SkipReason.TRASH),
        ("_sent_mail", Flag.SENT),
        ("Enviados/2020", Flag.SENT),
        ("spam-1", Flag(0)),
        ("Trash collection", Flag(0)),
    ],
)
def test_folder_name_sets_flags_or_skip_reason(tmp_path, name, expected):
    [result] = parse_items(write_files(tmp_path, {f"{name}/1.": build_raw_message()}))
    assert getattr(result, "flags", result) == expected


def test_root_path_overrides_its_skip_reason(tmp_path):
    write_files(
        tmp_path,
        {
            "Trash/cur/1;2,T": build_raw_message("Binned"),
            "Spam/mail/1.eml": build_raw_message("Below"),
            "Spam.mbox": build_mbox(build_raw_message("Labelled", x_gmail_labels="Spam")),
            "draft.eml": build_raw_message("Lone", x_status="T"),
            "all.txt": build_mbox(
                build_raw_message("Kept"), build_raw_message("Offer", x_gmail_labels="Spam")
            ),
        },
    )
    roots = ["Trash", "Spam/mail", "Spam.mbox", "draft.eml", "all.txt"]
    subjects = [message.subject for name in roots for message in parse_messages(tmp_path / name)]
    assert subjects == ["Binned", "Below", "Labelled", "Lone", "Kept"]
    assert list(get_folders_by_subject(tmp_path)) == ["Kept"]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + build_raw_message(),
        b"\r\n \r\n" + build_raw_message().replace(b"\n", b"\r\n"),
        build_raw_message().replace(b"\n", b"\r"),
        build_raw_message().rstrip(),
        build_raw_message().decode().encode("utf-16"),
        ENVELOPE + build_raw_message(),
        b">From - Tue Mar  5 09:30:00 2024\n" + build_raw_message(),
    ],
    ids=range(7),
)
def test_nonstandard_message_file_parses_like_a_standard_one(tmp_path, data):
    first, second = parse_items(write_files(tmp_path, {"1.": build_raw_message(), "2.": data}))
    assert first == second


def test_non_mail_file_is_reported_only_if_its_path_implies_mail(tmp_path):
    non_mail_files = {
        "photo.png": b"\x89PNG\r\n\x1a\n",
        "notes.txt": b"From the top\nDate: soon\n",
        "page": b"Date: today\nContent-Type: text/html\n\n",
        "empty.mbox": b"",
    }
    assert read_items(write_files(tmp_path / "a", non_mail_files)) == []
    failures = read_items(
        write_files(tmp_path / "b", {"a.eml": b"\xff\0", "b.mbox": b"words", "cur/1": b""})
    )
    assert sorted(failure.cause for failure in failures) == [
        "The file is empty.",
        "There is no mail header.",
        "There is no message in this mbox.",
    ]


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("backup", b"!BDN\0\0", "readpst"),
        ("a.olm", b"PK\3\4", "Apple Mail"),
        ("a.OST", b"", "readpst"),
    ],
)
def test_unsupported_format_is_reported_with_advice(tmp_path, name, data, advice):
    [failure] = read_items(write_files(tmp_path, {name: data}))
    assert failure.location.endswith(name)
    assert advice in failure.cause


def test_error_for_a_missing_root_or_file_contains_its_path(tmp_path):
    with pytest.raises(StriveError, match="nowhere"):
        list_mail_files(tmp_path / "nowhere")
    with pytest.raises(StriveError, match="nowhere"):
        fetch_message(MessageLocator(str(tmp_path / "nowhere")))


@posix_only
def test_listing_skips_symlink_cycles_and_fifos(tmp_path):
    root = write_files(
        tmp_path / "mail",
        {"b/1.eml": build_raw_message("One"), "../other.eml": build_raw_message("Outside")},
    )
    (root / "a").symlink_to(root / "b")
    (root / "b/loop").symlink_to(root)
    (root / "b/up").symlink_to(tmp_path)
    (root / "dangling").symlink_to("nowhere")
    os.mkfifo(root / "pipe")
    assert [message.folders for message in parse_items(root)] == [("b",)]
    with pytest.raises(StriveError, match="neither"):
        list_mail_files(root / "pipe")


@posix_only
def test_empty_apple_mail_directory_is_reported_as_needing_full_disk_access(tmp_path):
    (tmp_path / "Library/Mail").mkdir(parents=True)
    with pytest.raises(StriveError, match="Full Disk Access"):
        list_mail_files(tmp_path / "Library/Mail")


def test_mail_file_and_raw_message_are_picklable(tmp_path):
    [file] = list_mail_files(write_files(tmp_path, {"1.eml": build_raw_message()}))
    payload = (file, *read_messages(file))
    assert pickle.loads(pickle.dumps(payload)) == payload
