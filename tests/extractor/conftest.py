import pytest
import torch

from extractor.model.config import SHIPPED_MODEL
from extractor.model.storage import load_pajhee
from ontology.schema import load_ontology


@pytest.fixture(scope="session")
def shipped_model():
    return load_pajhee(SHIPPED_MODEL, load_ontology(), torch.device("cpu"))
