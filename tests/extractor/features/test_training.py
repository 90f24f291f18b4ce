import numpy as np
import torch

from extractor.features import training
from extractor.features.charge_model import ChargeModel
from tests.kb.retrieval import cases
from tests.kb.retrieval.cases import make_case, make_party

CHARGES = {cases.BURGLARY: "盗窃罪", cases.DRUNK_DRIVING: "危险驾驶罪", cases.BRIBERY: "受贿罪"}


def test_example_has_neither_names_nor_the_charge():
    example = training.build_example(make_case(1, "欧阳明犯盗窃罪。" + cases.BURGLARY, make_party("欧阳明")))
    assert example.facts.startswith("某犯，。")
    assert example.charges == ["盗窃罪"]


def test_written_weights_predict_the_training_charges(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "FILTER_COUNT", 16)
    records = [make_case(1, facts, make_party(charge=charge)) for facts, charge in CHARGES.items()] * 5
    characters = np.unique([ord(character) for character in "".join(CHARGES)]).astype(np.uint32)
    embeddings = torch.randn(len(characters) + 1, 8, generator=torch.Generator().manual_seed(0))
    training.train_charge_model(records, tmp_path / "weights.safetensors", characters, embeddings, step_count=80)
    model = ChargeModel(tmp_path / "weights.safetensors")
    assert {facts: model.charges[model.score_charges(facts).argmax()] for facts in CHARGES} == CHARGES
