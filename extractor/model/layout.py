"""A text as the model reads it: one token for each visible character, in segments of bounded length."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from extractor.model.config import Vocabulary
from extractor.sentences import split_sentences

Indices = NDArray[np.int64]

MAX_SEGMENT_LENGTH = 250
_WIDE_PUNCTUATION = str.maketrans(",;:()?!", "，；：（）？！")
_HEADING = re.compile(
    "本院认为|判决如下|裁定如下|查明|指控|诉称|辩称|判决书|裁定书|公诉机关|起诉状|答辩状|庭审笔录|审理"
)


@cache
def normalize_character(character: str) -> str:
    """Fold width and case to one character. Return "" for whitespace and invisible characters."""
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cf"):
        return ""
    folded = unicodedata.normalize("NFKC", character).lower()
    return folded.translate(_WIDE_PUNCTUATION) if len(folded) == 1 else character


@dataclass(frozen=True)
class Layout:
    """A segment is a sentence, or a part of one longer than `MAX_SEGMENT_LENGTH`."""

    characters: str  # normalised
    offsets: Indices  # [characters] offset in the source text
    sentences: list[tuple[int, int]]  # spans in the source text
    segment_bounds: Indices  # [segments + 1] index into `characters`
    segment_sentences: Indices  # [segments] index into `sentences`

    @property
    def has_headings(self) -> bool:
        """False for a query or a lone sentence, which is read in full, as findings."""
        return bool(_HEADING.search(self.characters))


def create_layout(text: str) -> Layout:
    normalized = list(map(normalize_character, text))
    offsets = np.flatnonzero(np.fromiter(map(bool, normalized), bool, len(text)))
    characters, sentences = "".join(normalized), split_sentences(text)
    bounds, segment_sentences = [0], []
    for sentence_index, end in enumerate(np.searchsorted(offsets, [end for _, end in sentences]).tolist()):
        while bounds[-1] < end:
            bounds.append(_find_segment_end(characters, bounds[-1], end))
            segment_sentences.append(sentence_index)
    return Layout(characters, offsets, sentences, np.array(bounds), np.array(segment_sentences, dtype=np.int64))


def _find_segment_end(characters: str, start: int, sentence_end: int) -> int:
    limit = start + MAX_SEGMENT_LENGTH
    if sentence_end <= limit:
        return sentence_end
    for separator in "；，、":
        if (index := characters.rfind(separator, start + MAX_SEGMENT_LENGTH // 2, limit)) >= 0:
            return index + 1
    return limit


def encode_characters(characters: str, vocabulary: Vocabulary) -> Indices:
    ids, unknown = vocabulary.characters, vocabulary.unknown
    return np.fromiter(map(ids.get, characters, repeat(unknown)), np.int64, len(characters))


def normalize_text(text: str) -> str:
    return "".join(map(normalize_character, text))
