"""A model directory's configuration. Reading it imports no torch."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ontology.errors import KnowledgeBaseError
from ontology.schema import Ontology, load_ontology

SHIPPED_MODEL = Path(__file__).parent.parent / "weights"
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"


class Vocabulary(Struct, frozen=True):
    """The token id of each normalised character, and of the special tokens."""

    characters: dict[str, int]
    padding: int = 0
    unknown: int = 1
    start: int = 2
    end: int = 3


class ModelConfig(Struct, frozen=True, kw_only=True):
    """The label lists are copied from the ontology at training time, so that a weight's index keeps its meaning."""

    causes: tuple[str, ...]
    sections: tuple[str, ...]
    event_types: tuple[str, ...]
    argument_types: tuple[str, ...]
    roles: tuple[str, ...]
    encoder: dict[str, Any]
    vocabulary: Vocabulary
    # Adds a convolution over the embeddings, with which a new encoder learns words from little text.
    has_stem: bool = False
    # The charges of each event type, for `find_cues`. A model without them reads no cues.
    charges: tuple[tuple[str, ...], ...] = ()
    # The size of the dictionary of `WordFeatures`, or 0 without one.
    word_count: int = 0
    word_vector_count: int = 0
    # The texts of each event type's triggers in the training labels.
    trigger_texts: dict[str, tuple[str, ...]] = {}
    window_length: int = 256
    # Training reads each sentence whose probability of holding a span is at least this. At 0 it reads all.
    relevance_threshold: float = 0.02
    # Divides the log-odds of each confidence.
    temperature: float = 1
    hierarchy: bool = True
    pedal_attention: bool = True


class ModelHeader(Struct, frozen=True, kw_only=True):
    """The part of `config.json` that every training method writes."""

    method: str
    version: str
    causes: tuple[str, ...]
    settings: msgspec.Raw


def read_header(directory: Path) -> ModelHeader:
    try:
        return msgspec.json.decode((directory / CONFIG_FILE).read_bytes(), type=ModelHeader)
    except (OSError, msgspec.DecodeError) as error:
        raise KnowledgeBaseError(
            f"{directory}: not a model directory ({error}). Name a directory that `kb train` wrote."
        ) from error


def write_header(directory: Path, method: str, causes: tuple[str, ...], settings: Struct) -> None:
    """Write `config.json`. The version is a hash of `settings` and of the weights already in `directory`."""
    encoded = msgspec.json.encode(settings)
    version = hashlib.sha256(encoded + (directory / WEIGHTS_FILE).read_bytes()).hexdigest()[:12]
    header = ModelHeader(method=method, version=version, causes=causes, settings=msgspec.Raw(encoded))
    (directory / CONFIG_FILE).write_bytes(msgspec.json.encode(header) + b"\n")


def load_model_ontology(directory: Path | None) -> Ontology:
    """Return the ontology, with the Turtle files that `kb train --ontology` stored in the model's `directory`."""
    return load_ontology(*sorted(Path(directory or SHIPPED_MODEL).glob("*.ttl")))
