"""A labelled document as flat lists, which are easy to edit, and a sampler over such documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import NamedTuple

from extractor.model.layout import normalize_text
from extractor.training.labels import LabelledDocument
from ontology.trees import Node, Section

GOLD_WEIGHT = 1.5


class Mention(NamedTuple):
    start: int
    end: int
    type: str


class Edge(NamedTuple):
    parent: Mention
    child: Mention
    role: str


@dataclass(frozen=True)
class Example:
    text: str
    cause: str
    sections: tuple[Section, ...]
    triggers: tuple[Mention, ...]
    edges: tuple[Edge, ...]

    def list_mentions(self) -> list[Mention]:
        return sorted({*self.triggers, *(end for edge in self.edges for end in edge[:2])})


def flatten_document(document: LabelledDocument) -> Example:
    edges: dict[Edge, None] = {}

    def add_node(node: Node) -> Mention:
        mention = Mention(node.start, node.end, node.type)
        for argument in node.arguments:
            edges[Edge(mention, add_node(argument), argument.role or "")] = None
        return mention

    roots = [add_node(root) for root in (*document.events, *document.mentions)]
    return Example(document.text, document.cause, document.sections, tuple(roots[: len(document.events)]), tuple(edges))


def collect_trigger_texts(
    examples: Iterable[Example], earlier_texts: Mapping[str, Iterable[str]]
) -> dict[str, tuple[str, ...]]:
    """Return the texts of each event type's triggers in `examples` and in `earlier_texts`."""
    texts = defaultdict(set, {event_type: set(words) for event_type, words in earlier_texts.items()})
    for example in examples:
        for trigger in example.triggers:
            texts[trigger.type].add(normalize_text(example.text[trigger.start : trigger.end]))
    return {event_type: tuple(sorted(words)) for event_type, words in sorted(texts.items())}


class ExampleSampler:
    """Draws from each cause's gold and silver examples by the square root of their size, so that none is swamped."""

    def __init__(self, gold: Sequence[Example], silver: Iterable[Example] = ()) -> None:
        groups = defaultdict(list)
        for weight, examples in ((GOLD_WEIGHT, gold), (1.0, silver)):
            for example in examples:
                groups[weight, example.cause].append(example)
        sizes = {key: sum(len(example.text) for example in examples) for key, examples in groups.items()}
        self.character_count = sum(sizes.values())
        self.groups = [(examples, list(accumulate(_weigh_rarity(examples)))) for examples in groups.values()]
        self.cumulative_weights = list(accumulate(weight * size**0.5 for (weight, _), size in sizes.items()))

    def draw_example(self, random: Random) -> Example:
        [(examples, cumulative_weights)] = random.choices(self.groups, cum_weights=self.cumulative_weights)
        return random.choices(examples, cum_weights=cumulative_weights)[0]


def _weigh_rarity(examples: Sequence[Example]) -> list[float]:
    """Give more weight to the examples with event types that few others have."""
    type_sets = [sorted({"", *(trigger.type for trigger in example.triggers)}) for example in examples]
    counts = Counter(name for types in type_sets for name in types)
    return [sum(1 / counts[name] for name in types) ** 0.5 for types in type_sets]
