"""The outcome of each input of one ingest. It is kept in a temporary file, so memory does not grow with the run."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from kb.output import encode_json, open_output
from loaders.exports.table_formats import write_csv_rows
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure


class IngestReport(msgspec.Struct, frozen=True, omit_defaults=True):
    """Counts of inputs by outcome. `outdated` counts the stored records that another model version made."""

    added: int
    unchanged: int
    updated: int
    skipped: int
    failed: list[Failure]
    outdated: int = 0


class Entry(NamedTuple):
    """`outcome` is "added", "unchanged", "updated", "skipped" or "failed"; "pending" until a record is stored."""

    source: str
    row: int | None
    id: str | None
    outcome: str
    reason: str | None = None


class Manifest:
    def __init__(self) -> None:
        # An empty name makes SQLite use a temporary file that is deleted on closing.
        self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._connection.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE entries (source, row, id, outcome, reason, text_hash);"
            "CREATE INDEX entries_by_id ON entries (id); BEGIN"
        )

    def close(self) -> None:
        self._connection.close()

    def _execute(self, sql: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            raise KnowledgeBaseError(
                f"Cannot write a temporary file ({error}). Free some disk space and run the command again."
            ) from error

    def add_entry(self, entry: Entry, text_hash: str | None = None) -> None:
        self._execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", (*entry, text_hash))

    def find_first_entry(self, judgment_id: str) -> tuple[Entry, str] | None:
        """Return the first entry with `judgment_id`, and the hash of its text."""
        row = self._execute("SELECT * FROM entries WHERE id = ? ORDER BY rowid LIMIT 1", [judgment_id]).fetchone()
        return row and (Entry(*row[:-1]), row[-1])

    def replace_outcome(self, judgment_id: str, old_outcome: str, new_outcome: str, reason: str | None = None) -> None:
        self._execute(
            "UPDATE entries SET outcome = ?, reason = ? WHERE id = ? AND outcome = ?",
            (new_outcome, reason, judgment_id, old_outcome),
        )

    def create_report(self, outdated_count: int) -> IngestReport:
        counts = dict(self._execute("SELECT outcome, count(*) FROM entries GROUP BY outcome"))
        failures = self._execute("SELECT source, reason FROM entries WHERE outcome = 'failed'")
        return IngestReport(
            **{outcome: counts.get(outcome, 0) for outcome in ("added", "unchanged", "updated", "skipped")},
            failed=[Failure(*row) for row in failures],
            outdated=outdated_count,
        )

    def write_file(self, path: Path) -> None:
        """Write the entries in input order: as CSV if `path` ends in .csv, else as JSON Lines."""
        rows = self._execute(f"SELECT {', '.join(Entry._fields)} FROM entries ORDER BY rowid")
        with open_output(path) as stream:
            if path.suffix.lower() == ".csv":
                write_csv_rows(Entry._fields, rows, stream)
            else:
                stream.writelines(f"{encode_json(Entry(*row)._asdict())}\n".encode() for row in rows)
