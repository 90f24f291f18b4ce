"""Give a model the dictionary of `kb train --word-vectors`."""

import re
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from msgspec.structs import replace

from extractor.model.pajhee import Pajhee
from extractor.model.words import ID_BITS, WORD_LENGTHS, WORD_VECTOR_SIZE, WordFeatures
from ontology.errors import KnowledgeBaseError

MAX_WORD_COUNT = 250_000
_IDEOGRAPHS = re.compile("[\u4e00-\u9fff]+")


def add_word_vectors(model: Pajhee, path: Path) -> None:
    """Read `words`, most frequent first, their `rows`, and `vectors` from the NumPy archive `path`."""
    ids, rows_by_key = model.config.vocabulary.characters, dict[int, int]()
    try:
        with np.load(path) as archive:
            entries = list(zip(archive["words"].tolist(), archive["rows"].tolist(), strict=True))
            vectors = torch.tensor(archive["vectors"], dtype=torch.float32)
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise KnowledgeBaseError(
            f"{path}: cannot read the word vectors ({error}). Write the file with scripts/export_word_vectors.py."
        ) from error
    for word, row in entries:
        is_readable = len(word) in WORD_LENGTHS and _IDEOGRAPHS.fullmatch(word) and set(word) <= ids.keys()
        if is_readable and len(rows_by_key) < MAX_WORD_COUNT:
            key = sum(ids[character] << ID_BITS * index for index, character in enumerate(reversed(word)))
            rows_by_key.setdefault(key, row)
    if not rows_by_key:
        raise KnowledgeBaseError(f"{path}: no word consists of the model's characters. Give vectors of Chinese words.")
    keys, rows = torch.tensor(sorted(rows_by_key.items())).T
    words = WordFeatures(len(keys), len(vectors), model.encoder.config.hidden_size)
    words.keys[:], words.rows[:] = keys, rows
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0), dim=1)
    components = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, 1 - WORD_VECTOR_SIZE :]
    # The first column marks a word, whatever its meaning.
    words.vectors[:, 0], words.vectors[:, -components.size(1) :] = 0.5, 0.15 * components / components.std()
    model.words = words.to(model.device)
    model.config = replace(model.config, word_count=len(keys), word_vector_count=len(vectors))
