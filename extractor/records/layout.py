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
_MAXIMUM_ORDERS_LENGTH = 3000

_ORDERS_OPENING = re.compile(
    r"(?:判 ?决|裁 ?定|决 ?定|判处|判令|改判)(?:意见|结果)? ?如 ?下[：；，。]?"
    r"|(?:规定|如下)，?(?:作出|[拟特现兹])?(?:如下)?(?:判决|裁定|决定)[：；]|作出?如下(?:判决|裁定)：?"
)
_ORDERS_CLOSING = re.compile(
    r"如果?不服本|不服本(?:判决|裁定)|本(?:判决|裁定)书?(?:为|系|是|即为)终审|本(?:判决|裁定)书?(?:[自一]经?)?(?:送达|宣告)[^。，]{0,8}发生法律效力"
    r"|审\s{0,4}判\s{0,4}[长员]|书\s{0,4}记\s{0,4}员"
)
# A judgment in table form has a heading instead of the formula, and some others have neither.
_BARE_ORDER = re.compile(
    r"(?:^|(?<=[\s。：；，果文决]))(?:一、)?(?:被告人|被告单位)[^，。；\n]{2,40}犯[^。；\n]{2,40}罪，?(?:判处|免[予于]|单处)"
)
_COURT_OPINION = re.compile("本院(?:经?[再复]?审[理查]?后?)?(?:认为|意见)|判决理由|裁判理由")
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
        last_opinion = max((match.start() for match in _COURT_OPINION.finditer(self.text)), default=0)
        openings = list(_ORDERS_OPENING.finditer(self.text))
        own = [opening for opening in openings if opening.start() > last_opinion]
        tagged = [opening for opening in own or openings[-1:] if self._is_near_verdict(opening)]
        start = next((section.start for section in self._sections if section.name == "verdict"), None)
        if tagged:
            start = tagged[0 if last_opinion else -1].end()
        elif own and self._may_be_own_order(own[-1].start()):
            start = own[-1].end()
        else:
            start = self._find_bare_order(max(last_opinion, self.text.rfind("判决结果")), start)
        if start is None:
            return None
        closing = _ORDERS_CLOSING.search(self.text, start)
        footers = (section.start for section in self._sections if section.name == "footer" and section.start > start)
        return start, closing.start() if closing else next(footers, len(self.text))

    def _may_be_own_order(self, offset: int) -> bool:
        """Return False for an order that is only recited, in a text that is cut off before the court's own."""
        is_recited = self._get_tagged_section(offset) in _RECITAL_SECTIONS
        return not is_recited or bool(_ORDERS_CLOSING.search(self.text, offset, offset + _MAXIMUM_ORDERS_LENGTH))

    def _find_bare_order(self, earliest: int, tagged_start: int | None) -> int | None:
        if not earliest and tagged_start is None and not _ORDERS_CLOSING.search(self.text):
            return None
        for order in _BARE_ORDER.finditer(self.text, earliest):
            before = self.text[max(order.start() - 12, 0) : order.start()]
            if self._get_tagged_section(order.start()) == "verdict":
                # The tagged verdict may open with an order that convicts nobody.
                return tagged_start
            is_quoted = re.search("建议|原[判审]|一审|认定|作出|以$", before)
            has_heading = re.search(r"(?:判决|结果)\s*$", before) and self._may_be_own_order(order.start())
            if not is_quoted and (earliest or has_heading):
                return order.start()
        return tagged_start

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
