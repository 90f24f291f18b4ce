"""A document as folded text, sentences and sections, with the position of its orders."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractor.records.characters import fold_characters, remove_whitespace
from extractor.sentences import split_sentences
from ontology.trees import Section

# Longer sentences are split, which bounds the cost of every pattern that is applied to a sentence.
MAXIMUM_SENTENCE_LENGTH = 800

_ORDERS_OPENING = re.compile(
    r"(?:判 ?决|裁 ?定|决 ?定|判处|判令|改判) ?如 ?下[：；，。]?|(?:规定|如下)，?(?:作出如下)?(?:判决|裁定)："
)
_ORDERS_CLOSING = re.compile(
    r"如果?不服本|不服本(?:判决|裁定)|本(?:判决|裁定)书?(?:为|系|是|即为)终审|本(?:判决|裁定)书?(?:[自一]经?)?(?:送达|宣告)[^。，]{0,8}发生法律效力"
    r"|审\s{0,4}判\s{0,4}[长员]|书\s{0,4}记\s{0,4}员"
)
_COURT_OPINION = re.compile("本院(?:经?[再复]?审[理查]?后?)?认为")
_RECITAL_SECTIONS = ("procedure", "claim", "defence", "evidence")


class Sentence(NamedTuple):
    """`text` is folded and has no whitespace; `start` and `end` are offsets in the document."""

    section: str
    start: int
    end: int
    text: str


def _split_long_sentence(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > MAXIMUM_SENTENCE_LENGTH:
        limit = start + MAXIMUM_SENTENCE_LENGTH
        earliest = start + MAXIMUM_SENTENCE_LENGTH // 2
        boundary = text.rfind("；", earliest, limit) + 1 or text.rfind("，", earliest, limit) + 1 or limit
        yield start, boundary
        start = boundary
    yield start, end


class Layout:
    """`text` is the folded document. `orders` is the (start, end) of this judgment's own orders, or None."""

    def __init__(self, text: str, sections: Sequence[Section]) -> None:
        self.text = fold_characters(text)
        self._sections = sorted(sections, key=lambda section: section.start) or [Section("findings", 0, len(text))]
        self._section_starts = [section.start for section in self._sections]
        self.orders = self._find_orders()
        self.sentences = [
            Sentence(self.get_section(start), start, end, remove_whitespace(self.text[start:end]))
            for bounds in split_sentences(text)
            for start, end in _split_long_sentence(self.text, *bounds)
        ]
        self._sentence_starts = [sentence.start for sentence in self.sentences]
        self.section_names = {sentence.section for sentence in self.sentences}

    def _get_tagged_section(self, offset: int) -> str:
        return self._sections[max(bisect_right(self._section_starts, offset) - 1, 0)].name

    def _find_orders(self) -> tuple[int, int] | None:
        """Prefer the formula 判决如下 to the tagged sections: a lower court's formula precedes 本院认为."""
        openings = list(_ORDERS_OPENING.finditer(self.text))
        tagged = [opening for opening in openings if self._is_near_verdict(opening)]
        start = next((section.start for section in self._sections if section.name == "verdict"), None)
        if tagged or (openings and start is None):
            last_opinion = max((match.start() for match in _COURT_OPINION.finditer(self.text)), default=0)
            candidates = tagged or openings
            opening = next((match for match in candidates if match.start() > last_opinion), candidates[-1])
            if tagged or self._get_tagged_section(opening.start()) not in _RECITAL_SECTIONS:
                start = opening.end()
        if start is None:
            return None
        closing = _ORDERS_CLOSING.search(self.text, start)
        footers = (section.start for section in self._sections if section.name == "footer" and section.start > start)
        return start, closing.start() if closing else next(footers, len(self.text))

    def _is_near_verdict(self, opening: re.Match[str]) -> bool:
        return self._get_tagged_section(opening.start()) == "reasoning" or "verdict" in (
            self._get_tagged_section(opening.start()),
            self._get_tagged_section(opening.end() + 4),
        )

    def get_section(self, offset: int) -> str:
        """Return the name of the section at `offset`, corrected by the position of the orders."""
        name = self._get_tagged_section(offset)
        if not self.orders:
            return name
        if offset >= self.orders[0]:
            return "verdict" if offset < self.orders[1] else "footer"
        return "reasoning" if name in ("verdict", "footer") else name

    def get_sentences(self, *sections: str) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.section in sections]

    def get_sentence(self, offset: int) -> Sentence:
        return self.sentences[max(bisect_right(self._sentence_starts, offset) - 1, 0)]

    def get_text(self, *sections: str) -> str:
        return "".join(sentence.text for sentence in self.get_sentences(*sections))

    def get_orders_text(self) -> str:
        return remove_whitespace(self.text[slice(*self.orders)]) if self.orders else ""
