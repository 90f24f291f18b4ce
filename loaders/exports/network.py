"""The graph as a networkx MultiDiGraph, and as GraphML."""

import re
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any, BinaryIO

import networkx

from loaders.exports.table import LIST_SEPARATOR
from loaders.graph.engine import ProgressCallback
from loaders.graph.projection import iter_graph_rows
from loaders.graph.schema import NodeTable, Row
from loaders.store import RecordStore

# A node is displayed under the first of these properties that it has, else under its key.
_CAPTION_PROPERTIES = ("caseNumber", "trigger", "text", "labelZh", "topic", "name")
_INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def build_network(
    store: RecordStore, judgment_ids: Collection[str] | None, on_progress: ProgressCallback | None = None
) -> networkx.MultiDiGraph:
    """Return the masked graph of `judgment_ids` (default: all).

    A node is named "Label:key". Its `kind` is its Cypher label, an edge's `kind` is its relationship type, and
    `label` is a caption.
    """
    graph = networkx.MultiDiGraph()
    # GraphML uses an edge's key as its id, and Gephi drops edges whose ids repeat.
    edge_keys = count()
    for table, rows in iter_graph_rows(store, judgment_ids, on_progress=on_progress):
        for row in rows:
            if isinstance(table, NodeTable):
                properties = _get_properties(table.properties, row)
                caption = next(filter(None, map(properties.get, _CAPTION_PROPERTIES)), row[0])
                graph.add_node(f"{table.label}:{row[0]}", kind=table.label, label=caption, **properties)
            else:
                properties = _get_properties(table.properties, row[2:])
                source, target = f"{table.source.label}:{row[0]}", f"{table.target.label}:{row[1]}"
                caption = properties.get("role", table.type)
                graph.add_edge(source, target, next(edge_keys), kind=table.type, label=caption, **properties)
    return graph


def write_graphml(graph: networkx.MultiDiGraph, stream: BinaryIO) -> None:
    """Write `graph`, converting its attributes to GraphML's types in place."""
    for *_, attributes in (*graph.nodes(data=True), *graph.edges(data=True)):
        # Gephi reserves the column `id`. The node's name ends in the same value.
        attributes.pop("id", None)
        attributes.update({name: _format_attribute(value) for name, value in attributes.items()})
    escaped_names = {node: _escape_text(node) for node in graph if _INVALID_XML_CHARACTER.search(node)}
    networkx.write_graphml(networkx.relabel_nodes(graph, escaped_names) if escaped_names else graph, stream)


def _get_properties(names: Iterable[str], row: Row) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in zip(names, row, strict=True)
        if value is not None
    }


def _format_attribute(value: Any) -> Any:
    """GraphML has no list type."""
    if isinstance(value, list):
        value = LIST_SEPARATOR.join(map(str, value))
    return _escape_text(value) if isinstance(value, str) else value


def _escape_text(text: str) -> str:
    return _INVALID_XML_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
