"""Files for Neo4j's bulk importer: one CSV file for each node and edge table, its arguments and a final script."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loaders.graph import schema, server_writer
from loaders.graph.engine import STATE_LABEL, ProgressCallback, compute_signature
from loaders.graph.projection import iter_graph_rows
from loaders.graph.schema import NodeTable, Row, Table
from loaders.store import RecordStore

ARGUMENTS_FILE = "import.args"
SCRIPT_FILE = "after-import.cypher"

_ARRAY_DELIMITER = "\x1f"
_TABLES: tuple[Table, ...] = (*schema.NODE_TABLES, *schema.EDGE_TABLES)
_IMPORTER_TYPES = {
    "STRING": "string",
    "INT64": "long",
    "DOUBLE": "double",
    "BOOLEAN": "boolean",
    "STRING[]": "string[]",
    "INT64[]": "long[]",
}


def write_import_files(
    store: RecordStore,
    judgment_ids: Collection[str] | None,
    directory: Path,
    on_progress: ProgressCallback | None = None,
) -> None:
    """Write the masked graph of `judgment_ids` (default: all) into `directory`, in place of an earlier export."""
    directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory, prefix=".partial-") as partial_name:
        partial_directory = Path(partial_name)
        with ExitStack() as stack:
            files = {
                table: stack.enter_context((partial_directory / _get_file_name(table)).open("wb")) for table in _TABLES
            }

            def write_rows(table: Table, rows: Iterable[Row]) -> None:
                suffix = (store.knowledge_base_id, table.label) if isinstance(table, NodeTable) else (table.type,)
                files[table].write("".join(_format_row((*row, *suffix)) for row in rows).encode())

            for table, file in files.items():
                file.write(_format_header(table).encode())
            for table, rows in iter_graph_rows(store, judgment_ids, on_progress=on_progress):
                write_rows(table, rows)
        (partial_directory / ARGUMENTS_FILE).write_text(_format_arguments(), encoding="utf-8")
        (partial_directory / SCRIPT_FILE).write_text(_format_script(store, judgment_ids is None), encoding="utf-8")
        for path in list(partial_directory.iterdir()):
            path.replace(directory / path.name)


def _get_file_name(table: Table) -> str:
    if isinstance(table, NodeTable):
        return f"nodes-{table.label}.csv"
    return f"relationships-{table.source.label}-{table.type}-{table.target.label}.csv"


def _format_header(table: Table) -> str:
    def format_fields(properties: Mapping[str, str]) -> list[str]:
        return [f"{name}:{_IMPORTER_TYPES[type_name]}" for name, type_name in properties.items()]

    if isinstance(table, NodeTable):
        fields = [f"{table.key}:ID({table.label})", *format_fields(table.properties)[1:], "knowledgeBaseId", ":LABEL"]
    else:
        endpoints = [f":START_ID({table.source.label})", f":END_ID({table.target.label})"]
        fields = [*endpoints, *format_fields(table.properties), ":TYPE"]
    return ",".join(fields) + "\n"


def _format_row(row: Row) -> str:
    return ",".join(map(_format_field, row)) + "\n"


def _format_field(value: Any) -> str:
    """The importer reads an unquoted empty field as null and a quoted one as empty; `csv` cannot write both."""
    if value is None:
        return ""
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if isinstance(value, tuple):
        value = _ARRAY_DELIMITER.join(map(str, value))
    return '"' + value.replace('"', '""') + '"'


def _format_arguments() -> str:
    arguments = [
        "--input-encoding=UTF-8",
        "--multiline-fields=true",
        f"--array-delimiter=U+{ord(_ARRAY_DELIMITER):04X}",
        *(
            f"--{'nodes' if isinstance(table, NodeTable) else 'relationships'}={_get_file_name(table)}"
            for table in _TABLES
        ),
    ]
    return "".join(f"{argument}\n" for argument in arguments)


def _format_script(store: RecordStore, is_complete: bool) -> str:
    """Return the statements that add what the importer cannot: indexes, constraints and empty lists.

    If `is_complete`, the last one records the store's revision. Until then, `kb` rebuilds the graph before using it.
    """
    statements = list(server_writer.iter_index_statements())
    for table in _TABLES:
        if names := [name for name, type_name in table.properties.items() if type_name.endswith("[]")]:
            pattern = f"(x:{table.label})" if isinstance(table, NodeTable) else f"()-[x:{table.type}]->()"
            condition = " OR ".join(f"x.{name} IS NULL" for name in names)
            assignments = ", ".join(f"x.{name} = coalesce(x.{name}, [])" for name in names)
            statements.append(f"MATCH {pattern} WHERE {condition} CALL (x) {{ SET {assignments} }} IN TRANSACTIONS")
    if is_complete:
        revision = store.get_revision()
        statements.append(
            f"MERGE (s:{STATE_LABEL} {{knowledgeBaseId: '{store.knowledge_base_id}'}}) SET "
            f"s.signature = '{compute_signature(store)}', s.sequence = {revision.sequence}, "
            f"s.token = '{revision.token}'"
        )
    return "".join(f"{statement};\n" for statement in statements)
