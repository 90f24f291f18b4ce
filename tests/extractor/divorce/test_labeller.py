from pathlib import Path

import pytest
import torch

from extractor.divorce import labeller
from extractor.divorce.trigger_dictionary import Chunk, collect_dictionary
from extractor.training.labels import LabelledDocument, read_labels
from extractor.training.options import TrainingData, TrainingOptions
from extractor.training.runs import cross_validate, train_directory
from ontology.errors import KnowledgeBaseError
from ontology.schema import load_ontology

LENDING = Path(__file__).parents[3] / "examples" / "lending"


def test_divorce_roles_map_to_twelve_transition_labels():
    ontology = load_ontology()
    roles = {role for event in ontology.event_types.values() if event.cause == "divorce" for role in event.roles}
    assert len({labeller.get_transition_label(role, ontology) for role in roles}) == 12


def test_dictionary_takes_the_longest_word_and_drops_rare_triggers():
    dictionary = collect_dictionary(
        [
            ("登记结婚", [Chunk(0, 4, "Marry")]),
            ("结婚", [Chunk(0, 2, "Marry")]),
            ("打" + "打工" * 50, [Chunk(0, 1, "DomesticViolence")]),
        ]
    )
    assert dictionary.find_candidates("打工时登记结婚") == [Chunk(3, 7, "Marry")]


def test_learns_a_cause_and_predicts_independently_of_the_batch(tmp_path):
    ontology = load_ontology(LENDING / "lending.ttl")
    training, dev = (read_labels([LENDING / name], {}, ontology) for name in ("train", "dev"))
    options = TrainingOptions(
        output_directory=tmp_path, method="two-step", epochs=8, batch_characters=800, device="cpu"
    )
    card = train_directory(TrainingData(training, [], ontology, dev), options)
    assert card["dev"]["lending"]["document level"]["chunks"]["f1"] > 80

    predictor = labeller.load_predictor(tmp_path, ontology, torch.device("cpu"))
    together = predictor.predict(
        [dev[0].text, dev[1].text, "", "无关的文字。"], ["lending", None, "lending", "lending"]
    )
    assert together[0] == predictor.predict([dev[0].text], ["lending"])[0]
    assert [bool(trees.events) for trees in together] == [True, False, False, False]


def test_refuses_child_arguments(tmp_path):
    data = TrainingData([LabelledDocument(id="a", cause="criminal")], [], load_ontology())
    with pytest.raises(KnowledgeBaseError, match="child arguments of criminal"):
        labeller.train_model(data, TrainingOptions(output_directory=tmp_path))


def test_cross_validation_scores_each_trigger_once(tmp_path):
    ontology = load_ontology(LENDING / "lending.ttl")
    documents = read_labels([LENDING / "dev"], {}, ontology)
    options = TrainingOptions(output_directory=tmp_path, method="two-step", epochs=1, device="cpu")
    tables = cross_validate(TrainingData(documents, [], ontology), 2, options)["lending"].summarize()
    assert tables["document level"]["trigger classification"]["count"] == sum(len(d.events) for d in documents)
