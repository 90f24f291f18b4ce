"""A full-text index of the masked judgments, in SQLite FTS5. It follows the record store's change log.

Each character is a token, so a phrase query finds any substring, with no word segmentation to get wrong.
"""

import re
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import msgspec

from loaders.store import RecordStore, Revision
from ontology.errors import KnowledgeBaseError
from ontology.masking import mask_text
from ontology.record import Record
from ontology.trees import Section

FORMAT_VERSION = 1
BATCH_SIZE = 500
BUSY_TIMEOUT_SECONDS = 600

# Printable ASCII becomes full-width, which the `ascii` tokenizer keeps, and capitals become small letters.
_FOLDING = {code: ord(chr(code).lower()) + 0xFEE0 for code in range(0x21, 0x7F)}
_FOLDING |= {code + 0xFEE0: folded for code, folded in _FOLDING.items()}
_FOLDING |= dict.fromkeys((*range(0x20), 0x7F), 0x20)
_FOLDED_RUN = re.compile(f"[{''.join(re.escape(chr(code)) for code, folded in _FOLDING.items() if code != folded)}]+")

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS state (identity TEXT, sequence INTEGER, token TEXT);
-- A contentless FTS5 table deletes a row only if it is given the row's tokens again; `texts` keeps them.
CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, judgment_id TEXT, name TEXT);
CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, text BLOB);
CREATE INDEX IF NOT EXISTS sections_by_judgment ON sections (judgment_id);
CREATE VIRTUAL TABLE IF NOT EXISTS tokens USING fts5(text, content='', columnsize=0, tokenize='ascii');
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


def fold_text(text: str) -> str:
    """Return `text`, at the same length, with one form for each letter, digit and punctuation mark."""
    # Translating only the runs that change is about twice as fast on Chinese text.
    return _FOLDED_RUN.sub(lambda run: run[0].translate(_FOLDING), text)


def compile_phrase(phrase: str) -> re.Pattern[str]:
    """Return the pattern that finds in folded text what the index finds for `phrase`. Whitespace is ignored."""
    return re.compile(r"\s*".join(map(re.escape, _remove_whitespace(phrase))))


def list_sections(record: Record) -> tuple[Section, ...]:
    """Return the sections of `record`. A text without any is read as findings."""
    return record.sections or (Section("findings", 0, len(record.text)),)


def _remove_whitespace(text: str) -> str:
    return "".join(fold_text(text).split())


class TextIndex:
    """The index of `store` in the file `path`. The file can be deleted at any time; `update` builds it again."""

    def __init__(self, path: Path, store: RecordStore) -> None:
        self._path = path
        self._store = store

    def update(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        """Apply the store's changes. `on_progress` receives the numbers of changes applied and in all."""
        with self._connect() as connection:
            revision = self._read_revision(connection)
            if revision == self._store.get_revision():
                return
            total = sum(1 for _ in self._store.iter_changes(revision.sequence if revision else 0))
            applied_count = 0
            while batch_size := self._apply_batch(connection):
                applied_count += batch_size
                if on_progress:
                    on_progress(applied_count, total)

    def find_ids(self, phrase: str, sections: Collection[str] = ()) -> set[str]:
        """Return the ids of the judgments that have `phrase` in one of `sections`, or anywhere if none is given."""
        tokens = " ".join(_remove_whitespace(phrase).encode("utf-8", "replace").decode())
        condition = f"AND name IN ({', '.join('?' * len(sections))})" if sections else ""
        with self._connect() as connection:
            # One value, because a common phrase has several rows for each judgment and a Python row is slow.
            [(judgment_ids,)] = connection.execute(
                "SELECT json_group_array(judgment_id) FROM tokens JOIN sections ON sections.id = tokens.rowid "
                f"WHERE tokens MATCH ? {condition}",
                [f'"{tokens}"', *sections],
            )
        return msgspec.json.decode(judgment_ids, type=set[str])

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)) as connection:
                connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
                if connection.execute("PRAGMA user_version").fetchone() != (FORMAT_VERSION,):
                    connection.executescript(_SCHEMA)
                yield connection
        except sqlite3.DatabaseError as error:
            raise KnowledgeBaseError(
                f"{self._path}: {error}. Check the disk, or delete this file; the next search builds it again."
            ) from error

    def _get_identity(self) -> str:
        return f"{self._store.knowledge_base_id}/{FORMAT_VERSION}"

    def _read_revision(self, connection: sqlite3.Connection) -> Revision | None:
        """Return the indexed revision, or None if the index is not of this store's history."""
        for identity, *fields in connection.execute("SELECT * FROM state").fetchall():
            if identity == self._get_identity() and self._store.get_revision(fields[0]) == Revision(*fields):
                return Revision(*fields)
        return None

    def _apply_batch(self, connection: sqlite3.Connection) -> int:
        """Apply the next changes in one transaction, so that processes may update at the same time."""
        connection.execute("BEGIN IMMEDIATE")
        revision = self._read_revision(connection)
        if revision is None:
            connection.execute("INSERT INTO tokens (tokens) VALUES ('delete-all')")
            connection.execute("DELETE FROM sections")
            connection.execute("DELETE FROM texts")
        sequence = revision.sequence if revision else 0
        changes = list(islice(self._store.iter_changes(sequence), BATCH_SIZE))
        for change in changes:
            _delete_judgment(connection, change.judgment_id)
        for record in self._store.iter_records(change.judgment_id for change in changes):
            _insert_record(connection, record)
        reached = self._store.get_revision(changes[-1].sequence if changes else sequence)
        connection.execute("DELETE FROM state")
        connection.execute("INSERT INTO state VALUES (?, ?, ?)", [self._get_identity(), *reached])
        connection.execute("COMMIT")
        return len(changes)


def _delete_judgment(connection: sqlite3.Connection, judgment_id: str) -> None:
    for row_id, blob in connection.execute(
        "SELECT id, text FROM sections JOIN texts USING (id) WHERE judgment_id = ?", [judgment_id]
    ).fetchall():
        tokens = " ".join(zlib.decompress(blob).decode())
        connection.execute("INSERT INTO tokens (tokens, rowid, text) VALUES ('delete', ?, ?)", [row_id, tokens])
        connection.execute("DELETE FROM sections WHERE id = ?", [row_id])
        connection.execute("DELETE FROM texts WHERE id = ?", [row_id])


def _insert_record(connection: sqlite3.Connection, record: Record) -> None:
    masked_text = mask_text(record.text)
    for section in list_sections(record):
        text = _remove_whitespace(masked_text[section.start : section.end])
        row_id = connection.execute("INSERT INTO sections VALUES (NULL, ?, ?)", [record.id, section.name]).lastrowid
        connection.execute("INSERT INTO texts VALUES (?, ?)", [row_id, zlib.compress(text.encode(), 1)])
        connection.execute("INSERT INTO tokens (rowid, text) VALUES (?, ?)", [row_id, " ".join(text)])
