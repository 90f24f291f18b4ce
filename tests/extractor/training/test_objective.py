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


def test_masked_ideograph_is_masked_throughout_its_document():
    example = Example("裴某盗走裴某甲的手机，价值900元。" * 3, "criminal", (), (), ())
    model = load_pajhee(SHIPPED_MODEL, load_ontology(), torch.device("cpu"))
    batch = create_targets(model, [example], Random(0), mask_share=0.5).batch
    pairs = set(zip(batch.characters, batch.ids == model.config.vocabulary.unknown, strict=True))
    masked = {character for character, is_masked in pairs if is_masked}
    assert len(pairs) == len(set(example.text))
    assert masked and masked < set("裴盗走甲的手机价值元")
