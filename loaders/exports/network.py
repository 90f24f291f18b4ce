"""The graph as a networkx MultiDiGraph, and as GraphML."""

import io
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

import networkx

from loaders.exports.table import LIST_SEPARATOR
from loaders.graph.engine import ProgressCallback
from loaders.graph.projection import iter_graph_rows
from loaders.graph.schema import NodeTable, Row
from loaders.store import RecordStore

# A node is displayed under the first of these properties that it has, else under its key.
_CAPTION_PROPERTIES = ("caseNumber", "trigger", "text", "labelZh", "topic", "name")
_INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A parser would turn literal whitespace in an attribute into spaces.
_XML_ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
# GraphML has no list type.
_GRAPHML_TYPES = {str: "string", list: "string", bool: "boolean", int: "long", float: "double"}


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
    """Write `graph` as GraphML. networkx's own writer builds an XML element for each value, which is far slower."""
    # Most values, such as kinds, roles and the names of features, repeat.
    escape_text = lru_cache(maxsize=1 << 16)(_escape_text)
    key_indices: dict[tuple[str, str, str], int] = {}

    def format_data(scope: str, attributes: Mapping[str, Any]) -> str:
        data = ""
        for name, value in attributes.items():
            # Gephi reserves the column `id`. The node's name ends in the same value.
            if name != "id":
                type_name = _GRAPHML_TYPES[type(value)]
                if type_name == "string":
                    value = escape_text(value if isinstance(value, str) else LIST_SEPARATOR.join(map(str, value)))
                elif type_name == "boolean":
                    value = str(value).lower()
                index = key_indices.setdefault((scope, name, type_name), len(key_indices))
                data += f'<data key="d{index}">{value}</data>'
        return data

    # The keys precede the graph in the file, but are known only after it.
    body = io.BytesIO()
    for node, attributes in graph.nodes(data=True):
        body.write(f'<node id="{escape_text(node)}">{format_data("node", attributes)}</node>\n'.encode())
    for source, target, key, attributes in graph.edges(keys=True, data=True):
        start_tag = f'<edge source="{escape_text(source)}" target="{escape_text(target)}" id="{key}">'
        body.write(f"{start_tag}{format_data('edge', attributes)}</edge>\n".encode())
    stream.write(b'<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for (scope, name, type_name), index in key_indices.items():
        stream.write(f'<key id="d{index}" for="{scope}" attr.name="{name}" attr.type="{type_name}"/>\n'.encode())
    stream.write(b'<graph edgedefault="directed">\n')
    stream.write(body.getbuffer())
    stream.write(b"</graph>\n</graphml>\n")


def _get_properties(names: Iterable[str], row: Row) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in zip(names, row, strict=True)
        if value is not None
    }


def _escape_text(text: str) -> str:
    """Return `text` for an XML attribute or element. A character that XML forbids becomes `\\uXXXX`."""
    return escape(_INVALID_XML_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text), _XML_ENTITIES)
