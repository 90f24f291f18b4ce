"""An event's type follows the conduct as the court judged it: the same blow is a killing or an injury."""

from msgspec.structs import replace

from ontology.schema import Ontology
from ontology.trees import EventTrees

# Its subtypes share their triggers and roles, and differ only by the charge.
VIOLENT_CRIME = "ViolationPersonal"


def align_event_types(trees: EventTrees, text: str, ontology: Ontology) -> EventTrees:
    """If the sentences in `trees` are for exactly one type of violent crime, give every violent crime that type."""
    violent_types = [name for name in ontology.event_types if VIOLENT_CRIME in ontology.get_ancestors(name)]
    # The list of parties tells earlier convictions.
    parties = [range(section.start, section.end) for section in trees.sections if section.name == "parties"]
    charges = {
        text[charge.start : charge.end]
        for event in trees.events
        if event.type == "Trial" and not any(event.start in offsets for offsets in parties)
        for charge in event.get_arguments("charge")
    }
    judged_types = [name for name in violent_types if charges.intersection(ontology.event_types[name].charges)]
    if len(judged_types) != 1:
        return trees
    events = (replace(event, type=judged_types[0]) if event.type in violent_types else event for event in trees.events)
    return replace(trees, events=tuple(events))
