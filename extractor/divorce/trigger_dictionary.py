"""Li et al.'s trigger dictionary, collected from the training labels."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# A word is kept if at least this share of its occurrences are triggers. The second labelling rejects the others.
MINIMUM_PRECISION = 0.03


class Chunk(NamedTuple):
    """A labelled span of one segment."""

    start: int
    end: int
    label: str


class TriggerDictionary:
    def __init__(self, event_types: Mapping[str, str]) -> None:
        """`event_types` maps each word to its most frequent event type."""
        self.event_types = dict(event_types)
        words = sorted(event_types, key=lambda word: (-len(word), word))
        self._pattern = re.compile("|".join(map(re.escape, words)) or "(?!)")

    def find_candidates(self, text: str) -> list[Chunk]:
        """Return the leftmost longest matches, labelled with their event type."""
        return [Chunk(*match.span(), self.event_types[match[0]]) for match in self._pattern.finditer(text)]


def collect_dictionary(segments: Sequence[tuple[str, Iterable[Chunk]]]) -> TriggerDictionary:
    """`segments` pairs each text with its labelled triggers."""
    counts = Counter((text[start:end], label) for text, triggers in segments for start, end, label in triggers)
    word_counts = Counter(word for word, _ in counts.elements())
    corpus = "\n".join(text for text, _ in segments)
    return TriggerDictionary(
        {
            word: label
            for word, label in reversed([key for key, _ in counts.most_common()])
            if word_counts[word] >= MINIMUM_PRECISION * corpus.count(word)
        }
    )
