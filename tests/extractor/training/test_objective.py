from random import Random

import torch

from extractor.model.config import SHIPPED_MODEL
from extractor.model.storage import load_pajhee
from extractor.training.examples import Edge, Example, Mention
from extractor.training.objective import compute_loss, create_targets
from ontology.schema import load_ontology
from ontology.trees import Section


def test_skipped_section_loses_its_spans_and_keeps_its_relevance():
    name, arrest, theft = Mention(7, 9, "Party"), Mention(10, 12, "Arrest"), Mention(14, 16, "Larceny")
    example = Example(
        "判决书。被告人裴某被逮捕。其盗走手机。",
        "criminal",
        (Section("header", 0, 4), Section("parties", 4, 13), Section("findings", 13, 19)),
        (arrest, theft),
        (Edge(arrest, name, "defendant"), Edge(theft, name, "defendant")),
    )
    model = load_pajhee(SHIPPED_MODEL, load_ontology(), torch.device("cpu"))
    outcomes = set()
    for seed in range(12):
        targets = create_targets(model, [example], Random(seed))
        assert targets.has_span.tolist() == [False, True, True]
        assert compute_loss(model, targets).isfinite()
        outcomes.add((tuple(targets.is_skipped), len(targets.spans), len(targets.edges)))
    assert outcomes == {((False, False, False), 3, 2), ((False, True, False), 1, 0)}
