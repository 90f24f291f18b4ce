from random import Random

import pytest

from extractor.training import augmentation
from extractor.training.augmentation import Augmenter, limit_length, replace_spans
from extractor.training.examples import flatten_document
from ontology.schema import load_ontology
from tests.extractor.training.samples import DOCUMENTS, THEFTS

EXAMPLES = [flatten_document(document) for document in DOCUMENTS]


def quote_roles(example):
    return {role: example.text[child.start : child.end] for _, child, role in example.edges}


def test_swapped_spans_keep_their_labels(monkeypatch):
    monkeypatch.setattr(augmentation, "MINIMUM_POOL_SIZE", 2)
    augmenter, texts = Augmenter(EXAMPLES, load_ontology()), set()
    for seed in range(200):
        example = augmenter.augment_example(EXAMPLES[0], Random(seed))
        roles = quote_roles(example)
        assert f"被告人{roles['defendant']}盗走{roles['property']}，价值{roles['value']}。" in example.text
        assert roles["property"] in [item for _, item, _ in THEFTS]
        assert example.sections[-1].end == len(example.text)
        texts.add(example.text)
    assert len(texts) > 30


def test_replacement_across_a_label_boundary_is_skipped():
    start = EXAMPLES[0].text.index("某盗")
    assert replace_spans(EXAMPLES[0], [(start, start + 2, "错")]) == EXAMPLES[0]


@pytest.mark.parametrize("seed", range(10))
def test_long_example_is_cut_without_moving_a_label(seed, monkeypatch):
    monkeypatch.setattr(augmentation, "MAX_EXAMPLE_LENGTH", 12)
    example = limit_length(EXAMPLES[0], Random(seed))
    assert 0 < len(example.text) <= 24
    assert quote_roles(example).items() <= quote_roles(EXAMPLES[0]).items()
