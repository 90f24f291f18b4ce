"""A record's features. Two judgments' similarity is the sum, over shared features, of both weights and the IDF."""

import math
from collections.abc import Iterable

import numpy as np

from extractor.features.charge_model import load_charge_model
from extractor.features.charges import get_statutory_charge
from extractor.features.elements import find_elements, list_circumstances
from extractor.features.facts import extract_facts, is_bare_facts, select_fact_events
from extractor.features.quantities import compute_bands, measure_quantities
from extractor.features.terms import select_terms
from ontology.record import Feature, Record
from ontology.schema import Ontology

# The length of each group's vector. A group's share of the similarity is proportional to its square.
GROUP_NORMS = {
    "charge": 0.6,
    "conduct": 0.5,
    "term": 0.35,
    "event": 0.12,
    "element": 0.2,
    "circumstance": 0.25,
    "quantity": 0.2,
    "provision": 0.15,
    "issue": 0.25,
    "cause": 0,
}
# Without a charge, the cause and the events say what kind of case it is.
NON_CRIMINAL_GROUP_NORMS = GROUP_NORMS | {"cause": 0.35, "event": 0.3, "issue": 0.3}
# A description leaves out many details, and no court has found those that it has.
BARE_FACTS_GROUP_NORMS = GROUP_NORMS | {"element": 0.12, "circumstance": 0.12, "quantity": 0.15}
PREDICTED_CHARGE_COUNT = 10
# A further charge weakens the others less than unit length would: a case can be similar in one of its crimes.
CHARGE_COUNT_EXPONENT = -0.25
MINIMUM_WEIGHT = 0.001

Group = dict[str, float]


def weigh_features(record: Record, ontology: Ontology) -> tuple[Feature, ...]:
    """Return the features of `record`, each group scaled by its entry in GROUP_NORMS."""
    criminal_norms = BARE_FACTS_GROUP_NORMS if is_bare_facts(record) else GROUP_NORMS
    norms = criminal_norms if record.cause == "criminal" else NON_CRIMINAL_GROUP_NORMS
    return tuple(
        Feature(key, round(norms[name] * weight, 4))
        for name, group in compute_groups(record, ontology).items()
        for key, weight in group.items()
        if norms[name] * weight >= MINIMUM_WEIGHT
    )


def compute_groups(record: Record, ontology: Ontology) -> dict[str, Group]:
    """Return the features of `record` by the names of GROUP_NORMS, before those norms are applied."""
    facts = extract_facts(record)
    model = load_charge_model()
    charge_weights = None
    predicted: Group = {}
    if record.cause == "criminal":
        charge_weights = model.score_charges(facts).clip(min=0) ** 2
        charge_weights /= np.linalg.norm(charge_weights) or 1
        best_indices = np.argsort(-charge_weights, kind="stable")[:PREDICTED_CHARGE_COUNT]
        predicted = {model.charges[index]: float(charge_weights[index]) for index in best_indices}
    charges = list(dict.fromkeys(map(get_statutory_charge, record.charges)))
    convicted = {charge: len(charges) ** CHARGE_COUNT_EXPONENT for charge in charges}
    return {
        "charge": _add_prefix("charge", convicted or predicted),
        "cause": {f"cause:{record.cause}": 1.0} if record.cause else {},
        "conduct": _add_prefix("conduct", predicted),
        "term": _normalize_group(_add_prefix("term", select_terms(facts, model, charge_weights))),
        "event": _normalize_group(_weigh_event_types(record, ontology)),
        "element": _weigh_equally(f"element:{name}" for name in find_elements(record, facts)),
        "circumstance": _weigh_equally(f"circumstance:{name}" for name in list_circumstances(record)),
        "quantity": {
            f"{name}:{band}": weight
            for name, value in measure_quantities(record, facts).items()
            for band, weight in compute_bands(name, value).items()
        },
        "provision": _weigh_equally(f"provision:{cited.name}" for cited in record.provisions),
        "issue": _weigh_equally(
            [f"issue:{issue.topic}" for issue in record.issues if issue.state == "disputed"]
            + [f"rejected:{name}" for party in record.parties for name in party.rejected]
        ),
    }


def _weigh_event_types(record: Record, ontology: Ontology) -> Group:
    """Each step up the hierarchy halves the weight, so that sibling types are partly similar."""
    weights: Group = {}
    for event_type in dict.fromkeys(event.type for event in select_fact_events(record)):
        ancestors = ontology.get_ancestors(event_type) if event_type in ontology.event_types else ()
        # The root of a hierarchy is shared by every judgment of its cause.
        for depth, name in enumerate((event_type, *ancestors[:-1])):
            weights[f"event:{name}"] = 0.5**depth
    return weights


def _add_prefix(kind: str, weights: Group) -> Group:
    return {f"{kind}:{name}": weight for name, weight in weights.items()}


def _normalize_group(group: Group) -> Group:
    norm = math.hypot(*group.values()) or 1
    return {key: weight / norm for key, weight in group.items()}


def _weigh_equally(keys: Iterable[str]) -> Group:
    return _normalize_group(dict.fromkeys(keys, 1.0))
