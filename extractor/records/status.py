"""Whether an event is alleged, found, on record or ordered."""

import re
from collections.abc import Sequence

from extractor.records.layout import Layout
from extractor.records.linking import PartyLinker
from extractor.records.rulings import FinalRuling, Outcome, is_own_pronouncement
from ontology.schema import Ontology
from ontology.trees import Node

_ADOPTION = re.compile(
    "(?:事实|证据)[^。]{0,30}(?:与|同)[^。]{0,20}(?:指控|起诉|[一原]审|原判)[^。]{0,16}(?:一致|相同|无异|相符)"
    "|(?:指控|[一原]审|原判)[^。]{0,30}(?:属实|予以确认)|指控并经[^，。]{0,6}查明"
)


def is_crime(event: Node, ontology: Ontology) -> bool:
    return event.type in ontology.event_types and "Crime" in ontology.get_ancestors(event.type)


def get_civil_status(event: Node, layout: Layout) -> str:
    section = layout.get_section(event.start)
    return {"findings": "found", "reasoning": "found", "verdict": "ordered"}.get(section, "alleged")


def is_claim_adopted(layout: Layout) -> bool:
    """Return whether the court adopts the indictment's or the lower court's facts instead of telling its own."""
    findings = layout.get_text("findings")
    return len(findings) * 4 < len(layout.get_text("claim")) or not findings or bool(_ADOPTION.search(findings))


def _find_adopted_types(
    crimes: Sequence[Node], layout: Layout, rulings: dict[str, FinalRuling], ontology: Ontology
) -> set[str]:
    """Return the crime types for which the court adopts the indictment's or the lower court's account."""
    if not layout.section_names & {"findings", "reasoning", "verdict"}:
        return set()
    penalties = {final.punishment.penalty for final in rulings.values()}
    if penalties == {"无罪"} or (re.search("发回|撤回起诉", layout.get_orders_text()) and not rulings):
        return set()
    retold = [event for event in crimes if layout.get_section(event.start) == "findings"]
    if _ADOPTION.search(layout.get_text("findings")):
        # What follows 另查明 adds to the adopted account.
        retold = [event for event in retold if not re.match("[另又还再]查", layout.get_sentence(event.start).text)]
    convicted = {charge for final in rulings.values() for charge in final.ruling.convictions}
    types = {event.type for event in crimes} - {event.type for event in retold}
    return {name for name in types if not retold or convicted & set(ontology.event_types[name].charges)}


def _get_trial_status(event: Node, layout: Layout, linker: PartyLinker, outcome: Outcome) -> str:
    section = layout.get_section(event.start)
    if section == "verdict":
        is_quoted = layout.orders and outcome.orders.is_quoted(event.end - 1 - layout.orders[0])
        return "record" if is_quoted else "ordered"
    if section == "reasoning" and layout.text.startswith(("如下", "："), event.end):
        return "ordered"
    if section == "parties" or not is_own_pronouncement(layout.get_sentence(event.start)):
        return "record"
    if section in ("claim", "procedure"):
        # A lower court's sentence that is upheld without being repeated is the one that is served.
        names = [name for node in event.get_arguments("defendant") for name in linker.get_names(node)]
        finals = [outcome.rulings.get(name) for name in names]
        return "ordered" if finals and all(final and not final.is_restated for final in finals) else "record"
    return "record" if layout.orders else "ordered"


def find_criminal_statuses(
    events: Sequence[Node], layout: Layout, linker: PartyLinker, outcome: Outcome, ontology: Ontology
) -> list[str]:
    """Return the status of each of `events`."""
    adopted_types = _find_adopted_types(
        [event for event in events if is_crime(event, ontology)], layout, outcome.rulings, ontology
    )

    def get_status(event: Node) -> str:
        if event.type == "Trial":
            return _get_trial_status(event, layout, linker, outcome)
        if not is_crime(event, ontology):
            return "record"
        section = layout.get_section(event.start)
        is_found = section in ("findings", "reasoning") or (
            section in ("claim", "procedure") and event.type in adopted_types
        )
        return "found" if is_found else "alleged"

    return [get_status(event) for event in events]
