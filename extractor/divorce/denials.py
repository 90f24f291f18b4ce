"""Keep denied and merely reported allegations from being stored as facts.

The model marks most denials with a `negation` argument. These rules add the regular forms that it misses.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from extractor.divorce.cues import get_cue, has_cue
from extractor.divorce.speakers import COURT, resolve_side
from extractor.divorce.statements import Statement
from ontology.trees import Node


def qualify_events(statements: Sequence[Statement]) -> Iterator[Node]:
    """Yield the events of `statements` with `negated` and `status` corrected."""
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        for event in map(_drop_false_negations, statement.events):
            is_reported = find_report(statement, event) is not None
            if not is_reported and statement.speaker == COURT and _is_proved(statement, event):
                yield _remove_negations(event, event.get_arguments("negation"))
                continue
            if not event.negated and (span := _find_denial(statement, event, is_reported)):
                text = statement.record.text[span[0] : span[1]]
                negation = Node(role="negation", type="Negation", start=span[0], end=span[1], text=text, arguments=())
                event = replace(event, negated=True, arguments=(*event.arguments, negation))
            elif is_reported and following and _is_rejection(following, statement):
                event = replace(event, negated=True)
            if statement.speaker != COURT or _is_left_open(statement, event, is_reported):
                event = replace(event, status="alleged")
            yield event


def _drop_false_negations(event: Node) -> Node:
    false_negations = [node for node in event.get_arguments("negation") if not has_cue("denial.word", node.text)]
    return _remove_negations(event, false_negations) if false_negations else event


def _remove_negations(event: Node, negations: Sequence[Node]) -> Node:
    """Return `event` without the arguments `negations`. It stays negated only if it has another."""
    arguments = tuple(node for node in event.arguments if node not in negations)
    return replace(event, arguments=arguments, negated=any(node.role == "negation" for node in arguments))


def _is_proved(statement: Statement, event: Node) -> bool:
    """Whether the clause of `event` has no denial, and says that the evidence proves it."""
    text, clause = statement.record.text, statement.quote("", event.start, event.end)
    has_cue_before = get_cue("denial.proved").search(text, clause.start, event.start) is not None
    return has_cue_before and not has_cue("denial.word", clause.text)


def find_report(statement: Statement, event: Node) -> re.Match[str] | None:
    """Return the words (原告主张) under which `statement` reports `event` as somebody's account, if any."""
    text = statement.record.text
    reports = [
        report
        for report in get_cue("speaker.reported").finditer(text, statement.start, statement.end)
        if report.end() <= event.start
    ]
    if not reports or get_cue("speaker.report_end").search(text, reports[-1].end(), event.start):
        return None
    report = reports[-1]
    if statement.speaker == COURT or report["doubt"]:
        return report
    # A side's own lead-in (被告辩称) reports nobody else.
    source = resolve_side(report["name"] or "我", statement.speaker, statement.record)
    return None if source in (statement.speaker, None) else report


def _find_denial(statement: Statement, event: Node, is_reported: bool) -> tuple[int, int] | None:
    """Return the span of the words that deny `event` or find it unproved."""
    text = statement.record.text
    clause = statement.quote("", event.start, event.end)
    for cue in ("denial.before", "denial.unproved"):
        prefix = get_cue(cue).search(text, clause.start, event.start)
        if prefix and not has_cue("denial.of_breakdown", prefix[0]):
            return prefix.span(str(prefix.lastgroup))
    is_listed = get_cue("denial.list_end").match(text, event.end, statement.end)
    if is_listed and (prefix := get_cue("denial.unproved_list").search(text, statement.start, event.start)):
        return prefix.span("word")
    is_far_reaching = is_reported or get_cue("denial.listed").search(text, clause.end, statement.end)
    end = _find_point_end(statement, event) if is_far_reaching else clause.end
    if admission := get_cue("speaker.accepted").search(text, event.end, end):
        end = admission.start()
    cues = ["denial.untrue"]
    if statement.speaker == COURT:
        is_unproved = is_reported and has_cue("denial.no_evidence", text[event.end : end])
        cues = (
            ["denial.ruling", "denial.dismissal", *cues, "denial.no_evidence"]
            if is_unproved
            else ["denial.ruling", *cues]
        )
    for cue in cues:
        if match := get_cue(cue).search(text, event.end, end):
            is_about_breakdown = has_cue("denial.breakdown", statement.quote("", *match.span()).text)
            return None if is_about_breakdown else match.span(match.lastgroup or 0)
    return None


def _find_point_end(statement: Statement, event: Node) -> int:
    """Return the offset of the semicolon that follows `event` in `statement`, else the statement's end."""
    index = statement.record.text.find("；", event.end, statement.end)
    return statement.end if index < 0 else index


def _is_left_open(statement: Statement, event: Node, is_reported: bool) -> bool:
    """Whether the court reports or doubts `event`, and neither accepts nor denies it."""
    if event.negated or has_cue("speaker.accepted", statement.record.text[event.end : statement.end]):
        return False
    return is_reported or _is_doubted(statement, event)


def _is_doubted(statement: Statement, event: Node) -> bool:
    """Whether the court goes on to reject something that may be `event`, which is then not a finding."""
    rest = statement.record.text[event.end : _find_point_end(statement, event)]
    cues = ("denial.ruling", "denial.dismissal", "denial.no_evidence", "denial.untrue")
    return any(has_cue(cue, rest) for cue in cues) and not has_cue("denial.breakdown", rest)


def _is_rejection(statement: Statement, preceding: Statement) -> bool:
    """Whether `statement` only rejects the account that `preceding` reports."""
    text = statement.text
    if statement.speaker != preceding.speaker or statement.events or not has_cue("denial.comment", text):
        return False
    is_unproved = has_cue("denial.no_evidence", text) and has_cue("denial.dismissal", text)
    is_denied = is_unproved or has_cue("denial.ruling", text) or has_cue("denial.untrue", text)
    return is_denied and not has_cue("denial.breakdown", text)
