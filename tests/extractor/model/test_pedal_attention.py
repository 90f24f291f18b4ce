from dataclasses import replace

import numpy as np
import pytest
import torch

from extractor.model.batch import create_batch, create_passages
from extractor.model.layout import create_layout
from extractor.model.parser import RELATIONS, Parse
from extractor.model.pedal_attention import PEDAL_LABELS, PedalAttention, Pedals, find_pedals


@pytest.mark.parametrize("seed", range(5))
def test_layer_equals_dense_equation_4(seed):
    torch.manual_seed(seed)
    layer, spans, counts = PedalAttention(12, 8, head_count=2), torch.randn(6, 12), torch.randint(1, 5, (6,))
    vectors, labels = torch.randn(int(counts.sum()), 12), torch.randint(len(PEDAL_LABELS), (int(counts.sum()),))
    source, target = torch.cartesian_prod(torch.arange(6), torch.arange(6)).T
    edge_index = Pedals(counts, labels, labels, labels).connect_pairs(source)

    actual, _ = layer(spans, target, vectors, labels, edge_index)

    for pair, (i, j) in enumerate(zip(source, target, strict=True)):
        neighbours, neighbour_labels = vectors.split(counts.tolist())[i], labels.split(counts.tolist())[i]
        query, keys, values = layer.query(spans[j]), layer.key(neighbours), layer.value(neighbour_labels)
        heads = [(keys[:, h] @ query[h] / 4**0.5).softmax(0) @ values[:, h] for h in (slice(0, 4), slice(4, 8))]
        torch.testing.assert_close(actual[pair], layer.output(torch.cat(heads)))


def test_pedals_are_external_neighbours_and_a_self_loop():
    # Two segments: 韩某 盗走 白色 手机, and 退赃 了.
    relations = [RELATIONS.index(name) for name in ("SBV", "HED", "ATT", "VOB", "HED", "RAD")]
    parse = Parse(*map(torch.tensor, ([0, 2, 4, 6, 8, 10], [2, 0, 4, 2, 0, 1], relations, [0] * 6)))
    text, segment = "韩某盗走白色手机退赃了", torch.tensor([0] * 8 + [1] * 3)

    # The second span starts inside a word.
    pedals = find_pedals(torch.tensor([2, 5, 8]), torch.tensor([3, 7, 9]), parse, segment)

    rows = zip(pedals.first, pedals.last, pedals.label, strict=True)
    assert pedals.counts.tolist() == [3, 2, 2]
    assert [(text[first : last + 1], PEDAL_LABELS[label]) for first, last, label in rows] == [
        *[("盗走", "self"), ("韩某", "SBV↓"), ("手机", "VOB↓")],
        *[("色手机", "self"), ("盗走", "VOB↑")],
        *[("退赃", "self"), ("了", "RAD↓")],
    ]


@torch.inference_mode()
def test_changing_the_parse_changes_the_output(shipped_model, monkeypatch):
    text = "2018年10月3日，被告人韩某在云栖路持刀捅刺被害人邵某，致邵某重伤二级。"
    batch = create_batch([create_layout(text)], shipped_model.config)
    passages = create_passages(batch, [np.array([0])], shipped_model.config, shipped_model.device)
    parse = shipped_model.parse_passages(shipped_model.encode_passages(passages), passages)

    def predict_roles(given_parse):
        monkeypatch.setattr(shipped_model, "parse_segments", lambda segments: given_parse)
        return shipped_model(passages, shipped_model.section_tagger(batch)[0], torch.tensor([0])).roles

    original, chain = predict_roles(parse), predict_roles(replace(parse, head=torch.arange(len(parse.head))))
    assert torch.equal(original, predict_roles(parse))
    assert not torch.equal(original, chain)
