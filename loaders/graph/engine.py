"""What the two graph engines have in common."""

import zlib
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from loaders.graph.schema import SCHEMA_VERSION
from loaders.store import RecordStore, Revision

# The label of the Neo4j node that holds the revision.
STATE_LABEL = "KnowledgeBaseState"

ProgressCallback = Callable[[int], None]


class GraphEngine(Protocol):
    """A projection of one record store. The caller of `update` holds the knowledge base's write lock."""

    def get_revision(self) -> Revision | None:
        """Return the store's revision that the graph holds, or None if the graph must be built from nothing."""

    def update(self, *, rebuild: bool = False, on_progress: ProgressCallback | None = None) -> None:
        """Bring the graph to the store's latest revision. `on_progress` receives counts of judgments written."""

    def run_query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
        """Run `cypher` read-only for at most `timeout` seconds, and return its rows as plain values."""

    def close(self) -> None: ...


def compute_signature(store: RecordStore) -> str:
    """Return a value that changes whenever a graph of `store` needs a rebuild instead of an update."""
    event_types = store.get_setting("event_types") or ""
    return f"{store.knowledge_base_id}/{SCHEMA_VERSION}/{zlib.crc32(event_types.encode()):08x}"


def get_public_properties(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Return a node's or an edge's properties without nulls and internals, which differ between the engines."""
    return {
        name: value
        for name, value in sorted(properties.items())
        if value is not None and name != "knowledgeBaseId" and not name.startswith("_")
    }
