import json

import msgspec
import pytest
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from extractor.training import silver
from tests.extractor.training.samples import DOCUMENTS, create_theft

TREE = "1\t韩某\t_\t_\tnh\t_\t2\tSBV\t_\t_\n2\t盗走\t_\t_\tv\t_\t0\tHED\t_\t_\n\n"


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(DOCUMENTS))
    return path


def test_new_model_learns_its_labels(labels, tmp_path, run_kb):
    (tmp_path / "trees.conllu").write_text(TREE * 3, encoding="utf-8")
    options = [
        "--encoder",
        "1x32",
        "--epochs",
        "130",
        "--batch-characters",
        "150",
        "--learning-rate",
        "6e-3",
        "--no-augment",
    ]

    result = run_kb("train", labels, *options, "--treebank", tmp_path / "trees.conllu", "--out", tmp_path / "model")

    assert result.exit_code == 0, result.stderr
    tables = json.loads(run_kb("evaluate", labels, "--model", tmp_path / "model", "--json").stdout)["criminal"]
    assert {row["f1"] for row in tables["document level"].values()} == {100}
    assert {path.name for path in (tmp_path / "model").iterdir()} == {"card.json", "config.json", "model.safetensors"}
    assert str(tmp_path) not in (tmp_path / "model/card.json").read_text(encoding="utf-8")


def test_teacher_labels_unlabelled_text_but_not_dev(labels, tmp_path, run_kb, monkeypatch):
    monkeypatch.setattr(silver, "SILVER_PER_GOLD", 1)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(DOCUMENTS[0].text))]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(tmp_path / "bert")
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertForMaskedLM(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(tmp_path / "bert")
    dev, unlabelled = create_theft("温某", "钱包", 300), create_theft("柳某", "手表", 700)
    (tmp_path / "dev.jsonl").write_bytes(msgspec.json.encode(dev))
    rows = [json.dumps({"id": document.id, "text": document.text}) for document in (dev, unlabelled)]
    (tmp_path / "corpus.jsonl").write_text("\n".join(rows))
    common = [labels, "--corpus", tmp_path / "corpus.jsonl", "--dev", tmp_path / "dev.jsonl"]
    common += ["--epochs", "1", "--batch-characters", "100"]

    teacher = run_kb(
        "train", *common, "--encoder", tmp_path / "bert", "--adapt-steps", 2, "--out", tmp_path / "teacher"
    )
    options = ["--encoder", "1x32", "--distil-steps", "2", "--no-hierarchy", "--no-pedal-attention"]
    student = run_kb("train", *common, *options, "--teacher", tmp_path / "teacher", "--out", tmp_path / "student")

    assert (teacher.exit_code, student.exit_code) == (0, 0), teacher.stderr + student.stderr
    identifiers = [json.loads(line)["id"] for line in (tmp_path / "student/silver.jsonl").read_bytes().splitlines()]
    assert identifiers == ["柳某", *(f"recombined-criminal-{number}" for number in range(3))]
    assert json.loads((tmp_path / "student/config.json").read_bytes())["settings"]["pedal_attention"] is False


def test_cross_validation_scores_each_document_once(labels, run_kb):
    result = run_kb("evaluate", labels, "--folds", 2, "--encoder", "1x32", "--epochs", 1, "--json")
    assert json.loads(result.stdout)["criminal"]["triggers by type"]["Larceny"]["count"] == len(DOCUMENTS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"defendant"', '"guarantor"', "Larceny takes no role guarantor"),
        ('"Larceny"', '"Arson"', "type Arson is unknown"),
        ('"text"', '"body"', "no text"),
        ('"events":[', '"events":{', "labels.jsonl:1: not a labelled document"),
    ],
)
def test_bad_labels_give_one_line(labels, tmp_path, run_kb, old, new, message):
    labels.write_text(labels.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    result = run_kb("train", labels, "--out", tmp_path / "model")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


def test_attention_weights_of_each_edge_and_type_sum_to_one(run_kb):
    text = "2019年9月14日，被告人韩某在云栖路持木棍殴打被害人邵某，致邵某轻伤二级。"
    attention = json.loads(run_kb("attention", "--text", text, "--json").stdout)

    [event] = attention["events"]
    assert next(iter(event["arguments"])) == "IntentionalInjury"
    assert ("殴打", "木棍") in [(text[slice(*e["parent"])], text[slice(*e["child"])]) for e in attention["edges"]]
    for spans in (*event["arguments"].values(), *(edge["pedals"] for edge in attention["edges"])):
        assert sum(span["weight"] for span in spans) == pytest.approx(1, abs=0.02)
    assert "殴打 → 木棍 (tool)" in run_kb("attention", "--text", text).stdout
