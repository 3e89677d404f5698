import os
import sqlite3
import stat
from contextlib import closing

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.services import commands
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.storage import database, messages
from strive_desktop.storage.database import DATABASE_NAME, Library
from tests.mailboxes import (
    NEWS,
    build_mbox,
    build_message,
    import_messages,
    load_named_message,
)


@pytest.mark.skipif(os.name == "nt", reason="Windows protects the data directory with an ACL")
def test_only_the_owner_can_read_the_library(library):
    import_messages(library, build_message("a"))
    commands.label_messages(library, [1], True)
    paths = [library.directory, *library.directory.iterdir()]
    assert len(paths) >= 4
    non_owner_bits = stat.S_IRWXG | stat.S_IRWXO
    assert [path for path in paths if path.stat().st_mode & non_owner_bits] == []


def test_newer_format_is_rejected_and_not_modified(tmp_path):
    with Library(tmp_path) as library:
        library.execute("PRAGMA user_version = 99")
    original_bytes = (tmp_path / DATABASE_NAME).read_bytes()
    with pytest.raises(StriveError, match="newer Strive"):
        Library(tmp_path)
    assert (tmp_path / DATABASE_NAME).read_bytes() == original_bytes


def test_foreign_database_is_rejected_and_not_modified(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as connection:
        connection.execute("CREATE TABLE books (title)")
    original_bytes = (tmp_path / DATABASE_NAME).read_bytes()
    with pytest.raises(StriveError, match="another program"):
        Library(tmp_path)
    assert (tmp_path / DATABASE_NAME).read_bytes() == original_bytes


def test_migration_preserves_labels(library, monkeypatch):
    import_messages(library, build_message("a"))
    commands.label_messages(library, [1], False)
    migrations = (*database.MIGRATIONS, "CREATE TABLE later (x);\n")
    monkeypatch.setattr(database, "MIGRATIONS", migrations)
    with Library(library.directory) as upgraded:
        assert upgraded.fetch_value("PRAGMA user_version") == len(migrations)
        assert load_named_message(upgraded, "a").annotations.label is False


def test_full_disk_is_reported_and_loses_no_data(library, tmp_path):
    import_messages(library, build_message("a"))
    commands.label_messages(library, [1], False)
    mbox_path = tmp_path / "more.mbox"
    mbox_path.write_bytes(build_mbox(*(build_message(f"m{i}", NEWS * 50) for i in range(100))))
    page_count = library.fetch_value("PRAGMA page_count")
    library.execute(f"PRAGMA max_page_count = {page_count + 5}")
    with pytest.raises(StriveError, match="disk is full"):
        import_paths(library, [mbox_path])

    library.execute("PRAGMA max_page_count = 1000000")
    import_paths(library, [mbox_path])
    library.verify_integrity()
    assert messages.count_messages(library) == 101
    assert load_named_message(library, "a").annotations.label is False


def test_unsupported_sqlite_version_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StriveError, match=r"SQLite 3\.35"):
        Library(tmp_path)
