"""The extraction methods that `kb train --method` offers, and what each must provide."""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from extractor.model.config import read_header
from extractor.training.options import TrainingData, TrainingOptions
from ontology.errors import KnowledgeBaseError
from ontology.schema import Ontology
from ontology.trees import EventTrees

if TYPE_CHECKING:
    import torch


class MethodModules(NamedTuple):
    """The names of the modules with a method's `train_model` and `load_predictor`."""

    training: str
    prediction: str


METHOD_MODULES = {
    "pajhee": MethodModules("extractor.training.pajhee", "extractor.model.predictor"),
    "two-step": MethodModules("extractor.divorce.labeller", "extractor.divorce.labeller"),
}


class Predictor(Protocol):
    def predict(self, texts: Sequence[str], causes: Sequence[str | None]) -> list[EventTrees]:
        """Return each text's sections and trees. Nodes have offsets and `confidence`, and no `text`."""


def import_trainer(method: str) -> Callable[[TrainingData, TrainingOptions], None]:
    """Return the function that trains with `loop.run_training`, then writes the weights and `config.write_header`."""
    return importlib.import_module(_get_modules(method).training).train_model


def load_predictor(directory: Path, ontology: Ontology, device: "torch.device") -> Predictor:
    module = importlib.import_module(_get_modules(read_header(directory).method).prediction)
    return module.load_predictor(directory, ontology, device)


def _get_modules(method: str) -> MethodModules:
    if method not in METHOD_MODULES:
        raise KnowledgeBaseError(f"method {method!r} is unknown. Use one of {', '.join(METHOD_MODULES)}.")
    return METHOD_MODULES[method]
