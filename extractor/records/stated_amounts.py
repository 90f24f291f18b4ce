"""The sums that the court itself states for a defendant's offences."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from extractor.records.clauses import Clause
from extractor.records.numbers import FOREIGN_CURRENCY, MONEY, Number, parse_money, simplify_number
from extractor.records.word_lists import load_word_list

_OFFENCES = {
    kind: (re.compile(entry["charges"]), re.compile(entry["verbs"]))
    for kind, entry in load_word_list("takings").items()
}
MONEY_PATTERN = re.compile(MONEY)
NOT_TAKEN = re.compile(
    "退[赔还缴出回赃给]|赔偿|罚金|分[得赃给]|获利|得款|销赃|卖|出售|追[回缴]|挽回|[归返偿发]还|还款|已还|扣押|缴获|查获|起获|挥霍|利息|滞纳金|未遂|未得逞"
    f"|损[坏毁]|修[复理]|医[疗药]|好处费|提成|报酬|抵押|典当|标准|起点|指控|{FOREIGN_CURRENCY}"
)
_MEASURE = re.compile("价值|数额|金额|总[额值价计]|[共合累]计|计人民币|折合|涉案|案值|共")
_TOTAL = re.compile("总[额值价计共]|[共合累]计|共价值|共(?=[0-9人])")
_QUALIFICATION = re.compile("构成[^，。]{2,20}罪|数额(?:较大|巨大|特别巨大)|以非法占有为目的")
_PARTICIPATION = re.compile(
    "(?:参与|作案|盗窃|诈骗|抢劫)[^，。]{0,8}[0-9一二两三四五六七八九十]+余?[次起宗]|^(?:其中|综上)|参与"
)
_RULING = re.compile("[数金]额(?:应当?|仍|即|依法)?(?:认定|确定|计算)?为|(?:应当?|依法)(?:认定|以)[^，]{0,16}[数金]额")
_SUMMARY = re.compile(
    "^(?:综上|以上|上述|综前|总计|合计)|(?:参与|作案|盗窃|诈骗|抢劫|受贿|贪污)[^，。]{0,8}[0-9二两三四五六七八九十]+余?[次起宗]"
)


class StatedAmount(NamedTuple):
    """A lower `rank` is a more authoritative statement."""

    rank: int
    names: tuple[str, ...]
    kind: str
    value: Number


def get_offence_kind(charge: str) -> str | None:
    return next((kind for kind, (charges, _) in _OFFENCES.items() if charges.search(charge)), None)


def _find_last_kind(text: str, kinds: Sequence[str]) -> str | None:
    positions = {match.start(): kind for kind in reversed(kinds) for match in _OFFENCES[kind][1].finditer(text)}
    return positions[max(positions)] if positions else None


def _get_rank(
    clauses: Sequence[Clause], is_lead: bool, previous_rank: int | None, is_claim_adopted: bool
) -> int | None:
    """Return how authoritative the sums in one sentence are, or None if they may be partial."""
    sentence = clauses[0].sentence
    text = sentence.text
    if sentence.section == "reasoning":
        is_discussion = any(clause.is_argued for clause in clauses) or re.search(
            "经查|第.{1,3}[起笔节宗]|该[起笔节]|扣除", text
        )
        if _QUALIFICATION.search(text) and not is_discussion:
            return 0
        if previous_rank == 0 and _PARTICIPATION.search(text) and not is_discussion:
            return 0
        return 1 if _RULING.search(text) and not re.search("第.{1,3}[起笔节宗]|[该此][起笔节]", text) else None
    if sentence.section == "claim" and re.match("[^，]{0,14}认为", text) and _QUALIFICATION.search(text):
        return 4 if is_claim_adopted else None
    if sentence.section == "findings" or (sentence.section == "claim" and is_claim_adopted):
        is_summary = re.match("综上|综前|总计|合计", text) or (
            _SUMMARY.search(text) and (is_lead or not re.search("[0-9]月", text))
        )
        return (2 if sentence.section == "findings" else 3) if is_summary else None
    return None


def _read_sentence(clauses: Sequence[Clause], kinds: dict[str, list[str]], rank: int) -> list[StatedAmount]:
    all_kinds = list(dict.fromkeys(kind for own in kinds.values() for kind in own))
    statements: dict[tuple[tuple[str, ...], str], list[tuple[Number, bool]]] = {}
    prefix = ""
    for clause in clauses:
        for match in MONEY_PATTERN.finditer(clause.text) if not clause.is_argued else ():
            before = clause.text[: match.start()]
            after = re.split("[（，、]", clause.text[match.end() :])[0]
            names = clause.get_subjects(match.start())
            own_kinds = list(dict.fromkeys(kind for name in names for kind in kinds.get(name, ())))
            is_inside_remark = before.count("（") > before.count("）")
            is_measured = (
                _MEASURE.search(before) or _find_last_kind(before, all_kinds) or re.search("财物|现金|钱款", before)
            )
            is_part = (
                re.search("其中(?!.*(?:被告人|上诉人))", before) and len(kinds) == 1 and "既遂" not in before + after
            )
            if (
                not is_measured
                or is_part
                or is_inside_remark
                or NOT_TAKEN.search(before[-14:] + after[:6])
                or re.match("以[上下]", after)
            ):
                continue
            kind = _find_last_kind(prefix + before, all_kinds) or (own_kinds[0] if len(own_kinds) == 1 else None)
            if kind and (value := parse_money(match[0]).value):
                found = statements.setdefault((names, kind), [])
                if re.search("既遂|实际(?:骗|诈骗|得)", before + after):
                    found.clear()
                found.append((value, bool(_TOTAL.search(before[-12:]))))
        prefix += clause.text
    return [StatedAmount(rank, names, kind, _combine_values(values)) for (names, kind), values in statements.items()]


def _combine_values(values: list[tuple[Number, bool]]) -> Number:
    """Return the sum of (value, is_total) pairs of one sentence, where the largest may be their total."""
    distinct = list(dict.fromkeys(value for value, _ in values))
    largest = max(distinct)
    is_total = abs(sum(distinct) - 2 * largest) < 1 or (values[-1] == (largest, True) and len(distinct) > 2)
    return largest if is_total else simplify_number(sum(distinct))


def find_stated_amounts(
    clauses: Sequence[Clause], kinds: dict[str, list[str]], is_claim_adopted: bool
) -> list[StatedAmount]:
    """Return the totals stated in `clauses`, most authoritative first. `kinds` are each defendant's offences."""
    statements: list[StatedAmount] = []
    rank, seen_sections = None, set()
    for sentence, group in groupby(clauses, key=lambda clause: clause.sentence):
        members = list(group)
        has_money = "元" in sentence.text
        if has_money or sentence.section == "reasoning":
            rank = _get_rank(members, sentence.section not in seen_sections, rank, is_claim_adopted)
        if has_money:
            seen_sections.add(sentence.section)
            statements += _read_sentence(members, kinds, rank) if rank is not None else []
    return sorted(statements, key=lambda statement: statement.rank)
