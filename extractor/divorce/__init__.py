"""Divorce cases: issues, legal tests and the timeline, and the two-step labeller of Li et al. (2019).

Only `labeller` and `networks` import torch.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from extractor.divorce.denials import qualify_events
from extractor.divorce.issues import find_issues
from extractor.divorce.lead_ins import correct_sections
from extractor.divorce.legal_tests import apply_legal_tests
from extractor.divorce.sharing import split_shared_trigger
from extractor.divorce.speakers import detect_document_kind, find_own_date, find_party_sections
from extractor.divorce.statements import collect_statements
from extractor.divorce.timeline import build_timeline
from extractor.divorce.verdict import is_divorce_granted
from ontology.dispute import Dispute
from ontology.record import Record

__all__ = ["CAUSE", "analyse_dispute", "complete_record", "find_party_sections"]

CAUSE = "divorce"


def complete_record(record: Record) -> Record:
    """Split the events that share a trigger, mark denials, and add `issues` and `divorce_granted`.

    In a pleading or a court record, an event that neither side states, as in a judge's question, is removed.
    A record of another cause is returned unchanged.
    """
    if record.cause != CAUSE:
        return record
    if sections := find_party_sections(record.text):
        record = replace(record, sections=sections, date=find_own_date(record.text, sections) or record.date)
    else:
        record = replace(record, sections=correct_sections(record.text, record.sections))
    statements = collect_statements([record])
    events = list(qualify_events(statements))
    if not sections:
        spoken = {id(event) for statement in statements for event in statement.events}
        events += [event for event in record.events if id(event) not in spoken]
    events.sort(key=lambda event: event.start)
    record = replace(record, events=tuple(part for event in events for part in split_shared_trigger(event)))
    statements = collect_statements([record])
    issues = find_issues(statements)
    is_requested = any(issue.topic == "divorce" for issue in issues)
    return replace(record, issues=issues, divorce_granted=is_divorce_granted(statements, is_requested))


def analyse_dispute(records: Sequence[Record]) -> Dispute:
    """Compare the completed `records` of one case: a judgment, or its complaint, answer and court records."""
    statements = collect_statements(records)
    issues = find_issues(statements)
    decisions = [record.divorce_granted for record in sorted(records, key=lambda record: record.date or "")]
    return Dispute(
        documents={record.source: detect_document_kind(record.text) for record in records},
        divorce_granted=next((decision for decision in reversed(decisions) if decision is not None), None),
        issues=issues,
        legal_tests=apply_legal_tests(statements, issues),
        timeline=build_timeline(statements, issues),
    )
