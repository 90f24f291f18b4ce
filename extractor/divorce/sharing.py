"""Li et al.'s rules for events that share a trigger: several children, earlier suits or debts."""

from msgspec.structs import replace

from extractor.divorce.cues import load_table
from ontology.trees import Node


def split_shared_trigger(event: Node) -> list[Node]:
    """Return one event for each value of a role that cannot repeat in one event.

    A role with as many values as there are events is distributed in order. A role with one value is shared,
    unless it describes a single event. Any other value goes to the nearest event.
    """
    rule = load_table("events")["shared_triggers"].get(event.type)
    if rule is None:
        return [event]
    arguments = sorted(event.arguments, key=lambda argument: argument.start)
    by_role = {role: [node for node in arguments if node.role == role] for role in {node.role for node in arguments}}
    anchors = max((_drop_repeats(by_role.get(role, [])) for role in rule["counted"]), key=len)
    if len(anchors) < 2:
        return [event]
    groups: list[list[Node]] = [[] for _ in anchors]
    for role, nodes in by_role.items():
        is_distributed = role in rule["counted"] or role in rule["distributed"]
        for index, node in enumerate(nodes):
            if is_distributed and len(nodes) == len(anchors):
                groups[index].append(node)
            elif role in rule["unshared"] or (is_distributed and len(nodes) > 1):
                distances = [max(anchor.start - node.end, node.start - anchor.end) for anchor in anchors]
                groups[distances.index(min(distances))].append(node)
            else:
                for group in groups:
                    group.append(node)
    return [replace(event, arguments=tuple(node for node in event.arguments if node in group)) for group in groups]


def _drop_repeats(nodes: list[Node]) -> list[Node]:
    """A value that is mentioned twice is one value. Masked values (××××年, 王某某) can be equal by accident."""
    distinct = {node.start if not node.text or "×" in node.text else node.text: node for node in reversed(nodes)}
    return sorted(distinct.values(), key=lambda node: node.start)
