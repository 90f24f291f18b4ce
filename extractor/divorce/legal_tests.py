"""The statutory tests that follow from a divorce case's events: what the text supports, and who says so."""

import re
from collections.abc import Callable, Sequence

from extractor.divorce.case import Case, build_case, is_own_account
from extractor.divorce.cues import has_cue, load_table
from extractor.divorce.denials import find_report
from extractor.divorce.periods import get_date, measure_period
from extractor.divorce.separation import DISCORD, find_cause, measure_separation, measure_since_refusal
from extractor.divorce.speakers import COURT, DEFENDANT, PLAINTIFF, resolve_side
from extractor.divorce.statements import Statement, iter_events
from ontology.dispute import Assessment, Issue, LegalTest
from ontology.trees import Node

Result = tuple[str, str]


def apply_legal_tests(statements: Sequence[Statement], issues: Sequence[Issue]) -> tuple[LegalTest, ...]:
    """Return the tests on which some statement bears. They apply only where a divorce is requested."""
    if not any(issue.topic == "divorce" for issue in issues):
        return ()
    case = build_case(statements)
    law_date = case.latest_date or _infer_law_date(statements)
    tests = []
    for name, definition in load_table("law")["tests"].items():
        assessments = [
            Assessment(result=result[0], reason=result[1], position=statement.quote_event(event))
            for statement, event in iter_events(statements, definition["event"])
            if is_own_account(statement, event)
            and (result := _ASSESSORS[name](case, statement, event, definition.get("months", 0)))
        ]
        if assessments and definition["event"] != "DivorceLawsuit":
            assessments += _find_denials(issues, definition["event"], assessments)
        if assessments:
            provision = definition["provisions"][max(start for start in definition["provisions"] if start <= law_date)]
            kept = tuple(_drop_uninformative(assessments))
            tests.append(LegalTest(name=name, title=definition["title"], provision=provision, assessments=kept))
    return tuple(tests)


def _drop_uninformative(assessments: Sequence[Assessment]) -> list[Assessment]:
    """Keep each speaker's distinct conclusions; if a speaker has none, the statements with a length or date."""
    kept = []
    for speaker in (PLAINTIFF, DEFENDANT, COURT):
        own = {item.reason: item for item in reversed(assessments) if item.position.speaker == speaker}.values()
        determined = [item for item in own if item.result != "undetermined"]
        measured = [item for item in own if re.search(r"\d", item.reason)]
        kept += sorted(determined or measured or [*own][-1:], key=lambda item: item.position.start)
    return kept


def _find_denials(issues: Sequence[Issue], topic: str, assessments: Sequence[Assessment]) -> list[Assessment]:
    """Return the denials that tell no event (所述不属实), of a speaker who is not quoted otherwise."""
    speakers = {assessment.position.speaker for assessment in assessments}
    return [
        Assessment(result="contradicts", reason="denied", position=position)
        for issue in issues
        if issue.topic == topic
        for position in issue.positions
        if position.stance == "denies" and position.speaker not in speakers
    ]


def _infer_law_date(statements: Sequence[Statement]) -> str:
    """An undated text is under the current law, unless it cites the Marriage Law alone."""
    text = "".join(statement.text for statement in statements)
    if has_cue("law.marriage_law", text) and not has_cue("law.civil_code", text):
        years = [year for year in re.findall(r"((?:19|20)\d\d)年", text) if year < load_table("law")["civil_code_date"]]
        return f"{min(max(years, default='2020'), '2020')}-12-31"
    return "9999"


def _describe_denial(statement: Statement) -> Result:
    return "contradicts", "rejected or not proved" if statement.speaker == COURT else "denied"


def _assess_separation(case: Case, statement: Statement, event: Node, months: int) -> Result | None:
    if event.negated:
        # A rejection of the defendant's own date says nothing against the separation.
        report = find_report(statement, event)
        is_defence = report and resolve_side(report["name"] or "", None, statement.record) == DEFENDANT
        return None if is_defence else _describe_denial(statement)
    period, cause = measure_separation(case, statement, event), find_cause(case, statement, event)
    reason = f"{period.describe() if period else 'length not determined'}, {cause or 'cause not given'}"
    if cause and cause != DISCORD:
        return "contradicts", reason
    result = period.compare(months) if period else "undetermined"
    return ("undetermined" if result == "supports" and not cause else result), reason


def _assess_year_apart(case: Case, statement: Statement, event: Node, months: int) -> Result | None:
    if event.negated or not any(has_cue("law.refusal", node.text) for node in event.get_arguments("result")):
        return None
    periods = [
        period
        for other, separation in case.iter_account(statement.speaker, "Separation")
        if (period := measure_since_refusal(case, (statement, event), (other, separation)))
    ]
    if not periods:
        return "undetermined", "divorce refused; time apart since then not determined"
    period = max(periods, key=lambda period: period.minimum)
    return period.compare(months), f"{period.describe()} apart since the refusal"


def _assess_interval(case: Case, statement: Statement, event: Node, months: int) -> Result | None:
    dates = [
        get_date(suit, "judgeTime", "sueTime") or "" for _, suit in case.iter_account(statement.speaker, event.type)
    ]
    if event.negated or (get_date(event, "judgeTime", "sueTime") or "") < max(dates):
        return None
    initiators = {
        resolve_side(node.text, statement.speaker, statement.record) for node in event.get_arguments("initiator")
    }
    if initiators == {DEFENDANT}:
        return "supports", "the defendant brought that suit, so the interval does not bind the plaintiff"
    ending_date = get_date(event, "judgeTime")
    if not ending_date:
        start_date = get_date(event, "sueTime")
        if (
            start_date
            and case.filing_date
            and measure_period(start_date, case.filing_date).compare(months) == "contradicts"
        ):
            return "contradicts", f"that suit began {start_date}, and this one {case.filing_date}"
        return "undetermined", "the date on which that suit ended is not given"
    if not case.filing_date:
        return "undetermined", f"that suit ended {ending_date}; this suit's filing date is not given"
    period = measure_period(ending_date, case.filing_date)
    return period.compare(months), f"{period.describe()} from {ending_date} to the filing on {case.filing_date}"


def _assess_violence(case: Case, statement: Statement, event: Node, months: int) -> Result:
    return _describe_denial(statement) if event.negated else ("supports", _describe_source(statement))


def _assess_cohabitation(case: Case, statement: Statement, event: Node, months: int) -> Result:
    if event.negated:
        return _describe_denial(statement)
    if has_cue("law.cohabitation", statement.record.text[event.start : statement.end]):
        return "supports", _describe_source(statement)
    return "undetermined", "an affair, without bigamy or cohabitation"


def _assess_habit(case: Case, statement: Statement, event: Node, months: int) -> Result | None:
    if event.negated and has_cue("law.gambling_or_drugs", event.text):
        return _describe_denial(statement)
    if event.negated:
        return None
    if not has_cue("law.gambling_or_drugs", event.text):
        return ("undetermined", "games, not called gambling") if has_cue("law.games", event.text) else None
    if has_cue("law.persistent", statement.text):
        return "supports", f"{_describe_source(statement)}, as persistent"
    return "undetermined", f"{_describe_source(statement)}; persistence not told"


def _describe_source(statement: Statement) -> str:
    return "found" if statement.speaker == COURT else "stated"


_ASSESSORS: dict[str, Callable[[Case, Statement, Node, int], Result | None]] = {
    "twoYearsSeparation": _assess_separation,
    "yearApartAfterRefusal": _assess_year_apart,
    "sixMonthsSinceLastSuit": _assess_interval,
    "domesticViolence": _assess_violence,
    "bigamyOrCohabitation": _assess_cohabitation,
    "persistentGamblingOrDrugs": _assess_habit,
}
