"""Adding up figures that a judgment tells both one by one and as totals."""

from collections.abc import Sequence
from typing import NamedTuple

from extractor.records.numbers import Number, simplify_number

# A total is compared with at most this many neighbouring figures.
_MAXIMUM_RUN_LENGTH = 200


class Figure(NamedTuple):
    """`episode` numbers the crime that the figure belongs to. `scope` says which other figures it includes:

    "item" none; "episode" the others of its episode; "all" every other.
    """

    value: Number
    episode: int
    scope: str = "item"
    is_cash: bool = False
    includes_cash: bool = True


def _is_close(total: Number, value: Number) -> bool:
    """Return whether `total` is `value`, possibly with its last digits dropped (3万余元)."""
    digits = str(int(total))
    precision = 10 ** min(len(digits) - len(digits.rstrip("0")), len(digits) - 2) if total >= 100 else 1
    return abs(total - value) < 1 or 0 <= value - total < precision


def _count_summands(total: Number, values: Sequence[Number]) -> int:
    """Return how many of the first `values` add up to `total`, or 0."""
    running: Number = 0
    for count, value in enumerate(values[:_MAXIMUM_RUN_LENGTH], start=1):
        running += value
        if _is_close(total, running):
            return count
    return 0


def _sum_episode(figures: Sequence[Figure]) -> Number:
    cash = sum(figure.value for figure in figures if figure.scope == "item" and figure.is_cash)
    goods = sum(figure.value for figure in figures if figure.scope == "item" and not figure.is_cash)
    totals = [figure for figure in figures if figure.scope != "item"]
    if not totals:
        return cash + goods
    largest = max(totals, key=lambda figure: figure.value)
    if _is_close(largest.value, cash + goods):
        return largest.value
    values = list(dict.fromkeys(figure.value for figure in totals))
    rest = sum(values) - largest.value
    covers_rest = (
        _is_close(largest.value, rest + cash + goods)
        or _is_close(largest.value, rest)
        or (largest is totals[-1] and largest.includes_cash)
    )
    total = largest.value if covers_rest else sum(values)
    if _is_close(total, goods) or not largest.includes_cash or cash > total:
        return max(total, goods) + (0 if cash == total else cash)
    return max(total, goods) if goods + cash <= total or not cash else total + cash if goods <= total else goods + cash


def sum_figures(figures: Sequence[Figure]) -> Number | None:
    """Return the sum of `figures` in text order, with each crime counted once."""
    if overall := [figure.value for figure in figures if figure.scope == "all"]:
        distinct = list(dict.fromkeys(overall))
        largest = max(distinct)
        details = sum_figures([figure for figure in figures if figure.scope != "all"]) or 0
        # Several summaries either add up to the details, or one includes the others.
        if _is_close(sum(distinct), details):
            return simplify_number(sum(distinct))
        return largest if largest * 2 > details or _is_close(largest, details) else details
    episodes: dict[int, list[Figure]] = {}
    for figure in figures:
        episodes.setdefault(figure.episode, []).append(figure)
    sums = [(_sum_episode(members), members) for members in episodes.values()]
    kept: list[Number] = []
    index = 0
    while index < len(sums):
        value, members = sums[index]
        has_total = any(figure.scope != "item" for figure in members)
        own = sum(figure.value for figure in members if figure.scope == "item")
        earlier = kept[: -_MAXIMUM_RUN_LENGTH - 1 : -1]
        # A total after several crimes hangs on the last of them.
        count = (
            has_total and (_count_summands(value - own, earlier) or _count_summands(value, earlier))
            if value != own
            else 0
        )
        count = count or (
            _count_summands(value, earlier) if len(kept) > 1 and _count_summands(value, earlier) == len(kept) > 2 else 0
        )
        if count:
            del kept[-count:]
        else:
            following = _count_summands(value, [later for later, _ in sums[index + 1 : index + _MAXIMUM_RUN_LENGTH]])
            index += following if following > 1 and (has_total or index == 0) else 0
        kept.append(value)
        index += 1
    return simplify_number(sum(kept)) or None
