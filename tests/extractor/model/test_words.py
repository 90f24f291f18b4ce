import numpy as np
import pytest
import torch

from extractor.model.config import SHIPPED_MODEL
from extractor.model.layout import encode_characters
from extractor.model.storage import load_pajhee, read_weights, save_model
from extractor.model.words import WORD_VECTOR_SIZE
from extractor.training.initialization import create_model
from extractor.training.options import TrainingData, TrainingOptions
from extractor.training.word_vectors import add_word_vectors
from ontology.errors import KnowledgeBaseError
from ontology.schema import load_ontology
from tests.extractor.training.samples import DOCUMENTS

TEXT = "盗走电动车和手机"


@pytest.fixture
def small_model(tmp_path):
    options = TrainingOptions(output_directory=tmp_path, encoder="1x32")
    return create_model(TrainingData(DOCUMENTS, [], load_ontology()), [TEXT] * 3, options)


def test_saved_model_gives_each_character_the_words_around_it(small_model, tmp_path):
    words = ["手机", "电动车", "和", "项链", "电动"]
    np.savez(tmp_path / "words.npz", words=words, rows=range(5), vectors=np.random.default_rng(0).random((5, 8)))
    add_word_vectors(small_model, tmp_path / "words.npz")
    save_model(small_model, tmp_path)
    model = load_pajhee(tmp_path, load_ontology(), torch.device("cpu"))
    model.words.projection = torch.nn.Identity()

    features = model.words(torch.tensor(encode_characters(TEXT, model.config.vocabulary))[None])[0]

    # The channels: start and end of a two-character word; start, end and middle of a longer one.
    channels = features.unflatten(1, (5, WORD_VECTOR_SIZE)).any(2).T.tolist()
    marked = ["".join(c for c, is_marked in zip(TEXT, channel, strict=True) if is_marked) for channel in channels]
    assert marked == ["电手", "动机", "电", "车", "动"]


def test_unreadable_word_vectors_are_explained(small_model, tmp_path):
    (tmp_path / "words.npz").write_text("手机 0.1 0.2", encoding="utf-8")
    with pytest.raises(KnowledgeBaseError, match=r"words\.npz: cannot read the word vectors"):
        add_word_vectors(small_model, tmp_path / "words.npz")


def test_training_on_one_cause_keeps_the_shipped_label_layers(tmp_path):
    data = TrainingData(DOCUMENTS, [], load_ontology())
    model = create_model(data, [], TrainingOptions(output_directory=tmp_path))
    assert model.config.causes == ("criminal",)
    assert torch.equal(model.candidates.head.weight, read_weights(SHIPPED_MODEL)["candidates.head.weight"].float())
