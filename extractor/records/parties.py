"""The parties of a criminal judgment, with everything that the court decided for them."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from extractor.records.amounts import find_amounts
from extractor.records.circumstances import Circumstances, find_circumstances
from extractor.records.clauses import split_clauses
from extractor.records.drugs import find_drugs
from extractor.records.layout import Layout
from extractor.records.leniency import find_leniencies
from extractor.records.linking import PartyLinker
from extractor.records.numbers import Number
from extractor.records.physical_state import find_blood_alcohol, find_injuries
from extractor.records.prior_convictions import find_convicted_before
from extractor.records.recommendations import find_recommendations
from extractor.records.roster import Roster
from extractor.records.rulings import FinalRuling
from extractor.records.stated_amounts import get_offence_kind
from extractor.records.status import is_claim_adopted, is_crime
from ontology.party import Conviction, Party
from ontology.schema import Ontology
from ontology.trees import EventTrees, Node

# These offences follow another person's crime, so its victim's fault does not bear on them.
_ACCESSORY_OFFENCE = re.compile("窝藏|包庇|掩饰|隐瞒|帮助毁灭|帮助伪造")


def _get_charges(
    roster: Roster, rulings: dict[str, FinalRuling], crimes: Sequence[Node], ontology: Ontology
) -> dict[str, Sequence[str]]:
    """Return each defendant's convictions or, in a text that has none, the charges that its crimes stand for."""
    if rulings:
        return {name: list(final.ruling.convictions) for name, final in rulings.items()}
    told = list(dict.fromkeys(charge for event in crimes for charge in ontology.event_types[event.type].charges[:1]))
    return dict.fromkeys(roster.get_names("defendant"), told)


def _settle_circumstances(result: Circumstances, charges: Sequence[str], has_prior_conviction: bool) -> None:
    """Apply the definitions by which one circumstance implies or absorbs another."""
    found = result.found
    if has_prior_conviction or "recidivist" in found:
        found.add("priorConviction")
    if "surrender" in found and not (result.has_separate_confession and len(charges) > 1):
        found.discard("confession")
    if list(charges) == ["危险驾驶罪"] and "causedAccident" not in found:
        found.discard("fled")
    if charges and all(map(_ACCESSORY_OFFENCE.match, charges)):
        found.discard("victimFault")
    if result.plea_procedure:
        found.add("guiltyPlea")
    # Paying for what was stolen or swindled is restitution, whatever the court calls it.
    if (
        charges
        and "compensation" in found
        and all(get_offence_kind(charge) not in (None, "robbery") for charge in charges)
    ):
        found.remove("compensation")
        found.add("restitution")
    result.rejected -= found


def build_criminal_parties(
    parties: Sequence[Party],
    layout: Layout,
    roster: Roster,
    linker: PartyLinker,
    rulings: dict[str, FinalRuling],
    trees: EventTrees,
    instance: str | None,
    ontology: Ontology,
) -> tuple[tuple[Party, ...], Number | None]:
    """Return `parties` with their decided fields, and the judgment's sum taken. `trees` are annotated."""
    crimes = [event for event in trees.events if is_crime(event, ontology) and not event.negated]
    is_indictment = not layout.section_names & {"findings", "reasoning", "verdict"}
    crimes = [event for event in crimes if event.status == "found" or is_indictment]
    is_adopted = is_indictment or is_claim_adopted(layout)
    charges = _get_charges(roster, rulings, crimes, ontology)
    clauses = split_clauses(layout, roster) if instance != "enforcement" else []
    amounts = find_amounts(
        layout,
        linker,
        clauses,
        charges,
        EventTrees(events=tuple(crimes), mentions=trees.mentions),
        is_adopted,
        ontology,
    )
    drugs = find_drugs(clauses, charges, is_adopted)
    recommendations = find_recommendations(clauses)
    joined_charges = {name: "、".join(own) for name, own in charges.items()}
    has_lower_court = instance not in (None, "first")
    circumstances = find_circumstances(clauses, joined_charges, is_adopted, has_lower_court)
    upheld_names = {name for name, final in rulings.items() if not final.is_restated}
    leniencies = find_leniencies(clauses, has_lower_court, upheld_names)
    convicted_before = find_convicted_before(layout, roster, charges, instance) if instance != "enforcement" else set()
    is_driving = re.search("驾驶|交通肇事|危险方法", "".join(joined_charges.values())) or not rulings
    alcohol_levels = find_blood_alcohol(layout, roster) if is_driving else {}
    injuries = find_injuries((*trees.events, *trees.mentions), layout, linker)

    def complete_party(party: Party) -> Party:
        name = party.name
        shared_name = roster.get_shared_name(name)
        party = replace(party, name=shared_name or name, injury=injuries.get(name))
        if name not in charges:
            return party
        # Outside the orders, only what is said of all who share a name is certain. The last key has just that.
        key = roster.namesakes[shared_name][-1] if shared_name else name
        final, result = rulings.get(name), circumstances.get(key, Circumstances())
        has_prior_sentence = bool(final and final.ruling.includes_prior_sentence)
        _settle_circumstances(
            result, charges[name], not shared_name and (name in convicted_before or has_prior_sentence)
        )
        party = replace(
            party,
            amount=None if shared_name else amounts.by_party.get(name),
            blood_alcohol=alcohol_levels.get(key),
            found=tuple(term for term in ontology.circumstances if term in result.found),
            rejected=tuple(term for term in ontology.circumstances if term in result.rejected),
            recommendation=recommendations.get(key),
            leniency=leniencies.get(key),
            plea_procedure=result.plea_procedure,
        )
        if not final:
            return party
        kinds = [get_offence_kind(charge) for charge in final.ruling.convictions]
        convictions = tuple(
            Conviction(
                charge=charge,
                # Two charges of one kind, such as fraud and contract fraud, share a sum that is not divided.
                amount=amounts.by_offence.get((name, kind))
                if kind and kinds.count(kind) == 1 and not shared_name
                else None,
                penalty=part.penalty or ("单处罚金" if part.fine else None),
                months=part.months,
                fine=part.fine,
                drugs=() if shared_name else drugs.get((name, charge), ()),
            )
            for (charge, part), kind in zip(final.ruling.convictions.items(), kinds, strict=True)
        )
        return replace(
            party,
            charges=tuple(final.ruling.convictions),
            penalty=final.punishment.penalty,
            months=final.punishment.months,
            probation_months=final.punishment.probation_months,
            fine=final.punishment.fine,
            includes_prior_sentence=has_prior_sentence,
            convictions=convictions,
        )

    return tuple(map(complete_party, parties)), amounts.total
