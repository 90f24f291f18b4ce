import json

import pytest
import torch
from ltp_core.models.utils.instantiate import instantiate
from transformers import BertTokenizer

from extractor.model.ltp_checkpoint import LtpParser
from extractor.model.parser import RELATIONS
from extractor.pipeline import Extractor
from extractor.training.treebank import ParsedSentence, create_parser_batch
from ontology.errors import KnowledgeBaseError
from ontology.record import Document
from ontology.trees import iter_nodes
from scripts.build_treebank import Word, convert_tree

TEXT = "　被告人𠮷某 在云栖路\ue000盗走邵某的 iPhone手机，价值 2300 元。"


def create_target(name, **arguments):
    return {"_ltp_target_": f"ltp_core.models.{name}", **arguments}


@pytest.fixture
def checkpoint(tmp_path):
    """An untrained checkpoint in the layout of LTP/small."""
    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"被告人某在路盗走的手机，。", "iphone"]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    processors = {"cws": "TokenOnly", "pos": "WordsOnly", "dep": "WordsWithHead"}
    token_head = create_target("components.token.MLPTokenClassifier", input_size=8, num_labels=2)
    graph_head = create_target("components.graph.BiaffineClassifier", input_size=8, num_labels=2, arc_hidden_size=4)
    model = create_target(
        "ltp_model.LTPModule",
        backbone=create_target("utils.load_transformers", config={"model_type": "bert", "vocab_size": 20, **sizes}),
        processor={task: create_target(f"processor.{name}") for task, name in processors.items()},
        heads={"cws": token_head, "pos": token_head, "dep": graph_head},
    )
    vocabularies = {"cws": ["B-W", "I-W"], "pos": ["n", "v"], "dep": ["SBV", "VOB"]}
    (tmp_path / "config.json").write_text(json.dumps({"nerual": True, "model": model, "vocabs": vocabularies}))
    torch.save(instantiate(model).state_dict(), tmp_path / "pytorch_model.bin")
    return tmp_path


def test_checkpoint_words_start_at_each_segment(checkpoint):
    segments = ["\ue000被告人𠮷某盗走iphone。", "\ue000", "在路，" * 80]

    parse = LtpParser(str(checkpoint), torch.device("cpu"))(segments)

    assert {0, len(segments[0]), len(segments[0]) + 1} <= set(parse.first.tolist())
    assert parse.first.max() < sum(map(len, segments))
    assert (parse.head == 0).sum() >= len(segments)


def test_extraction_with_a_checkpoint_keeps_offsets_and_prints_nothing(checkpoint, capsys):
    text = "被告人韩某从住处出发，" + "后又沿青岚镇察看店铺，" * 60 + TEXT
    [record] = Extractor(parser=str(checkpoint)).extract([Document(id="1", source="", text=text)])

    assert [event.text for event in record.events] == ["盗走"]
    assert all(text[node.start : node.end] == node.text for node in iter_nodes(record.events))
    assert capsys.readouterr().out == ""


def test_checkpoint_without_a_head_is_refused(checkpoint):
    torch.save({}, checkpoint / "pytorch_model.bin")
    with pytest.raises(KnowledgeBaseError, match="no weights for"):
        LtpParser(str(checkpoint), torch.device("cpu"))


def test_checkpoint_that_calls_other_code_is_refused(checkpoint):
    (checkpoint / "config.json").write_text(json.dumps({"model": {"_ltp_target_": "builtins.print"}, "vocabs": {}}))
    with pytest.raises(KnowledgeBaseError, match="not one of LTP's models"):
        LtpParser(str(checkpoint), torch.device("cpu"))


@torch.inference_mode()
def test_default_parser_finds_subject_and_object(shipped_model):
    text = "被告人盗走手机。"
    passages, _ = create_parser_batch(shipped_model, [ParsedSentence((text,), (0,), (0,), (0,))])

    parse = shipped_model.parse_passages(shipped_model.encode_passages(passages), passages)

    words = [text[first : last + 1] for first, last in zip(parse.first, parse.find_last(len(text)), strict=True)]
    assert words == ["被告人", "盗走", "手机", "。"]
    assert parse.head.tolist() == [2, 0, 2, 2]
    assert [RELATIONS[index] for index in parse.relation] == ["SBV", "HED", "VOB", "WP"]


def test_conversion_makes_prepositions_localisers_and_first_conjuncts_heads():
    rows = [
        *[("韩某", "NR", 2, "conj"), ("和", "CC", 2, "cc"), ("鲁某", "NR", 6, "nsubj"), ("在", "P", 4, "case")],
        *[("超市", "NN", 6, "nmod:prep"), ("内", "LC", 4, "case"), ("行窃", "VV", -1, "ROOT")],
    ]
    assert [(word.head, word.relation) for word in convert_tree([Word(*row) for row in rows])] == [
        *[(6, "SBV"), (2, "LAD"), (0, "COO"), (6, "ADV"), (5, "ATT"), (3, "POB"), (-1, "HED")]
    ]
