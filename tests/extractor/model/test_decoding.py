import numpy as np
import pytest
import torch

from extractor.model.candidates import CandidateExtractor, Spans
from extractor.model.decoding import Scores, Span, average_scores, decode_trees
from extractor.model.trigger_priors import apply_trigger_priors
from ontology.schema import load_ontology

TRIGGER, PARTY, ITEM = Span(10, 12, "Trigger"), Span(0, 2, "Party"), Span(14, 18, "Item")
VALUE, SHORT_ITEM, SURRENDER = Span(20, 24, "ItemAttribute"), Span(16, 18, "Item"), Span(30, 32, "Behavior")


def create_scores(edges, event_type="Larceny"):
    nodes = {span: 1.0 for parent, child, _ in edges for span in (parent, child)}
    return Scores([(0, 40)], np.ones((1, 1)), nodes, {(TRIGGER, event_type): 0.9}, edges)


def list_paths(nodes, prefix=""):
    paths = [f"{prefix}{node.role or node.type}@{node.start}" for node in nodes]
    return [
        *paths,
        *(p for path, node in zip(paths, nodes, strict=True) for p in list_paths(node.arguments, f"{path}/")),
    ]


def decode_paths(scores):
    trees = decode_trees(scores, (), load_ontology())
    return list_paths((*trees.events, *trees.mentions))


def test_better_of_two_overlapping_arguments_wins_and_has_its_children():
    edges = {(TRIGGER, ITEM, "property"): 0.9, (TRIGGER, SHORT_ITEM, "property"): 0.6, (ITEM, VALUE, "value"): 0.8}
    assert decode_paths(create_scores(edges)) == [
        "Larceny@10",
        "Larceny@10/property@14",
        "Larceny@10/property@14/value@20",
    ]


def test_role_that_the_ontology_forbids_is_dropped():
    assert decode_paths(create_scores({(TRIGGER, ITEM, "property"): 0.9}, "Arrest")) == ["Arrest@10"]


def test_party_without_an_event_roots_its_own_tree():
    edges = {(TRIGGER, PARTY, "defendant"): 0.2, (PARTY, SURRENDER, "afterCrime"): 0.9}
    assert decode_paths(create_scores(edges)) == ["Larceny@10", "Party@0", "Party@0/afterCrime@30"]


def test_ensemble_drops_an_edge_that_one_model_in_two_finds():
    first = create_scores({(TRIGGER, PARTY, "defendant"): 0.9, (TRIGGER, ITEM, "property"): 0.9})
    second = create_scores({(TRIGGER, PARTY, "defendant"): 0.7})
    assert decode_paths(average_scores([first, second])) == ["Larceny@10", "Larceny@10/defendant@0"]


def test_tags_that_minimise_the_loss_decode_to_the_nested_reference_spans():
    extractor, logits = CandidateExtractor(4, layer_count=2).eval(), torch.zeros(9, 2, 5, requires_grad=True)
    reference = Spans(*torch.tensor([[0, 4, 0], [1, 2, 1], [3, 3, 1], [5, 8, 0]]).T)
    extractor.compute_loss(logits.log_softmax(2), reference).backward()

    keys = extractor.decode((-20 * logits.grad).log_softmax(2), torch.zeros(9), limit=20)

    assert sorted(keys.tolist()) == extractor.pack_keys(reference).tolist()


@pytest.mark.parametrize(
    ("words", "probability", "is_kept"),
    [
        ("盗走", 0.7, True),
        ("溜走", 0.7, False),
        ("顺走", 0.98, True),
        ("盗走，犯盗窃罪", 0.4, True),
        ("盗走，犯诈骗罪", 0.4, False),
    ],
)
def test_trigger_threshold_depends_on_its_text_and_the_charges(words, probability, is_kept):
    edges = {(TRIGGER, PARTY, "defendant"): 0.7 * probability}
    scores = Scores([(0, 12)], np.ones((1, 1)), {TRIGGER: probability}, {(TRIGGER, "Larceny"): probability}, edges)
    adjusted = apply_trigger_priors(scores, "某" * 10 + words, {"Larceny": ("盗走",)}, load_ontology())
    assert decode_paths(adjusted) == (["Larceny@10", "Larceny@10/defendant@0"] if is_kept else [])


@pytest.mark.parametrize(("probability", "expected"), [(0.99, ["Item@14", "Item@14/value@20"]), (0.8, [])])
def test_certain_value_keeps_a_doubtful_host(probability, expected):
    scores = Scores([(0, 40)], np.ones((1, 1)), {ITEM: 0.3, VALUE: probability}, {}, {(ITEM, VALUE, "value"): 0.25})
    assert decode_paths(scores) == expected
