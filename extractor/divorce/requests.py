"""The requests of a divorce case: what each side asks for, and what the court orders."""

from collections.abc import Iterable, Iterator, Sequence

from extractor.divorce.cues import get_cue, has_cue
from extractor.divorce.speakers import COURT, DEFENDANT, PLAINTIFF, resolve_side
from extractor.divorce.statements import Clause, Statement, iter_clauses, read_short_reply
from ontology.dispute import Issue, Position

REQUEST_TOPICS = ("divorce", "custody", "support", "property")


def is_about(topic: str, text: str) -> bool:
    if not has_cue(f"request.{topic}.topic", text):
        return False
    excluded = ["request.costs", "request.support.topic", "request.property.none", "request.custody.topic"]
    if topic != "property":
        return True
    return not any(has_cue(cue, text) for cue in excluded)


def find_request_issues(statements: Sequence[Statement], orders: Sequence[Clause]) -> Iterator[Issue]:
    """Yield an issue for each request that either side makes. `orders` are the court's."""
    claim = [statement for statement in statements if statement.speaker == PLAINTIFF]
    defence = [statement for statement in statements if statement.speaker == DEFENDANT]
    prayer = list(_iter_prayer(claim, "request.formal")) or list(_iter_prayer(claim, "request.opening"))
    prayer = prayer or list(iter_clauses(claim))
    requests = {topic: [clause for clause in prayer if is_about(topic, clause.text)] for topic in REQUEST_TOPICS}
    is_divorced = any(
        _tells_divorce(statement) for statement in statements if statement.section in ("claim", "findings")
    )
    if is_divorced:
        # The spouses may be divorced already, and an earlier request is then part of the history.
        requests["divorce"] = [
            clause
            for clause in iter_clauses(claim)
            if has_cue("request.divorce.explicit", clause.text)
            and not _tells_divorce(clause.statement)
            and (clause.statement is claim[-1] or clause in requests["divorce"])
        ]
    elif not requests["divorce"]:
        requests["divorce"] = [clause for clause in iter_clauses(claim) if is_about("divorce", clause.text)][-1:]
    # A general opposition is aimed at the principal request; the others only follow from it.
    principal = next((topic for topic in REQUEST_TOPICS if requests[topic]), None)
    for topic, requested in requests.items():
        if topic == "divorce":
            replies = [] if is_divorced and not requested else _find_divorce_replies(defence)
        else:
            replies = list(_iter_replies(topic, requested, defence))
        if requested and not (replies and topic == "divorce"):
            replies += _find_general_replies(topic, principal, defence, has_replies=bool(replies))
        stances = {reply.stance for reply in replies}
        if requested or replies:
            is_answered = replies and (requested or topic == "divorce")
            state = "unanswered" if not is_answered else "agreed" if stances == {"consents"} else "disputed"
            positions = (*(clause.quote("requests") for clause in requested), *replies)
            yield Issue(topic=topic, state=state, positions=positions, finding=_find_order(topic, principal, orders))


def _tells_divorce(statement: Statement) -> bool:
    return has_cue("request.divorced", get_cue("request.not_divorced").sub("", statement.text))


def _iter_prayer(claim: Sequence[Statement], opening_cue: str) -> Iterator[Clause]:
    """Yield the clauses in which the plaintiff asks this court for something, from each `opening_cue` on."""
    is_open = False
    for statement in claim:
        text = statement.text
        past = max((match.end() for match in get_cue("request.past").finditer(text)), default=0)
        opening = get_cue(opening_cue).search(text, past)
        is_continued = has_cue("request.item", text) or has_cue("request.wish", text)
        is_open = is_open and is_continued and not has_cue("request.facts_heading", text)
        if is_open or any(is_about(topic, statement.question) for topic in REQUEST_TOPICS):
            yield from iter_clauses([statement])
        elif opening:
            is_open = True
            yield from iter_clauses([statement], statement.start + opening.start())


def _find_divorce_replies(defence: Sequence[Statement]) -> list[Position]:
    replies = list(_iter_short_replies("divorce", defence))
    for statement in defence:
        for cue, stance in (("opposition", "opposes"), ("consent", "consents")):
            pattern = get_cue(f"request.divorce.{cue}")
            for match in pattern.finditer(statement.record.text, statement.start, statement.end):
                reply = statement.quote(stance, *match.span())
                if not has_cue("request.divorce.not_current", reply.text):
                    replies.append(reply)
    intact = [clause for clause in iter_clauses(defence) if has_cue("request.divorce.intact", clause.text)]
    return replies or [clause.quote("opposes") for clause in intact]


def _iter_short_replies(topic: str, defence: Sequence[Statement]) -> Iterator[Position]:
    for statement in defence:
        if is_about(topic, statement.question) and (is_yes := read_short_reply(statement)) is not None:
            yield statement.quote("consents" if is_yes else "opposes")


def _find_general_replies(
    topic: str, principal: str | None, defence: Sequence[Statement], has_replies: bool
) -> list[Position]:
    cues = [("answer.general_opposition", "opposes")] if topic == principal else []
    if not has_replies:
        cues.append(("answer.general_consent", "consents"))
    if topic == principal and topic != "divorce" and not has_replies:
        cues += [("request.opposition", "opposes"), ("answer.general_denial", "opposes")]
    others = [other for other in REQUEST_TOPICS if other not in (topic, "divorce")]
    general = [clause for clause in iter_clauses(defence) if not any(is_about(other, clause.text) for other in others)]
    for cue, stance in cues:
        if clauses := [clause for clause in general if has_cue(cue, clause.text)]:
            return [clause.quote(stance) for clause in clauses]
    return []


def _iter_replies(topic: str, requested: Sequence[Clause], defence: Sequence[Statement]) -> Iterator[Position]:
    yield from _iter_short_replies(topic, defence)
    for clause in iter_clauses(defence):
        text = clause.text
        if not is_about(topic, text):
            continue
        if has_cue("request.opposition", text) and not has_cue("request.divorce.opposition", text):
            yield clause.quote("opposes")
        elif topic == "custody":
            if custodians := _find_custodians([clause]):
                is_same = custodians == _find_custodians(requested) or has_cue("answer.admission", text)
                if is_same or has_cue("request.wish", clause.statement.text):
                    yield clause.quote("consents" if is_same else "requests")
            elif has_cue("request.consent", text):
                yield clause.quote("consents")
        elif topic == "support" or has_cue("request.property.claim", text if not requested else clause.statement.text):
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
