"""A marriage's timeline: the dated events of a case, each with who tells it."""

from collections.abc import Sequence

from extractor.divorce.case import is_own_account
from extractor.divorce.cues import load_table
from extractor.divorce.periods import get_date
from extractor.divorce.speakers import COURT, OPPONENTS
from extractor.divorce.statements import Statement
from ontology.dispute import Issue, Position, TimelineEntry


def build_timeline(statements: Sequence[Statement], issues: Sequence[Issue]) -> tuple[TimelineEntry, ...]:
    """Return the events that have a date, earliest first. Tellings of one event are one entry.

    A denied event has no entry. An allegation that the other side denies or the court rejects says so.
    """
    tellings = [
        (date, event.type, statement.quote_event(event))
        for statement in statements
        for event in statement.events
        if not event.negated
        and (date := get_date(event, *load_table("events")["timeline_roles"]))
        and is_own_account(statement, event)
    ]
    groups: dict[tuple[str, str], list[Position]] = {}
    # The most precise dates come first, so that 2015 joins the entry of 2015-03-02.
    for date, event_type, position in sorted(tellings, key=lambda telling: -len(telling[0])):
        is_told_again = (
            key
            for key, positions in groups.items()
            if key[1] == event_type
            and key[0].startswith(date)
            and (key[0] == date or position.speaker not in {other.speaker for other in positions})
        )
        groups.setdefault(next(is_told_again, (date, event_type)), []).append(position)
    issues_by_topic = {issue.topic: issue for issue in issues}
    found_types = {event_type for _, event_type, position in tellings if position.speaker == COURT}
    entries = [
        TimelineEntry(
            date=date,
            type=event_type,
            status=_get_status(positions, issues_by_topic.get(event_type), event_type in found_types),
            positions=tuple(dict.fromkeys(sorted(positions, key=lambda position: position.speaker != COURT))),
        )
        for (date, event_type), positions in groups.items()
    ]
    decision = issues_by_topic["divorce"].finding if "divorce" in issues_by_topic else None
    dates = [statement.record.date for statement in statements if statement.section == "verdict"]
    if decision and dates and dates[-1]:
        entries.append(TimelineEntry(date=dates[-1], type="divorce", status="ordered", positions=(decision,)))
    return tuple(sorted(entries, key=lambda entry: entry.date))


def _get_status(positions: Sequence[Position], issue: Issue | None, is_type_found: bool) -> str:
    speakers = {position.speaker for position in positions}
    if COURT in speakers:
        return "found"
    if speakers == set(OPPONENTS):
        return "agreed"
    if issue and issue.finding and issue.finding.stance != "finds" and not is_type_found:
        return "rejected"
    return "disputed" if issue and issue.state == "disputed" else "alleged"
