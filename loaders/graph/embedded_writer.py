"""Fills an unpublished Ladybug snapshot: rows are staged as Parquet files and loaded with COPY."""

import glob
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import ladybug
import pyarrow
import pyarrow.parquet

from loaders.graph import schema
from loaders.graph.embedded import compute_size_limit
from loaders.graph.engine import ProgressCallback
from loaders.graph.projection import iter_graph_rows
from loaders.graph.schema import EdgeTable, NodeTable, Row, Table
from loaders.store import RecordStore

# COPY holds a whole file in memory, so a file is closed when its rows times its columns reach this number.
VALUES_PER_FILE = 4_000_000
VALUES_PER_ROW_GROUP = 50_000
MINIMUM_BUFFER_BYTES = 320 << 20
# A checkpoint holds the old and the new copy of one column of a node group's edges, uncompressed and with gaps.
BUFFER_BYTES_PER_EDGE = 48
MAXIMUM_KEYS_PER_STATEMENT = 20_000
SMALL_TABLE_ROW_COUNT = 20_000
# A generous estimate, from which the limit on file size follows.
BYTES_PER_JUDGMENT = 20_000

_ARROW_TYPES = {
    "STRING": pyarrow.string(),
    "INT64": pyarrow.int64(),
    "DOUBLE": pyarrow.float64(),
    "BOOLEAN": pyarrow.bool_(),
    "STRING[]": pyarrow.list_(pyarrow.string()),
    "INT64[]": pyarrow.list_(pyarrow.int64()),
}


def write_snapshot(
    path: Path, store: RecordStore, changed_ids: Sequence[str] | None, on_progress: ProgressCallback | None
) -> None:
    """Apply `changed_ids` to the database at `path`; if it is None, create the whole graph of `store` there."""
    staging_directory = path.with_suffix(".staging")
    staging_directory.mkdir()
    file_bytes = path.stat().st_size if path.exists() else 0
    size_limit = compute_size_limit(max(store.count_records() * BYTES_PER_JUDGMENT, file_bytes))
    rows = iter_graph_rows(store, changed_ids, incremental=changed_ids is not None, on_progress=on_progress)
    with ExitStack() as stack:

        def reopen_database(buffer_bytes: int) -> ladybug.Connection:
            stack.close()
            return stack.enter_context(_connect(path, size_limit, buffer_bytes))

        connection = reopen_database(file_bytes // 2)
        if changed_ids is None:
            _create_tables(connection, store.knowledge_base_id)
            deleted_counts = None
        else:
            deleted_counts = _delete_judgments(connection, changed_ids)
            rows = _merge_shared_nodes(connection, rows, deleted_counts)
        staged_paths, row_counts = _stage_rows(rows, staging_directory)
        pyarrow.default_memory_pool().release_unused()
        table_groups: tuple[Sequence[Table], ...] = (schema.NODE_TABLES, schema.EDGE_TABLES)
        for tables in table_groups:
            # In an existing graph, `row_counts` has only the added rows, so it does not show that a table is small.
            if changed_ids is None:
                small_tables = [table for table in tables if row_counts[table] <= SMALL_TABLE_ROW_COUNT]
                _copy_together(connection, {table: staged_paths.pop(table, []) for table in small_tables})
            for table in filter(staged_paths.get, tables):
                edge_count = row_counts[table] + _count_edges(connection, table) if isinstance(table, EdgeTable) else 0
                buffer_bytes = BUFFER_BYTES_PER_EDGE * edge_count
                for staged_path in staged_paths[table]:
                    # Closing the database releases the pages that the previous COPY cached.
                    if len(staged_paths[table]) > 1 or buffer_bytes > MINIMUM_BUFFER_BYTES:
                        connection = reopen_database(buffer_bytes)
                    _copy_file(connection, table, staged_path)
        if deleted_counts is not None:
            _delete_unreferenced_nodes(connection)


@contextmanager
def _connect(path: Path, size_limit: int, buffer_bytes: int) -> Iterator[ladybug.Connection]:
    # Each further thread would hold another node group in memory.
    with (
        ladybug.Database(
            path, buffer_pool_size=max(MINIMUM_BUFFER_BYTES, buffer_bytes), max_db_size=size_limit, max_num_threads=1
        ) as database,
        ladybug.Connection(database) as connection,
    ):
        yield connection
        # The checkpoint on closing reports no error.
        connection.execute("CHECKPOINT")


def _count_edges(connection: ladybug.Connection, table: EdgeTable) -> int:
    cypher = f"MATCH (:{table.source.label})-[r:{table.type}]->(:{table.target.label}) RETURN count(r)"
    rows: list[Any] = list(connection.execute(cypher))
    return int(rows[0][0])


def _fetch_rows(connection: ladybug.Connection, cypher: str, items: Sequence[Any]) -> list[Any]:
    """Run `cypher` with each `item` of `items`. UNWIND uses the primary key's index, which IN does not."""
    rows = []
    for start in range(0, len(items), MAXIMUM_KEYS_PER_STATEMENT):
        parameters = {"items": list(items[start : start + MAXIMUM_KEYS_PER_STATEMENT])}
        rows += list(connection.execute(f"UNWIND $items AS item {cypher}", parameters))
    return rows


def _create_tables(connection: ladybug.Connection, knowledge_base_id: str) -> None:
    statements = []
    for nodes in schema.NODE_TABLES:
        columns = "".join(f"`{name}` {type_}, " for name, type_ in nodes.properties.items())
        statements.append(
            f"CREATE NODE TABLE {nodes.label} "
            f"({columns}knowledgeBaseId STRING DEFAULT '{knowledge_base_id}', PRIMARY KEY ({nodes.key}))"
        )
    for type_, edges in {edges.type: edges for edges in schema.EDGE_TABLES}.items():
        pairs = [f"FROM {t.source.label} TO {t.target.label}" for t in schema.EDGE_TABLES if t.type == type_]
        properties = [f"`{name}` {property_type}" for name, property_type in edges.properties.items()]
        statements.append(f"CREATE REL TABLE {type_} ({', '.join(pairs + properties)})")
    connection.execute("; ".join(["BEGIN TRANSACTION", *statements, "COMMIT"]))


def _delete_judgments(connection: ladybug.Connection, judgment_ids: Sequence[str]) -> Counter[str] | None:
    """Delete `judgment_ids`. Return how many of them had each feature, or None if none was in the graph."""
    found_ids = [row[0] for row in _fetch_rows(connection, "MATCH (j:Judgment {id: item}) RETURN j.id", judgment_ids)]
    if not found_ids:
        return None
    feature_rows = _fetch_rows(
        connection, "MATCH (:Judgment {id: item})-[:HAS_FEATURE]->(f:Feature) RETURN f.key", found_ids
    )
    for table in schema.OWNED_TABLES:
        keys = _fetch_rows(connection, f"MATCH (n:{table.label} {{{table.owner}: item}}) RETURN n.id", found_ids)
        _fetch_rows(connection, f"MATCH (n:{table.label} {{id: item}}) DETACH DELETE n", [key for (key,) in keys])
    connection.execute("CHECKPOINT")
    return Counter(key for (key,) in feature_rows)


def _merge_shared_nodes(
    connection: ladybug.Connection, batches: Iterable[tuple[Table, list[Row]]], deleted_counts: Counter[str] | None
) -> Iterator[tuple[Table, list[Row]]]:
    """Yield `batches` without the shared nodes that the graph has, and update those nodes' document counts."""
    count_changes: Counter[str] = Counter()
    count_changes.subtract(deleted_counts)
    for table, rows in batches:
        if isinstance(table, NodeTable) and table.owner is None:
            cypher = f"MATCH (n:{table.label} {{{table.key}: item}}) RETURN n.{table.key}"
            existing_keys = {key for (key,) in _fetch_rows(connection, cypher, [row[0] for row in rows])}
            if table is schema.FEATURE:
                count_changes.update({key: count for key, count in rows if key in existing_keys})
            rows = [row for row in rows if row[0] not in existing_keys]
        if rows:
            yield table, rows
    _fetch_rows(
        connection,
        "MATCH (f:Feature {key: item.name}) SET f.documentCount = f.documentCount + item.change",
        [{"name": key, "change": change} for key, change in count_changes.items() if change],
    )


def _delete_unreferenced_nodes(connection: ladybug.Connection) -> None:
    connection.execute("MATCH (f:Feature) WHERE f.documentCount = 0 DELETE f")
    for table in schema.REFERENCED_TABLES:
        conditions = [f"NOT EXISTS {{ MATCH (n)<-[:{t.type}]-() }}" for t in schema.EDGE_TABLES if t.target is table]
        connection.execute(f"MATCH (n:{table.label}) WHERE {' AND '.join(conditions)} DELETE n")


def _stage_rows(
    batches: Iterable[tuple[Table, list[Row]]], directory: Path
) -> tuple[defaultdict[Table, list[Path]], Counter[Table]]:
    """Write `batches` to Parquet files in `directory`, and return each table's files and row count."""
    paths: defaultdict[Table, list[Path]] = defaultdict(list)
    writers: dict[Table, pyarrow.parquet.ParquetWriter] = {}
    row_counts: Counter[Table] = Counter()
    try:
        for table, batch in _iter_row_groups(batches):
            if table not in writers:
                paths[table].append(directory / f"{sum(map(len, paths.values()))}.parquet")
                writers[table] = pyarrow.parquet.ParquetWriter(paths[table][-1], batch.schema, write_statistics=False)
            writers[table].write_table(batch)
            row_counts[table] += batch.num_rows
            if row_counts[table] * batch.num_columns >= len(paths[table]) * VALUES_PER_FILE:
                writers.pop(table).close()
    finally:
        with ExitStack() as stack:
            for writer in writers.values():
                stack.callback(writer.close)
    return paths, row_counts


def _iter_row_groups(batches: Iterable[tuple[Table, list[Row]]]) -> Iterator[tuple[Table, pyarrow.Table]]:
    """Join each table's small batches, because a ParquetWriter keeps every row group's metadata in memory."""
    pending_batches: defaultdict[Table, list[pyarrow.Table]] = defaultdict(list)
    for table, rows in batches:
        pending_batches[table].append(_convert_rows(table, rows))
        if sum(batch.num_rows * batch.num_columns for batch in pending_batches[table]) >= VALUES_PER_ROW_GROUP:
            yield table, pyarrow.concat_tables(pending_batches.pop(table))
    while pending_batches:
        table, table_batches = pending_batches.popitem()
        yield table, pyarrow.concat_tables(table_batches)


def _convert_rows(table: Table, rows: Sequence[Row]) -> pyarrow.Table:
    endpoints = {"sourceKey": "STRING", "targetKey": "STRING"} if isinstance(table, EdgeTable) else {}
    columns = zip((endpoints | table.properties).items(), zip(*rows, strict=True), strict=True)
    return pyarrow.table({name: pyarrow.array(values, _ARROW_TYPES[type_]) for (name, type_), values in columns})


def _copy_together(connection: ladybug.Connection, staged_paths: Mapping[Table, Sequence[Path]]) -> None:
    """Copy in one transaction. Each commit of a COPY is a checkpoint, which takes longer than a small table."""
    connection.execute("BEGIN TRANSACTION")
    for table, paths in staged_paths.items():
        for path in paths:
            _copy_file(connection, table, path)
    connection.execute("COMMIT")


def _copy_file(connection: ladybug.Connection, table: Table, path: Path) -> None:
    # COPY reads its path as a glob pattern.
    literal = glob.escape(path.as_posix()).replace("\\", "\\\\").replace("'", "\\'")
    if isinstance(table, NodeTable):
        columns = ", ".join(f"`{name}`" for name in table.properties)
        connection.execute(f"COPY {table.label} ({columns}) FROM '{literal}'")
    else:
        connection.execute(
            f"COPY {table.type} FROM '{literal}' (from='{table.source.label}', to='{table.target.label}')"
        )
    path.unlink()
