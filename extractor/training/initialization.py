"""The model that training starts from: a new small encoder, a pretrained one, or an earlier `kb train` model."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from extractor.model.config import SHIPPED_MODEL, WEIGHTS_FILE, ModelConfig, Vocabulary, read_header
from extractor.model.layers import DROPOUT
from extractor.model.layout import normalize_character
from extractor.model.pajhee import Pajhee
from extractor.model.storage import read_config, read_weights
from extractor.training.options import TrainingData, TrainingOptions
from ontology.errors import KnowledgeBaseError

MINIMUM_CHARACTER_COUNT = 3
# Chinese BERT vocabularies lack these characters.
_SUBSTITUTES = str.maketrans("“”‘’—…", "「」『』-⋯")
_LABEL_FIELDS = ("event_types", "argument_types", "roles", "sections")
# These parameters have one row for each label, or the rows of their neighbours in such a layer.
_LABEL_PARAMETERS = re.compile(
    r"cues\.|candidates\.|association|type_embedding|span_encoder\.layer_embedding|triggers\.output|_roles\.output\.3"
)


def create_model(data: TrainingData, texts: Iterable[str], options: TrainingOptions) -> Pajhee:
    """`texts` gives a new vocabulary its characters."""
    name = options.encoder or str(SHIPPED_MODEL)
    labels = _list_labels(data)
    labels.update({"hierarchy": options.hierarchy, "pedal_attention": options.pedal_attention})
    if shape := re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", name):
        frequent = [character for character, count in _count_characters(texts) if count >= MINIMUM_CHARACTER_COUNT]
        vocabulary = Vocabulary({character: index for index, character in enumerate(frequent, 4)})
        encoder = _describe_encoder(int(shape[1]), int(shape[2]), len(frequent) + 4)
        model = _build_model(data, **labels, encoder=encoder, vocabulary=vocabulary, has_stem=True)
        if options.embeddings:
            project_embeddings(model, *_load_pretrained(options.embeddings, frequent))
        return model
    if is_trained_model(name):
        return _continue_model(Path(name), labels, data)
    pretrained, vocabulary = _load_pretrained(name, (character for character, _ in _count_characters(texts)))
    encoder = {key: value for key, value in pretrained.config.to_dict().items() if not key.startswith("_")}
    model = _build_model(
        data, **labels, encoder=encoder, vocabulary=vocabulary, window_length=384, relevance_threshold=0
    )
    model.encoder.load_state_dict(pretrained.state_dict())
    return model


def _build_model(data: TrainingData, **fields: Any) -> Pajhee:
    fields["charges"] = tuple(data.ontology.event_types[name].charges for name in fields["event_types"])
    return Pajhee(ModelConfig(**fields), data.ontology)


def _load_pretrained(name: str, alphabet: Iterable[str]) -> tuple[Any, Vocabulary]:
    """Return a transformers model, and its token id for each character in `alphabet`."""
    try:
        tokenizer, pretrained = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise KnowledgeBaseError(
            f"encoder {name}: cannot load it ({str(error).splitlines()[0]}). "
            "Name a transformers model, a directory that `kb train` wrote, or a size such as 6x256."
        ) from error
    characters = list(alphabet)
    pieces = tokenizer([character.translate(_SUBSTITUTES) for character in characters], add_special_tokens=False)
    vocabulary = Vocabulary(
        {character: ids[-1] for character, ids in zip(characters, pieces["input_ids"], strict=True) if ids},
        *(getattr(tokenizer, f"{kind}_token_id") for kind in ("pad", "unk", "cls", "sep")),
    )
    return pretrained, vocabulary


def is_trained_model(name: str) -> bool:
    try:
        return bool(read_header(Path(name))) and (Path(name) / WEIGHTS_FILE).exists()
    except KnowledgeBaseError:
        return False


def _continue_model(directory: Path, labels: dict[str, Any], data: TrainingData) -> Pajhee:
    """Load the model in `directory`. If it lacks a label, the layers that depend on the label set start anew."""
    old, weights = read_config(directory), read_weights(directory)
    fields = {name: getattr(old, name) for name in old.__struct_fields__}
    has_labels = all(set(labels[name]) <= set(fields[name]) for name in _LABEL_FIELDS)
    if has_labels and set(old.event_types) <= data.ontology.event_types.keys():
        labels = labels | {name: fields[name] for name in _LABEL_FIELDS}
    model = _build_model(data, **(fields | labels))
    if any(labels[name] != fields[name] for name in _LABEL_FIELDS):
        shapes = {name: weight.shape for name, weight in model.state_dict().items()}
        weights = {n: w for n, w in weights.items() if w.shape == shapes[n] and not _LABEL_PARAMETERS.search(n)}
    model.load_state_dict(weights, strict=False)
    return model


def _list_labels(data: TrainingData) -> dict[str, Any]:
    ontology = data.ontology
    event_types = [name for name, event in ontology.event_types.items() if event.cause in data.causes]
    parent_types = [*event_types]
    if any(ontology.causes[cause].has_child_arguments for cause in data.causes):
        parent_types += ontology.argument_types
    roles = sorted({role for parent_type in parent_types for role in ontology.get_roles(parent_type)})
    return {
        "causes": data.causes,
        "sections": tuple(ontology.sections),
        "event_types": tuple(sorted(event_types)),
        "argument_types": tuple(sorted({ontology.roles[role].argument_type for role in roles})),
        "roles": tuple(roles),
    }


def _count_characters(texts: Iterable[str]) -> list[tuple[str, int]]:
    raw: Counter[str] = Counter()
    for text in texts:
        raw.update(text)
    counts: Counter[str] = Counter()
    for character, count in raw.items():
        counts[normalize_character(character)] += count
    return sorted(item for item in counts.items() if item[0])


def _describe_encoder(layer_count: int, width: int, vocabulary_size: int) -> dict[str, Any]:
    """Return a ModernBERT configuration: its rotary positions learn local patterns from little text."""
    if width % 32:
        raise KnowledgeBaseError(f"encoder {layer_count}x{width}: the width must be a multiple of 32. Try 6x256.")
    return {
        "model_type": "modernbert",
        "vocab_size": vocabulary_size,
        "hidden_size": width,
        "intermediate_size": width * 5 // 2,
        "num_hidden_layers": layer_count,
        "num_attention_heads": max(width // 64, 1),
        "embedding_dropout": DROPOUT,
        "mlp_dropout": DROPOUT,
        "max_position_embeddings": 512,
        "global_attn_every_n_layers": 1,
        "global_rope_theta": 1000.0,
        **{f"{kind}_token_id": index for kind, index in (("pad", 0), ("bos", 2), ("cls", 2), ("eos", 3), ("sep", 3))},
    }


@torch.no_grad()
def project_embeddings(model: Pajhee, encoder: Any, vocabulary: Vocabulary) -> None:
    """Start the model's character embeddings from the principal components of those of `encoder`."""
    ids = model.config.vocabulary.characters
    rows = [vocabulary.characters.get(character, vocabulary.unknown) for character in ids]
    vectors = encoder.get_input_embeddings().weight[rows].cpu()
    vectors = vectors - vectors.mean(0)
    components = torch.linalg.eigh(vectors.T @ vectors).eigenvectors
    for embedding, deviation in ((model.encoder.get_input_embeddings(), 0.1), (model.section_tagger.embedding, 0.2)):
        projected = vectors @ components[:, -embedding.embedding_dim :]
        embedding.weight[list(ids.values()), : projected.size(1)] = (projected * deviation / projected.std()).to(
            model.device
        )
