import pytest

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Flag, SkipReason
from strive_desktop.mail.parsing import parse_message
from strive_desktop.services.importing import import_worker
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.services.progress import CancelledError
from strive_desktop.sources.file_source import FileSource
from strive_desktop.storage import source_store
from strive_desktop.storage.list_queries import View
from tests.mailboxes import (
    NEWS,
    REQUEST,
    build_mbox,
    build_message,
    import_messages,
    list_names,
    load_named_message,
)


def test_reimport_adds_only_new_messages_and_does_not_modify_the_source(library):
    path = import_messages(library, build_message("a"))
    original_bytes, modified_ns = path.read_bytes(), path.stat().st_mtime_ns
    assert import_paths(library, [path]).added_ids == []
    assert (path.read_bytes(), path.stat().st_mtime_ns) == (original_bytes, modified_ns)

    path.write_bytes(original_bytes + build_mbox(build_message("b")))
    report = import_paths(library, [path])
    assert (report.added_ids, report.duplicate_count) == ([load_named_message(library, "b").id], 0)


def test_copies_merge_into_one_message_with_all_their_folders_flags_and_ids(library, tmp_path):
    directory = tmp_path / "mail"
    directory.mkdir()
    (directory / "Inbox").write_bytes(build_mbox(build_message("a")))
    (directory / "Kept").write_bytes(build_mbox(build_message("alias", Subject="a", Status="RO")))
    (directory / "Trash").write_bytes(build_mbox(build_message("b")))
    report = import_paths(library, [directory])
    assert (len(report.added_ids), report.duplicate_count) == (1, 1)
    assert report.skipped == {SkipReason.TRASH: 1}

    message = load_named_message(library, "a")
    assert message.id == load_named_message(library, "alias").id
    assert message.flags == Flag.READ
    folders = source_store.get_message_folders(library, message.id)
    assert [folder.split("/")[-1] for folder in folders] == ["Inbox", "Kept"]


def test_different_messages_with_one_message_id_are_not_merged(library):
    import_messages(library, build_message("a"), build_message("a", NEWS))
    assert list_names(library) == ["a", "a"]
    with pytest.raises(StriveError, match="Several messages"):
        load_named_message(library, "a")


def test_path_without_mail_is_reported_and_the_others_are_imported(library, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.eml").write_bytes(build_message("a"))
    report = import_paths(library, [tmp_path / name for name in ("absent", "empty", "a.eml")])
    absent_error, empty_error = report.source_errors
    assert "absent" in absent_error
    assert "empty" in empty_error
    assert [source.path.name for source in source_store.list_sources(library)] == ["a.eml"]


def test_interrupted_scan_does_not_keep_an_earlier_missing_path(library, tmp_path, monkeypatch):
    def list_changes_or_interrupt(source, *arguments, list_changes=FileSource.list_changes):
        if source.path.name == "large":
            raise KeyboardInterrupt
        return list_changes(source, *arguments)

    monkeypatch.setattr(FileSource, "list_changes", list_changes_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        import_paths(library, [tmp_path / "absent", tmp_path / "large"])
    assert [source.path.name for source in source_store.list_sources(library)] == ["large"]


def test_parse_failure_is_reported_and_the_other_messages_are_imported(
    library, tmp_path, monkeypatch
):
    def parse_or_fail(raw):
        return 1 / 0 if b"<bad>" in raw.data else parse_message(raw)

    monkeypatch.setattr(import_worker, "parse_message", parse_or_fail)
    path = tmp_path / "in.mbox"
    path.write_bytes(build_mbox(build_message("a"), build_message("bad"), build_message("c")))
    (failure,) = import_paths(library, [path]).read_failures
    assert "in.mbox" in failure.location
    assert sorted(list_names(library)) == ["a", "c"]


def test_encrypted_message_is_classified_as_action(library):
    headers = build_message("a", "").split(b"Content-Type")[0]
    content_type = b"Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n"
    import_messages(library, headers + content_type + b"\nAAAA\n")
    assert list_names(library, View.NEEDS_ACTION) == ["a"]
    assert "encrypted" in load_named_message(library, "a").unreadable.lower()


def test_cancelled_import_resumes_and_workers_classify_identically(library, tmp_path):
    template = build_message("NAME")
    path = tmp_path / "big.mbox"
    path.write_bytes(build_mbox(*(template.replace(b"NAME", b"m%d" % i) for i in range(700))))

    def cancel_after_first_batch(progress):
        if progress.message_count:
            raise CancelledError

    with pytest.raises(CancelledError):
        import_paths(library, [path], cancel_after_first_batch)
    assert 0 < len(list_names(library, View.NEEDS_ACTION)) < 700
    import_paths(library, [path])
    assert sorted(list_names(library, View.NEEDS_ACTION)) == sorted(f"m{i}" for i in range(700))
    assert load_named_message(library, "m699").highlights[0].text == REQUEST
