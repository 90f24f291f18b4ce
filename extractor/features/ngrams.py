"""Hashed character n-grams."""

import numpy as np
from numpy.typing import NDArray

_FIRST_IDEOGRAPH, _LAST_IDEOGRAPH = 0x4E00, 0x9FFF
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def encode_code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), dtype="<u4")


def mark_ideographs(code_points: NDArray[np.unsignedinteger]) -> NDArray[np.bool]:
    """Return whether each of `code_points` is an ideograph. The placeholder 某 is none."""
    return (code_points >= _FIRST_IDEOGRAPH) & (code_points <= _LAST_IDEOGRAPH) & (code_points != ord("某"))


def hash_ngrams(text: str, length: int) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Return the hash and the offset of each run of `length` ideographs."""
    code_points = encode_code_points(text).astype(np.uint64)
    is_ideograph = mark_ideographs(code_points)
    packed, is_valid = code_points, is_ideograph
    for shift in range(1, length):
        packed = (packed[:-1] << np.uint64(16)) | code_points[shift:]
        is_valid = is_valid[:-1] & is_ideograph[shift:]
    return ((packed[is_valid] * _HASH_MULTIPLIER) >> np.uint64(32)).astype(np.uint32), np.flatnonzero(is_valid)


def count_ngrams(text: str) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Return the distinct hashes of the 1-, 2- and 3-grams of `text`, sorted, with their counts."""
    return np.unique(np.concatenate([hash_ngrams(text, length)[0] for length in (1, 2, 3)]), return_counts=True)


def find_indices(vocabulary: NDArray[np.uint32], keys: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.bool]]:
    """Return an index into the sorted `vocabulary` for each of `keys`, and whether the key is at that index."""
    indices = np.searchsorted(vocabulary, keys).clip(max=len(vocabulary) - 1)
    return indices, vocabulary[indices] == keys


def compute_tfidf(
    text: str, vocabulary: NDArray[np.uint32], idf: NDArray[np.float32]
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Return the indices and the values of the unit-length TF-IDF vector of `text`."""
    hashes, counts = count_ngrams(text)
    indices, is_known = find_indices(vocabulary, hashes)
    values = ((1 + np.log(counts[is_known])) * idf[indices[is_known]]).astype(np.float32)
    return indices[is_known], values / np.float32(np.linalg.norm(values) or 1)
