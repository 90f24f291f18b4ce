"""The part of a judgment that tells the facts, and the events in it."""

from collections.abc import Iterable

from ontology.record import Record
from ontology.trees import Node, Section, iter_nodes

# Bounds the cost of a long judgment. The first episodes are enough to tell what kind of case it is.
MAXIMUM_FACTS_LENGTH = 3000
# Shorter findings only refer to the indictment (经审理查明的事实与指控一致).
MINIMUM_FINDINGS_LENGTH = 150

_FACT_SECTIONS = (("findings",), ("claim", "findings"), ("claim", "findings", "reasoning"))


def is_bare_facts(record: Record) -> bool:
    """Return whether `record` is a short description of a case, with no sign of a court's decision."""
    has_decision = record.court or record.case_number or record.charges or record.divorce_granted is not None
    return not has_decision and len(record.text) <= MAXIMUM_FACTS_LENGTH


def select_fact_sections(record: Record) -> list[Section]:
    """Return the findings, with the claim where they do not retell it. Bare facts are taken whole."""
    for names in () if is_bare_facts(record) else _FACT_SECTIONS:
        sections = [section for section in record.sections if section.name in names]
        if sum(section.end - section.start for section in sections) >= MINIMUM_FINDINGS_LENGTH / len(names) ** 2:
            return sections
    return [Section("findings", 0, len(record.text))]


def select_fact_events(record: Record) -> list[Node]:
    """Return the events that the court found, or the alleged ones if it found none. Denied events are left out."""
    asserted = [event for event in record.events if not event.negated]
    return [e for e in asserted if e.status == "found"] or [e for e in asserted if e.status == "alleged"]


def extract_text(record: Record, sections: Iterable[Section]) -> str:
    """Return the text of `sections`, with each known person's name replaced by 某."""
    text = "".join(record.text[section.start : section.end] for section in sections)
    names = {party.name for party in record.parties}
    names.update(node.text for node in iter_nodes((*record.events, *record.mentions)) if node.party)
    # A longer name is an organisation's, whose words (银行, 保险) say something about the case.
    for name in sorted(sorted(name for name in names if 2 <= len(name) <= 4), key=len, reverse=True):
        # Not yet 某, which would form another name with the preceding character.
        text = text.replace(name, "\0")
    return text.replace("\0", "某")


def extract_facts(record: Record) -> str:
    """Return the first MAXIMUM_FACTS_LENGTH characters of the facts, without names."""
    if is_bare_facts(record):
        # A description may name nobody, and then what was taken for a name is one of its words.
        return record.text
    return extract_text(record, select_fact_sections(record))[:MAXIMUM_FACTS_LENGTH]
