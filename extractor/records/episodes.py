"""The property crimes of a judgment in text order, each with its participants and its passage."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from extractor.records.layout import Layout
from extractor.records.linking import PartyLinker
from extractor.records.stated_amounts import UNSUCCESSFUL
from ontology.trees import Node

_STORY_OPENING = re.compile("（?[0-9一二三四五六七八九十]{1,3}[、.）]|(?!.{0,30}(?:鉴定|认证|估价)).{0,24}[0-9同]月")
_OWN_CRIME = re.compile("单独|独自|参与|共计")
_NEXT_CRIME = re.compile("单独|独自|伙同|参与|又|[0-9]月|[次同当0-9]日")


class Episode(NamedTuple):
    """One property crime, with the defendants who took part."""

    start: int
    kind: str
    names: set[str]
    is_attempt: bool
    victims: frozenset[str]


class EpisodeIndex:
    """One episode for each of `events`, (event, offence kind) pairs in text order. `starts` are their offsets."""

    def __init__(self, layout: Layout, linker: PartyLinker, events: Sequence[tuple[Node, str]]) -> None:
        self._layout = layout
        self._story_starts = [sentence.start for sentence in layout.sentences if _STORY_OPENING.match(sentence.text)]
        self.episodes: list[Episode] = []
        for event, kind in events:
            names = {name for node in event.get_arguments("defendant") for name in linker.get_names(node)}
            names |= self._find_participants(event.start, linker)
            victims = frozenset(layout.text[node.start : node.end] for node in event.get_arguments("victim"))
            self.episodes.append(Episode(event.start, kind, names, self._is_attempt(event), victims))
        self.starts = [episode.start for episode in self.episodes]

    def _find_participants(self, offset: int, linker: PartyLinker) -> set[str]:
        """Return the defendants in the narrative up to the trigger at `offset`: a lookout is not its subject."""
        text, story = self._layout.text, self.get_story(offset)
        previous = self.episodes[-1] if self.episodes else None
        start = self._story_starts[story - 1] if story else self._layout.get_sentence(offset).start
        start = max(start, previous.start if previous else 0, text.rfind("；", start, offset))
        clause_start = max(start, *(text.rfind(mark, start, offset) for mark in "，。"))
        if _OWN_CRIME.search(text, clause_start, offset) and (names := linker.find_defendants(clause_start, offset)):
            return names
        names = linker.find_defendants(start, offset)
        if previous and start == previous.start and not _NEXT_CRIME.search(text, start, offset):
            return names | previous.names
        return names

    def _is_attempt(self, event: Node) -> bool:
        if any(UNSUCCESSFUL.search(node.text) for node in event.get_arguments("stage")):
            return True
        return bool(
            re.search("(?:未成功|未能|欲行?|企图|准备)$", self._layout.text[max(event.start - 3, 0) : event.start])
        )

    def get_story(self, offset: int) -> int:
        """Return the number of the passage at `offset`. Each date or item number opens a passage."""
        return bisect_right(self._story_starts, offset)

    def find_episode(self, offset: int) -> int | None:
        """Return the crime that a sum at `offset` belongs to: one in its sentence, else the nearest before it."""
        index = bisect_right(self.starts, offset) - 1
        sentence = self._layout.get_sentence(offset)
        has_earlier = index >= 0 and self._layout.get_section(self.starts[index]) == sentence.section
        if has_earlier and self.starts[index] >= sentence.start:
            return index
        if index + 1 < len(self.starts) and (self.starts[index + 1] < sentence.end or not has_earlier):
            return index + 1 if self._layout.get_section(self.starts[index + 1]) == sentence.section else None
        return index if has_earlier else None
