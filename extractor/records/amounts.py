"""The sums taken: for each offence of each defendant, and for the whole judgment."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from extractor.records.clauses import Clause
from extractor.records.layout import Layout
from extractor.records.ledger import Ledger
from extractor.records.linking import PartyLinker
from extractor.records.numbers import Number, simplify_number
from extractor.records.stated_amounts import StatedAmount, find_last_kind, find_stated_amounts, get_offence_kind
from extractor.records.totals import is_rounded_from
from ontology.schema import Ontology
from ontology.trees import EventTrees, Node


class Amounts(NamedTuple):
    """`by_offence` maps (defendant, offence kind) to yuan; `by_party` and `total` cover the property crimes only."""

    by_offence: dict[tuple[str, str], Number]
    by_party: dict[str, Number]
    total: Number | None


@cache
def _get_property_kinds(ontology: Ontology) -> dict[str, str]:
    """Return the offence kind of each event type that is a property crime."""
    return {
        name: next(filter(None, map(get_offence_kind, event_type.charges)), name)
        for name, event_type in ontology.event_types.items()
        if "PropertyInfringement" in ontology.get_ancestors(name)
    }


def _choose_amount(
    name: str, statements: Sequence[StatedAmount], summed: Number | None, told: Sequence[Number]
) -> Number | None:
    """Return the most authoritative of `statements` about `name`, else the sum of the values found."""
    if not statements:
        return summed
    # Within the reasoning or the facts, a statement about this defendant comes before one about a group.
    best = min(
        statements,
        key=lambda stated: (
            stated.rank > 1,
            stated.names[0] != name and len(stated.names) > 1,
            len(stated.names),
            stated.rank,
        ),
    )
    if best.is_approximate:
        # 20余万元 in the reasoning stands for the exact sum in the facts.
        exact = (stated.value for stated in statements if not stated.is_approximate)
        return next(
            (value for value in (*exact, summed, *told) if value and is_rounded_from(best.value, value)), best.value
        )
    return best.value


def _combine_shares(kind: str, shares: Mapping[str, Number], ledger: Ledger) -> Number:
    """Return the whole sum for `kind` from the co-offenders' overlapping `shares` (0 where unknown) and `ledger`."""
    values = list(shares.values())
    largest = max(values, default=0)
    if largest and any(share == largest and ledger.is_in_every_offence(kind, name) for name, share in shares.items()):
        return largest
    upper_estimate = max(largest, ledger.sum_offences(kind) or 0)
    if not values or not all(values):
        return upper_estimate
    return largest if len(set(values)) == 1 else min(upper_estimate, sum(values))


def _exclude_section(events: list[tuple[Node, str]], section: str, layout: Layout) -> list[tuple[Node, str]]:
    """Return the `events` outside `section`, or all of them if there is none."""
    return [pair for pair in events if layout.get_section(pair[0].start) != section] or events


def _locate_facts(layout: Layout, is_claim_adopted: bool) -> list[Node]:
    """Return an empty span at the first sum in the court's facts, if any. It stands in for a crime with no tree."""
    sections = ("claim", "findings") if is_claim_adopted else ("findings", "claim")
    starts = (sentence.start for name in sections for sentence in layout.get_sentences(name) if "元" in sentence.text)
    return [Node(type="Crime", start=start, end=start, arguments=()) for start in islice(starts, 1)]


def find_amounts(
    layout: Layout,
    linker: PartyLinker,
    clauses: Sequence[Clause],
    charges: Mapping[str, Sequence[str]],
    found: EventTrees,
    is_claim_adopted: bool,
    ontology: Ontology,
) -> Amounts:
    """Return the sums taken in the crimes of `found`. A total that the court states comes before the trees' values."""
    property_kinds = _get_property_kinds(ontology)
    events = [(event, property_kinds[event.type]) for event in found.events if event.type in property_kinds]
    # The reasoning only retells the crimes.
    events = _exclude_section(events, "reasoning", layout)
    kinds = {name: list(dict.fromkeys(filter(None, map(get_offence_kind, own)))) for name, own in charges.items()}
    if not events and not any(kinds.values()):
        return Amounts({}, {}, None)
    has_other_takings = any(
        get_offence_kind(charge) not in property_kinds.values()
        and (get_offence_kind(charge) or re.search("毁坏|寻衅|毒品|掩饰", charge))
        for own in charges.values()
        for charge in own
    )
    convicted_kinds = {kind for own in kinds.values() for kind in own}
    # Snatching and extortion have no event type, so only the trigger tells them from robbery.
    untyped_kinds = sorted(convicted_kinds & {"snatching", "extortion"})
    events = [
        (event, find_last_kind(layout.text[event.start : event.end], untyped_kinds) or kind) for event, kind in events
    ]
    if len(convicted_kinds) == 1 and not has_other_takings:
        # The conviction classifies the conduct: a theft followed by violence is a robbery.
        (kind,) = convicted_kinds
        crimes = [event for event, _ in events] or _locate_facts(layout, is_claim_adopted)
        events = [(crime, kind) for crime in crimes]
        events = events if is_claim_adopted else _exclude_section(events, "claim", layout)
    ledger = Ledger(layout, linker, events, found.mentions, has_other_takings)
    statements = find_stated_amounts(layout, clauses, kinds, is_claim_adopted)
    by_offence: dict[tuple[str, str], Number] = {}
    by_party: dict[str, Number] = {}
    for name, own_kinds in kinds.items():
        for kind in own_kinds:
            own = [stated for stated in statements if stated.kind == kind and name in stated.names]
            is_shared = sum(kind in other for other in kinds.values()) > 1
            # The trees hold only some of the crimes of a kind that has no event type.
            summed = None if kind in untyped_kinds else ledger.sum_offences(kind, name if is_shared else None)
            if value := _choose_amount(name, own, summed, ledger.get_values()):
                by_offence[name, kind] = value
                if kind in property_kinds.values():
                    by_party[name] = simplify_number(by_party.get(name, 0) + value)
    # Conduct that was judged as another offence, such as extortion, is no part of the sum.
    counted_kinds = convicted_kinds if any(charges.values()) else {kind for _, kind in events}
    total = sum(
        _combine_shares(
            kind, {name: by_offence.get((name, kind), 0) for name, own in kinds.items() if kind in own}, ledger
        )
        for kind in sorted(counted_kinds & set(property_kinds.values()))
    )
    return Amounts(by_offence, by_party, simplify_number(total) or None)
