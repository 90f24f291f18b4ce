import torch

from extractor.model.config import SHIPPED_MODEL
from extractor.model.cues import count_cues, find_cues
from extractor.model.inference import score_layouts
from extractor.model.layout import create_layout
from extractor.model.storage import load_pajhee
from ontology.schema import load_ontology

CHARGES = [("盗窃罪",), ("诈骗罪", "合同诈骗罪"), ()]


def test_charges_are_flagged_by_context_at_every_character():
    cues = find_cues("裴某曾因犯盗窃罪入狱。其行为构成合同诈骗罪。裴某犯赌博罪，判处拘役。", CHARGES)
    convicted, concluded, mentioned = cues[0, :12].reshape(3, 4).tolist()
    assert convicted == [False, False, False, True]
    assert concluded == [False, True, False, False]
    assert mentioned == [True, False, False, True]
    assert (cues[:, :12] == cues[0, :12]).all()


def test_name_is_flagged_wherever_it_recurs():
    text = "被告人裴某甲与被害人岑某争吵，岑某推裴某乙，裴某甲还手。被告人"
    cues = find_cues(text, CHARGES)
    assert cues.shape == (len(text), count_cues(len(CHARGES)))
    assert [column.nonzero()[0].tolist() for column in cues[:, 12:].T] == [[3, 18, 22], [3, 22], [10, 15], [10]]


def test_shipped_model_reads_the_cues():
    model = load_pajhee(SHIPPED_MODEL, load_ontology(), torch.device("cpu"))
    layout = create_layout("被告人裴某拿走岑某的手机。裴某犯抢劫罪，判处有期徒刑三年。")
    [scores] = score_layouts(model, [layout], ["criminal"])
    model.cues = None
    assert score_layouts(model, [layout], ["criminal"])[0].nodes != scores.nodes
