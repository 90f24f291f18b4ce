"""The model's attention for one edge of a record's trees."""

from typing import TYPE_CHECKING

from msgspec import Struct

from extractor.sentences import split_sentences
from kb.web.errors import RequestError
from ontology.record import Record
from ontology.trees import Node, iter_nodes

if TYPE_CHECKING:
    from extractor.model.attention import WeightedSpan
    from extractor.pipeline import Extractor

# The model reads the sentences within this many characters of the edge, as the context decides their section.
CONTEXT_LENGTH = 300


class WeightedText(Struct, frozen=True):
    """`label` is a pedal's dependency label, or an argument's type. Offsets are those of the judgment."""

    start: int
    end: int
    text: str
    label: str
    weight: float


class EdgeExplanation(Struct, frozen=True, kw_only=True, rename="camel"):
    """`text`, from offset `start`, is the edge's sentences. `pedals` is empty if the model does not find it again.

    `type_weights` has the weight that the parent's event type, and each supertype, gives the arguments in the trees.
    """

    parent: Node
    child: Node
    start: int
    text: str
    pedals: list[WeightedText]
    type_weights: dict[str, list[WeightedText]]
    is_same_model: bool


def find_edge(record: Record, parent_start: int, child_start: int, role: str) -> tuple[Node, Node]:
    for parent in iter_nodes((*record.events, *record.mentions)):
        for child in parent.get_arguments(role):
            if (parent.start, child.start) == (parent_start, child_start):
                return parent, child
    raise RequestError(404, "unknown_edge")


def explain_edge(extractor: "Extractor", record: Record, parent: Node, child: Node) -> EdgeExplanation:
    """Run the model again on the masked text around the edge from `parent` to `child`."""
    sentences = split_sentences(record.text)

    def find_window(margin: int) -> tuple[int, int]:
        first, last = min(parent.start, child.start) - margin, max(parent.end, child.end) + margin
        spans = [(start, end) for start, end in sentences if end > first and start < last]
        return spans[0][0], spans[-1][1]

    offset, stop = find_window(CONTEXT_LENGTH)
    attention = extractor.compute_attention(record.text[offset:stop], record.cause)

    def is_span_of(span: tuple[int, int], node: Node) -> bool:
        return (offset + span[0], offset + span[1]) == (node.start, node.end)

    def convert_spans(spans: "tuple[WeightedSpan, ...]") -> list[WeightedText]:
        return [
            WeightedText(offset + s.start, offset + s.end, attention.text[s.start : s.end], s.label, s.weight)
            for s in sorted(spans, key=lambda span: span.start)
        ]

    edges = (edge for edge in attention.edges if is_span_of(edge.parent, parent) and is_span_of(edge.child, child))
    events = (event for event in attention.events if is_span_of(event.trigger, parent) and event.type == parent.type)
    # The model also weighs many overlapping candidates that it then discards.
    nodes = {(node.start, node.end, node.type) for node in iter_nodes((*record.events, *record.mentions))}
    type_weights = {
        name: [span for span in convert_spans(spans) if (span.start, span.end, span.label) in nodes]
        for name, spans in next((event.arguments for event in events), {}).items()
    }
    start, end = find_window(0)
    return EdgeExplanation(
        parent=parent,
        child=child,
        start=start,
        text=record.text[start:end],
        pedals=next((convert_spans(edge.pedals) for edge in edges), []),
        type_weights=type_weights,
        is_same_model=record.model_version == extractor.model_version,
    )
