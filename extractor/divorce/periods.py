"""Lengths of time between dates that are given to the year, the month or the day."""

import calendar
from datetime import date
from typing import NamedTuple

from ontology.trees import Node


class Period(NamedTuple):
    """Bounds on a length in months. `maximum` is None if the period may have gone on."""

    minimum: float
    maximum: float | None

    def compare(self, months: float) -> str:
        """Return the result of a test that needs at least `months`."""
        if self.minimum >= months:
            return "supports"
        return "contradicts" if self.maximum is not None and self.maximum < months else "undetermined"

    def describe(self) -> str:
        minimum = int(self.minimum)
        if self.maximum is None:
            return f"at least {minimum} months"
        return f"{minimum} months" if int(self.maximum) == minimum else f"{minimum} to {int(self.maximum)} months"


def get_date(event: Node, *roles: str) -> str | None:
    """Return the ISO 8601 date of the first of `roles` that `event` has with a known value."""
    values = (node.value for role in roles for node in event.get_arguments(role))
    return next((value[:10] for value in values if isinstance(value, str)), None)


def measure_period(start: str, end: str) -> Period:
    """Return the whole months from `start` to `end`: the fewest and the most that their precision allows."""
    (earliest_start, latest_start), (earliest_end, latest_end) = _get_bounds(start), _get_bounds(end)
    return Period(_count_months(latest_start, earliest_end), _count_months(earliest_start, latest_end))


def _get_bounds(value: str) -> tuple[date, date]:
    year, *rest = map(int, value.split("-"))
    if len(rest) == 2:
        return date(year, *rest), date(year, *rest)
    first_month, last_month = rest * 2 or (1, 12)
    return date(year, first_month, 1), date(year, last_month, calendar.monthrange(year, last_month)[1])


def _count_months(start: date, end: date) -> int:
    is_month_complete = end.day >= min(start.day, calendar.monthrange(end.year, end.month)[1])
    return max(0, 12 * (end.year - start.year) + end.month - start.month - (not is_month_complete))
