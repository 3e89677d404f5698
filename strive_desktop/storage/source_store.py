"""The imported sources and their folders.

Paths are stored as bytes, because a file name need not be valid Unicode.
"""

import os
from pathlib import Path
from typing import NamedTuple

from strive_desktop.mail.message import MessageLocator
from strive_desktop.storage import message_locations, message_writer
from strive_desktop.storage.database import Library

_COPIES_OF_SOURCE = "files JOIN copies ON file = id WHERE source = ?"


class StoredSource(NamedTuple):
    id: int
    path: Path


def list_sources(library: Library) -> list[StoredSource]:
    rows = library.fetch_rows("SELECT id, path FROM sources ORDER BY path")
    return [StoredSource(source_id, Path(os.fsdecode(path))) for source_id, path in rows]


def add_source(library: Library, path: Path) -> StoredSource:
    encoded_path = os.fsencode(path)
    library.insert_rows("sources", [{"path": encoded_path}], on_conflict="NOTHING")
    source_id = library.fetch_value("SELECT id FROM sources WHERE path = ?", (encoded_path,))
    return StoredSource(source_id, path)


def has_source(library: Library, source: StoredSource) -> bool:
    return bool(library.fetch_value("SELECT 1 FROM sources WHERE id = ?", (source.id,)))


def has_messages(library: Library, source: StoredSource) -> bool:
    return bool(library.fetch_value(f"SELECT 1 FROM {_COPIES_OF_SOURCE} LIMIT 1", (source.id,)))


def count_source_messages(library: Library, source: StoredSource) -> int:
    sql = f"SELECT count(DISTINCT message) FROM {_COPIES_OF_SOURCE}"
    return int(library.fetch_value(sql, (source.id,)))


def delete_source(library: Library, source: StoredSource) -> int:
    """Delete `source` and erase the messages that no other source has. Return their count."""
    library.execute("PRAGMA secure_delete = ON")
    with library.transaction():
        ids = library.fetch_column(f"SELECT message FROM {_COPIES_OF_SOURCE}", (source.id,))
        library.execute("DELETE FROM sources WHERE id = ?", (source.id,))
        message_locations.update_presence(library, ids)
        orphan_ids = library.fetch_column("SELECT id FROM messages WHERE source = ?", (source.id,))
        message_writer.delete_messages(library, orphan_ids)
        if orphan_ids:  # merging the index segments drops the deleted tokens
            library.execute("INSERT INTO search (search) VALUES ('optimize')")
    if orphan_ids:
        library.execute("VACUUM")  # pages freed earlier still contain copies of the text
        library.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return len(orphan_ids)


def get_locators(library: Library, message_id: int) -> dict[MessageLocator, Path]:
    """Return the locator of each copy of a message, with the path of its source."""
    rows = library.fetch_rows(
        """
        SELECT DISTINCT files.path, member, offset, sources.path
        FROM copies JOIN files ON file = files.id JOIN sources ON source = sources.id
        WHERE message = ?
        """,
        (message_id,),
    )
    return {
        MessageLocator(os.fsdecode(path), os.fsdecode(member), offset): Path(os.fsdecode(root))
        for path, member, offset, root in rows
    }


def get_message_folders(library: Library, message_id: int) -> list[str]:
    return library.fetch_column(
        "SELECT DISTINCT folder FROM copies WHERE message = ? AND folder != '' ORDER BY 1",
        (message_id,),
    )


def count_messages_by_folder(library: Library) -> dict[str, int]:
    return dict(
        library.fetch_rows(
            "SELECT folder, count(DISTINCT message) FROM copies WHERE folder != '' GROUP BY folder"
        )
    )
