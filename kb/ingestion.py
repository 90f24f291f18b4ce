"""Ingest: decide which documents are new, extract those, and store them in batches."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from os import PathLike as OsPathLike
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from kb import extraction
from kb.extraction import PathLike, RecordExtractor
from kb.knowledge_base import KnowledgeBase
from kb.manifest import Entry, IngestReport, Manifest
from loaders.graph.projection import read_event_types, store_event_types
from loaders.readers import Outcome, ReadProgress, Skipped, create_document, read_documents
from loaders.sources import is_absolute, is_external, remove_directories
from loaders.store.locations import Location, remove_replaced_records, set_location
from loaders.store.records import Fingerprint, compute_fingerprint
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record
from ontology.schema import load_ontology

# A batch is stored when it has this many inputs or is this old. A kill loses at most one batch.
BATCH_SIZE = 200
BATCH_SECONDS = 5.0
# The pause between graph updates is this multiple of the last update's duration, so their share of a run is constant.
GRAPH_PAUSE_FACTOR = 10
MINIMUM_GRAPH_PAUSE_SECONDS = 10.0


class IngestProgress(NamedTuple):
    """`stage` is "reading", "loading the model", "extracting" or "writing the graph"."""

    stage: str
    input_count: int
    consumed_bytes: int
    total_bytes: int


def ingest_paths(
    knowledge_base: KnowledgeBase,
    paths: PathLike | Iterable[PathLike] = (),
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    manifest: PathLike | None = None,
    reextract: bool = False,
    model: PathLike | None = None,
    parser: str | None = None,
    device: str = "auto",
    ray: str | None = None,
    on_progress: Callable[[IngestProgress], None] | None = None,
) -> IngestReport:
    """Add the judgments in the files, directories and archives `paths`. A bad input is reported, not raised.

    `manifest` is a file to receive each input's outcome. With `reextract`, stored records that another model
    version made are extracted again from their stored text. `ray` is the address of a Ray cluster to extract on.
    """
    read_progress = ReadProgress()
    paths = [paths] if isinstance(paths, str | OsPathLike) else list(paths)
    inputs = read_documents(paths, text_column=text_column, id_column=id_column, progress=read_progress)
    load_extractor: Callable[[], RecordExtractor] = partial(extraction.load_extractor, model, parser, device)
    if ray:
        from kb.cluster import ClusterExtractor

        load_extractor = partial(ClusterExtractor, ray, knowledge_base.directory / "shards", model, parser, device)
    run = _IngestRun(knowledge_base, model, load_extractor, on_progress, read_progress)
    return run.execute(inputs, manifest, reextract)


def ingest_documents(
    knowledge_base: KnowledgeBase,
    documents: Iterable[Outcome],
    *,
    model: PathLike | None = None,
    parser: str | None = None,
    device: str = "auto",
    on_progress: Callable[[IngestProgress], None] | None = None,
) -> IngestReport:
    """Add Documents, and Records without extracting them again. Only an equal id replaces a stored judgment."""
    load_extractor = partial(extraction.load_extractor, model, parser, device)
    return _IngestRun(knowledge_base, model, load_extractor, on_progress, None).execute(documents, None, False)


class _IngestRun:
    """One ingest. `read_progress` is None if the inputs' sources are not files."""

    def __init__(
        self,
        knowledge_base: KnowledgeBase,
        model: PathLike | None,
        load_extractor: Callable[[], RecordExtractor],
        on_progress: Callable[[IngestProgress], None] | None,
        read_progress: ReadProgress | None,
    ) -> None:
        knowledge_base.create()
        self._knowledge_base = knowledge_base
        self._store = knowledge_base.store
        self._model = model
        self._load_extractor = load_extractor
        self._on_progress = on_progress
        self._read_progress = read_progress
        self._manifest = Manifest()
        self._stage = "reading"
        self._input_count = 0
        self._has_documents = False
        # Documents that the extractor has read and not yet returned.
        self._pending_documents: deque[Document] = deque()
        self._records: list[Record] = []
        # By id, the absolute path of each pending document and each record in the batch.
        self._source_paths: dict[str, str] = {}
        self._locations: list[Location] = []
        self._batch_deadline = time.monotonic() + BATCH_SECONDS
        self._graph_deadline = time.monotonic() + MINIMUM_GRAPH_PAUSE_SECONDS

    def execute(self, inputs: Iterable[Outcome], manifest_path: PathLike | None, reextract: bool) -> IngestReport:
        with closing(self._manifest), self._knowledge_base.lock_for_writing():
            if manifest_path:
                # An unwritable path is reported before the run instead of after it.
                self._manifest.write_file(Path(manifest_path))
            if not read_event_types(self._store):
                store_event_types(self._store, load_ontology())
            # This reports an unreachable server early, and gives concurrent queries a graph to read.
            self._knowledge_base.graph.update()
            try:
                self._extract_documents(self._select_documents(inputs))
                self._write_batch()
                for replacement_id in remove_replaced_records(self._store):
                    self._manifest.replace_outcome(replacement_id, "added", "updated")
                if reextract:
                    self._extract_documents(self._select_outdated_documents())
            finally:
                self._write_batch()
                if manifest_path:
                    self._manifest.write_file(Path(manifest_path))
            self._report_progress("writing the graph")
            self._knowledge_base.graph.update()
            return self._manifest.create_report(self._count_outdated_records())

    def _select_documents(self, inputs: Iterable[Outcome]) -> Iterator[Document]:
        """Yield the documents that need the model, and process every other input."""
        for item in inputs:
            self._input_count += 1
            if isinstance(item, Failure):
                self._manifest.add_entry(Entry(item.source, _parse_row(item.reason), None, "failed", item.reason))
            elif isinstance(item, Skipped):
                self._manifest.add_entry(Entry(item.source, item.row, None, "skipped", item.reason))
            else:
                source_path, public_source = self._resolve_source(item)
                document = replace(item, source=public_source)
                if self._register_document(document, item.source, source_path):
                    self._source_paths[document.id] = source_path
                    if isinstance(document, Document):
                        yield document
                    else:
                        self._records.append(document)
            self._advance_run()

    def _resolve_source(self, document: Document | Record) -> tuple[str, str]:
        """Return the path that identifies the source of `document`, and the `source` to store in its record."""
        file = self._read_progress.current_file if self._read_progress else None
        source = document.source
        if file is None:
            return source, remove_directories(source) if is_absolute(source) else source
        if isinstance(document, Document):
            member = source.removeprefix(file.given_path)
            return file.absolute_path + member, file.public_path + member
        # A relative source in a shard has no known working directory, so it is unique only within that shard.
        source_path = source if is_absolute(source) else f"{file.absolute_path}!{source}"
        return source_path, remove_directories(source) if is_external(source) else source

    def _register_document(self, document: Document | Record, given_source: str, source_path: str) -> bool:
        """Note the location and the outcome of `document`, and return whether it must be stored."""
        self._has_documents |= isinstance(document, Document)
        fingerprint = compute_fingerprint(document)._replace(source=source_path)
        has_own_id = _has_own_id(document, fingerprint)
        outcome, reason = "unchanged", None
        if first := self._manifest.find_first_entry(document.id):
            first_entry, first_text_hash = first
            origin = first_entry.source + (f", row {first_entry.row}" if first_entry.row else "")
            if has_own_id and first_text_hash != fingerprint.text_hash:
                outcome, reason = "failed", f"the id {document.id} is also that of {origin}. Make the ids unique."
            elif first_entry.outcome == "failed":
                outcome, reason = "failed", first_entry.reason
            else:
                reason = f"a copy of {origin}"
        elif self._is_changed(document, fingerprint, has_own_id):
            outcome = "pending"
        if not has_own_id:
            self._locations.append(Location(document.id, source_path if self._read_progress else None, document.row))
        self._manifest.add_entry(Entry(given_source, document.row, document.id, outcome, reason), fingerprint.text_hash)
        return outcome == "pending"

    def _is_changed(self, document: Document | Record, fingerprint: Fingerprint, has_own_id: bool) -> bool:
        stored = self._store.get_fingerprint(document.id)
        if stored is None or fingerprint.model_version not in (None, stored.model_version):
            return True
        # The same text in another file is a copy, whatever its layout and metadata.
        is_same_file = stored.source == fingerprint.source
        if not has_own_id and not is_same_file:
            return False
        if stored.content_hash != fingerprint.content_hash:
            return True
        if isinstance(document, Record):
            record = self._store.get_record(document.id)
            return record != document and (is_same_file or (record is not None and record.source == document.source))
        if is_same_file and stored.row != document.row:
            self._source_paths[document.id] = stored.source
            self._records += [replace(record, row=document.row) for record in self._store.iter_records([document.id])]
        return False

    def _select_outdated_documents(self) -> Iterator[Document]:
        judgment_ids = self._store.iter_ids(excluded_model_version=extraction.read_model_version(self._model))
        self._has_documents = True
        for record in self._store.iter_records(judgment_ids):
            if self._manifest.find_first_entry(record.id):
                self._manifest.replace_outcome(record.id, "unchanged", "pending")
            else:
                self._input_count += 1
                self._manifest.add_entry(Entry(record.source, record.row, record.id, "pending"))
            if stored := self._store.get_fingerprint(record.id):
                self._source_paths[record.id] = stored.source
            yield Document(
                id=record.id, source=record.source, text=record.text, row=record.row, metadata=record.metadata
            )

    def _extract_documents(self, documents: Iterator[Document]) -> None:
        documents = map(self._track_document, documents)
        first_document = next(documents, None)
        if first_document is None:
            return
        self._report_progress("loading the model")
        extractor = self._load_extractor()
        store_event_types(self._store, extractor.ontology)
        self._report_progress("extracting")
        for result in extractor.extract(chain([first_document], documents)):
            document = self._pending_documents.popleft()
            if isinstance(result, Failure):
                self._source_paths.pop(document.id, None)
                reason = f"row {document.row}: {result.reason}" if document.row else result.reason
                for outcome in ("pending", "unchanged"):
                    self._manifest.replace_outcome(document.id, outcome, "failed", reason)
            else:
                self._records.append(result)
            self._advance_run()

    def _track_document(self, document: Document) -> Document:
        self._pending_documents.append(document)
        return document

    def _advance_run(self) -> None:
        """Store the batch and update the graph when each is due."""
        self._report_progress(self._stage)
        if max(len(self._records), len(self._locations)) < BATCH_SIZE and time.monotonic() < self._batch_deadline:
            return
        self._write_batch()
        if (start_time := time.monotonic()) >= self._graph_deadline:
            # Extraction continues while a server is down. The last update of the run reports a lasting failure.
            with suppress(KnowledgeBaseError):
                self._knowledge_base.graph.update()
            pause = max(MINIMUM_GRAPH_PAUSE_SECONDS, GRAPH_PAUSE_FACTOR * (time.monotonic() - start_time))
            self._graph_deadline = time.monotonic() + pause

    def _write_batch(self) -> None:
        records, locations, self._records, self._locations = self._records, self._locations, [], []
        outcomes = ["updated" if self._store.get_fingerprint(record.id) else "added" for record in records]
        source_paths = {record.id: self._source_paths.pop(record.id, record.source) for record in records}
        with self._store.database.begin_transaction():
            store_event_types(self._store, records=records)
            self._store.write_records(records, source_paths=source_paths)
            for location in locations:
                set_location(self._store, location)
        for record, outcome in zip(records, outcomes, strict=True):
            self._manifest.replace_outcome(record.id, "pending", outcome)
        self._batch_deadline = time.monotonic() + BATCH_SECONDS

    def _count_outdated_records(self) -> int:
        if not self._has_documents:
            return 0
        counts = self._store.count_model_versions()
        return sum(counts.values()) - counts.get(extraction.read_model_version(self._model), 0)

    def _report_progress(self, stage: str) -> None:
        self._stage = stage
        if self._on_progress:
            progress = self._read_progress or ReadProgress()
            finished_count = self._input_count - len(self._pending_documents)
            # Reading runs ahead of extraction by the pending documents.
            consumed_bytes = progress.consumed_bytes * finished_count // max(1, self._input_count)
            self._on_progress(IngestProgress(stage, finished_count, consumed_bytes, progress.total_bytes))


def _has_own_id(document: Document | Record, fingerprint: Fingerprint) -> bool:
    """Return whether the id of `document` was given in its input instead of derived from its text."""
    if document.id == fingerprint.text_hash:
        return False
    return len(document.id) != len(fingerprint.text_hash) or document.id != create_document(document.text).id


def _parse_row(reason: str) -> int | None:
    match = re.match(r"row (\d+):", reason)
    return int(match[1]) if match else None
