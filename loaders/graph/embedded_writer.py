"""Fills an unpublished Ladybug snapshot: rows are staged as Parquet files and loaded with COPY."""

import glob
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ladybug
import pyarrow
import pyarrow.parquet

from loaders.graph import schema
from loaders.graph.embedded import open_database
from loaders.graph.engine import ProgressCallback
from loaders.graph.projection import iter_graph_rows
from loaders.graph.schema import EdgeTable, NodeTable, Row, Table
from loaders.store import RecordStore

# COPY holds a file's edges in the buffer pool.
MAXIMUM_ROWS_PER_FILE = 1_000_000
MAXIMUM_KEYS_PER_STATEMENT = 20_000
# A generous estimate, from which the limits on memory and file size follow.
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
    expected_bytes = max(store.count_records() * BYTES_PER_JUDGMENT, path.stat().st_size if path.exists() else 0)
    rows = iter_graph_rows(store, changed_ids, incremental=changed_ids is not None, on_progress=on_progress)
    with open_database(path, expected_bytes, read_only=False) as database, ladybug.Connection(database) as connection:
        if changed_ids is None:
            _create_tables(connection, store.knowledge_base_id)
            deleted_counts = None
        else:
            deleted_counts = _delete_judgments(connection, changed_ids)
            rows = _merge_shared_nodes(connection, rows, deleted_counts)
        staged_paths = _stage_rows(rows, staging_directory)
        tables: tuple[Table, ...] = (*schema.NODE_TABLES, *schema.EDGE_TABLES)
        for table in tables:
            for staged_path in staged_paths[table]:
                _copy_file(connection, table, staged_path)
                staged_path.unlink()
        if deleted_counts is not None:
            _delete_unreferenced_nodes(connection)
        connection.execute("CHECKPOINT")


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


def _stage_rows(batches: Iterable[tuple[Table, list[Row]]], directory: Path) -> defaultdict[Table, list[Path]]:
    """Write `batches` to Parquet files in `directory`, and return each table's files."""
    paths: defaultdict[Table, list[Path]] = defaultdict(list)
    writers: dict[Table, pyarrow.parquet.ParquetWriter] = {}
    row_counts: Counter[Table] = Counter()
    for table, rows in batches:
        endpoints = {"sourceKey": "STRING", "targetKey": "STRING"} if isinstance(table, EdgeTable) else {}
        columns = zip((endpoints | table.properties).items(), zip(*rows, strict=True), strict=True)
        batch = pyarrow.table({name: pyarrow.array(values, _ARROW_TYPES[type_]) for (name, type_), values in columns})
        if table not in writers:
            paths[table].append(directory / f"{sum(map(len, paths.values()))}.parquet")
            writers[table] = pyarrow.parquet.ParquetWriter(paths[table][-1], batch.schema, write_statistics=False)
        writers[table].write_table(batch)
        row_counts[table] += len(rows)
        if row_counts[table] >= MAXIMUM_ROWS_PER_FILE:
            writers.pop(table).close()
            del row_counts[table]
    for writer in writers.values():
        writer.close()
    return paths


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
