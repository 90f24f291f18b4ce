"""How long the spouses have lived apart, and why."""

from extractor.divorce.case import Case
from extractor.divorce.cues import has_cue
from extractor.divorce.periods import Period, get_date, measure_period
from extractor.divorce.statements import Statement
from ontology.trees import Node

DISCORD = "for discord"

_QUALIFIER_LENGTH = 4


def measure_separation(case: Case, statement: Statement, event: Node) -> Period | None:
    """Return the length of the separation `event`: as it is stated, else from its dates."""
    for duration in event.get_arguments("duration"):
        if isinstance(months := duration.value, int | float):
            text = statement.record.text[max(statement.start, duration.start - _QUALIFIER_LENGTH) : duration.end]
            if has_cue("law.less_than", text):
                return Period(0, max(0, months - 1))
            if has_cue("law.nearly", text):
                return Period(months * 0.75, months - 0.5)
            if has_cue("law.more_than", text + statement.record.text[duration.end : duration.end + 2]):
                return Period(months, None if months >= 12 and "多" not in text else months + min(11, months))
            return Period(months, months)
    start = get_date(event, "beginTime")
    return _measure_from(start, case, statement, event) if start else None


def measure_since_refusal(
    case: Case, refusal: tuple[Statement, Node], separation: tuple[Statement, Node]
) -> Period | None:
    """Return the part of `separation` that lies after the suit `refusal` was dismissed."""
    statement, event = separation
    refusal_date, start = get_date(refusal[1], "judgeTime"), get_date(event, "beginTime")
    preceding_text = statement.record.text[max(refusal[1].start, statement.start) : event.start]
    is_afterwards = statement.record is refusal[0].record and has_cue("law.afterwards", preceding_text)
    is_dated = refusal_date and (start or is_afterwards)
    if is_dated and (period := _measure_from(max(refusal_date or "", start or ""), case, statement, event)):
        return period
    return measure_separation(case, statement, event) if is_afterwards and not start else None


def _measure_from(start: str, case: Case, statement: Statement, event: Node) -> Period | None:
    if end := get_date(event, "endTime"):
        return measure_period(start, end)
    ends = event.get_arguments("endTime")
    if not has_cue("law.until_now", "".join(end.text for end in ends) or statement.get_clause(event)):
        return None
    if end := statement.record.date or case.latest_date:
        return measure_period(start, end)
    earliest_end = max(case.filing_date or "", case.latest_event_date or "")
    minimum = measure_period(start, earliest_end).minimum if earliest_end else 0
    return Period(minimum, None) if minimum else None


def find_cause(case: Case, statement: Statement, event: Node) -> str | None:
    """Return the cause that the sentence gives, else the one that its speaker gives elsewhere."""
    causes = {_read_cause(*telling) for telling in case.iter_account(statement.speaker, event.type)} - {None}
    return _read_cause(statement, event) or (causes.pop() if len(causes) == 1 else None)


def _read_cause(statement: Statement, event: Node) -> str | None:
    text = statement.text
    clause = statement.quote("", event.start, event.end)
    # A cause precedes the separation; what follows it is usually its consequence.
    preceding_text = statement.record.text[statement.start : clause.end]
    is_work = has_cue("answer.work", statement.quote("", clause.start - 2, clause.end).text)
    if has_cue("answer.not_discord", text):
        return "for work or study" if has_cue("answer.work", text) else "not for discord"
    if has_cue("law.discord", preceding_text) and not has_cue("law.because_of_work", clause.text):
        return DISCORD
    return "for work or study" if is_work or has_cue("law.because_of_work", text) else None
