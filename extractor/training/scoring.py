"""Precision, recall and F1 by the criteria of Shen et al., section 5.1."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from extractor.sentences import split_sentences
from extractor.training.labels import LabelledDocument
from ontology.trees import EventTrees, Node

UNSCORED_SECTIONS = ("evidence", "footer")
TRIGGER, EVENT_ARGUMENT, CHILD_ARGUMENT = "trigger", "event argument", "child argument"
CONFIDENCE_BINS = (0.0, 0.6, 0.7, 0.8, 0.9, 0.97)


class Item(NamedTuple):
    """A trigger, which is its own parent and has no role, or an edge."""

    level: str
    parent_type: str
    role: str
    parent_span: tuple[int, int]
    span: tuple[int, int]
    crosses_sentences: bool


@dataclass
class Counts:
    matched: int = 0
    expected: int = 0
    predicted: int = 0

    def add_sets(self, expected: set[Any], predicted: set[Any]) -> None:
        self.matched += len(expected & predicted)
        self.expected += len(expected)
        self.predicted += len(predicted)

    def summarize(self) -> dict[str, float]:
        return {
            "precision": round(100 * self.matched / max(self.predicted, 1), 1),
            "recall": round(100 * self.matched / max(self.expected, 1), 1),
            "f1": round(200 * self.matched / max(self.expected + self.predicted, 1), 1),
            "count": self.expected,
        }


def list_items(trees: EventTrees, reference: LabelledDocument) -> dict[Item, float | None]:
    """Map each item of `trees` outside the reference's unscored sections to its confidence."""
    starts = [start for start, _ in split_sentences(reference.text)]
    unscored = [range(s.start, s.end) for s in reference.sections if s.name in UNSCORED_SECTIONS]

    def select_scored(nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if not any(node.start in section for section in unscored)]

    def iter_edges(parent: Node, level: str) -> Iterator[tuple[Item, float | None]]:
        for child in select_scored(parent.arguments):
            crosses = bisect_right(starts, parent.start) != bisect_right(starts, child.start)
            spans = (parent.start, parent.end), (child.start, child.end)
            yield Item(level, parent.type, child.role or "", *spans, crosses), child.confidence
            yield from iter_edges(child, CHILD_ARGUMENT)

    items: dict[Item, float | None] = {}
    for event in select_scored(trees.events):
        span = event.start, event.end
        items[Item(TRIGGER, event.type, "", span, span, False)] = event.confidence
        items.update(iter_edges(event, EVENT_ARGUMENT))
    for mention in trees.mentions:
        items.update(iter_edges(mention, CHILD_ARGUMENT))
    return items


@dataclass
class Scorer:
    """Accumulates counts over documents. Types and roles are counted at document level."""

    tables: dict[str, dict[str, Counts]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(Counts)))
    errors: list[str] = field(default_factory=list)

    def add_document(self, reference: LabelledDocument, predicted: EventTrees) -> None:
        confidences = list_items(predicted, reference)
        rows: dict[tuple[str, str], tuple[set[Any], set[Any]]] = defaultdict(lambda: (set(), set()))
        expected = list_items(reference, reference)
        for side, items in enumerate((expected, confidences)):
            for item in items:
                for table, row, key in _list_rows(item):
                    rows[table, row][side].add(key)
        for (table, row), sets in rows.items():
            self.tables[table][row].add_sets(*sets)
        for item, confidence in confidences.items():
            if confidence is not None and item.level != TRIGGER:
                row = f"from {CONFIDENCE_BINS[bisect_right(CONFIDENCE_BINS, confidence) - 1]:.2f}"
                self.tables["edges by confidence"][row].add_sets({item} & expected.keys(), {item})
        if reference.sections:
            self.tables["sections"]["characters"].add_sets(_list_characters(reference), _list_characters(predicted))
        for item in sorted(expected.keys() ^ confidences.keys(), key=lambda item: item[3:]):
            (start, end), text = item.span, reference.text
            context = f"{text[max(start - 12, 0) : start]}[{text[start:end]}]{text[end : end + 12]}"
            label = f"{item.parent_type}.{item.role} {text[slice(*item.parent_span)]}@{item.parent_span[0]}"
            side_name = "missed" if item in expected else "extra"
            self.errors.append(f"{reference.id} {side_name} {label} {' '.join(context.split())}")

    def summarize(self) -> dict[str, dict[str, dict[str, float]]]:
        return {
            name: {row: counts.summarize() for row, counts in sorted(table.items())}
            for name, table in sorted(self.tables.items())
        }


def _list_rows(item: Item) -> Iterator[tuple[str, str, Any]]:
    """Yield the table and row of each measure that counts `item`, with the part of it that must match."""
    for scope in ("document",) if item.crosses_sentences else ("document", "sentence"):
        yield f"{scope} level", f"{item.level} classification", item
        yield f"{scope} level", f"{item.level} identification", (item.parent_span, item.span)
    if item.level != CHILD_ARGUMENT:
        yield "document level", "chunks", item
    if item.level == TRIGGER:
        yield "triggers by type", item.parent_type, item
    else:
        yield f"{item.level}s by role", item.role, item


def _list_characters(trees: EventTrees) -> set[tuple[int, str]]:
    return {(offset, section.name) for section in trees.sections for offset in range(section.start, section.end)}
