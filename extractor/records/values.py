"""The text, value and party of every node."""

import re
from collections.abc import Callable

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from extractor.records.characters import remove_parentheses
from extractor.records.layout import Layout
from extractor.records.linking import PartyLinker
from extractor.records.numbers import (
    FOREIGN_CURRENCY,
    MONEY,
    SMALL_NUMBER,
    Number,
    Quantity,
    parse_age,
    parse_alcohol,
    parse_money,
    parse_months,
)
from extractor.records.times import Timeline
from ontology.schema import Ontology
from ontology.trees import Node

_PARSERS: dict[str, Callable[[str], Quantity]] = {
    "money": parse_money,
    "duration": parse_months,
    "age": parse_age,
    "alcohol": parse_alcohol,
}
_APPROXIMATE_BEFORE = re.compile(
    "(?:(?<![合违条契签预节])约|大概|(?<![附最])近)(?:为|合|计|价值|值|人民币|在|于){0,3}$"
)
_FOREIGN_BEFORE = re.compile(f"(?:{FOREIGN_CURRENCY}) ?$")
_CASH = re.compile(
    rf"(?:(?:现金|人民币|[^0-9]{{0,5}}?[款费金钱币资]|共计|共|合计|计|约|余额|的) ?){{0,4}}(?P<sum>{MONEY})"
    r"(?:左右|多|余|整|的|人民币|现金|汇票|支票|红包|[^0-9]{0,5}[款费金钱]){0,4}"
)
# The training labels have few such sums, so the model often ends the span at the yuan.
_YUAN_FRACTION = re.compile(f"(?<=[元圆])(?:零?{SMALL_NUMBER}角(?:{SMALL_NUMBER}分)?|零{SMALL_NUMBER}分)")
_UNITLESS_CASH = re.compile(r"(?:现金|人民币){1,2}(?P<sum>[0-9][0-9.，]*[余多]?[万千]?[余多]?)")


class NodeAnnotator:
    def __init__(
        self, text: str, layout: Layout, linker: PartyLinker, party_ids: dict[str, str], ontology: Ontology
    ) -> None:
        self._text = text
        self._folded = layout.text
        self._timeline = Timeline(layout.text)
        self._linker = linker
        self._party_ids = party_ids
        self._roles = ontology.roles

    def annotate_node(self, node: Node, status: str | None = None) -> Node:
        """Return `node` and its descendants with their derived fields."""
        if fraction := _YUAN_FRACTION.match(self._folded, node.end):
            node = replace(node, end=fraction.end())
        value, approximate = self._parse_value(node)
        name = self._linker.get_name(node) if node.type == "Party" else None
        return Node(
            role=node.role,
            type=node.type,
            start=node.start,
            end=node.end,
            text=self._text[node.start : node.end],
            confidence=node.confidence,
            value=value,
            approximate=approximate,
            party=self._party_ids[name] if name else None,
            status=status,
            negated=any(argument.role == "negation" for argument in node.arguments),
            arguments=tuple(self.annotate_node(argument) for argument in node.arguments),
        )

    def _parse_value(self, node: Node) -> tuple[Number | str | UnsetType | None, bool]:
        role = self._roles.get(node.role or "")
        if not role or not role.value_kind:
            return UNSET, False
        span = self._folded[node.start : node.end]
        before, after = self._folded[max(node.start - 10, 0) : node.start], self._folded[node.end : node.end + 2]
        value: Number | str | None
        if role.value_kind == "time":
            value, approximate = self._timeline.resolve_time(node.start, node.end)
        elif role.value_kind == "money" and (_FOREIGN_BEFORE.search(before) or re.match(FOREIGN_CURRENCY, after)):
            return None, False
        elif role.argument_type == "Item":
            # An item has a value of its own only when it is money.
            span = remove_parentheses(span)
            cash = _CASH.fullmatch(span.strip()) or _UNITLESS_CASH.fullmatch(span) if len(span) <= 40 else None
            if not cash:
                return UNSET, False
            value, approximate = parse_money(span)[0], bool(re.search("[余多约]|左右", span.replace("余额", "")))
            value = parse_money(cash["sum"]).value if value is None and not re.search(FOREIGN_CURRENCY, span) else value
        else:
            value, approximate = _PARSERS[role.value_kind](span)
        is_qualified = after == "左右" or after[:1] == "许" or bool(_APPROXIMATE_BEFORE.search(before))
        return value, value is not None and (approximate or is_qualified)
