"""Save and load PAJHEE models."""

from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers.initialization import no_init_weights

from extractor.model.config import WEIGHTS_FILE, ModelConfig, read_header, write_header
from extractor.model.pajhee import Pajhee
from ontology.errors import KnowledgeBaseError
from ontology.schema import Ontology

METHOD = "pajhee"


def write_weights(model: torch.nn.Module, directory: Path) -> None:
    weights = {name: (w.half() if w.is_floating_point() else w).cpu() for name, w in model.state_dict().items()}
    save_file(weights, directory / WEIGHTS_FILE)


def save_model(model: Pajhee, directory: Path) -> None:
    write_weights(model, directory)
    write_header(directory, METHOD, model.config.causes, model.config)


def read_config(directory: Path) -> ModelConfig:
    header = read_header(directory)
    if header.method != METHOD:
        raise KnowledgeBaseError(f"{directory}: the model's method is {header.method}. Name a {METHOD} model.")
    return msgspec.json.decode(header.settings, type=ModelConfig)


def read_weights(directory: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(directory / WEIGHTS_FILE)
    except (OSError, SafetensorError) as error:
        raise KnowledgeBaseError(
            f"{directory / WEIGHTS_FILE}: cannot read the weights ({error}). Copy or train the model again."
        ) from error


def load_pajhee(directory: Path, ontology: Ontology, device: torch.device) -> Pajhee:
    """Return the model in evaluation mode."""
    with no_init_weights():
        model = Pajhee(read_config(directory), ontology)
    model.load_state_dict(read_weights(directory))
    return model.to(device).eval()
