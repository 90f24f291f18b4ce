"""The ready-made queries, which are the only Cypher that a request can choose, and their rows as files."""

import io
from collections.abc import Mapping

from kb.output import format_value
from kb.web.collection import run_named_query
from kb.web.errors import RequestError
from kb.web.workspace import Workspace
from loaders.exports.table import Column, Table
from loaders.exports.table_formats import TABLE_WRITERS
from queries import catalog
from queries.statements import Row

MAX_ROW_COUNT = 10_000


def get_query(name: str) -> catalog.ReadyMadeQuery:
    if name not in catalog.list_query_names():
        raise RequestError(404, "unknown_query")
    return catalog.get_query(name)


def run_query(workspace: Workspace, name: str, values: Mapping[str, str]) -> list[Row]:
    """Run the query `name`. A blank value takes its default, and `lang` and `format` are not the query's."""
    query = get_query(name)
    given = {key: value.strip() for key, value in values.items() if value.strip() and key not in ("lang", "format")}
    for parameter in query.parameters:
        if parameter.default is None and parameter.name not in given:
            raise RequestError(400, "invalid_parameter", name=parameter.name)
    parameters = query.bind_parameters(given)
    if parameters.get("top", 0) > MAX_ROW_COUNT:
        raise RequestError(400, "too_many_rows", limit=f"{MAX_ROW_COUNT:,}")
    if "id" in parameters:
        parameters["id"] = workspace.get_case(parameters["id"]).record.id
    return run_named_query(workspace.knowledge_base, name, tuple(parameters.items()))


def encode_rows(rows: list[Row], file_format: str) -> bytes:
    """Return `rows` as "csv" or "xlsx", through the writers of `kb export table`, which let no cell be a formula."""
    if not rows:
        raise RequestError(404, "no_rows")
    columns = [Column(name, "string", name, name, "", "") for name in rows[0]]
    cells = ([format_value(v) if isinstance(v, list | dict) else v for v in row.values()] for row in rows)
    stream = io.BytesIO()
    TABLE_WRITERS[file_format](Table("rows", columns, cells, len(rows)), stream)
    return stream.getvalue()
