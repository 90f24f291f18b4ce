"""Writes to Neo4j. Each batch of changes and the revision that it reaches commit in one transaction.

Batches commit in order. While one commits, the next creates the nodes and edges that only its own judgments have.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

from neo4j import ManagedTransaction, Session

from loaders.graph import schema
from loaders.graph.engine import STATE_LABEL, ProgressCallback, compute_signature
from loaders.graph.projection import iter_graph_rows, project_event_types
from loaders.graph.schema import EdgeTable, NodeTable, Row, Table
from loaders.store import Change, RecordStore, Revision

JUDGMENTS_PER_TRANSACTION = 200
CONCURRENT_TRANSACTION_COUNT = 2
# Edges are deleted with their nodes, and a Judgment has a few hundred.
DELETED_NODES_PER_TRANSACTION = 500

_ElementIds = dict[NodeTable, dict[str, str]]


def count_judgments(transaction: ManagedTransaction, knowledge_base_id: str) -> int:
    result = transaction.run("MATCH (j:Judgment {knowledgeBaseId: $id}) RETURN count(j)", id=knowledge_base_id)
    return int(result.value()[0])


def reset_graph(session: Session, store: RecordStore) -> None:
    """Leave the graph of `store` at revision 0: indexes, event types and no judgment."""
    knowledge_base_id = store.knowledge_base_id

    def run_statement(cypher: str) -> Any:
        return session.execute_write(lambda transaction: transaction.run(cypher, id=knowledge_base_id).value())

    # Without a signature, an interrupted reset starts again.
    run_statement(f"MERGE (s:{STATE_LABEL} {{knowledgeBaseId: $id}}) REMOVE s.signature")
    for table in schema.NODE_TABLES:
        while run_statement(
            f"MATCH (n:{table.label} {{knowledgeBaseId: $id}}) WITH n LIMIT {DELETED_NODES_PER_TRANSACTION} "
            "DETACH DELETE n RETURN count(*)"
        ) != [0]:
            pass
    session.execute_write(_create_indexes)

    def create_event_types(transaction: ManagedTransaction) -> None:
        _create_rows(transaction, knowledge_base_id, project_event_types(store), defaultdict(dict))
        _write_state(transaction, store, store.get_revision(0))

    session.execute_write(create_event_types)


def apply_changes(
    open_session: Callable[[], AbstractContextManager[Session]],
    store: RecordStore,
    after_sequence: int,
    on_progress: ProgressCallback | None,
) -> None:
    """Apply the changes after `after_sequence`.

    `open_session` must convert the driver's errors, or a batch would retry the failure of the batch before it.
    """

    def write_batch(batch: list[Change], previous_write: Future[int] | None) -> int:
        judgment_ids = [change.judgment_id for change in batch]
        revision = store.get_revision(batch[-1].sequence)
        with open_session() as session:
            session.execute_write(_replace_judgments, store, judgment_ids, revision, previous_write)
        return len(batch)

    changes = store.iter_changes(after_sequence)
    writes: deque[Future[int]] = deque()
    with ThreadPoolExecutor(CONCURRENT_TRANSACTION_COUNT) as executor:
        while (batch := list(islice(changes, JUDGMENTS_PER_TRANSACTION))) or writes:
            if batch:
                writes.append(executor.submit(write_batch, batch, writes[-1] if writes else None))
            if not batch or len(writes) == CONCURRENT_TRANSACTION_COUNT:
                judgment_count = writes.popleft().result()
                if on_progress:
                    on_progress(judgment_count)


def iter_index_statements() -> Iterator[str]:
    for table in schema.NODE_TABLES:
        name = table.owner or table.key
        yield f"CREATE INDEX kb_{table.label}_{name} IF NOT EXISTS FOR (n:{table.label}) ON (n.{name})"
        if name == table.key:
            # The constraint ignores nodes without knowledgeBaseId, so other data may reuse the label and the key.
            yield (
                f"CREATE CONSTRAINT kb_{table.label}_unique IF NOT EXISTS FOR (n:{table.label}) "
                f"REQUIRE (n.knowledgeBaseId, n.{name}) IS UNIQUE"
            )


def _create_indexes(transaction: ManagedTransaction) -> None:
    for statement in iter_index_statements():
        transaction.run(statement)


def _write_state(transaction: ManagedTransaction, store: RecordStore, revision: Revision) -> None:
    transaction.run(
        f"MERGE (s:{STATE_LABEL} {{knowledgeBaseId: $id}}) SET s += $state",
        id=store.knowledge_base_id,
        state={"signature": compute_signature(store), **revision._asdict()},
    )


def _replace_judgments(
    transaction: ManagedTransaction,
    store: RecordStore,
    judgment_ids: list[str],
    revision: Revision,
    previous_write: Future[int] | None,
) -> None:
    """Delete and create `judgment_ids`. This is idempotent, so a retry after an unacknowledged commit is safe."""
    knowledge_base_id = store.knowledge_base_id
    rows: defaultdict[Table, list[Row]] = defaultdict(list)
    for table, table_rows in iter_graph_rows(store, judgment_ids, incremental=True):
        rows[table] += table_rows
    element_ids: _ElementIds = defaultdict(dict)
    starts_early = (
        previous_write is not None
        and not previous_write.done()
        and not _find_element_ids(transaction, knowledge_base_id, schema.JUDGMENT, judgment_ids)
    )
    if starts_early:
        private_rows = {table: rows.pop(table) for table in list(rows) if _is_private(table)}
        _create_rows(transaction, knowledge_base_id, private_rows, element_ids)
    # Everything below locks or reads nodes that the previous batch may change.
    if previous_write:
        previous_write.result()
    _write_state(transaction, store, revision)
    if not starts_early:
        _delete_judgments(transaction, knowledge_base_id, judgment_ids)
    _create_rows(transaction, knowledge_base_id, rows, element_ids)


def _is_private(table: Table) -> bool:
    """Return whether each row of `table` involves the nodes of one judgment and no other node."""
    if isinstance(table, NodeTable):
        return table.owner is not None
    return table is not schema.REVIEWS and _is_private(table.source) and _is_private(table.target)


def _find_element_ids(
    transaction: ManagedTransaction, knowledge_base_id: str, table: NodeTable, keys: Iterable[str]
) -> dict[str, str]:
    result = transaction.run(
        f"UNWIND $keys AS key MATCH (n:{table.label} {{knowledgeBaseId: $id, {table.key}: key}}) "
        "RETURN key, elementId(n)",
        keys=list(keys),
        id=knowledge_base_id,
    )
    return {row[0]: row[1] for row in result}


def _delete_judgments(transaction: ManagedTransaction, knowledge_base_id: str, judgment_ids: list[str]) -> None:
    def run_statement(cypher: str, items: Iterable[str]) -> list[Any]:
        return transaction.run(f"UNWIND $items AS item {cypher}", items=list(items), id=knowledge_base_id).value()

    found_ids = list(_find_element_ids(transaction, knowledge_base_id, schema.JUDGMENT, judgment_ids))
    if not found_ids:
        return
    match_judgment = "MATCH (j:Judgment {knowledgeBaseId: $id, id: item})"
    run_statement(
        f"{match_judgment}-[:HAS_FEATURE]->(f:Feature {{knowledgeBaseId: $id}}) WITH f, count(*) AS deletedCount "
        "SET f.documentCount = f.documentCount - deletedCount WITH f WHERE f.documentCount = 0 DETACH DELETE f",
        found_ids,
    )
    edge_types = "|".join(edges.type for edges in schema.EDGE_TABLES if edges.target in schema.REFERENCED_TABLES)
    referenced_element_ids = run_statement(
        f"{match_judgment}-[:HAS_PARTY*0..1]->()-[:{edge_types}]->(n {{knowledgeBaseId: $id}}) "
        "RETURN DISTINCT elementId(n)",
        found_ids,
    )
    for table in schema.OWNED_TABLES:
        run_statement(
            f"MATCH (n:{table.label} {{{table.owner}: item}}) WHERE n.knowledgeBaseId = $id DETACH DELETE n",
            found_ids,
        )
    run_statement("MATCH (n) WHERE elementId(n) = item AND NOT EXISTS { (n)--() } DELETE n", referenced_element_ids)


def _create_rows(
    transaction: ManagedTransaction, knowledge_base_id: str, rows: Mapping[Table, list[Row]], element_ids: _ElementIds
) -> None:
    """Create `rows`. `element_ids` has the nodes known to `transaction`, and receives the new ones."""
    for table, table_rows in rows.items():
        if isinstance(table, NodeTable):
            result = transaction.run(_build_node_statement(table), rows=table_rows, id=knowledge_base_id)
            element_ids[table] = dict(result.value()[0])
    for table, table_rows in rows.items():
        if isinstance(table, EdgeTable):
            _create_edges(transaction, knowledge_base_id, table, table_rows, element_ids)


def _format_properties(names: Iterable[str], first_index: int) -> str:
    return ", ".join(f"`{name}`: row[{index}]" for index, name in enumerate(names, first_index))


def _build_node_statement(table: NodeTable) -> str:
    properties = _format_properties(table.properties, 0)
    if table.owner:
        clause = f"CREATE (n:{table.label} {{knowledgeBaseId: $id, {properties}}})"
    else:
        clause = f"MERGE (n:{table.label} {{knowledgeBaseId: $id, {table.key}: row[0]}})"
        clause += f" ON CREATE SET n += {{{properties}}}"
        if table is schema.FEATURE:
            clause += " ON MATCH SET n.documentCount = n.documentCount + row[1]"
    return f"UNWIND $rows AS row {clause} RETURN collect([row[0], elementId(n)])"


def _create_edges(
    transaction: ManagedTransaction,
    knowledge_base_id: str,
    table: EdgeTable,
    rows: Sequence[Row],
    element_ids: _ElementIds,
) -> None:
    """Create `rows` between element ids, which are valid within one transaction and need no index."""
    for index, nodes in enumerate((table.source, table.target)):
        if missing_keys := {row[index] for row in rows}.difference(element_ids[nodes]):
            element_ids[nodes] |= _find_element_ids(transaction, knowledge_base_id, nodes, missing_keys)
    sources, targets = element_ids[table.source], element_ids[table.target]
    transaction.run(
        "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1] "
        f"CREATE (a)-[:{table.type} {{{_format_properties(table.properties, 2)}}}]->(b)",
        # A REVIEWS edge to a judgment of a later batch is created with that batch.
        rows=[[sources[row[0]], targets[row[1]], *row[2:]] for row in rows if row[0] in sources and row[1] in targets],
    )
