"""The factual issues of a divorce case: whether the sides' accounts of each type of event agree."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from extractor.divorce.cues import get_cue, has_cue, load_table
from extractor.divorce.denials import find_report
from extractor.divorce.speakers import COURT, DEFENDANT, OPPONENTS, PLAINTIFF, resolve_side
from extractor.divorce.statements import Statement, iter_clauses, iter_events, read_short_reply
from extractor.records.numbers import parse_money
from ontology.dispute import Issue, Position
from ontology.trees import Node

Account = Sequence[tuple[Statement, Node]]

# Relative difference up to which an approximate number (两年多) agrees with another.
_APPROXIMATION = 0.5


def find_fact_issues(statements: Sequence[Statement]) -> Iterator[Issue]:
    """Yield an issue for each type of event that either side raises; a background type only if it is disputed."""
    spoken = {
        speaker: [statement for statement in statements if statement.speaker == speaker]
        for speaker in (PLAINTIFF, DEFENDANT, COURT)
    }
    for topic, rule in load_table("events")["topics"].items():
        accounts = {speaker: list(iter_events(own, topic)) for speaker, own in spoken.items()}
        replies = [
            reply
            for side, opponent in OPPONENTS.items()
            if accounts[opponent]
            for reply in _find_replies(topic, rule, spoken[side], accounts[side])
        ]
        if not (accounts[PLAINTIFF] or accounts[DEFENDANT]):
            continue
        state = _compare_accounts(rule, accounts[PLAINTIFF], accounts[DEFENDANT])
        if state == "unanswered" and not replies and accounts[PLAINTIFF] and not rule.get("background"):
            replies = _find_general_replies(rule, spoken[DEFENDANT])
        if replies and state != "disputed":
            state = "disputed" if any(reply.stance == "denies" for reply in replies) else "agreed"
        if state == "disputed" or not rule.get("background"):
            told = [statement.quote_event(event) for side in OPPONENTS for statement, event in accounts[side]]
            yield Issue(topic=topic, state=state, positions=(*replies, *told), finding=_find_finding(accounts[COURT]))


def _find_replies(topic: str, rule: dict[str, Any], own: Sequence[Statement], account: Account) -> list[Position]:
    """Return the clauses that admit or deny `topic` by name (所述分居时间属实), and short replies to the judge."""
    replies = []
    for clause in iter_clauses(own):
        if mention := get_cue(f"topics.{topic}").search(clause.text):
            # The accused's 我从未殴打原告 is a denial even where the model finds no event in it.
            is_negated = "actor" in rule and has_cue("denial.before", clause.text[: mention.start()])
            if is_negated or has_cue("answer.denial", clause.text):
                replies.append(clause.quote("denies"))
            elif has_cue("answer.admission", clause.text):
                replies.append(clause.quote("admits"))
    for statement in own:
        if has_cue(f"topics.{topic}", statement.question) and (is_yes := read_short_reply(statement)) is not None:
            replies.append(statement.quote("admits" if is_yes else "denies"))
    for statement, event in account:
        clause_text = statement.get_clause(event)
        is_minimised = rule.get("denied_by_harmony") and has_cue("answer.minimised", clause_text)
        is_shortened = rule.get("has_cause") and has_cue("answer.shortened", clause_text)
        is_explained = (
            rule.get("has_cause") and statement.speaker == DEFENDANT and has_cue("answer.not_discord", statement.text)
        )
        if is_minimised or is_explained or (is_shortened and statement.speaker == DEFENDANT):
            replies.append(statement.quote("denies"))
    return replies


def _find_general_replies(rule: dict[str, Any], defence: Sequence[Statement]) -> list[Position]:
    cues = [("general_denial", "denies"), ("general_admission", "admits")]
    if rule.get("denied_by_harmony"):
        cues.append(("harmony", "denies"))
    for cue, stance in cues:
        for clause in iter_clauses(defence):
            if has_cue(f"answer.{cue}", clause.text):
                return [clause.quote(stance)]
    return []


def _compare_accounts(rule: dict[str, Any], claim: Account, defence: Account) -> str:
    # A side that only repeats the other's words (原告称…) takes no position by that.
    defence = [(statement, event) for statement, event in defence if event.negated or not find_report(statement, event)]
    pairs = [(first, second) for first in claim for second in defence if _is_same_subject(rule, first, second)]
    if not pairs:
        return "unanswered"
    if rule.get("itemised"):
        return "agreed" if _is_same_list(claim, defence) else "disputed"
    if any(first.negated != second.negated for (_, first), (_, second) in pairs):
        return "disputed"
    for role in rule.get("compared", ()):
        claimed, answered = ([node for pair in pairs for node in _get_values(pair[i][1], role)] for i in (0, 1))
        # The sides differ if each gives a value that the other does not; one of them may just tell more.
        if _has_unmatched(claimed, answered) and _has_unmatched(answered, claimed):
            return "disputed"
    return "agreed"


def _is_same_subject(rule: dict[str, Any], *tellings: tuple[Statement, Node]) -> bool:
    if rule.get("background"):
        # A wedding and a registration have different dates, and so do two children.
        names = [{node.text for node in event.get_arguments("name")} for _, event in tellings]
        ceremonies = {has_cue("answer.ceremony", statement.get_clause(event)) for statement, event in tellings}
        return len(ceremonies) == 1 and (not all(names) or names[0] == names[1])
    actors = [
        {
            resolve_side(node.text, statement.speaker, statement.record)
            for node in event.get_arguments(rule.get("actor", ""))
        }
        - {None}
        for statement, event in tellings
    ]
    return not all(actors) or bool(actors[0] & actors[1])


def _is_same_list(claim: Account, defence: Account) -> bool:
    claimed, answered = ([event for _, event in account] for account in (claim, defence))
    if all(event.negated for event in claimed) or all(event.negated for event in answered):
        return all(event.negated for event in [*claimed, *answered])
    claimed_values, answered_values = (_list_sums(account) for account in (claim, defence))
    if _has_unmatched(answered_values, claimed_values):
        return False
    if answered_values:
        return True
    return all(
        any(event.negated == other.negated and set(event.text) & set(other.text) for other in claimed)
        and not event.get_arguments("isPersonal")
        for event in answered
    )


def _list_sums(account: Account) -> list[Node]:
    """Return the items' values. An item that has no `value` argument has the sums that its clause gives."""
    sums = []
    for statement, event in account:
        in_clause = map(parse_money, get_cue("request.sum").findall(statement.get_clause(event)))
        sums += _get_values(event, "value") or [
            replace(event, value=value, approximate=approximate) for value, approximate in in_clause if value
        ]
    return sums


def _get_values(event: Node, role: str) -> list[Node]:
    return [node for node in event.get_arguments(role) if isinstance(node.value, str | int | float)]


def _has_unmatched(nodes: Sequence[Node], others: Sequence[Node]) -> bool:
    return any(not any(is_same_value(node, other) for other in others) for node in nodes)


def is_same_value(first: Node, second: Node) -> bool:
    """Dates agree at their common precision (2015 and 2015-03); approximate numbers agree with those near them."""
    if isinstance(first.value, str) and isinstance(second.value, str):
        return first.value.startswith(second.value) or second.value.startswith(first.value)
    if isinstance(first.value, int | float) and isinstance(second.value, int | float):
        lower, upper = sorted((first.value, second.value))
        return upper - lower <= (lower * _APPROXIMATION if first.approximate or second.approximate else 0)
    return False


def _find_finding(account: Account) -> Position | None:
    """Return the court's last word in its reasoning, else its first in the findings. A mere report is neither."""
    found = [(statement, event) for statement, event in account if event.negated or event.status != "alleged"]
    reasoned = [(statement, event) for statement, event in found if statement.section == "reasoning"]
    return next((statement.quote_event(event) for statement, event in reasoned[-1:] or found), None)
