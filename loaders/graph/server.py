"""The Neo4j engine. Every node carries `knowledgeBaseId`, and nothing without it is changed."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import neo4j
import neo4j.graph
from neo4j import exceptions

from loaders.graph import server_writer
from loaders.graph.engine import STATE_LABEL, ProgressCallback, compute_signature, get_public_properties
from loaders.store import RecordStore, Revision
from ontology.errors import KnowledgeBaseError

CONNECTION_TIMEOUT_SECONDS = 10
# How long a transaction is retried after the server has stopped answering.
RETRY_TIMEOUT_SECONDS = 60

# The driver logs each retry as a warning, which Python would print on standard error.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Neo4jGraph:
    """The graph in the server at `uri`. The credentials and the database's name come from the environment."""

    def __init__(self, uri: str, store: RecordStore) -> None:
        if "@" in uri:
            raise KnowledgeBaseError("The Neo4j URI contains credentials. Set NEO4J_USERNAME and NEO4J_PASSWORD.")
        self._uri = uri
        self._store = store
        self._database_name = os.environ.get("NEO4J_DATABASE") or None
        self._is_count_verified = False
        password = os.environ.get("NEO4J_PASSWORD")
        try:
            # The driver also accepts http://, as a preview feature.
            if not uri.startswith(("neo4j", "bolt")):
                raise ValueError(uri)
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
                connection_timeout=CONNECTION_TIMEOUT_SECONDS,
                connection_acquisition_timeout=2 * CONNECTION_TIMEOUT_SECONDS,
                max_transaction_retry_time=RETRY_TIMEOUT_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise KnowledgeBaseError(f"{uri}: not a Neo4j URI. Use the form neo4j://localhost:7687.") from error
        try:
            # Unlike a managed transaction, this is not retried, so a wrong address fails at once.
            with self._open_session() as session:
                session.run("RETURN 1").consume()
        except BaseException:
            self._driver.close()
            raise

    def get_revision(self) -> Revision | None:
        with self._open_session() as session:
            return self._read_revision(session)

    def update(self, *, rebuild: bool = False, on_progress: ProgressCallback | None = None) -> None:
        with self._open_session() as session:
            revision = self._read_revision(session, rebuild=rebuild)
            if revision is None:
                server_writer.reset_graph(session, self._store)
                revision = self._store.get_revision(0)
        server_writer.apply_changes(self._open_session, self._store, revision.sequence, on_progress)

    def run_query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
        @neo4j.unit_of_work(timeout=timeout)
        def fetch_rows(transaction: neo4j.ManagedTransaction) -> list[dict[str, Any]]:
            return [_convert_value(dict(row.items())) for row in transaction.run(cypher, dict(parameters))]

        with self._open_session() as session:
            try:
                return session.execute_read(fetch_rows)
            except exceptions.ClientError as error:
                if "TimedOut" in (error.code or ""):
                    raise KnowledgeBaseError(f"The query exceeded its timeout of {timeout:g} s.") from error
                raise KnowledgeBaseError(f"The query failed: {_describe_error(error)}") from error

    def close(self) -> None:
        self._driver.close()

    def _read_revision(self, session: neo4j.Session, *, rebuild: bool = False) -> Revision | None:
        states = session.execute_read(lambda transaction: transaction.run(f"MATCH (s:{STATE_LABEL}) RETURN s").value())
        if any(state["knowledgeBaseId"] != self._store.knowledge_base_id for state in states):
            raise KnowledgeBaseError(
                f"{self._uri}: the database holds another knowledge base. Name that one with --kb, "
                "or set NEO4J_DATABASE to another database."
            )
        if rebuild or not states or states[0]["signature"] != compute_signature(self._store):
            return None
        revision = Revision(states[0]["sequence"], states[0]["token"])
        if revision != self._store.get_revision(revision.sequence):
            raise KnowledgeBaseError(
                f"{self._uri}: the graph was written from another copy of this knowledge base. "
                "Run `kb rebuild` with --neo4j to replace it."
            )
        if not self._is_count_verified and revision == self._store.get_revision():
            judgment_count = session.execute_read(server_writer.count_judgments, self._store.knowledge_base_id)
            if judgment_count != self._store.count_records() and revision == self._store.get_revision():
                return None
            self._is_count_verified = True
        return revision

    @contextmanager
    def _open_session(self) -> Iterator[neo4j.Session]:
        """Open a session in which the driver's errors become KnowledgeBaseError."""
        try:
            with self._driver.session(
                database=self._database_name, bookmark_manager=self._driver.execute_query_bookmark_manager
            ) as session:
                yield session
        except exceptions.AuthError as error:
            raise KnowledgeBaseError(
                f"{self._uri}: Neo4j refused the user name or password. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.Neo4jError as error:
            if _is_storage_failure(error):
                raise KnowledgeBaseError(
                    f"{self._uri}: Neo4j cannot write to its database ({error.code}). Check the server's free disk "
                    "space and its log, restart it, then run the command again. No record is lost."
                ) from error
            raise KnowledgeBaseError(f"{self._uri}: {_describe_error(error)}") from error
        except (exceptions.DriverError, OSError) as error:
            is_encrypted = "+s" in urlsplit(self._uri).scheme
            remedy = "is running at that address" + (", with a trusted TLS certificate" if is_encrypted else "")
            raise KnowledgeBaseError(
                f"{self._uri}: cannot reach Neo4j. Check that it {remedy}, then run the command again. "
                "No record is lost."
            ) from error


def _is_storage_failure(error: exceptions.Neo4jError) -> bool:
    """Return whether a commit failed in the server's storage, after which Neo4j refuses every transaction."""
    return (error.code or "").startswith("Neo.DatabaseError.Transaction.")


def _describe_error(error: exceptions.Neo4jError) -> str:
    return " ".join((error.message or str(error)).split('\n"')[0].split())


def _convert_value(value: Any) -> Any:
    if isinstance(value, neo4j.graph.Entity):
        return get_public_properties(value)
    if isinstance(value, neo4j.graph.Path):
        return {"nodes": _convert_value(value.nodes), "relationships": _convert_value(value.relationships)}
    if hasattr(value, "to_native"):
        return value.to_native()
    if type(value) in (list, tuple):
        return [_convert_value(item) for item in value]
    if isinstance(value, dict):
        return {name: _convert_value(item) for name, item in value.items()}
    return value
