"""The sums taken: for each offence of each defendant, and for the whole judgment."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractor.records.clauses import Clause
from extractor.records.layout import Layout
from extractor.records.linking import PartyLinker
from extractor.records.numbers import Number, parse_money, simplify_number
from extractor.records.stated_amounts import MONEY_PATTERN, NOT_TAKEN, find_stated_amounts, get_offence_kind
from extractor.records.totals import Figure, sum_figures
from ontology.schema import Ontology
from ontology.trees import Node, iter_nodes

_APPRAISAL = re.compile(
    "(?:价值|价格|估价|鉴定价|总值|案值)(?:分别|认定|鉴定|共计|合计|总计|[为计共约达是：]|折合|人民币| )*$"
)
_TOTAL_CUE = re.compile("[共合总累]计|总价|总值|共价值|价值共|共值")
_ALL_CRIMES = re.compile("^(?:综上|综前)|(?:上述|以上)[^，]{0,6}[0-9二两三四五六七八九十几数][次起笔宗]")
_OUTLINE = re.compile("如下|分述|具体(?:犯罪)?事实|其中[：，]?$|分别[是为]：")
_UNSUCCESSFUL = re.compile("未遂|未果|未得逞|未能得逞")


class Amounts(NamedTuple):
    """`by_offence` maps (defendant, offence kind) to yuan; `by_party` and `total` cover theft, fraud and robbery."""

    by_offence: dict[tuple[str, str], Number]
    by_party: dict[str, Number]
    total: Number | None


class _Episode(NamedTuple):
    """The property crimes of one kind that one sentence tells."""

    start: int
    kind: str
    names: set[str]
    is_attempt: bool


def _get_event_kind(event: Node, ontology: Ontology) -> str | None:
    event_type = ontology.event_types.get(event.type)
    if not event_type or "PropertyInfringement" not in ontology.get_ancestors(event.type):
        return None
    return (get_offence_kind(event_type.charges[0]) if event_type.charges else None) or event.type


def _iter_sum_nodes(roots: Sequence[Node]) -> Iterator[Node]:
    """Yield the nodes that give the worth of what was taken: not a tool's value, nor a sum paid back."""
    for root in roots:
        for holder in (root,) if root.type == "Item" else root.get_arguments("property", "totalValue"):
            yield from (node for node in iter_nodes([holder]) if isinstance(node.value, int | float))


class _Ledger:
    """The figures of the property crimes that the court found, each assigned to its episode."""

    def __init__(
        self, layout: Layout, linker: PartyLinker, events: Sequence[tuple[Node, str]], mentions: Sequence[Node]
    ) -> None:
        self._layout = layout
        self.episodes: list[_Episode] = []
        spans: dict[int, tuple[int, Number, str | None, int | None]] = {}
        for event, kind in sorted(events, key=lambda pair: pair[0].start):
            names = {name for node in event.get_arguments("defendant") for name in linker.get_names(node)}
            is_attempt = any(_UNSUCCESSFUL.search(node.text) for node in event.get_arguments("stage"))
            self.episodes.append(_Episode(event.start, kind, names, is_attempt))
            for node in _iter_sum_nodes([event]):
                spans.setdefault(*self._describe_node(node, len(self.episodes) - 1))
        self._starts = [episode.start for episode in self.episodes]
        for node in _iter_sum_nodes([mention for mention in mentions if mention.type == "Item"]):
            spans.setdefault(*self._describe_node(node, None))
        for start, end, value in self._find_appraisals():
            spans.setdefault(start, (end, value, "value", None))
        self.figures = self._build_figures(spans)

    def _describe_node(self, node: Node, episode: int | None) -> tuple[int, tuple[int, Number, str | None, int | None]]:
        # Keyed by where the number starts, so that 现金200元 and 200元 are one figure.
        number = MONEY_PATTERN.search(self._layout.text, node.start, node.end + 1)
        assert isinstance(node.value, int | float)
        return number.start() if number else node.start, (node.end, node.value, node.role, episode)

    def _find_appraisals(self) -> Iterator[tuple[int, int, Number]]:
        """Yield each sum after 价值 in the sections that tell the crimes, in case the trees lack it."""
        text = self._layout.text
        for sentence in self._layout.get_sentences(*{self._layout.get_section(start) for start in self._starts}):
            for match in MONEY_PATTERN.finditer(text, sentence.start, sentence.end) if "价" in sentence.text else ():
                before = text[max(match.start() - 24, sentence.start) : match.start()]
                is_taken = not NOT_TAKEN.search(re.split("[，；]", before)[-1])
                if _APPRAISAL.search(before) and is_taken and (value := parse_money(match[0]).value):
                    yield match.start(), match.end(), value

    def _find_episode(self, offset: int) -> int | None:
        """Return the episode that a sum at `offset` belongs to: one in its sentence, else the last before it."""
        index = bisect_right(self._starts, offset) - 1
        sentence = self._layout.get_sentence(offset)
        if index < 0 or self._starts[index] < sentence.start:
            if index + 1 < len(self._starts) and self._starts[index + 1] < sentence.end:
                return index + 1
        return index if index >= 0 and self._layout.get_section(self._starts[index]) == sentence.section else None

    def _build_figures(self, spans: dict[int, tuple[int, Number, str | None, int | None]]) -> list[Figure]:
        figures: list[Figure] = []
        told: dict[tuple[int, Number], int] = {}
        text = self._layout.text
        for start, (end, value, role, episode) in sorted(spans.items()):
            episode = self._find_episode(start) if episode is None else episode
            if episode is None or not value:
                continue
            sentence = self._layout.get_sentence(start)
            before = text[max(sentence.start, start - 60) : start]
            clause = re.split("[，；：](?![0-9])", before)[-1]
            if (
                re.search("其中|内有|含", clause)
                and told
                and figures[-1].episode == episode
                and "其中" in clause
                and figures[-1].scope != "item"
            ):
                continue
            # A later sentence that repeats a figure of the episode tells the same property again.
            if told.setdefault((episode, value), sentence.start) != sentence.start:
                continue
            scope = "episode" if role == "totalValue" or _TOTAL_CUE.search(clause[-12:]) else "item"
            following = text[end : sentence.end + 16]
            if _ALL_CRIMES.search(sentence.text) or (
                episode == 0
                and len(self.episodes) > 1
                and self._starts[1] >= sentence.end
                and _OUTLINE.search(following[-40:])
            ):
                scope = "all"
            excludes_cash = re.search("鉴定|认[定证]|评估|估价", before) or re.search("物品|赃物|手机|车", clause)
            includes_cash = bool(re.search("财物|款物|现金|赃款|钱", clause)) or not excludes_cash
            figures.append(Figure(value, episode, scope, role == "property", includes_cash))
        return figures

    def sum_offences(self, kind: str, name: str | None = None) -> Number | None:
        """Return the sum for `kind`, of the crimes in which `name` took part if it is given."""
        figures = [
            figure
            for figure in self.figures
            if (episode := self.episodes[figure.episode]).kind == kind
            and (not name or not episode.names or name in episode.names)
        ]
        if name:
            # A summary of everyone's crimes is not the sum of one who took part in only some.
            is_in_all = all(
                not episode.names or name in episode.names for episode in self.episodes if episode.kind == kind
            )
            figures = figures if is_in_all else [figure for figure in figures if figure.scope != "all"] or figures
        return sum_figures(
            [figure for figure in figures if not self.episodes[figure.episode].is_attempt]
        ) or sum_figures(figures)


def find_amounts(
    layout: Layout,
    linker: PartyLinker,
    clauses: Sequence[Clause],
    charges: dict[str, Sequence[str]],
    crimes: Sequence[Node],
    mentions: Sequence[Node],
    is_claim_adopted: bool,
    ontology: Ontology,
) -> Amounts:
    """Return the sums taken in `crimes`. A total that the court states comes before the sum of the trees' values."""
    events = [(event, kind) for event in crimes if (kind := _get_event_kind(event, ontology))]
    property_kinds = {
        _get_event_kind(Node(type=name, start=0, end=0, arguments=()), ontology) for name in ontology.event_types
    }
    kinds = {name: list(dict.fromkeys(filter(None, map(get_offence_kind, own)))) for name, own in charges.items()}
    if not events and not any(kinds.values()):
        return Amounts({}, {}, None)
    ledger = _Ledger(layout, linker, events, mentions)
    statements = find_stated_amounts(clauses, kinds, is_claim_adopted)
    by_offence: dict[tuple[str, str], Number] = {}
    for name, own_kinds in kinds.items():
        for kind in own_kinds:
            stated = [statement for statement in statements if statement.kind == kind and name in statement.names]
            # A statement about this defendant alone comes before one about the group.
            best = min(
                stated, key=lambda statement: (statement.rank > 1, len(statement.names), statement.rank), default=None
            )
            value = best.value if best else ledger.sum_offences(kind, name if len(charges) > 1 else None)
            if value:
                by_offence[name, kind] = value
    by_party: dict[str, Number] = {}
    for (name, kind), value in by_offence.items():
        if kind in property_kinds:
            by_party[name] = simplify_number(by_party.get(name, 0) + value)
    total: Number = 0
    for kind in {kind for _, kind in events} | {kind for _, kind in by_offence if kind in property_kinds}:
        shares = [by_offence.get((name, kind), 0) for name, own_kinds in kinds.items() if kind in own_kinds]
        summed = ledger.sum_offences(kind) or 0
        # Co-offenders' sums overlap, so the whole lies between the largest of them and their sum.
        is_joint = len(set(shares)) == 1 and shares[0]
        total += (
            shares[0]
            if is_joint
            else max(summed, *shares, 0)
            if not all(shares) or not shares
            else min(max(summed, *shares), sum(shares))
        )
    return Amounts(by_offence, by_party, simplify_number(total) or None)
