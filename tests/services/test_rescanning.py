"""`rescan_sources` applies the changes that mail programs make to imported files."""

import os
import queue
import shutil
from contextlib import suppress

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Flag
from strive_desktop.services import commands, mailboxes
from strive_desktop.services.importing.importer import import_paths, rescan_sources
from strive_desktop.sources.file_source import FileSource
from strive_desktop.storage import messages, source_store
from strive_desktop.storage.list_queries import View
from tests.mailboxes import (
    NEWS,
    REQUEST,
    build_mbox,
    build_message,
    import_messages,
    list_names,
    load_named_message,
    write_maildir,
)


def append_bytes(path, data):
    with path.open("ab") as file:
        file.write(data)


@pytest.mark.parametrize("with_hints", [False, True])
def test_partly_written_message_leaves_no_truncated_copy(library, with_hints):
    path = import_messages(library, build_message("a"))
    new_data, chunk_bytes = build_mbox(build_message("b", f"{NEWS}\n\n{REQUEST}")), 13
    for start in range(0, len(new_data), chunk_bytes):
        append_bytes(path, new_data[start : start + chunk_bytes])
        rescan_sources(library, {str(path)} if with_hints else None)
    assert sorted(list_names(library)) == ["a", "b"]
    assert load_named_message(library, "b").highlights[-1].text == REQUEST
    assert load_named_message(library, "a").is_present
    library.verify_integrity()


def test_label_of_a_truncated_message_moves_to_the_complete_message(library, tmp_path):
    complete_data = build_mbox(build_message("a", f"{NEWS}\n\n{REQUEST}"))
    path = tmp_path / "in.mbox"
    path.write_bytes(complete_data[:-30])
    import_paths(library, [path])
    commands.label_messages(library, [load_named_message(library, "a").id], False)
    path.write_bytes(complete_data)
    rescan_sources(library)
    assert load_named_message(library, "a").annotations.label is False


def test_annotated_message_is_kept_when_another_replaces_it_at_its_offset(library):
    path = import_messages(library, build_message("Sign the lease", "", Message_ID="<short>"))
    commands.label_messages(library, [1], True)
    path.write_bytes(build_mbox(build_message("next", NEWS)))
    rescan_sources(library)
    assert list_names(library, View.NEEDS_ACTION) == ["short"]


def test_compaction_closes_deleted_messages_and_keeps_labels_and_originals(library):
    kept, labelled = build_message("kept"), build_message("labelled", NEWS)
    path = import_messages(library, build_message("deleted"), kept, labelled)
    commands.label_messages(library, [load_named_message(library, "labelled").id], False)
    path.write_bytes(build_mbox(kept, labelled))
    with pytest.raises(StriveError, match="no longer"):
        mailboxes.fetch_original(library, load_named_message(library, "deleted").id)

    assert rescan_sources(library, {str(path)}).added_ids == []
    assert list_names(library, View.NEEDS_ACTION) == ["kept"]
    assert not load_named_message(library, "deleted").is_present
    assert load_named_message(library, "labelled").annotations.label is False
    original = mailboxes.fetch_original(library, load_named_message(library, "kept").id)
    assert original.strip() == kept.strip()


def test_listed_message_id_resolves_after_its_copy_is_deleted(library):
    second_copy = build_message("alias", Subject="a")
    path = import_messages(library, build_message("a"), second_copy)
    path.write_bytes(build_mbox(second_copy))
    rescan_sources(library)
    assert list_names(library) == ["a"]
    assert load_named_message(library, "a").id == load_named_message(library, "alias").id


def test_flags_rewritten_in_place_are_detected(library):
    unread = [build_message(name, X_Mozilla_Status="0000") for name in ("a", "b")]
    path = import_messages(library, *unread)
    read = build_message("a", X_Mozilla_Status="0001")
    expunged = build_message("b", X_Mozilla_Status="0008")
    path.write_bytes(build_mbox(read, expunged))
    os.utime(path, (1, 1))
    rescan_sources(library)
    assert load_named_message(library, "a").flags == Flag.READ
    assert list_names(library, View.NEEDS_ACTION) == ["a"]


@pytest.mark.parametrize("with_hints", [False, True])
def test_renamed_maildir_file_is_the_same_message(library, tmp_path, with_hints):
    maildir = write_maildir(tmp_path / "Maildir", one=build_message("a"))
    import_paths(library, [maildir])
    old_path, new_path = maildir / "new/one", maildir / "cur/one;2,S"
    old_path.rename(new_path)
    hints = {str(old_path), str(new_path)} if with_hints else None
    assert rescan_sources(library, hints).added_ids == []
    assert list_names(library, View.NEEDS_ACTION, search="is:read") == ["a"]
    assert [locator.path for locator in source_store.get_locators(library, 1)] == [str(new_path)]


@pytest.mark.parametrize("has_mount_point", [False, True])
def test_messages_of_an_unmounted_drive_stay_open(library, tmp_path, has_mount_point):
    maildir = write_maildir(tmp_path / "drive", one=build_message("a"))
    import_paths(library, [maildir])
    shutil.rmtree(maildir)
    if has_mount_point:
        maildir.mkdir()
    rescan_sources(library)
    assert list_names(library, View.NEEDS_ACTION) == ["a"]


@pytest.mark.parametrize("mailbox_format", ["maildir", "mbox"])
def test_watcher_hints_identify_the_file_with_new_mail(library, tmp_path, mailbox_format):
    maildir = write_maildir(tmp_path / "Maildir", one=build_message("a"))
    mbox_path = import_messages(library, build_message("b"))
    import_paths(library, [maildir])
    hint_queue = queue.Queue()

    def deliver_until_notified():
        """Return the first hints. Retry, because the watcher starts asynchronously."""
        for attempt in range(100):
            name = f"new{attempt}"
            if mailbox_format == "mbox":
                append_bytes(mbox_path, build_mbox(build_message(name)))
            else:
                write_maildir(maildir, **{name: build_message(name)})
            with suppress(queue.Empty):
                return hint_queue.get(timeout=0.5)
        pytest.fail("The watcher reported no change.")

    sources = [mailboxes.open_source(library.directory, path) for path in (maildir, mbox_path)]
    watcher = FileSource.watch_changes(sources, hint_queue.put)
    try:
        hints = deliver_until_notified()
    finally:
        watcher.stop()
    added = messages.load_messages(library, rescan_sources(library, hints).added_ids)
    assert added
    assert all(message.internet_message_id.startswith("new") for message in added)
