"""A knowledge base: a directory with the record store, and the graph that is kept in step with it."""

import importlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, Self

from kb.extraction import PathLike
from loaders.graph.engine import GraphEngine, ProgressCallback
from loaders.graph.read_only import parse_read_query
from loaders.store import RecordStore, Revision, StoredJudgment
from ontology.errors import KnowledgeBaseError
from ontology.record import Record

if TYPE_CHECKING:
    from queries.filter_index import FilterIndex

QUERY_TIMEOUT_SECONDS = 120.0
LOCK_POLL_SECONDS = 0.1


class _LazyMethod:
    """A method that is the function `function_name` of `module_name`, which is imported at first use."""

    def __init__(self, module_name: str, function_name: str) -> None:
        self._module_name = module_name
        self._function_name = function_name

    def __get__(self, instance: "KnowledgeBase | None", owner: type) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(importlib.import_module(self._module_name), self._function_name)
        return function if instance is None else MethodType(function, instance)


class KnowledgeBase:
    """The knowledge base in `directory`, with its graph in Neo4j at `neo4j`, or else embedded.

    Threads may share one instance. The first ingest creates the directory; until then, reading raises.
    """

    ingest = _LazyMethod("kb.ingestion", "ingest_paths")
    ingest_documents = _LazyMethod("kb.ingestion", "ingest_documents")
    similar = _LazyMethod("kb.retrieval.similar", "find_similar_cases")
    compare = _LazyMethod("kb.retrieval.similar", "compare_judgments")
    write_report = _LazyMethod("kb.retrieval.report", "write_report")
    search = _LazyMethod("kb.retrieval.search", "search_text")
    stats = _LazyMethod("kb.retrieval.statistics", "compute_statistics")
    issues = _LazyMethod("kb.disputes", "analyse_stored_case")
    to_networkx = _LazyMethod("kb.exports", "to_networkx")
    to_rdflib = _LazyMethod("kb.exports", "to_rdflib")
    export_graph = _LazyMethod("kb.exports", "export_graph")
    export_table = _LazyMethod("kb.exports", "export_table")

    def __init__(self, directory: PathLike, neo4j: str | None = None) -> None:
        self.directory = Path(directory).expanduser().absolute()
        self.text_index_path = self.directory / "text_index.sqlite"
        self.neo4j_uri = neo4j or None
        self._store: RecordStore | None = None
        self._graph: GraphEngine | None = None
        self._filter_index: tuple[Revision | None, FilterIndex] | None = None
        self._write_lock: Any = None
        self._initialization_lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.directory)!r})"

    def close(self) -> None:
        for resource in (self._graph, self._store):
            if resource:
                resource.close()
        self._graph = self._store = self._filter_index = None

    def create(self) -> None:
        """Create the directory and an empty record store, unless they exist."""
        with self._initialization_lock:
            if self._store is None:
                try:
                    self.directory.mkdir(parents=True, exist_ok=True)
                except OSError as error:
                    raise KnowledgeBaseError(
                        f"{self.directory}: cannot create the directory ({error.strerror}). Name another with --kb."
                    ) from error
                self._store = RecordStore(self.directory / "records.sqlite")

    @property
    def store(self) -> RecordStore:
        """The record store and its change log. Its records are not masked."""
        if self._store is None:
            if not (self.directory / "records.sqlite").is_file():
                raise KnowledgeBaseError(
                    f"{self.directory}: no knowledge base here. Run `kb ingest PATH` first, or name one with --kb."
                )
            self.create()
        assert self._store is not None
        return self._store

    @property
    def graph(self) -> GraphEngine:
        with self._initialization_lock:
            if self._graph is None and self.neo4j_uri:
                from extractor.runtime import hide_modules

                # These would take two thirds of the driver's import time.
                with hide_modules("numpy", "pandas", "pyarrow"):
                    from loaders.graph.server import Neo4jGraph

                self._graph = Neo4jGraph(self.neo4j_uri, self.store)
            elif self._graph is None:
                from loaders.graph.embedded import EmbeddedGraph

                self._graph = EmbeddedGraph(self.directory / "graph", self.store)
            return self._graph

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = QUERY_TIMEOUT_SECONDS
    ) -> list[dict[str, Any]]:
        """Run one read-only Cypher statement for at most `timeout` seconds, and return its rows.

        `$knowledgeBaseId` is always bound. A node or an edge is returned as a dict of its properties.
        """
        return self._run_query(cypher, parameters, timeout, refresh=True)

    def create_query_runner(self) -> Callable[[str, Mapping[str, Any]], list[dict[str, Any]]]:
        """Bring the graph up to date, and return a `query` that saves that check, a round trip to Neo4j."""
        self._refresh_graph()
        return lambda cypher, parameters: self._run_query(cypher, parameters, QUERY_TIMEOUT_SECONDS, refresh=False)

    def get_filter_index(self) -> "FilterIndex":
        """Return the index that matches filters. It is kept until the graph changes, in this process or another."""
        from queries.filter_index import FilterIndex

        run_query = self.create_query_runner()
        revision = self.graph.get_revision()
        with self._initialization_lock:
            if self._filter_index is None or self._filter_index[0] != revision:
                self._filter_index = revision, FilterIndex(run_query)
            return self._filter_index[1]

    def _run_query(
        self, cypher: str, parameters: Mapping[str, Any] | None, timeout: float, *, refresh: bool
    ) -> list[dict[str, Any]]:
        statement, names = parse_read_query(cypher)
        values = {"knowledgeBaseId": self.store.knowledge_base_id, **(parameters or {})}
        if missing_names := sorted(names.difference(values)):
            raise KnowledgeBaseError(
                f"The query needs the parameter ${missing_names[0]}. Give it with --param {missing_names[0]}=VALUE."
            )
        if refresh:
            self._refresh_graph()
        try:
            return self.graph.run_query(statement, {name: values[name] for name in sorted(names)}, timeout)
        except (OverflowError, TypeError, ValueError) as error:
            raise KnowledgeBaseError(
                "The query has a value that the graph cannot take. Use valid Unicode text, 64-bit numbers and lists."
            ) from error

    def run_named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = QUERY_TIMEOUT_SECONDS
    ) -> list[dict[str, Any]]:
        """Run the ready-made query `name`. An `id` parameter may be a case number."""
        from queries.catalog import get_query

        query = get_query(name)
        values = query.bind_parameters(parameters or {})
        if "id" in values:
            values["id"] = self.resolve_id(values["id"])
        return self.query(query.cypher, values, timeout=timeout)

    def count(self) -> dict[str, int]:
        """Return the numbers of `judgments`, `events` and `parties` in the graph."""
        condition = "WHERE n.knowledgeBaseId = $knowledgeBaseId" if self.neo4j_uri else ""
        return {
            name: self.query(f"MATCH (n:{label}) {condition} RETURN count(n) AS total")[0]["total"]
            for name, label in (("judgments", "Judgment"), ("events", "Event"), ("parties", "Party"))
        }

    def resolve_id(self, reference: str) -> str:
        """Return the id of the one judgment whose id or case number is `reference`."""
        judgment_ids = self.store.find_ids(reference)
        if not judgment_ids:
            raise KnowledgeBaseError(f"{reference}: no judgment has this id or case number. Find it with `kb search`.")
        if len(judgment_ids) > 1:
            choices = ", ".join(
                f"{record.id} ({record.court or record.source})" for record in self.store.iter_records(judgment_ids[:5])
            )
            raise KnowledgeBaseError(
                f"{reference}: {len(judgment_ids)} judgments have this case number. Give an id: {choices}."
            )
        return judgment_ids[0]

    def get_judgment(self, reference: str) -> StoredJudgment:
        """Return the masked record whose id or case number is `reference`, with its finality and case keys."""
        from ontology.masking import mask_record

        for judgment in self.store.iter_judgments([self.resolve_id(reference)]):
            return judgment._replace(record=mask_record(judgment.record))
        raise KnowledgeBaseError(f"{reference}: this judgment has just been removed.")

    def get_record(self, reference: str) -> Record:
        """Return the masked record whose id or case number is `reference`."""
        return self.get_judgment(reference).record

    def remove(self, *references: str) -> list[str]:
        """Remove the judgments with these ids or case numbers, and return their ids. If one is unknown, none goes."""
        store = self.store
        with self.lock_for_writing():
            judgment_ids = list(dict.fromkeys(map(self.resolve_id, references)))
            # An unreachable server is reported before the store changes.
            self.graph.get_revision()
            store.write_records(removed_ids=judgment_ids)
            self.graph.update()
            if self.text_index_path.exists():
                from loaders.text_index import TextIndex

                # The index holds a copy of the text, which would otherwise stay until the next search.
                TextIndex(self.text_index_path, store).update()
        return judgment_ids

    def rebuild(self, on_progress: ProgressCallback | None = None) -> int:
        """Build the graph again from the records, without a model. Return the number of judgments."""
        graph = self.graph
        with self.lock_for_writing():
            graph.update(rebuild=True, on_progress=on_progress)
            return self.store.count_records()

    @contextmanager
    def lock_for_writing(self) -> Iterator[None]:
        """Wait until no other thread or process writes to this knowledge base, and keep them out. Reentrant."""
        if not self._acquire_write_lock(timeout=LOCK_POLL_SECONDS):
            _log_warning(f"{self.directory}: another process is writing to this knowledge base; waiting for it.")
            self._acquire_write_lock(timeout=-1)
        try:
            yield
        finally:
            self._write_lock.release()

    def _acquire_write_lock(self, timeout: float) -> bool:
        import filelock

        with self._initialization_lock:
            self._write_lock = self._write_lock or filelock.FileLock(self.directory / "write.lock")
        try:
            self._write_lock.acquire(timeout=timeout)
        except filelock.Timeout:
            return False
        return True

    def _refresh_graph(self) -> None:
        """Update a graph that is behind the store. While a writer runs, its last published graph is used."""
        timeout = 0.0
        while (revision := self.graph.get_revision()) != self.store.get_revision():
            if self._acquire_write_lock(timeout):
                try:
                    if revision is None and self.store.count_records():
                        _log_warning(
                            f"{self.directory}: the graph is missing or damaged; building it from the records."
                        )
                    self.graph.update()
                finally:
                    self._write_lock.release()
                return
            if revision is not None:
                return
            timeout = LOCK_POLL_SECONDS


def _log_warning(message: str) -> None:
    import logging

    logging.getLogger("kb").warning(message)


def open_knowledge_base(
    directory: PathLike | None = None, neo4j: str | None = None, *, create: bool = False
) -> KnowledgeBase:
    """Return the knowledge base in `directory` (default: $KB_DIR or cases.kb).

    `neo4j` (default: $NEO4J_URI) is the server that holds the graph; "" selects the embedded graph.
    With `create`, a missing knowledge base is created empty at once instead of by the first ingest.
    """
    knowledge_base = KnowledgeBase(
        directory or os.environ.get("KB_DIR") or "cases.kb", os.environ.get("NEO4J_URI") if neo4j is None else neo4j
    )
    if create:
        knowledge_base.create()
    return knowledge_base
