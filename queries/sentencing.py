"""Sentencing figures: each defendant's latest outcome, once, with each charge's own sentence."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from queries.filters import Filters, Selection
from queries.statements import Row, RunQuery, read_statement

# With fewer defendants, a share or a quartile would mislead.
MINIMUM_DEFENDANT_COUNT = 5

_INSTANCE_ORDER = {"appeal": 1, "review": 2, "retrial": 3}


class Quartiles(Struct, frozen=True):
    """`count` is the number of known values. Quartiles are interpolated linearly."""

    count: int
    minimum: float
    lower: float
    median: float
    upper: float
    maximum: float


class ProposedTerm(Struct, frozen=True):
    """The numbers of terms that are shorter than, equal to and longer than `months`."""

    months: float
    shorter: int
    equal: int
    longer: int


class PenaltyFigures(Struct, frozen=True, kw_only=True, rename="camel"):
    """The defendants with one kind of penalty, with or without probation. Too few values give None."""

    penalty: str
    probation: bool
    count: int
    share: float
    months: Quartiles | None
    probation_months: Quartiles | None
    fine: Quartiles | None
    proposed: ProposedTerm | None


class SentencingFigures(Struct, frozen=True, kw_only=True, rename="camel"):
    """`defendants` is the denominator of the shares: those whose penalty is known. Too few leave `penalties` empty."""

    charge: str
    defendants: int
    unknown_penalty: int
    too_few: bool
    penalties: list[PenaltyFigures]


class _Conviction(Struct, frozen=True, gc=False):
    """A row of internal/convictions.cypher, in the order of its columns, without the charge."""

    judgment_id: str
    finality: str
    party_id: str
    penalty: str | None
    months: float | None
    fine: float | None
    probation_months: float | None


class ConvictionTable:
    """The convictions for `charges`, or for every charge if there are none, and each defendant's latest outcome.

    It depends on no other filter, so one table serves many calls of `compute_sentencing`.
    """

    def __init__(self, run_query: RunQuery, charges: Sequence[str] = ()) -> None:
        parameters = {"anyCharge": not charges, "charges": list(charges) or [""]}
        self.by_charge: dict[str, list[_Conviction]] = {}
        for row in run_query(read_statement("internal/convictions"), parameters):
            self.by_charge.setdefault(row.pop("charge"), []).append(_Conviction(*row.values()))
        self.latest_parties = _find_latest_parties(run_query(read_statement("internal/instances"), {}))


def compute_sentencing(
    match_filters: Callable[[Filters], Selection],
    table: ConvictionTable,
    filters: Filters,
    selection: Selection | None,
    get_group: Callable[[str], str],
    proposed_months: float | None = None,
) -> list[SentencingFigures]:
    """Return figures for each charge of the defendants in `selection`, which is the match of `filters`.

    `selection` may be None if `charges` is the only filter. `get_group` maps the forms of one charge to one name.
    The charge with the most defendants comes first.
    """
    groups: dict[str, list[_Conviction]] = defaultdict(list)
    for charge in filters.charges or table.by_charge:
        groups[get_group(charge)] += table.by_charge.get(charge, ())
    convictions = chain.from_iterable(groups.values())
    if selection:
        judgment_ids, party_ids = selection.judgment_ids, selection.party_ids
        matched_ids = {c.party_id for c in convictions if c.judgment_id in judgment_ids}
        matched_ids = matched_ids if party_ids is None else matched_ids & party_ids
    else:
        matched_ids = {conviction.party_id for conviction in convictions}
    # A ruling that upholds need not retell the facts, but one that changes the outcome must match for itself.
    successors = [table.latest_parties[party_id] for party_id in matched_ids.intersection(table.latest_parties)]
    changed_ids = {row["partyId"] for row in successors if row["disposition"] == "changed"} - matched_ids
    defendant_filters = filters.select_defendant_filters()
    # The groups already hold only the convictions for `charges`.
    if changed_ids and replace(defendant_filters, charges=()):
        changed_ids -= match_filters(defendant_filters).party_ids or set()
    else:
        changed_ids = set()
    counted_ids = matched_ids.difference(table.latest_parties) | {row["partyId"] for row in successors} - changed_ids
    figures = [
        _summarize_charge(charge, counted, proposed_months)
        for charge, group in groups.items()
        if (counted := [c for c in group if c.party_id in counted_ids and c.finality != "reversed"])
    ]
    return sorted(figures, key=lambda item: (-item.defendants, item.charge))


def _find_latest_parties(rows: Sequence[Row]) -> dict[str, Row]:
    """Map the id of each defendant with a later outcome to the row of the latest one."""
    cases: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    undated_cases = {row["caseKey"] for row in rows if not row["date"]}

    def get_order(row: Row) -> tuple[str, int, str]:
        date = "" if row["caseKey"] in undated_cases else row["date"]
        return date, _INSTANCE_ORDER.get(row["instance"], 0), row["partyId"]

    for row in sorted(rows, key=get_order, reverse=True):
        cases[row["caseKey"]][row["judgmentId"]].append(row)
    latest_parties = {}
    for judgments in cases.values():
        later_parties: list[Row] = []
        for parties in judgments.values():
            names = {party["name"] for party in parties}
            unpaired = [later for later in later_parties if later["name"] not in names]
            by_name = {later["name"]: later for later in later_parties}
            for party in parties:
                namesakes = (later for later in unpaired if _is_anonymized_form(party["name"], later["name"]))
                if later := by_name.get(party["name"]) or next(namesakes, None):
                    latest_parties[party["partyId"]] = later
                    unpaired = [other for other in unpaired if other is not later]
                else:
                    later_parties.append(party)
    return latest_parties


def _is_anonymized_form(name: str, other_name: str) -> bool:
    """Return whether one court may have published as 张某 the person whom the other names in full."""
    return name[:1] == other_name[:1] and any(mark in name + other_name for mark in "某×X*")


def _summarize_charge(charge: str, rows: Sequence[_Conviction], proposed_months: float | None) -> SentencingFigures:
    groups: dict[tuple[str, bool], list[_Conviction]] = defaultdict(list)
    for row in rows:
        if row.penalty:
            groups[row.penalty, row.probation_months is not None].append(row)
    total = sum(map(len, groups.values()))
    penalties = [
        PenaltyFigures(
            penalty=penalty,
            probation=probation,
            count=len(group),
            share=round(len(group) / total, 4),
            months=_compute_quartiles(_get_values(group, "months")),
            probation_months=_compute_quartiles(_get_values(group, "probation_months")),
            fine=_compute_quartiles(_get_values(group, "fine")),
            proposed=_compare_term(_get_values(group, "months"), proposed_months),
        )
        for (penalty, probation), group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
    too_few = total < MINIMUM_DEFENDANT_COUNT
    return SentencingFigures(
        charge=charge,
        defendants=total,
        unknown_penalty=len(rows) - total,
        too_few=too_few,
        penalties=[] if too_few else penalties,
    )


def _get_values(rows: Sequence[_Conviction], name: str) -> list[float]:
    return [value for value in map(attrgetter(name), rows) if value is not None]


def _compute_quartiles(values: Sequence[float]) -> Quartiles | None:
    if len(values) < MINIMUM_DEFENDANT_COUNT:
        return None
    lower, median, upper = (round(value, 2) for value in statistics.quantiles(values, method="inclusive"))
    return Quartiles(len(values), min(values), lower, median, upper, max(values))


def _compare_term(terms: Sequence[float], months: float | None) -> ProposedTerm | None:
    if months is None or len(terms) < MINIMUM_DEFENDANT_COUNT:
        return None
    return ProposedTerm(months, sum(t < months for t in terms), terms.count(months), sum(t > months for t in terms))
