"""BM25 over character bigrams: how much of a query's wording a judgment's full text has.

The document frequencies are shipped, so a score depends on the two texts alone.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from extractor.features.ngrams import hash_ngrams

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
    def __init__(self, facts: str) -> None:
        buckets, counts = np.unique(_hash_bigrams(facts), return_counts=True)
        self._weights = np.concatenate([[0.0], counts * _load_idf_table()[buckets]])
        # Each bucket's index in the weights. Index 0 takes the bigrams that the query lacks.
        self._indices = np.zeros(1 << BUCKET_BITS, np.uint16)
        self._indices[buckets] = np.arange(1, len(buckets) + 1)

    def score_text(self, text: str) -> float:
        buckets = _hash_bigrams(text)
        counts = np.bincount(self._indices[buckets], minlength=len(self._weights))
        saturation = K1 * (1 - B + B * len(buckets) / AVERAGE_BIGRAM_COUNT)
        return float(self._weights @ (counts / (counts + saturation)))
