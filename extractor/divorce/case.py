"""The statements of one case with the dates that periods are measured to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from extractor.divorce.cues import get_cue, load_table
from extractor.divorce.denials import find_report
from extractor.divorce.periods import get_date
from extractor.divorce.speakers import COURT, detect_document_kind
from extractor.divorce.statements import Statement, iter_events
from extractor.records.times import parse_time
from ontology.trees import Node


@dataclass(frozen=True)
class Case:
    """`latest_date` is that of the latest document. No document is earlier than `latest_event_date`."""

    statements: Sequence[Statement]
    filing_date: str | None
    latest_date: str | None
    latest_event_date: str | None

    def iter_account(self, speaker: str, event_type: str) -> Iterator[tuple[Statement, Node]]:
        """Yield the events of `event_type` that `speaker` affirms."""
        for statement, event in iter_events(self.statements, event_type):
            if statement.speaker == speaker and not event.negated and is_own_account(statement, event):
                yield statement, event


def build_case(statements: Sequence[Statement]) -> Case:
    roles = load_table("events")["timeline_roles"]
    dates = [get_date(event, role) or "" for statement in statements for event in statement.events for role in roles]
    return Case(
        statements=statements,
        filing_date=_find_filing_date(statements),
        latest_date=max(statement.record.date or "" for statement in statements) or None,
        latest_event_date=max(dates, default="") or None,
    )


def is_own_account(statement: Statement, event: Node) -> bool:
    """Whether the speaker affirms or denies `event`, instead of only reporting what another says."""
    if event.negated:
        return True
    return event.status != "alleged" if statement.speaker == COURT else find_report(statement, event) is None


def _find_filing_date(statements: Sequence[Statement]) -> str | None:
    for record in {statement.record.id: statement.record for statement in statements}.values():
        if detect_document_kind(record.text) == "complaint" and record.date:
            return record.date
        for section in record.sections:
            if section.name in ("header", "parties", "procedure") and (
                match := get_cue("law.filing").search(record.text, section.start, section.end)
            ):
                return parse_time(match["date"]).value
    return None
