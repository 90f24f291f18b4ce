"""Event trees: what a model predicts and what a label file holds.

Offsets count code points, and `text[start:end]` is the span.
"""

from collections.abc import Iterable, Iterator

from msgspec import UNSET, Struct, UnsetType


class Section(Struct, frozen=True):
    name: str
    start: int
    end: int


class Node(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An event's trigger, an argument, or a Party or Item that roots a tree. A root has no `role`."""

    role: str | None = None
    type: str
    start: int
    end: int
    text: str = ""
    # Of a root: the probability of its span and type. Of an argument: that of the edge from its parent.
    confidence: float | None = None
    # Unset where the role has no value; None where the text does not determine it.
    value: int | float | str | UnsetType | None = UNSET
    approximate: bool = False
    party: str | None = None
    status: str | None = None
    negated: bool = False
    arguments: tuple["Node", ...]

    def get_arguments(self, *roles: str) -> list["Node"]:
        return [argument for argument in self.arguments if argument.role in roles]


class EventTrees(Struct, frozen=True, kw_only=True):
    """One document's sections and trees. `mentions` are the trees rooted at a Party or an Item."""

    sections: tuple[Section, ...] = ()
    events: tuple[Node, ...] = ()
    mentions: tuple[Node, ...] = ()


def iter_nodes(roots: Iterable[Node]) -> Iterator[Node]:
    """Yield every node under `roots` in preorder, the roots included."""
    for root in roots:
        yield root
        yield from iter_nodes(root.arguments)
