"""Charge prediction from facts: a linear model over n-grams and a convolutional model over characters.

The linear model weighs all of the text, and the convolutional one its most telling phrases. Their errors differ,
so the sum of their standardised scores ranks better than either.
"""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from extractor.features.ngrams import compute_tfidf, encode_code_points, find_indices

WEIGHTS_PATH = Path(__file__).with_name("charge_model.safetensors")
KERNEL_WIDTH = 3
MAXIMUM_CHARACTER_COUNT = 1500

Vector = NDArray[np.float32]


def encode_characters(text: str, characters: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Return the embedding rows of `text`, at least KERNEL_WIDTH of them. Row 0 pads, and a number is one `0`."""
    indices, is_known = find_indices(characters, encode_code_points(re.sub(r"[\d.]+", "0", text)))
    rows = indices[is_known] + 1
    return np.pad(rows, (0, max(0, KERNEL_WIDTH - len(rows))))


def standardize_scores(scores: Vector) -> Vector:
    return (scores - scores.mean()) / np.float32(scores.std() or 1)


class ChargeModel:
    """The weights that `extractor.features.training` writes. An int8 table has one scale for each row."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "np") as weights:
            self.charges: list[str] = json.loads(weights.metadata()["charges"])
            self._tensors = {name: weights.get_tensor(name) for name in weights.keys()}  # noqa: SIM118
        self.vocabulary: NDArray[np.uint32] = self._tensors["vocabulary"]
        self.idf: Vector = self._tensors["idf"]

    def get_rows(self, table: str, indices: NDArray[np.intp]) -> Vector:
        """Return the dequantised rows of "ngram_weights" [n-gram, charge] or "embeddings" [character, width]."""
        return self._tensors[table][indices] * self._tensors[f"{table}_scales"][indices, None]

    def score_charges(self, facts: str) -> Vector:
        """Return a standard score for each of `charges`; all 0 if `facts` has no known n-gram."""
        indices, values = compute_tfidf(facts, self.vocabulary, self.idf)
        if not len(indices):
            return np.zeros(len(self.charges), np.float32)
        linear_scores = values @ self.get_rows("ngram_weights", indices)
        rows = encode_characters(facts, self._tensors["characters"])[:MAXIMUM_CHARACTER_COUNT]
        embedded = self.get_rows("embeddings", rows)  # [character, width]
        window_count = len(rows) - KERNEL_WIDTH + 1
        windows = np.hstack([embedded[shift : shift + window_count] for shift in range(KERNEL_WIDTH)])
        pooled = ((windows @ self._tensors["filters"].T).max(axis=0) + self._tensors["filter_biases"]).clip(min=0)
        convolutional_scores = self._tensors["output_weights"] @ pooled + self._tensors["output_biases"]
        return standardize_scores(standardize_scores(linear_scores) + standardize_scores(convolutional_scores))


@cache
def load_charge_model() -> ChargeModel:
    return ChargeModel(WEIGHTS_PATH)
