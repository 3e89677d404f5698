"""The files of each source, and the copies of messages in them."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from strive_desktop.mail.message import Flag, MessageLocator
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_list


class MessageCopy(NamedTuple):
    """One occurrence of a message in a source."""

    locator: MessageLocator
    digest: int  # of the raw bytes
    folders: tuple[str, ...]
    flags: int
    internet_message_id: str | None


@dataclass(frozen=True)
class StoredCursor:
    """The `SourceCursor` of one source, read from the library on demand."""

    library: Library
    source_id: int

    def get_stamps(self, paths: Collection[str] | None) -> dict[str, tuple[int, int]]:
        sql = "SELECT path, size, modified_ns FROM files WHERE source = ?"
        if paths is None:
            rows = self.library.fetch_rows(sql, (self.source_id,))
        else:
            rows = [
                *self.library.fetch_rows(f"{sql} AND path = ?", (self.source_id, os.fsencode(path)))
                for path in paths
            ]
        return {os.fsdecode(path): (size, modified_ns) for path, size, modified_ns in rows}

    def get_offsets(self, path: str) -> dict[int, int]:
        file_id = _find_file_id(self.library, self.source_id, path)
        return dict(
            self.library.fetch_rows("SELECT digest, offset FROM copies WHERE file = ?", (file_id,))
        )


def save_file_stamps(
    library: Library, source_id: int, stamps: Mapping[str, tuple[int, int]]
) -> None:
    library.insert_rows(
        "files",
        [
            {"source": source_id, "path": os.fsencode(path), "size": size, "modified_ns": modified}
            for path, (size, modified) in stamps.items()
        ],
        on_conflict="UPDATE SET size = excluded.size, modified_ns = excluded.modified_ns",
    )


def add_copies(
    library: Library,
    source_id: int,
    copies: Sequence[tuple[int, MessageCopy]],
    new_ids: Iterable[int],
) -> None:
    """Store `copies`, each paired with its message's id. Their files must already have stamps.

    A message in `new_ids` was inserted with its first copy's flags, so needs no update for it.
    """
    paths = {copy.locator.path for _, copy in copies}
    file_ids = {path: _find_file_id(library, source_id, path) for path in paths}
    library.insert_rows(
        "copies",
        [
            {
                "file": file_ids[copy.locator.path],
                "digest": copy.digest,
                "folder": folder,
                "member": os.fsencode(copy.locator.member),
                "offset": copy.locator.offset,
                "flags": copy.flags,
                "message_id": copy.internet_message_id,
                "message": message_id,
            }
            for message_id, copy in copies
            for folder in copy.folders or ("",)
        ],
        on_conflict="NOTHING",
    )
    update_presence(library, Counter(message_id for message_id, _ in copies) - Counter(new_ids))


def move_copies(library: Library, source_id: int, path: str, offsets: Mapping[int, int]) -> None:
    """Store the new `offsets`, keyed by digest, of copies in the file `path`."""
    file_id = _find_file_id(library, source_id, path)
    library.execute_many(
        "UPDATE copies SET offset = ? WHERE file = ? AND digest = ?",
        [(offset, file_id, digest) for digest, offset in offsets.items()],
    )


def delete_copies(
    library: Library, source_id: int, path: str, digests: Iterable[int]
) -> dict[int, int]:
    """Delete the copies with `digests` from the file `path`. Return their offsets by message id."""
    offsets = dict(
        library.fetch_rows(
            f"DELETE FROM copies WHERE file = ? AND digest {IN_LIST} RETURNING message, offset",
            (_find_file_id(library, source_id, path), encode_list(digests)),
        )
    )
    update_presence(library, offsets)
    return offsets


def find_message_at(library: Library, source_id: int, path: str, offset: int) -> int | None:
    message_id: int | None = library.fetch_value(
        "SELECT message FROM copies WHERE file = ? AND offset = ?",
        (_find_file_id(library, source_id, path), offset),
    )
    return message_id


def delete_files(library: Library, source_id: int, paths: Iterable[str]) -> None:
    ids = []
    for path in paths:
        file_id = _find_file_id(library, source_id, path)
        ids += library.fetch_column("SELECT message FROM copies WHERE file = ?", (file_id,))
        library.execute("DELETE FROM files WHERE id = ?", (file_id,))
    update_presence(library, ids)


def update_presence(library: Library, ids: Iterable[int]) -> None:
    """Recompute each message's presence, source and flags from its copies.

    The flags are the union of the copies' flags. A message without copies keeps its last values.
    """
    flag_union = " | ".join(f"max(copies.flags & {flag})" for flag in Flag)
    library.execute(
        f"""
        UPDATE messages SET (present, flags, source) = (
            SELECT count(*) > 0, coalesce({flag_union}, messages.flags),
                coalesce(min(files.source), messages.source)
            FROM copies JOIN files ON file = files.id WHERE message = messages.id)
        WHERE id {IN_LIST}
        """,
        (encode_list(ids),),
    )


def _find_file_id(library: Library, source_id: int, path: str) -> int | None:
    file_id: int | None = library.fetch_value(
        "SELECT id FROM files WHERE source = ? AND path = ?", (source_id, os.fsencode(path))
    )
    return file_id
