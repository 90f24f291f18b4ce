"""What each filter means: the fields that it reads from the graph, and its test of their values."""

import calendar
import math
from collections.abc import Callable, Iterator
from operator import contains, eq
from typing import Any, NamedTuple

from queries.filters import Filters
from queries.statements import Row

# Returns None where the field is null.
Condition = Callable[[Row], bool | None]


class Source(NamedTuple):
    """`statement` returns each distinct value of some fields, with the `ids` of its judgments or parties."""

    statement: str
    is_party: bool = False
    charges: tuple[str, ...] = ()


class FieldGroup(NamedTuple):
    """`conditions`, by the name of their field, must hold for one and the same value of `source`."""

    source: Source
    conditions: dict[str, Condition]


# Another application's nodes in the same Neo4j database have no caseKey or knowledgeBaseId.
_JUDGMENT_SOURCES = {
    name: Source(f"MATCH (j:Judgment) WHERE j.caseKey IS NOT NULL RETURN j.{name} AS {name}, collect(j.id) AS ids")
    for name in ("cause", "court", "province", "courtLevel", "instance", "date", "offenceDate")
}
_PROVISIONS = Source(
    "MATCH (j:Judgment)-[:CITES]->(v:Provision) WHERE j.caseKey IS NOT NULL "
    "RETURN v.name AS provision, collect(j.id) AS ids"
)
_PARTY_SOURCES = {
    name: Source(
        f"MATCH (p:Party) WHERE p.knowledgeBaseId IS NOT NULL {clause} AS {name} RETURN {name}, collect(p.id) AS ids",
        is_party=True,
    )
    for name, clause in (
        ("bloodAlcohol", "WITH p, p.bloodAlcohol"),
        ("found", "UNWIND p.found"),
        ("rejected", "UNWIND p.rejected"),
    )
}
_DRUGS = """OPTIONAL MATCH (p)-[d:INVOLVES_DRUG]->(drug:Drug)
WITH * WHERE d.charge = charge.name OR (d.charge IS NULL AND charge.name CONTAINS '毒')
RETURN drug.name AS drug, d.grams AS grams,"""


def list_common_sources() -> list[Source]:
    """Return the sources of every filter but `charges`."""
    convictions = [_create_conviction_source((), has_drugs) for has_drugs in (False, True)]
    return [*_JUDGMENT_SOURCES.values(), _PROVISIONS, *_PARTY_SOURCES.values(), *convictions]


def list_field_groups(filters: Filters) -> list[FieldGroup]:
    """Return at least one group. A judgment matches if it passes those on judgments, and a party the others."""
    groups = list(_iter_judgment_groups(filters))
    if filters.select_defendant_filters():
        groups += _iter_defendant_groups(filters)
    return groups or [FieldGroup(_JUDGMENT_SOURCES["cause"], {})]


def _iter_judgment_groups(filters: Filters) -> Iterator[FieldGroup]:
    conditions = {
        **_compare_field("cause", eq, filters.cause),
        **_compare_field("court", contains, filters.court),
        **_compare_field("province", contains, filters.province),
        **_compare_field("courtLevel", eq, filters.court_level),
        **_compare_field("instance", eq, filters.instance),
        **_bound_period("date", filters.date_from, filters.date_to),
        **_bound_period("offenceDate", filters.offence_from, filters.offence_to),
    }
    for name, condition in conditions.items():
        yield FieldGroup(_JUDGMENT_SOURCES[name], {name: condition})
    for provision in filters.provisions:
        yield FieldGroup(_PROVISIONS, _compare_field("provision", str.endswith, provision))


def _iter_defendant_groups(filters: Filters) -> Iterator[FieldGroup]:
    drugs = {
        **_compare_field("drug", contains, filters.drug or None),
        **_bound_number("grams", filters.min_grams, filters.max_grams),
    }
    amount = _bound_number("amount", filters.min_amount, filters.max_amount)
    yield FieldGroup(_create_conviction_source(filters.charges, bool(drugs)), amount | drugs)
    if alcohol := _bound_number("bloodAlcohol", filters.min_alcohol, filters.max_alcohol):
        yield FieldGroup(_PARTY_SOURCES["bloodAlcohol"], alcohol)
    for name, circumstances in (("found", filters.found), ("rejected", filters.rejected)):
        for circumstance in circumstances:
            yield FieldGroup(_PARTY_SOURCES[name], _compare_field(name, eq, circumstance))


def _create_conviction_source(charges: tuple[str, ...], has_drugs: bool) -> Source:
    # Bribery and embezzlement have an amount only on the conviction.
    restriction, amount = "", "coalesce(p.amount, c.amount)"
    if charges:
        restriction = "AND charge.name IN $charges"
        amount = "coalesce(c.amount, CASE WHEN size(p.charges) = 1 THEN p.amount END)"
    statement = (
        f"MATCH (p:Party)-[c:CONVICTED_OF]->(charge:Charge) WHERE p.knowledgeBaseId IS NOT NULL {restriction}\n"
        f"{_DRUGS if has_drugs else 'RETURN'} {amount} AS amount, collect(p.id) AS ids"
    )
    return Source(statement, is_party=True, charges=charges)


def _compare_field(name: str, compare: Callable[[Any, Any], bool | None], operand: object) -> dict[str, Condition]:
    """Return the condition on the field `name`, or none if `operand` is None."""
    return {} if operand is None else {name: lambda row: None if row[name] is None else compare(row[name], operand)}


def _bound_number(name: str, minimum: float | None, maximum: float | None) -> dict[str, Condition]:
    if minimum is None and maximum is None:
        return {}
    bounds = -math.inf if minimum is None else float(minimum), math.inf if maximum is None else float(maximum)
    return _compare_field(name, lambda number, limits: limits[0] <= number <= limits[1], bounds)


def _bound_period(name: str, first: str | None, last: str | None) -> dict[str, Condition]:
    if not first and not last:
        return {}
    # "~" sorts after every character of a date, so `date + "~"` is the end of the date's period.
    bounds = (first or "").removesuffix("-01").removesuffix("-01"), (_shorten_last_date(last) if last else "") + "~"
    return _compare_field(name, _is_in_period, bounds)


def _is_in_period(date: str, bounds: tuple[str, str]) -> bool | None:
    """A stored date such as 2015-03 is a period too. One that straddles a bound counts as null."""
    start, end = bounds
    if date + "~" < start or date > end:
        return False
    return (start <= date and date + "~" <= end) or None


def _shorten_last_date(date: str) -> str:
    """Return the longest period that ends with `date`: 2015-12-31 gives 2015."""
    year, *rest = map(int, date.split("-"))
    if len(rest) == 2 and rest[1] == calendar.monthrange(year, rest[0])[1]:
        date = date[:7]
    return date[:4] if date[4:] == "-12" else date
