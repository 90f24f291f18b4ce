"""Records by id, with a log of their changes."""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from loaders.sources import is_absolute, remove_directories
from loaders.store.database import Database
from loaders.store.links import get_initial_finality, normalize_case_number, update_links
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Record

PAGE_SIZE = 200

_DECODER = msgspec.json.Decoder(Record)


class StoredJudgment(NamedTuple):
    """A record with the fields that depend on other judgments.

    `case_key` is equal for all instances and copies of one case, and `copy_key` for copies of one judgment.
    """

    record: Record
    finality: str
    case_key: str
    copy_key: str


class Change(NamedTuple):
    """The latest change to `judgment_id`: an addition, a replacement or a removal."""

    sequence: int
    judgment_id: str


class Revision(NamedTuple):
    """A point in the change log. `token` differs between copies of a store that were changed separately."""

    sequence: int
    token: str


class Fingerprint(NamedTuple):
    """What decides whether a document is already stored. A stored `source` is the file's absolute path, if known."""

    source: str
    row: int | None
    content_hash: str
    text_hash: str
    model_version: str | None


def compute_fingerprint(document: Document | Record) -> Fingerprint:
    import hashlib

    from loaders.readers.documents import compute_document_id

    content = msgspec.json.encode([document.text, document.metadata], order="sorted")
    return Fingerprint(
        document.source,
        document.row,
        hashlib.sha256(content).hexdigest()[:32],
        compute_document_id(document.text),
        document.model_version if isinstance(document, Record) else None,
    )


class RecordStore:
    """The records in the SQLite file `path`, unmasked. Any number of threads and processes may read."""

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.knowledge_base_id = str(self.get_setting("knowledge_base_id"))

    def close(self) -> None:
        self.database.close()

    def get_setting(self, name: str) -> str | None:
        rows = self.database.execute("SELECT value FROM settings WHERE name = ?", [name])
        return rows[0][0] if rows else None

    def set_setting(self, name: str, value: str) -> None:
        self.database.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])

    def count_records(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM judgments")[0][0])

    def count_model_versions(self) -> dict[str, int]:
        """Return the number of records that each model version made."""
        return dict(self.database.execute("SELECT model_version, count(*) FROM judgments GROUP BY 1"))

    def get_record(self, judgment_id: str) -> Record | None:
        return next(self.iter_records([judgment_id]), None)

    def get_fingerprint(self, judgment_id: str) -> Fingerprint | None:
        rows = self.database.execute(
            f"SELECT {', '.join(Fingerprint._fields)} FROM judgments WHERE id = ?", [judgment_id]
        )
        return Fingerprint(*rows[0]) if rows else None

    def find_ids(self, reference: str) -> list[str]:
        """Return `[reference]` if it is a stored id, else the ids of the judgments with that case number."""
        rows = self.database.execute("SELECT id FROM judgments WHERE id = ?", [reference]) or self.database.execute(
            "SELECT id FROM judgments WHERE case_number = ? ORDER BY id", [normalize_case_number(reference)]
        )
        return [judgment_id for (judgment_id,) in rows]

    def iter_ids(self, *, excluded_model_version: str | None = None) -> Iterator[str]:
        """Yield the stored ids in order, without those of records made by `excluded_model_version`."""
        sql = "SELECT id FROM judgments WHERE id > ? AND model_version IS NOT ? ORDER BY id"
        return (judgment_id for (judgment_id,) in self._iter_pages(sql, "", excluded_model_version))

    def iter_judgments(self, judgment_ids: Iterable[str] | None = None) -> Iterator[StoredJudgment]:
        """Yield the judgments `judgment_ids` that are stored, in that order. The default is all, by id.

        A `source` that was stored as an absolute path is reduced to its file name.
        """
        for judgment_id in self.iter_ids() if judgment_ids is None else judgment_ids:
            for blob, *links in self.database.execute(
                "SELECT record, finality, case_key, copy_key FROM judgments JOIN records USING (id) WHERE id = ?",
                [judgment_id],
            ):
                try:
                    record = _DECODER.decode(zlib.decompress(blob))
                except (zlib.error, msgspec.DecodeError) as error:
                    raise KnowledgeBaseError(
                        f"{self.database.path}: the record {judgment_id} is damaged. "
                        f"Run `kb remove {judgment_id}`, then ingest its source again."
                    ) from error
                if is_absolute(record.source):
                    record = replace(record, source=remove_directories(record.source))
                yield StoredJudgment(record, *links)

    def iter_records(self, judgment_ids: Iterable[str] | None = None) -> Iterator[Record]:
        return (judgment.record for judgment in self.iter_judgments(judgment_ids))

    def get_reviews(self, judgment_id: str) -> list[tuple[str, str, str | None]]:
        """Return (reviewer's id, reviewed judgment's id, outcome) for each review by or of `judgment_id`."""
        return self.database.execute(
            "SELECT * FROM reviews WHERE reviewer_id = ?1 OR reviewed_id = ?1 ORDER BY 1, 2", [judgment_id]
        )

    def get_revision(self, sequence: int | None = None) -> Revision:
        """Return the revision at `sequence`; the latest if `sequence` is None or beyond the log."""
        if sequence is not None:
            rows = self.database.execute(
                "SELECT token FROM commits WHERE sequence >= ? ORDER BY sequence LIMIT 1", [sequence]
            )
            if rows:
                return Revision(sequence, rows[0][0])
        return Revision(*self.database.execute("SELECT * FROM commits ORDER BY sequence DESC LIMIT 1")[0])

    def iter_changes(self, after_sequence: int = 0) -> Iterator[Change]:
        """Yield, in order, each id that changed after `after_sequence`. A removed id has no record."""
        sql = "SELECT sequence, judgment_id FROM changes WHERE sequence > ? ORDER BY sequence"
        return (Change(*row) for row in self._iter_pages(sql, after_sequence))

    def write_records(
        self,
        records: Sequence[Record] = (),
        removed_ids: Sequence[str] = (),
        source_paths: Mapping[str, str] | None = None,
    ) -> None:
        """In one transaction, remove `removed_ids` and store `records`, each in place of any with its id.

        `source_paths` maps an id to its fingerprint's `source`, which defaults to the record's.
        """
        changed_ids = [*removed_ids, *(record.id for record in records)]
        if not changed_ids:
            return
        execute = self.database.execute
        with self.database.begin_transaction():
            affected_ids = set(changed_ids)
            for judgment_id in changed_ids:
                affected_ids.update(self._delete_record(judgment_id))
            for judgment_id in removed_ids:
                execute("DELETE FROM locations WHERE judgment_id = ?", [judgment_id])
            for record in {record.id: record for record in records}.values():
                self._insert_record(record, (source_paths or {}).get(record.id, record.source))
            for judgment_id in dict.fromkeys([*changed_ids, *update_links(self.database, affected_ids)]):
                execute("REPLACE INTO changes (judgment_id) VALUES (?)", [judgment_id])
            execute("INSERT INTO commits SELECT max(sequence), ? FROM changes", [os.urandom(8).hex()])

    def _delete_record(self, judgment_id: str) -> list[str]:
        """Delete the rows of `judgment_id`, and return the ids of the judgments in its case."""
        execute = self.database.execute
        case_rows = execute(
            "SELECT id FROM judgments WHERE case_key = (SELECT case_key FROM judgments WHERE id = ?)", [judgment_id]
        )
        if case_rows:
            execute("DELETE FROM records WHERE id = ?", [judgment_id])
            execute("DELETE FROM judgments WHERE id = ?", [judgment_id])
            execute("DELETE FROM reviewed_cases WHERE reviewer_id = ?", [judgment_id])
            execute("DELETE FROM reviews WHERE reviewer_id = ?1 OR reviewed_id = ?1", [judgment_id])
        return [member_id for (member_id,) in case_rows]

    def _insert_record(self, record: Record, source_path: str) -> None:
        execute = self.database.execute
        execute("INSERT INTO records VALUES (?, ?)", [record.id, zlib.compress(msgspec.json.encode(record), 1)])
        case_number = record.case_number and normalize_case_number(record.case_number)
        fingerprint = compute_fingerprint(record)._replace(source=source_path)
        header = (case_number or None, record.court, record.province, record.date)
        execute(
            "INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
            [record.id, *fingerprint, *header, get_initial_finality(record)],
        )
        for case in record.reviews:
            execute(
                "INSERT INTO reviewed_cases VALUES (?, ?, ?, ?)",
                [record.id, normalize_case_number(case.case_number), case.court, case.outcome],
            )

    def _iter_pages(self, sql: str, last_key: Any, *parameters: Any) -> Iterator[Any]:
        """Page through `sql` by its first column, so that no read transaction stays open between pages."""
        while rows := self.database.execute(f"{sql} LIMIT {PAGE_SIZE}", [last_key, *parameters]):
            yield from rows
            last_key = rows[-1][0]
