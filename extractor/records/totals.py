"""Adding up figures that a judgment tells both one by one and as totals."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from extractor.records.numbers import Number, simplify_number

# A total is compared with at most this many neighbouring figures.
_MAXIMUM_RUN_LENGTH = 200


class Figure(NamedTuple):
    """`episode` numbers the crime that the figure belongs to. `scope` says which other figures it may include:

    - "item": none;
    - "group": its neighbours, if they add up to it;
    - "goods": as "group", else the earlier figures of its episode that are not cash;
    - "episode": as "group", else every earlier figure of its episode;
    - "preceding": as "group", else every earlier figure if it is at least their sum.
    """

    value: Number
    episode: int
    scope: str = "item"
    is_cash: bool = False
    # What remains of `value` after repayments. Such a figure only corrects the figures that add up to `value`.
    net_value: Number | None = None


def is_rounded_from(total: Number, value: Number) -> bool:
    """Return whether `total` is `value`, possibly with its last digits dropped (3万余元)."""
    digits = str(int(total))
    precision = 10 ** min(len(digits) - len(digits.rstrip("0")), len(digits) - 2) if total >= 100 else 0
    return abs(total - value) < (1 if total >= 100 else 0.005) or 0 <= value - total < precision


def _count_summands(total: Number, figures: Sequence[Figure]) -> int:
    """Return how many of the first `figures` add up to `total`, or 0."""
    running: Number = 0
    best_count = 0
    for count, figure in enumerate(figures, start=1):
        running += figure.value
        if is_rounded_from(total, running):
            best_count = count
        elif running > total:
            break
    return best_count


def _find_included(total: Figure, earlier: Sequence[Figure]) -> list[int]:
    """Return the indices of the figures in `earlier`, nearest first, that `total` includes."""
    indices = list(range(len(earlier)))
    own = [index for index in indices if earlier[index].episode == total.episode]
    for candidates in (indices, [index for index in indices if not earlier[index].is_cash]):
        count = _count_summands(total.value, [earlier[index] for index in candidates])
        # Two crimes may have the same sum by chance.
        if count > 1 or (count and (candidates[0] in own or total.scope == "preceding" or total.net_value is not None)):
            return candidates[:count]
    if total.scope == "preceding" and total.value >= sum(figure.value for figure in earlier):
        return indices
    covered = [index for index in own if total.scope != "goods" or not earlier[index].is_cash]
    is_covered = total.scope != "group" and total.value >= sum(earlier[index].value for index in covered)
    return covered if is_covered else []


def _merge_totals(figures: Sequence[Figure]) -> list[Figure]:
    """Return `figures` without those that an earlier or later total includes."""
    kept: list[Figure] = []
    index = 0
    while index < len(figures):
        figure = figures[index]
        following = figures[index + 1 : index + _MAXIMUM_RUN_LENGTH]
        earlier = kept[: -_MAXIMUM_RUN_LENGTH - 1 : -1]
        included: list[int] = []
        if figure.scope != "item":
            included = _find_included(figure, earlier)
        elif len(kept) > 1 and abs(figure.value - sum(other.value for other in earlier)) < 0.005:
            # A total without a cue word, unless it is round enough to be chance.
            included = list(range(len(earlier))) if len(str(figure.value).rstrip("0")) > 1 else []
        if figure.net_value is not None and not included:
            index += 1
            continue
        for offset in sorted((len(kept) - 1 - distance for distance in included), reverse=True):
            del kept[offset]
        if not included and (figure.scope != "item" or not kept):
            items = [other for other in following if other.scope == "item"]
            is_lead = not kept and (figure.scope != "item" or any(other.episode != figure.episode for other in items))
            count = _count_summands(figure.value, list(takewhile(lambda other: other.net_value is None, following)))
            if count > 1 or (count and figure.scope != "item" and following[0].episode == figure.episode):
                index += count
            elif is_lead and len(items) > 1 and is_rounded_from(figure.value, sum(other.value for other in items)):
                index += len(following)
        kept.append(figure if figure.net_value is None else Figure(figure.net_value, figure.episode))
        index += 1
    return kept


def sum_figures(figures: Sequence[Figure]) -> Number | None:
    """Return the sum of `figures`, which are in text order, with each counted once."""
    return simplify_number(sum(figure.value for figure in _merge_totals(figures))) or None


def reconcile_summaries(summaries: Sequence[Number], details: Number | None) -> Number | None:
    """Return the whole sum, given a judgment's summaries and the sum of the crimes that it tells one by one."""
    distinct = list(dict.fromkeys(summaries))
    if not distinct:
        return details
    largest = max(distinct)
    # Several summaries are of overlapping parts, such as each defendant's crimes.
    is_partial = details and (details >= 2 * largest or (len(distinct) > 1 and largest < details <= sum(distinct)))
    return details if is_partial else largest
