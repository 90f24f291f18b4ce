"""The sums that the court itself states for a defendant's offences."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from extractor.records.bait import is_bait
from extractor.records.charges import CHARGE_LIST, split_charges
from extractor.records.clauses import Clause
from extractor.records.incidental_sums import deduct_attempt
from extractor.records.layout import Layout
from extractor.records.numbers import FOREIGN_CURRENCY, MONEY_PATTERN, Number, parse_money, simplify_number
from extractor.records.totals import is_rounded_from
from extractor.records.word_lists import load_word_list

_OFFENCES = {
    kind: (re.compile(entry["charges"]), re.compile(entry["verbs"]))
    for kind, entry in load_word_list("takings").items()
}
NOT_TAKEN = re.compile(
    "退[赔还缴出回赃给]|赔偿|罚金|分[得赃给]|获利|(?<![窃盗骗劫抢])得款|销赃|卖|出售|追[回缴]|挽回|[归返偿发]还|还款|已还|扣押|查扣|缴获|查获|起获|挥霍|利息|滞纳金|未遂|未得逞"
    f"|扣除|车损|损[坏毁]|被毁|毁坏|修[复理]|医[疗药]|好处费|提成|报酬|抵押|典当|标准|起点|指控|{FOREIGN_CURRENCY}"
)
_MEASURE = re.compile(
    "价值|数额|金额|总[额值价计]|[共合累]计|计人民币|折[合款价]|估价|鉴定价?为|涉案|案值|共|(?:^|赃款)达"
)
_GRAND_TOTAL = re.compile(
    "(?:^|财物|款物|现金及.{2,4}|以上|上述.{0,4})(?:价值|折合)?(?:总[额值价计共]|[共合累]计|共价值)[^元]*$"
)
_QUALIFICATION = re.compile("构成[^，。]{2,20}罪|数额(?:较大|巨大|特别巨大)|以非法占有为目的|行为均?已?触犯")
_PARTICIPATION = re.compile(
    "(?:参与|作案|盗窃|诈骗|抢劫)[^，。]{0,8}[0-9一二两三四五六七八九十]+余?[次起宗]|^(?:其中|综上)|参与"
)
# ¥ stands for the sum.
_RULING = re.compile(
    "[数金]额(?:应当?|仍|即|依法)(?:认定|确定|计算)?为(?:人民币)?¥|(?:应当?|依法|本院)(?:认定|确认)[^，]{0,16}[数金]额为?(?:人民币)?¥"
    "|[数金]额(?:认定|确定)为(?:人民币)?¥|应当?(?:以|按照?)[^，]{0,20}¥[^，]{0,6}(?:认定|作为|为准|计算|定罪)|应当?对[^，]{0,10}¥[^，]{0,4}承担刑事责任"
)
UNSUCCESSFUL = re.compile("未遂|未果|未能?得逞|意志以外")
_CONSTITUTED_CHARGE = re.compile(f"构成了?({CHARGE_LIST})")
_NUMBERED_NAME = re.compile("[^某]某{1,2}[1-9](?![0-9.，万元余多年月])")
_CRIME_COUNT = re.compile("(?:参与|作案|盗窃|诈骗|抢劫|受贿|贪污)[^，。]{0,8}[0-9二两三四五六七八九十]+余?[次起宗]")
# An appraisal of 上述香烟 is no summary: it covers neither the cash nor the goods of other crimes.
_GOODS_APPRAISAL = "(?![^，]*(?:财物|款物|现金))[^，]{1,30}(?:鉴定|认[定证]|评估|估价)"
SUMMARY = re.compile(f"^(?:综上|(?:以上|上述)(?!{_GOODS_APPRAISAL})|综前|总计|合计)|{_CRIME_COUNT.pattern}")
_ITEM_VALUE = re.compile("[^元]（(?:经[^（）元]{0,24}|鉴定)?(?:[共合]计?|价值|估价)+(?:为|[共合]计|人民币)*$")
_APPRAISAL_SENTENCE = re.compile("经[^，]{0,24}(?:鉴定|认[定证]|评估|估价).*元")
_DETAILS_HEADING = re.compile("(?:具体|现?分述)[^，。]{0,8}如下")
_BREAKDOWN = re.compile("元[^；]*其中[^；]*$")


class StatedAmount(NamedTuple):
    """A lower `rank` is a more authoritative statement."""

    rank: int
    names: tuple[str, ...]
    kind: str
    value: Number
    is_approximate: bool


class _Sum(NamedTuple):
    value: Number
    is_approximate: bool
    has_total_cue: bool


def find_numbered_names(layout: Layout) -> set[str]:
    """Return the masked names that end in a digit, such as 岑某1."""
    return set(_NUMBERED_NAME.findall(layout.text))


def get_offence_kind(charge: str) -> str | None:
    return next((kind for kind, (charges, _) in _OFFENCES.items() if charges.search(charge)), None)


def find_last_kind(text: str, kinds: Sequence[str]) -> str | None:
    """Return the one of `kinds` whose verb comes last in `text`, or None."""
    positions = {match.start(): kind for kind in reversed(kinds) for match in _OFFENCES[kind][1].finditer(text)}
    return positions[max(positions)] if positions else None


def _get_predicate(before: str, after: str) -> str:
    """Return the words of a clause that govern a sum: those `before` it, and after 将 also those `after` it."""
    return before + after if "将" in before else before


def _get_rank(
    clauses: Sequence[Clause], is_lead: bool, is_outline: bool, previous_rank: int | None, is_claim_adopted: bool
) -> int | None:
    """Return how authoritative the sums in one sentence are, or None if they may be partial.

    `is_lead` marks a section's first sentence with a sum, and `is_outline` one whose only sum is itemised next.
    """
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
        if text.startswith("综上") and _CRIME_COUNT.search(text) and not is_discussion:
            return 2
        return 1 if not re.search("第.{1,3}[起笔节宗]|[该此][起笔节]", text) else None
    if (
        sentence.section == "claim"
        and re.match("(?:[^，]{0,8}，)?[^，]{0,14}认为", text)
        and _QUALIFICATION.search(text)
    ):
        return 4 if is_claim_adopted else None
    if sentence.section == "findings" or (sentence.section == "claim" and is_claim_adopted):
        is_dated = re.search("[0-9]月", text)
        is_summary = re.match("综上|综前|总计|合计|认定被告人", text) or (
            SUMMARY.search(text) and (is_lead or not is_dated)
        )
        is_summary = (
            is_summary or is_outline or (not is_dated and re.search("元，数额(?:较大|巨大|特别巨大)，依法", text))
        )
        return (2 if sentence.section == "findings" else 3) if is_summary else None
    return None


def _is_sum_taken(text: str, match: re.Match[str], following: str, kinds: Sequence[str]) -> bool:
    """Return whether the money at `match` in a clause measures an offence. `following` is the next clause."""
    before, after = text[: match.start()], re.split("[（，、]", text[match.end() :])[0]
    is_measured = _MEASURE.search(before) or find_last_kind(_get_predicate(before, after), kinds)
    is_measured = is_measured or re.search("财物|现金|钱款", before)
    context = before[-14:] + after[:6]
    is_failed = (
        re.match("(?:但|系|属|[因由]于?(?:其|被告人)?意志)", following)
        and UNSUCCESSFUL.search(following[:22])
        and "其中" in text
    )
    return bool(is_measured) and not (
        is_failed
        or is_bait(before, text[match.end() :] + following)
        or (NOT_TAKEN.search(context) and not re.search("[未不](?:能|予)?[退归偿]还", context))
        or re.search("^以[上下]|(?<!无)不当|有误|错误", after)
    )


def _get_sum_kind(before: str, rest: str, own_kinds: Sequence[str], all_kinds: Sequence[str]) -> str | None:
    """Return the offence that a sum measures, given its sentence's text `before` and after (`rest`) it."""
    constituted = _CONSTITUTED_CHARGE.search(rest)
    if constituted and len(charges := split_charges(constituted[1])) == 1 and "元" not in rest[: constituted.start()]:
        return get_offence_kind(charges[0])
    return find_last_kind(before, all_kinds) or (own_kinds[0] if len(own_kinds) == 1 else None)


def _read_sentence(
    clauses: Sequence[Clause], texts: Sequence[str], kinds: Mapping[str, Sequence[str]], rank: int
) -> Iterator[StatedAmount]:
    all_kinds = list(dict.fromkeys(kind for own in kinds.values() for kind in own))
    sums: dict[tuple[tuple[str, ...], str], list[_Sum]] = {}
    for index, (clause, text) in enumerate(zip(clauses, texts, strict=True)):
        for match in MONEY_PATTERN.finditer(text) if "元" in text and not clause.is_argued else ():
            before, after = text[: match.start()], text[match.end() :]
            value, is_approximate = parse_money(match[0])
            is_ruled = _RULING.search(before[-30:] + "¥" + after[:16])
            is_completed = re.search("既遂|实际(?:骗|诈骗|得)", before[-12:] + after[:6])
            lead = "".join(texts[:index]) + before
            is_remark = lead.count("（") > lead.count("）") and not _ITEM_VALUE.search(lead)
            # 其中现金 with no total before it opens a list of the cash and the goods.
            is_selected = re.search("其中(?!.{0,4}现金)" if "元" not in lead else "其中", before)
            is_part = (is_remark and not is_ruled) or (is_selected and len(kinds) == 1 and not is_completed)
            is_taken = is_ruled or _is_sum_taken(text, match, "".join(texts[index + 1 : index + 3]), all_kinds)
            if (
                not value
                or is_part
                or not is_taken
                or (rank == 1 and not is_ruled)
                or re.search("(?<!无)不当|有误|错误", after)
            ):
                continue
            names = tuple(kinds) if is_ruled and re.match("故?[本全]案", text) else clause.get_subjects(match.start())
            own_kinds = list(dict.fromkeys(kind for name in names for kind in kinds.get(name, ())))
            kind = _get_sum_kind(
                "".join(texts[:index]) + _get_predicate(before, after),
                after + "".join(texts[index + 1 :]),
                own_kinds,
                all_kinds,
            )
            if kind and names:
                # A loss told after repayments is the net sum; any other loss repeats or exceeds the sum taken.
                is_net_loss = "损失" in before and re.search("[返归退偿]还", "".join(texts[:index]))
                earlier = [] if is_completed or is_ruled or is_net_loss else sums.get((names, kind), [])
                if not (earlier and ("损失" in before or _BREAKDOWN.search(lead))):
                    is_total = clause.sentence is clauses[0].sentence and bool(_GRAND_TOTAL.search(before))
                    completed = deduct_attempt(value, after + "".join(texts[index + 1 : index + 2]))
                    sums[names, kind] = [*earlier, _Sum(completed, is_approximate, is_total)]
        if sums and "如下" in text:
            break
    for (names, kind), own in sums.items():
        yield StatedAmount(rank, names, kind, _combine_sums(own), any(part.is_approximate for part in own))


def _combine_sums(sums: Sequence[_Sum]) -> Number:
    """Return the sum of one sentence's figures, where the largest may be their total."""
    distinct = list(dict.fromkeys(part.value for part in sums))
    largest = max(distinct)
    is_last_total = sums[-1].value == largest and sums[-1].has_total_cue
    is_total = is_last_total or is_rounded_from(largest, sum(distinct) - largest)
    return largest if is_total else simplify_number(sum(distinct))


def find_stated_amounts(
    layout: Layout, clauses: Sequence[Clause], kinds: Mapping[str, Sequence[str]], is_claim_adopted: bool
) -> list[StatedAmount]:
    """Return the totals stated in `clauses`, most authoritative first. `kinds` are each defendant's offences."""
    numbered_names = find_numbered_names(layout)

    def separate_number(match: re.Match[str]) -> str:
        # 朱某110000元 is 10000元 where the text has a 朱某1. The name's digit is replaced, to keep offsets.
        return f"{match[0][:-1]}甲" if match[0] in numbered_names else match[0]

    statements: list[StatedAmount] = []
    rank, seen_sections = None, set()
    groups = [list(group) for _, group in groupby(clauses, key=lambda clause: clause.sentence)]
    for members, following in zip_longest(groups, groups[1:]):
        sentence = members[0].sentence
        has_money = "元" in sentence.text
        if has_money or sentence.section == "reasoning":
            is_lead = sentence.section not in seen_sections
            has_details = bool(following and _DETAILS_HEADING.match(following[0].sentence.text))
            is_outline = is_lead and has_details and len(MONEY_PATTERN.findall(sentence.text)) == 1
            rank = _get_rank(members, is_lead, is_outline, rank, is_claim_adopted)
        if has_money:
            seen_sections.add(sentence.section)
        if has_money and rank is not None:
            # A summary that states only the cash leaves the value of its goods to the next sentence.
            is_cash_only = "现金" in sentence.text and "价值" not in sentence.text
            if is_cash_only and following and _APPRAISAL_SENTENCE.match(following[0].sentence.text):
                members = members + following
            texts = [re.sub("[^某]某+[1-9](?=[1-9])", separate_number, clause.text) for clause in members]
            statements += _read_sentence(members, texts, kinds, rank)
    return sorted(statements, key=lambda statement: statement.rank)
