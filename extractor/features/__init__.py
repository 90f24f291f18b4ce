"""Retrieval features: what a judgment is compared by. Nothing here but `training` imports torch."""

from ontology.record import Feature, Record
from ontology.schema import Ontology


def compute_features(record: Record, ontology: Ontology) -> tuple[Feature, ...]:
    """Return the retrieval features of `record`. They depend on no other judgment."""
    # Imported late: commands that only explain stored features need no numpy.
    from extractor.features.weighting import weigh_features

    return weigh_features(record, ontology)
