"""The SQLite file: connections, transactions, the format version and errors."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ontology.errors import KnowledgeBaseError

# Script N takes a store from format version N - 1 to N. A released script never changes.
MIGRATION_PATHS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
BUSY_TIMEOUT_SECONDS = 60

_REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some disk space and run the command again; what was stored is intact.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, then run the command again.",
    sqlite3.SQLITE_CORRUPT: "Restore this file from a backup, or ingest the sources into a new directory.",
    sqlite3.SQLITE_NOTADB: "Restore this file from a backup, or ingest the sources into a new directory.",
    sqlite3.SQLITE_CANTOPEN: "Check the permissions of its directory.",
    sqlite3.SQLITE_READONLY: "Check the permissions of its directory.",
    sqlite3.SQLITE_BUSY: "Close the other program that is writing to it.",
}


class Database:
    """A store's SQLite file at the current format version, with one connection for each thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread_state = threading.local()
        if self._get_format_version() < len(MIGRATION_PATHS):
            self._migrate()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run one statement and return all of its rows."""
        try:
            return self._get_connection().execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise
            raise KnowledgeBaseError(f"{self.path}: {error}. {remedy}") from error

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """Commit the block's statements together, or none of them. A nested block joins the outer one."""
        connection = self._get_connection()
        if connection.in_transaction:
            yield
            return
        try:
            self.execute("BEGIN IMMEDIATE")
            yield
            self.execute("COMMIT")
        finally:
            connection.rollback()

    def close(self) -> None:
        if hasattr(self._thread_state, "connection"):
            self._thread_state.connection.close()
        self._thread_state = threading.local()

    def _get_connection(self) -> sqlite3.Connection:
        if not hasattr(self._thread_state, "connection"):
            connection = sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
            self._thread_state.connection = connection
        return self._thread_state.connection

    def _get_format_version(self) -> int:
        [(version,)] = self.execute("PRAGMA user_version")
        if version > len(MIGRATION_PATHS):
            raise KnowledgeBaseError(
                f"{self.path}: format version {version} is newer than this release reads "
                f"({len(MIGRATION_PATHS)}). Upgrade dhe-kb."
            )
        return int(version)

    def _migrate(self) -> None:
        self.execute("PRAGMA journal_mode = WAL")
        with self.begin_transaction():
            # Another process may have migrated the file while this one waited for the transaction.
            for path in MIGRATION_PATHS[self._get_format_version() :]:
                for statement in path.read_text(encoding="utf-8").split(";\n"):
                    self.execute(statement)
            self.execute(f"PRAGMA user_version = {len(MIGRATION_PATHS)}")
