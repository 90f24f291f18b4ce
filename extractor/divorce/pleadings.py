"""The event trees of a complaint, an answer or a court record."""

from msgspec.structs import replace

from extractor.training.methods import Predictor
from ontology.trees import EventTrees, Node, Section


def predict_statements(predictor: Predictor, text: str, sections: tuple[Section, ...], cause: str) -> EventTrees:
    """Read each side's statements alone. Within the whole document, a model trained on judgments skips many."""
    statements = [section for section in sections if section.name in ("claim", "defence")]
    predictions = predictor.predict([text[s.start : s.end] for s in statements], [cause] * len(statements))
    pairs = zip(statements, predictions, strict=True)
    events = tuple(_shift_node(event, section.start) for section, trees in pairs for event in trees.events)
    return EventTrees(sections=sections, events=events)


def _shift_node(node: Node, offset: int) -> Node:
    arguments = tuple(_shift_node(argument, offset) for argument in node.arguments)
    return replace(node, start=node.start + offset, end=node.end + offset, arguments=arguments)
