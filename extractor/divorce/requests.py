"""The requests of a divorce case: what each side asks for, and what the court orders."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from extractor.divorce.cues import get_cue, has_cue
from extractor.divorce.speakers import COURT, DEFENDANT, PLAINTIFF, resolve_side
from extractor.divorce.statements import Statement
from ontology.dispute import Issue, Position

REQUEST_TOPICS = ("divorce", "custody", "support", "property")


@dataclass(frozen=True)
class Clause:
    statement: Statement
    start: int
    end: int
    text: str

    def quote(self, stance: str) -> Position:
        return self.statement.quote(stance, self.start, self.end)


def iter_clauses(statements: Iterable[Statement], start: int = 0) -> Iterator[Clause]:
    for statement in statements:
        for match in statement.iter_clauses():
            if match.end() > start:
                yield Clause(statement, match.start(), match.end(), match[0])


def is_about(topic: str, text: str) -> bool:
    if not has_cue(f"request.{topic}.topic", text):
        return False
    excluded = ("request.costs", "request.support.topic", "request.property.none") if topic == "property" else ()
    return not any(has_cue(cue, text) for cue in excluded)


def find_request_issues(statements: Sequence[Statement], orders: Sequence[Clause]) -> Iterator[Issue]:
    """Yield an issue for each request that either side makes. `orders` are the court's."""
    claim = [statement for statement in statements if statement.speaker == PLAINTIFF]
    defence = [statement for statement in statements if statement.speaker == DEFENDANT]
    prayer = list(_iter_prayer(claim))
    requests = {topic: [clause for clause in prayer if is_about(topic, clause.text)] for topic in REQUEST_TOPICS}
    if not requests["divorce"] and not any(has_cue("request.divorced", statement.text) for statement in claim):
        requests["divorce"] = [clause for clause in iter_clauses(claim) if is_about("divorce", clause.text)][-1:]
    # A general opposition is aimed at the principal request; the others only follow from it.
    principal = next((topic for topic in REQUEST_TOPICS if requests[topic]), None)
    for topic, requested in requests.items():
        if topic == "divorce":
            is_other_suit = principal not in (None, "divorce") and any(
                has_cue("request.divorced", statement.text) for statement in claim
            )
            replies = [] if is_other_suit else _find_divorce_replies(defence)
        else:
            replies = list(_iter_replies(topic, requested, defence))
        if requested and not (replies and topic == "divorce"):
            replies += _find_general_replies(defence, is_principal=topic == principal, has_replies=bool(replies))
        stances = {reply.stance for reply in replies}
        if requested or replies:
            is_answered = replies and (requested or topic == "divorce")
            state = "unanswered" if not is_answered else "agreed" if stances == {"consents"} else "disputed"
            positions = (*(clause.quote("requests") for clause in requested), *replies)
            yield Issue(topic=topic, state=state, positions=positions, finding=_find_order(topic, principal, orders))


def _iter_prayer(claim: Sequence[Statement]) -> Iterator[Clause]:
    """Yield the clauses in which the plaintiff asks this court for something."""
    is_open = False
    for statement in claim:
        text = statement.text
        openings = list(get_cue("request.opening").finditer(text))
        past = max((match.end() for match in get_cue("request.past").finditer(text)), default=0)
        opening = next((match for match in openings if match.start() >= past), None)
        is_last = statement is claim[-1]
        if has_cue("request.facts_heading", text):
            is_open = False
        if (is_open and (has_cue("request.item", text) or has_cue("request.property.claim", text))) or any(
            is_about(topic, statement.question) for topic in REQUEST_TOPICS
        ):
            yield from iter_clauses([statement])
        elif opening and (has_cue("request.court", text) or is_last or is_about("divorce", text[opening.start() :])):
            is_open = True
            yield from iter_clauses([statement], statement.start + opening.start())
        elif is_open and any(is_about(topic, text) for topic in ("custody", "support")):
            yield from iter_clauses([statement])
        else:
            is_open = False


def _find_divorce_replies(defence: Sequence[Statement]) -> list[Position]:
    replies = list(_iter_short_replies("divorce", defence))
    for statement in defence:
        for cue, stance in (("opposition", "opposes"), ("consent", "consents")):
            for match in get_cue(f"request.divorce.{cue}").finditer(
                statement.record.text, statement.start, statement.end
            ):
                replies.append(statement.quote(stance, *match.span()))
    intact = [clause for clause in iter_clauses(defence) if has_cue("request.divorce.intact", clause.text)]
    return replies or [clause.quote("opposes") for clause in intact]


def _iter_short_replies(topic: str, defence: Sequence[Statement]) -> Iterator[Position]:
    for statement in defence:
        if is_about(topic, statement.question) and (is_yes := read_short_reply(statement)) is not None:
            yield statement.quote("consents" if is_yes else "opposes")


def read_short_reply(statement: Statement) -> bool | None:
    """Whether `statement` affirms what the judge asked about; None if it does not start with a yes or a no."""
    is_yes, is_no = has_cue("answer.yes", statement.text), has_cue("answer.no", statement.text)
    if is_yes == is_no:
        return None
    is_inverted = has_cue("answer.asks_objection", statement.question) and has_cue("answer.bare", statement.text)
    return is_yes != is_inverted


def _find_general_replies(defence: Sequence[Statement], is_principal: bool, has_replies: bool) -> list[Position]:
    clauses = list(iter_clauses(defence))
    opposition = [clause for clause in clauses if is_principal and has_cue("answer.general_opposition", clause.text)]
    consent = [clause for clause in clauses if not has_replies and has_cue("answer.general_consent", clause.text)]
    return [clause.quote("opposes") for clause in opposition] or [clause.quote("consents") for clause in consent]


def _iter_replies(topic: str, requested: Sequence[Clause], defence: Sequence[Statement]) -> Iterator[Position]:
    yield from _iter_short_replies(topic, defence)
    for clause in iter_clauses(defence):
        text = clause.text
        if not is_about(topic, text):
            continue
        if has_cue("request.opposition", text):
            yield clause.quote("opposes")
        elif topic == "custody":
            if custodians := _find_custodians([clause]):
                is_same = custodians == _find_custodians(requested)
                if is_same or has_cue("request.wish", clause.statement.text):
                    yield clause.quote("consents" if is_same else "requests")
            elif has_cue("request.consent", text):
                yield clause.quote("consents")
        elif topic == "support" or has_cue("request.property.claim", text):
            yield clause.quote("consents" if _is_same_request(clause, requested) else "requests")


def _find_custodians(clauses: Iterable[Clause]) -> set[str]:
    sides = {
        resolve_side(match["name"] or "我", clause.statement.speaker, clause.statement.record)
        for clause in clauses
        for match in get_cue("request.custody.custodian").finditer(clause.text)
    }
    return {side for side in sides if side}


def _is_same_request(reply: Clause, requested: Sequence[Clause]) -> bool:
    request = "，".join(clause.text for clause in requested)
    sums, requested_sums = (set(get_cue("request.sum").findall(text)) for text in (reply.text, request))
    if not requested or not sums <= requested_sums:
        return False
    is_sharing = has_cue("request.sharing", reply.text) and has_cue("request.sharing", request)
    return is_sharing or has_cue("request.consent", reply.text)


def find_orders(statements: Sequence[Statement]) -> list[Clause]:
    """Return the numbered orders of the verdict, each as one clause."""
    orders: list[Clause] = []
    for statement in statements:
        if statement.speaker == COURT and statement.section == "verdict":
            text = statement.record.text
            opening = get_cue("request.divorce.orders").search(text, statement.start, statement.end)
            if opening:
                orders.clear()
            for match in get_cue("request.order").finditer(
                text, opening.end() if opening else statement.start, statement.end
            ):
                orders.append(Clause(statement, match.start(), match.end(), match[0]))
    return orders


def _find_order(topic: str, principal: str | None, orders: Sequence[Clause]) -> Position | None:
    matching = [order for order in orders if any(is_about(topic, text) for text in order.text.split("，"))]
    if not matching and topic == principal:
        matching = [order for order in orders if has_cue("answer.general_opposition", order.text)]
    if not matching:
        return None
    order = matching[0]
    return Position(
        speaker=COURT, start=order.start, end=order.end, text=order.text, stance="orders", source=order.statement.source
    )


def is_divorce_granted(statements: Sequence[Statement], is_requested: bool) -> bool | None:
    """Whether the verdict dissolves the marriage. None if it does not decide that."""
    orders = find_orders(statements)
    granted = _read_orders([order.text for order in orders], is_requested)
    if granted is None and any(has_cue("request.divorce.upheld", order.text) for order in orders):
        for statement in statements:
            if statement.section != "verdict" and (opening := get_cue("request.divorce.orders").search(statement.text)):
                return _read_orders(get_cue("request.order").findall(statement.text, opening.end()), is_requested)
    return granted


def _read_orders(orders: Sequence[str], is_requested: bool) -> bool | None:
    for order in orders:
        if has_cue("request.divorce.set_aside", order) or has_cue("request.divorce.withdrawn", order):
            continue
        if has_cue("request.divorce.refused", order) or (is_requested and has_cue("request.divorce.dismissed", order)):
            return False
        if has_cue("request.divorce.granted", order):
            return True
    return None
