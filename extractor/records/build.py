"""The record of one document, from its event trees."""

from extractor.records.cause import CRIMINAL
from extractor.records.header import parse_header
from extractor.records.instance import detect_disposition, detect_instance, find_reviewed_cases
from extractor.records.layout import Layout
from extractor.records.linking import PartyLinker
from extractor.records.parties import build_criminal_parties
from extractor.records.provisions import find_provisions
from extractor.records.roster import build_roster
from extractor.records.rulings import find_outcome
from extractor.records.status import find_criminal_statuses, get_civil_status, is_crime
from extractor.records.values import NodeAnnotator
from ontology.party import Party
from ontology.record import Document, Record
from ontology.schema import Ontology
from ontology.trees import EventTrees, Node


def _is_birth_date(time: Node, layout: Layout) -> bool:
    before = layout.text[max(time.start - 3, 0) : time.start]
    return layout.text.startswith("出生", time.end) or (before.endswith("生于") and before != "发生于")


def build_record(
    document: Document, cause: str | None, trees: EventTrees, model_version: str, ontology: Ontology
) -> Record:
    """Return the record of `document`: `trees` with their derived fields, the header fields and the parties."""
    is_criminal = cause == CRIMINAL
    layout = Layout(document.text, trees.sections)
    header = parse_header(layout, document.metadata)
    instance = detect_instance(layout, header)
    disposition = detect_disposition(layout, instance, is_criminal)
    roster = build_roster(layout, is_criminal)
    outcome = find_outcome(layout, roster, instance, disposition) if is_criminal else None
    linker = PartyLinker(layout, roster, (*trees.events, *trees.mentions), is_criminal)
    party_ids = {name: f"p{number}" for number, name in enumerate(roster.roles, start=1)}
    if outcome:
        statuses = find_criminal_statuses(trees.events, layout, linker, outcome, ontology)
    else:
        statuses = [get_civil_status(event, layout) for event in trees.events]
    annotator = NodeAnnotator(document.text, layout, linker, party_ids, ontology)
    events = tuple(annotator.annotate_node(event, status) for event, status in zip(trees.events, statuses, strict=True))
    mentions = tuple(annotator.annotate_node(mention) for mention in trees.mentions)
    parties = tuple(Party(id=party_ids[name], name=name, role=role) for name, role in roster.roles.items())
    amount = None
    if outcome:
        annotated = EventTrees(events=events, mentions=mentions)
        parties, amount = build_criminal_parties(
            parties, layout, roster, linker, outcome.rulings, annotated, instance, ontology
        )
    crimes = [event for event in events if event.status == "found" and is_crime(event, ontology)]
    times = [
        time.value
        for event in crimes
        for time in event.get_arguments("time")
        if isinstance(time.value, str) and not _is_birth_date(time, layout)
    ]
    return Record(
        id=document.id,
        source=document.source,
        text=document.text,
        row=document.row,
        metadata=document.metadata,
        model_version=model_version,
        case_number=header.case_number,
        court=header.court,
        court_level=header.court_level,
        province=header.province,
        date=header.date,
        offence_date=min(times)[:10] if times else None,
        cause=cause,
        instance=instance,
        disposition=disposition,
        reviews=find_reviewed_cases(layout, header, instance, disposition),
        guiding_case=header.guiding_case,
        charges=tuple(dict.fromkeys(charge for party in parties for charge in party.charges)),
        amount=amount,
        provisions=find_provisions(layout),
        sections=trees.sections,
        parties=parties,
        events=events,
        mentions=mentions,
    )
