"""Connections to a library: opening, migration, transactions and error translation."""

import os
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from operator import itemgetter
from pathlib import Path
from typing import Any, NoReturn, Self

import platformdirs

from strive_desktop.errors import StriveError
from strive_desktop.storage.schema import APPLICATION_ID, MIGRATIONS

DATABASE_NAME = "library.db"
BACKUP_NAME = "labels-backup.jsonl"

_BUSY_TIMEOUT_SECONDS = 60

type Parameters = Sequence[object] | Mapping[str, object]
type Row = Mapping[str, object]  # values by column name


class DamagedLibraryError(StriveError):
    def __init__(self, directory: Path) -> None:
        super().__init__(
            f"The library {directory / DATABASE_NAME} is damaged, and has been left as it is. "
            f"`strive recover` starts a new one with the labels backed up in {BACKUP_NAME}."
        )
        self.directory = directory

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.directory,)


class QueryInterruptedError(StriveError):
    """Another thread called `Library.interrupt`."""


def get_default_directory() -> Path:
    if override := os.environ.get("STRIVE_LIBRARY"):
        return Path(override)
    return platformdirs.user_data_path("strive", appauthor=False)


class Library:
    """One connection, for use by the thread that opened it. Any number can be open at once."""

    def __init__(self, directory: Path) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise StriveError(
                f"Strive needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}."
            )
        self.directory = Path(os.path.expanduser(directory)).absolute()
        path = self.directory / DATABASE_NAME
        if not path.exists():
            self.directory.mkdir(parents=True, exist_ok=True)
            if not any(self.directory.iterdir()):
                with suppress(PermissionError):  # another owner's, such as a mounted volume
                    self.directory.chmod(0o700)
            path.touch(0o600)  # SQLite gives its journals the same mode
        elif not path.stat().st_size and (self.directory / BACKUP_NAME).exists():
            raise DamagedLibraryError(self.directory)  # SQLite treats an empty file as new
        try:
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None
            )
        except sqlite3.DatabaseError as error:
            self._raise_translated_error(error)
        self._connection.create_function("casefold", 1, str.casefold)  # lower() is ASCII only
        try:
            self._migrate_schema()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def interrupt(self) -> None:
        """Abort the running query. The only method that another thread may call."""
        self._connection.interrupt()

    def verify_integrity(self) -> None:
        """Read the whole database, and raise `DamagedLibraryError` if it is corrupt."""
        if self.fetch_value("PRAGMA integrity_check(1)") != "ok":
            raise DamagedLibraryError(self.directory)
        with self.transaction():
            self.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        # Those checks do not decode values, so they miss invalid UTF-8.
        try:
            for table in self.fetch_column("SELECT name FROM sqlite_schema WHERE type = 'table'"):
                deque(self._connection.execute(f'SELECT * FROM "{table}"'), maxlen=0)
        except sqlite3.DatabaseError as error:
            self._raise_translated_error(error)

    def enable_bulk_writes(self) -> None:
        """Tune for repeatable work: a power failure may lose the last commits, and only those."""
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute("PRAGMA temp_store = MEMORY")
        self.execute("PRAGMA cache_size = -65536")
        self.execute("PRAGMA wal_autocheckpoint = 8192")

    def fetch_rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            self._raise_translated_error(error)

    def fetch_column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.fetch_rows(sql, parameters)]

    def fetch_value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.fetch_column(sql, parameters)), None)

    def execute(self, sql: str, parameters: Parameters = ()) -> None:
        self.fetch_rows(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            self._raise_translated_error(error)

    def insert_rows(self, table: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        """Insert `rows`, which all have the same columns. `on_conflict` is an upsert's action."""
        if not rows:
            return
        columns = list(rows[0])
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        if on_conflict:
            sql += f" ON CONFLICT DO {on_conflict}"
        # Positional parameters, because sqlite3 decodes a named one's name again for every row.
        values = zip(*(map(itemgetter(column), rows) for column in columns), strict=True)
        self.execute_many(sql, values)

    def update_rows(self, table: str, rows_by_id: Mapping[int, Row]) -> None:
        """Set the columns of each row, which are the same for all rows."""
        if not rows_by_id:
            return
        columns = list(next(iter(rows_by_id.values())))
        self.execute_many(
            f"UPDATE {table} SET {', '.join(f'{column} = ?' for column in columns)} WHERE id = ?",
            ([*(row[column] for column in columns), row_id] for row_id, row in rows_by_id.items()),
        )

    def get_setting(self, name: str) -> Any:
        return self.fetch_value("SELECT value FROM settings WHERE name = ?", (name,))

    def set_setting(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO settings (name, value) VALUES (?, ?)", (name, value))

    def get_data_version(self) -> int:
        """Return a number that changes whenever another connection commits."""
        return int(self.fetch_value("PRAGMA data_version"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block atomically under the write lock. A nested call joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    def _get_format_version(self) -> int:
        application_id, version, object_count = self.fetch_rows(
            "SELECT *, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_application_id, pragma_user_version"
        )[0]
        if object_count and application_id != APPLICATION_ID:
            raise StriveError(f"{self.directory / DATABASE_NAME} belongs to another program.")
        if version > len(MIGRATIONS):
            raise StriveError(
                f"The library in {self.directory} was written by a newer Strive, and has been left "
                "as it is. Upgrade Strive to open it."
            )
        return int(version)

    def _migrate_schema(self) -> None:
        if self._get_format_version() < len(MIGRATIONS):
            with self.transaction():
                # Read again under the lock: another process may have migrated it meanwhile.
                for script in MIGRATIONS[self._get_format_version() :]:
                    for statement in script.split(";\n"):
                        self.execute(statement)
                self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA journal_size_limit = 67108864")
        self.execute("PRAGMA foreign_keys = ON")

    def _raise_translated_error(self, error: sqlite3.DatabaseError) -> NoReturn:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise DamagedLibraryError(self.directory) from error
            case 0 if str(error).startswith("Could not decode"):
                raise DamagedLibraryError(self.directory) from None  # `error` quotes mail
            case sqlite3.SQLITE_INTERRUPT:
                raise QueryInterruptedError from error
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                cause = "the disk is full or failing. Free some space and try again"
            case sqlite3.SQLITE_BUSY:
                cause = "another program has it locked"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                cause = "it cannot be opened for writing"
            case _:
                raise error
        raise StriveError(f"Cannot use the library in {self.directory}: {cause}.") from error
