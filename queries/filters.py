"""Filters on judgments and on their defendants.

A condition on a null field is neither met nor failed. Such a judgment is excluded, and counted under the field.
"""

import calendar
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from queries.statements import RunQuery


@dataclass(frozen=True, kw_only=True)
class Filters:
    """All filters must hold, and those from `charges` on must hold for one and the same defendant.

    A judgment matches `charges` with any of them, but needs all of `provisions`, `found` and `rejected`.
    Bounds are inclusive. A date is YYYY, YYYY-MM or YYYY-MM-DD. `court` and `province` are parts of a name.
    With `charges`, the amount is that charge's own where the judgment gives one.
    """

    cause: str | None = None
    court: str | None = None
    province: str | None = None
    court_level: str | None = None
    instance: str | None = None
    date_from: str | None = None
    date_to: str | None = None
    offence_from: str | None = None
    offence_to: str | None = None
    provisions: tuple[str, ...] = ()
    charges: tuple[str, ...] = ()
    min_amount: float | None = None
    max_amount: float | None = None
    min_alcohol: float | None = None
    max_alcohol: float | None = None
    min_grams: float | None = None
    max_grams: float | None = None
    drug: str | None = None
    found: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self != Filters()

    def select_defendant_filters(self) -> "Filters":
        names = list(vars(self))
        return replace(Filters(), **{name: getattr(self, name) for name in names[names.index("charges") :]})


@dataclass(frozen=True)
class Selection:
    """`party_ids` are the graph ids of the matching defendants, or None without a filter on defendants.

    `excluded` counts, by field, the judgments that failed no filter but have a null in a filtered field.
    """

    judgment_ids: set[str]
    party_ids: set[str] | None
    excluded: dict[str, int]


@dataclass
class _Statement:
    """`conditions` holds each nullable field's conditions. Every value from the user is a parameter."""

    clauses: list[str]
    requirements: list[str]
    conditions: dict[str, list[str]] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)

    def bind_value(self, value: Any) -> str:
        name = f"value{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"

    def add_condition(self, field_name: str, template: str, value: Any) -> None:
        if value is not None:
            self.conditions.setdefault(field_name, []).append(template.format(self.bind_value(value)))

    def add_range(self, field_name: str, expression: str, minimum: float | None, maximum: float | None) -> None:
        for operator, bound in ((">=", minimum), ("<=", maximum)):
            self.add_condition(field_name, f"{expression} {operator} {{}}", None if bound is None else float(bound))

    def add_period(self, name: str, first: str | None, last: str | None) -> None:
        """A stored date such as 2015-03 is a period too. One that straddles a bound counts as null."""
        # "~" sorts after every character of a date, so `date + "~"` is the end of the date's period.
        start, end = f"j.{name}", f"j.{name} + '~'"
        tests = []
        if first:
            bound = self.bind_value(first.removesuffix("-01").removesuffix("-01"))
            tests.append((f"{start} >= {bound}", f"{end} < {bound}"))
        if last:
            bound = self.bind_value(_shorten_last_date(last) + "~")
            tests.append((f"{end} <= {bound}", f"{start} > {bound}"))
        for is_inside, is_outside in tests:
            self.conditions.setdefault(name, []).append(
                f"CASE WHEN {is_inside} THEN true WHEN {is_outside} THEN false END"
            )


def _shorten_last_date(date: str) -> str:
    """Return the longest period that ends with `date`: 2015-12-31 gives 2015."""
    year, *rest = map(int, date.split("-"))
    if len(rest) == 2 and rest[1] == calendar.monthrange(year, rest[0])[1]:
        date = date[:7]
    return date[:4] if date[4:] == "-12" else date


def _build_judgment_statement(filters: Filters) -> _Statement:
    # Another application's Judgment node in the same Neo4j database has no caseKey.
    statement = _Statement(["MATCH (j:Judgment)"], ["j.caseKey IS NOT NULL"])
    statement.add_condition("cause", "j.cause = {}", filters.cause)
    statement.add_condition("court", "j.court CONTAINS {}", filters.court)
    statement.add_condition("province", "j.province CONTAINS {}", filters.province)
    statement.add_condition("courtLevel", "j.courtLevel = {}", filters.court_level)
    statement.add_condition("instance", "j.instance = {}", filters.instance)
    statement.add_period("date", filters.date_from, filters.date_to)
    statement.add_period("offenceDate", filters.offence_from, filters.offence_to)
    for provision in filters.provisions:
        name = statement.bind_value(provision)
        statement.clauses.append(f"MATCH (j)-[:CITES]->(v:Provision) WHERE v.name ENDS WITH {name} WITH DISTINCT j")
    return statement


def _build_defendant_statement(filters: Filters) -> _Statement:
    statement = _Statement(["MATCH (p:Party)-[c:CONVICTED_OF]->(charge:Charge)"], ["p.knowledgeBaseId IS NOT NULL"])
    if filters.charges:
        statement.clauses.append(f"WHERE charge.name IN {statement.bind_value(list(filters.charges))}")
        amount = "coalesce(c.amount, CASE WHEN size(p.charges) = 1 THEN p.amount END)"
    else:
        # Bribery and embezzlement have an amount only on the conviction.
        amount = "coalesce(p.amount, c.amount)"
    statement.add_range("amount", amount, filters.min_amount, filters.max_amount)
    statement.add_range("bloodAlcohol", "p.bloodAlcohol", filters.min_alcohol, filters.max_alcohol)
    if filters.drug or filters.min_grams is not None or filters.max_grams is not None:
        statement.clauses.append("OPTIONAL MATCH (p)-[d:INVOLVES_DRUG]->(drug:Drug)")
        statement.requirements.append("(d.charge = charge.name OR (d.charge IS NULL AND charge.name CONTAINS '毒'))")
        statement.add_condition("drug", "drug.name CONTAINS {}", filters.drug)
        statement.add_range("grams", "d.grams", filters.min_grams, filters.max_grams)
    for property_name, names in (("found", filters.found), ("rejected", filters.rejected)):
        statement.requirements += [f"{statement.bind_value(name)} IN p.{property_name}" for name in names]
    return statement


class _Match(NamedTuple):
    """`ids` meet every condition. `undetermined` has, by null field, the ids that fail none."""

    ids: set[str]
    undetermined: dict[str, set[str]]


def _run_statement(run_query: RunQuery, statement: _Statement, variable: str) -> _Match:
    results = {name: " AND ".join(conditions) for name, conditions in statement.conditions.items()}
    requirements = [*statement.requirements, *(f"coalesce({result}, true)" for result in results.values())]
    columns = [f"({result}) IS NULL AS {name}IsNull" for name, result in results.items()]
    columns.append(f"collect({variable}.id) AS ids")
    clauses = [*statement.clauses, f"WITH * WHERE {' AND '.join(requirements)}", f"RETURN {', '.join(columns)}"]
    match = _Match(set(), defaultdict(set))
    for row in run_query("\n".join(clauses), statement.parameters):
        for ids in [match.undetermined[name] for name in results if row[f"{name}IsNull"]] or [match.ids]:
            # Ladybug collects no rows into null.
            ids.update(row["ids"] or ())
    return match


def _get_judgment_ids(party_ids: Iterable[str]) -> set[str]:
    """A party's id is its judgment's, a slash and a number."""
    return {party_id.rpartition("/")[0] for party_id in party_ids}


def match_filters(run_query: RunQuery, filters: Filters) -> Selection:
    """Return what matches `filters`, whose values are in stored form.

    That is: charges by their exact names, circumstances by their names in the ontology, and each provision as the
    end of a Provision's name, such as "刑法 264".
    """
    # Judgments and defendants are matched apart, because their join takes the graph twice as long.
    defendant_filters = filters.select_defendant_filters()
    matches = []
    party_ids = None
    if defendant_filters:
        parties = _run_statement(run_query, _build_defendant_statement(filters), "p")
        party_ids = parties.ids
        undetermined = {name: _get_judgment_ids(ids) for name, ids in parties.undetermined.items()}
        matches.append(_Match(_get_judgment_ids(party_ids), undetermined))
    if not defendant_filters or filters != defendant_filters:
        matches.append(_run_statement(run_query, _build_judgment_statement(filters), "j"))
    judgment_ids = reduce(and_, (match.ids for match in matches))
    excluded = {}
    for match in matches:
        for name, ids in match.undetermined.items():
            others = (other.ids.union(*other.undetermined.values()) for other in matches if other is not match)
            if count := len(reduce(and_, others, ids) - judgment_ids):
                excluded[name] = count
    if party_ids and len(matches) > 1:
        party_ids = {party_id for party_id in party_ids if party_id.rpartition("/")[0] in judgment_ids}
    return Selection(judgment_ids, party_ids, dict(sorted(excluded.items())))
