"""The orders of a divorce judgment."""

from collections.abc import Sequence

from extractor.divorce.cues import get_cue, has_cue
from extractor.divorce.speakers import COURT
from extractor.divorce.statements import Clause, Statement


def find_orders(statements: Sequence[Statement]) -> list[Clause]:
    """Return the numbered orders of the verdict, each as one clause."""
    orders: list[Clause] = []
    has_opened = False
    for statement in statements:
        if statement.speaker == COURT and statement.section == "verdict":
            text = statement.record.text
            opening = get_cue("request.divorce.orders").search(text, statement.start, statement.end)
            if opening and not has_opened:
                orders.clear()
            start = opening.end() if opening and not has_opened else statement.start
            has_opened = has_opened or opening is not None
            for match in get_cue("request.order").finditer(text, start, statement.end):
                orders.append(Clause(statement, match.start(), match.end(), match[0]))
    return orders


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
