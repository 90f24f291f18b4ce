"""Greedy decoding of event trees (Shen et al., section 4.7) under the ontology's constraints."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ontology.schema import Ontology
from ontology.trees import EventTrees, Node, Section

# Above one half, because the probabilities are not yet calibrated, and are too high.
NODE_THRESHOLD = 0.6
EDGE_THRESHOLD = 0.6
ADOPTED_ROLES = ("disability", "value")
ORPHAN_THRESHOLD = 0.95
ADOPTION_THRESHOLD = 0.1
Key = TypeVar("Key")


class Span(NamedTuple):
    """Offsets in the source text. `layer` is "Trigger" or an argument type."""

    start: int
    end: int
    layer: str


# A parent, its child and the role.
Edge = tuple[Span, Span, str]


@dataclass
class Scores:
    """One document's probabilities. All are joint, not conditional, so that several models' can be averaged."""

    sentences: list[tuple[int, int]]
    sections: NDArray[np.float32]  # [sentences, sections]
    nodes: dict[Span, float] = field(default_factory=dict)
    event_types: dict[tuple[Span, str], float] = field(default_factory=dict)
    edges: dict[Edge, float] = field(default_factory=dict)

    def find_best_types(self) -> dict[Span, tuple[str, float]]:
        """Return each trigger's most probable event type, with its probability."""
        return {span: (name, p) for (span, name), p in sorted(self.event_types.items(), key=lambda item: item[1])}


def average_scores(ensemble: Sequence[Scores]) -> Scores:
    def average_tables(tables: Iterable[dict[Key, float]]) -> dict[Key, float]:
        means: dict[Key, float] = defaultdict(float)
        for table in tables:
            for key, probability in table.items():
                means[key] += probability / len(ensemble)
        return means

    return Scores(
        ensemble[0].sentences,
        np.mean([scores.sections for scores in ensemble], 0),
        average_tables(scores.nodes for scores in ensemble),
        average_tables(scores.event_types for scores in ensemble),
        average_tables(scores.edges for scores in ensemble),
    )


def decode_trees(
    scores: Scores, sections: tuple[Section, ...], ontology: Ontology, temperature: float = 1
) -> EventTrees:
    """Grow a tree from each probable trigger, then from each Party or Item that has children and no parent."""
    edges: dict[Span, list[tuple[float, Span, str]]] = defaultdict(list)
    selected_edges, hosts = _select_edges(scores)
    for (parent, child, role), probability in sorted(selected_edges.items(), key=lambda item: -item[1]):
        edges[parent].append((probability, child, role))
    expanded: set[Span] = set()

    def build_node(span: Span, type_name: str, role: str | None, confidence: float, path: tuple[Span, ...]) -> Node:
        # A Party or Item that serves several events has its children once.
        is_repeat = span in path or (span in expanded and type_name in ontology.root_types)
        expanded.add(span)
        roles = () if is_repeat else ontology.get_roles(type_name)
        allowed = [edge for edge in edges[span] if edge[2] in roles]
        kept = _drop_overlaps([child for _, child, _ in allowed])
        # An edge is right only if its parent's type is right too.
        type_share = confidence / scores.nodes[span] if role is None else 1
        arguments = tuple(
            build_node(child, child.layer, child_role, probability * type_share, (*path, span))
            for probability, child, child_role in sorted((allowed[index] for index in kept), key=lambda edge: edge[1])
        )
        return Node(
            role=role, type=type_name, start=span.start, end=span.end, confidence=_calibrate(confidence, temperature),
            arguments=arguments,
        )  # fmt: skip

    best_types = scores.find_best_types()
    probable = (span for span, probability in scores.nodes.items() if probability >= NODE_THRESHOLD or span in hosts)
    ranked = sorted(probable, key=lambda span: -scores.nodes[span])
    ranked = [span for span in ranked if span in best_types or span.layer in ontology.root_types]
    roots = sorted(ranked[index] for index in _drop_overlaps(ranked))
    events = [
        build_node(span, best_types[span][0], None, best_types[span][1], ()) for span in roots if span in best_types
    ]
    mentions = []
    for root_type in reversed(ontology.root_types):  # a Party's tree may hold an Item
        for span in roots:
            if span.layer == root_type and span not in expanded and edges[span]:
                mentions.append(build_node(span, root_type, None, scores.nodes[span], ()))
    return EventTrees(sections=sections, events=tuple(events), mentions=tuple(sorted(mentions, key=lambda n: n.start)))


def _select_edges(scores: Scores) -> tuple[dict[Edge, float], set[Span]]:
    """Return the probable and the adopted edges, and the parents of the adopted ones.

    An injury or a value that is certain keeps its best edge even if the model doubts which mention is its host.
    """
    edges = {edge: p for edge, p in scores.edges.items() if p >= EDGE_THRESHOLD * scores.nodes[edge[0]]}
    attached = {child for parent, child, _ in edges if scores.nodes[parent] >= NODE_THRESHOLD}
    best_edges = {edge[1]: edge for edge in sorted(scores.edges, key=scores.edges.__getitem__)}
    adopted = {
        edge: scores.edges[edge]
        for child, edge in best_edges.items()
        if child not in attached
        and edge[2] in ADOPTED_ROLES
        and edge[0].layer != "Trigger"
        and scores.nodes.get(child, 0) >= ORPHAN_THRESHOLD
        and scores.edges[edge] >= ADOPTION_THRESHOLD
    }
    return edges | adopted, {parent for parent, _, _ in adopted}


def _calibrate(probability: float, temperature: float) -> float:
    """Divide the log-odds of `probability` by `temperature`."""
    positive, negative = (max(share, 0) ** (1 / temperature) for share in (probability, 1 - probability))
    return round(positive / (positive + negative), 3)


def _drop_overlaps(ranked: Sequence[Span]) -> list[int]:
    """Return the indices of the spans that overlap no better span of their own layer."""
    covered: set[tuple[str, int]] = set()
    kept = []
    for index, span in enumerate(ranked):
        characters = {(span.layer, offset) for offset in range(span.start, span.end)}
        if covered.isdisjoint(characters):
            covered |= characters
            kept.append(index)
    return kept
