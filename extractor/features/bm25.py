"""BM25 over character bigrams: how much of a query's wording a judgment's full text has.

The document frequencies are shipped, so a score depends on the two texts alone.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from extractor.features.ngrams import encode_code_points, hash_ngrams, mark_ideographs

IDF_PATH = Path(__file__).with_name("bigram_idf.safetensors")
BUCKET_BITS = 19
# The stored value for an IDF of 1.
IDF_SCALE = 16
K1, B = 1.5, 0.75
AVERAGE_BIGRAM_COUNT = 5000
MAXIMUM_TEXT_LENGTH = 100_000


def _hash_bigrams(text: str) -> NDArray[np.uint32]:
    return hash_ngrams(text[:MAXIMUM_TEXT_LENGTH], 2)[0] >> np.uint32(32 - BUCKET_BITS)


def compute_idf_table(texts: Iterable[str]) -> NDArray[np.uint8]:
    """Return the IDF in `texts` of each hash bucket, times IDF_SCALE."""
    counts, text_count = np.zeros(1 << BUCKET_BITS), 0
    for text in texts:
        # An index that repeats is incremented once.
        counts[_hash_bigrams(text)] += 1
        text_count += 1
    return np.round(IDF_SCALE * np.log((text_count + 1) / (counts + 0.5))).clip(1, 255).astype(np.uint8)


@cache
def _load_idf_table() -> NDArray[np.uint8]:
    return load_file(IDF_PATH)["idf"]


def get_highest_idf(text: str) -> float:
    """Return the IDF of the rarest bigram of `text`, or 0 if it has none."""
    return float(_load_idf_table()[_hash_bigrams(text)].max(initial=0)) / IDF_SCALE


class Bm25Query:
    """The bigrams of `facts`. A text is scored through two lookup tables, which is faster than hashing it."""

    def __init__(self, facts: str) -> None:
        hashes, offsets = hash_ngrams(facts, 2)
        hashes, first_indices, counts = np.unique(hashes, return_index=True, return_counts=True)
        self._weights = (1 + np.log(counts)) * _load_idf_table()[hashes >> np.uint32(32 - BUCKET_BITS)]
        code_points, starts = encode_code_points(facts), offsets[first_indices]
        lefts, rights = code_points[starts], code_points[starts + 1]
        characters = np.flatnonzero(np.bincount(np.concatenate([lefts, rights])))
        # In both tables, 0 is no ideograph or no bigram, 1 is one that the query lacks, and the query's start at 2.
        self._character_indices = mark_ideographs(np.arange(1 << 16, dtype=np.uint32)).astype(np.int32)
        self._character_indices[characters] = np.arange(2, len(characters) + 2)
        self._bigram_indices = np.zeros((len(characters) + 2,) * 2, np.uint16)
        self._bigram_indices[1:, 1:] = 1
        rows, columns = self._character_indices[lefts], self._character_indices[rights]
        self._bigram_indices[rows, columns] = np.arange(2, len(hashes) + 2)

    def score_text(self, text: str) -> float:
        characters = self._character_indices.take(encode_code_points(text[:MAXIMUM_TEXT_LENGTH]), mode="clip")
        bigrams = self._bigram_indices.take(characters[:-1] * len(self._bigram_indices) + characters[1:])
        counts = np.bincount(bigrams, minlength=len(self._weights) + 2)
        saturation = K1 * (1 - B + B * (len(bigrams) - counts[0]) / AVERAGE_BIGRAM_COUNT)
        return float(self._weights @ (counts[2:] / (counts[2:] + saturation)))
