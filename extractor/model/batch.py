"""Documents as flat arrays, and the passages of them that the encoder reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from extractor.model.config import ModelConfig, Vocabulary
from extractor.model.cues import find_cues
from extractor.model.layout import Indices, Layout, encode_characters

PACKING_STEP = 8


@dataclass(frozen=True)
class Batch:
    """The characters and segments of several documents, end to end."""

    characters: str
    ids: Indices  # [characters]
    segment_bounds: Indices  # [segments + 1]
    segment_sentences: Indices  # [segments] rises through the batch
    document_bounds: Indices  # [documents + 1] index into the segments
    cues: NDArray[np.bool_]  # [characters, cues]


def create_batch(layouts: Sequence[Layout], config: ModelConfig) -> Batch:
    characters = "".join(layout.characters for layout in layouts)
    first_sentences = accumulate_counts([len(layout.sentences) for layout in layouts])
    return Batch(
        characters,
        encode_characters(characters, config.vocabulary),
        accumulate_counts(np.concatenate([np.diff(layout.segment_bounds) for layout in layouts])),
        np.concatenate([layout.segment_sentences + first_sentences[index] for index, layout in enumerate(layouts)]),
        accumulate_counts([len(layout.segment_sentences) for layout in layouts]),
        np.concatenate([find_cues(layout.characters, config.charges) for layout in layouts]),
    )


def accumulate_counts(counts: Sequence[int] | Indices) -> Indices:
    """Return 0 followed by the cumulative sums of `counts`."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def expand_bounds(starts: Indices, lengths: Indices) -> Indices:
    """Return the concatenation of each range(start, start + length)."""
    return np.arange(lengths.sum()) + np.repeat(starts - accumulate_counts(lengths)[:-1], lengths)


@dataclass(frozen=True)
class Passages:
    """Selected segments of a `Batch`, renumbered. An edge stays inside one passage."""

    batch_characters: Indices  # [characters] index into the batch
    batch_segments: Tensor  # [segments] index into the batch
    segment_counts: list[int]  # [passages]
    segment_texts: list[str]
    segment_first: Tensor  # [segments]
    segment_last: Tensor  # [segments]
    windows: Tensor  # [windows, window length] token ids
    window_positions: Tensor  # [characters] index into the flattened windows
    ids: Tensor  # [characters]
    cues: Tensor  # [characters, cues]
    segment: Tensor  # [characters]
    sentence: Tensor  # [characters]
    passage: Tensor  # [characters]
    commas: Tensor  # [characters] cumulative count
    semicolons: Tensor  # [characters] cumulative count


def create_passages(batch: Batch, passages: Sequence[Indices], config: ModelConfig, device: torch.device) -> Passages:
    """`passages` holds one non-empty array of segment indices for each passage."""
    segments = np.concatenate(passages)
    starts, ends = batch.segment_bounds[segments], batch.segment_bounds[segments + 1]
    lengths, segment_counts = ends - starts, [len(passage) for passage in passages]
    characters, bounds = expand_bounds(starts, lengths), accumulate_counts(lengths)
    ids, vocabulary = batch.ids[characters], config.vocabulary
    window_lengths = [
        window_length
        for passage_lengths in np.split(lengths, np.cumsum(segment_counts)[:-1])
        for window_length in pack_windows(passage_lengths.tolist(), config.window_length - 2)
    ]
    windows, positions = create_windows(ids, np.array(window_lengths), vocabulary)
    arrays = {
        "batch_segments": segments,
        "segment_first": bounds[:-1],
        "segment_last": bounds[1:] - 1,
        "windows": windows,
        "window_positions": positions,
        "ids": ids,
        "cues": batch.cues[characters],
        "segment": np.repeat(np.arange(len(segments)), lengths),
        "sentence": np.repeat(batch.segment_sentences[segments], lengths),
        "passage": np.repeat(np.repeat(np.arange(len(passages)), segment_counts), lengths),
        "commas": np.cumsum(ids == vocabulary.characters.get("，")),
        "semicolons": np.cumsum(ids == vocabulary.characters.get("；")),
    }
    return Passages(
        batch_characters=characters,
        segment_counts=segment_counts,
        segment_texts=[batch.characters[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)],
        **{name: torch.as_tensor(array, device=device) for name, array in arrays.items()},
    )


def pack_windows(segment_lengths: list[int], capacity: int) -> list[int]:
    """Join consecutive segments into windows of at most `capacity` characters; return the windows' lengths."""

    def pack_greedily(limit: int) -> list[int]:
        window_lengths = [segment_lengths[0]]
        for length in segment_lengths[1:]:
            if window_lengths[-1] + length > limit:
                window_lengths.append(0)
            window_lengths[-1] += length
        return window_lengths

    # A lower limit often needs less padding.
    packings = map(pack_greedily, range(capacity, capacity // 2, -PACKING_STEP))
    return min(packings, key=lambda window_lengths: len(window_lengths) * max(window_lengths))


def create_windows(ids: Indices, lengths: Indices, vocabulary: Vocabulary) -> tuple[Indices, Indices]:
    """Return the padded windows, with start and end tokens, and each id's index in the flattened windows."""
    rows = np.arange(len(lengths))
    windows = np.full((len(lengths), lengths.max() + 2), vocabulary.padding)
    positions = expand_bounds(rows * windows.shape[1] + 1, lengths)
    windows.flat[positions] = ids
    windows[:, 0], windows[rows, lengths + 1] = vocabulary.start, vocabulary.end
    return windows, positions
