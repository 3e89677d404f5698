import pytest

from strive_desktop.errors import StriveError
from strive_desktop.services import commands
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.services.recovery import recover_library
from strive_desktop.storage import identities
from strive_desktop.storage.database import DATABASE_NAME, DamagedLibraryError, Library
from tests.mailboxes import (
    NEWS,
    OWN_ADDRESS,
    build_message,
    import_messages,
    list_names,
    load_named_message,
)


@pytest.mark.parametrize(
    "corrupt_data",
    [
        pytest.param(lambda data: b"junk" * 100 + data[400:], id="header"),
        pytest.param(lambda data: data[:9000], id="truncated"),
        pytest.param(lambda data: b"", id="empty"),
        pytest.param(lambda data: data.replace(b"roof was", b"\xff" * 8), id="invalid-utf-8"),
    ],
)
def test_corrupt_database_is_quarantined_and_its_annotations_are_restored(tmp_path, corrupt_data):
    directory = tmp_path / "library"
    with Library(directory) as library:
        mbox_path = import_messages(library, build_message("a"), build_message("b", NEWS))
        commands.label_messages(library, [load_named_message(library, "a").id], True)
        commands.label_messages(library, [load_named_message(library, "a").id], False)
        commands.set_done(library, [load_named_message(library, "b").id], done=True)
    database_path = directory / DATABASE_NAME
    corrupt_bytes = corrupt_data(database_path.read_bytes())
    database_path.write_bytes(corrupt_bytes)
    with pytest.raises(DamagedLibraryError, match="strive recover"), Library(directory) as library:
        list_names(library)

    quarantine_directory, report = recover_library(directory)
    assert (quarantine_directory / DATABASE_NAME).read_bytes() == corrupt_bytes
    assert report.pending_count == 2
    with Library(directory) as library:
        import_paths(library, [mbox_path])
        assert load_named_message(library, "a").annotations.label is False
        assert load_named_message(library, "b").annotations.done


def test_recovery_of_an_intact_library_is_rejected(library):
    import_messages(library, build_message("a"))
    with pytest.raises(StriveError, match="sound"):
        recover_library(library.directory)


def test_corrected_and_inferred_addresses_are_restored(tmp_path):
    directory = tmp_path / "library"
    alias, dana = "me@club.example", "dana@work.example"
    mails = [
        *(build_message(f"m{i}", NEWS, f"p{i}@work.example") for i in range(4)),
        build_message("received", to=alias),
        build_message("sent", sender=alias, to=dana),
    ]
    with Library(directory) as library:
        import_messages(library, *mails)
        commands.set_own_addresses(library, {alias: True, dana: True})
        commands.set_own_addresses(library, {dana: False})
    (directory / DATABASE_NAME).write_bytes(b"junk" * 100)

    _, report = recover_library(directory)
    assert report.invalid_lines == []
    with Library(directory) as library:
        import_messages(library, *mails)
        assert identities.get_addresses(library) == {OWN_ADDRESS: True, alias: True, dana: False}
        assert not load_named_message(library, "received").is_own
        assert load_named_message(library, "sent").is_own
