"""The extraction methods that `kb train --method` offers, and what each must provide."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from extractor.training.options import TrainingData, TrainingOptions
from ontology.errors import KnowledgeBaseError
from ontology.schema import Ontology
from ontology.trees import EventTrees

if TYPE_CHECKING:
    import torch

METHOD_MODULES = {"pajhee": "extractor.training.pajhee", "two-step": "extractor.divorce.labeller"}


class Predictor(Protocol):
    def predict(self, texts: Sequence[str], causes: Sequence[str | None]) -> list[EventTrees]:
        """Return each text's sections and trees. Nodes have offsets and `confidence`, and no `text`."""


class Method(Protocol):
    """A module with these two functions."""

    def train_model(self, data: TrainingData, options: TrainingOptions) -> None:
        """Train with `loop.run_training`, then write the weights and, with `config.write_header`, the header."""

    def load_predictor(self, directory: Path, ontology: Ontology, device: "torch.device") -> Predictor: ...


def import_method(name: str) -> Method:
    if name not in METHOD_MODULES:
        raise KnowledgeBaseError(f"method {name!r} is unknown. Use one of {', '.join(METHOD_MODULES)}.")
    return cast(Method, importlib.import_module(METHOD_MODULES[name]))
