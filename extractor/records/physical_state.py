"""A driver's blood alcohol and a victim's injury."""

import re
from collections.abc import Sequence

from extractor.records.layout import Layout
from extractor.records.linking import PartyLinker
from extractor.records.numbers import Number, parse_alcohol, repair_digits
from extractor.records.roster import Roster
from ontology.party import INJURIES
from ontology.trees import Node, iter_nodes

_ALCOHOL_LEVEL = re.compile(
    r"(?<![0-9./])[0-9]{1,3}(?:[.，][0-9]{1,4})?(?:±[0-9.]{1,6}）?)?(?:mg|㎎|毫克|g)(?:乙醇)?(?:[/每∕](?:100|百|一百)?(?:m[l1i]|毫升|d[l1]|㎖))?",
    re.IGNORECASE,
)
_BREATH = re.compile("呼[气吸出]|吹[气测]|[测试]试仪|检测仪|现场[^，]{0,6}[检测][测试]|酒精测试")
_BLOOD = re.compile("血|鉴定|检验")
_THRESHOLD_BEFORE = re.compile("(?:超过|大于|高于|等于|超出|标准|临界值|阈值|≥|＞|>)[^，0-9]{0,8}$")
_THRESHOLD_AFTER = re.compile("以上|[^，]{0,8}(?:标准|临界|阈值)")
_SECTION_RANKS = {"reasoning": 0, "findings": 1, "claim": 2, "evidence": 3}


def find_blood_alcohol(layout: Layout, roster: Roster) -> dict[str, Number]:
    """Return each defendant's level in mg/100 ml: the court's blood test, or a breath test if there is no other."""
    defendants = roster.get_names("defendant")
    candidates: dict[str, list[tuple[bool, int, int, Number]]] = {}
    for sentence in layout.get_sentences(*_SECTION_RANKS):
        # In a table the level has a line of its own, with only its unit.
        if not re.search("酒|乙醇|/100m", sentence.text):
            continue
        text = repair_digits(sentence.text)
        previous_end = 0
        for match in _ALCOHOL_LEVEL.finditer(text):
            before, lead = text[: match.start()], text[previous_end : match.start()]
            previous_end = match.end()
            value = parse_alcohol(match[0]).value
            is_threshold = value in (20, 80, 200) and (
                _THRESHOLD_BEFORE.search(before[-14:]) or _THRESHOLD_AFTER.match(text, match.end())
            )
            if not value or is_threshold or "毒" in lead:
                continue
            last_breath = max((found.end() for found in _BREATH.finditer(lead)), default=-1)
            is_breath = last_breath >= 0 and not re.search("鉴定|抽[取血]|血样|送检", lead[last_breath:])
            is_breath = is_breath or (not _BLOOD.search(lead) and bool(_BREATH.search(before)))
            people = [name for _, _, name in roster.find_names(before[-60:])]
            subject = people[-1] if people else defendants[0] if len(defendants) == 1 else None
            if subject in defendants and not re.search("被害人[^，]{0,12}血", before[-40:]):
                is_retest = bool(re.search("重新|复[检核]", lead))
                candidates.setdefault(subject, []).append(
                    (is_breath, _SECTION_RANKS[sentence.section], -is_retest, value)
                )
    return {name: min(levels, key=lambda level: level[:3])[3] for name, levels in candidates.items()}


def _normalize_injury(text: str) -> str | None:
    text = re.sub("[（(）)\\s]", "", text).translate(str.maketrans("12Ⅰ壹Ⅱ贰", "一二一一二二"))
    text = re.sub("([一二]级)([轻重]伤)", r"\2\1", text)
    return "死亡" if re.search("[死亡]", text) else next((injury for injury in INJURIES if injury in text), None)


def find_injuries(roots: Sequence[Node], layout: Layout, linker: PartyLinker) -> dict[str, str]:
    """Return each party's most severe outcome. The findings and reasoning come before the indictment."""
    ranks: dict[str, list[tuple[bool, int]]] = {}
    for node in iter_nodes(roots):
        for outcome in node.get_arguments("disability"):
            if re.search("[未不](?:达到?|构成|属于?)$", layout.text[max(outcome.start - 3, 0) : outcome.start]):
                continue
            if (name := linker.get_name(node)) and (injury := _normalize_injury(outcome.text)):
                is_alleged = layout.get_section(outcome.start) == "claim"
                ranks.setdefault(name, []).append((is_alleged, INJURIES.index(injury)))
    return {name: INJURIES[min(own)[1]] for name, own in ranks.items()}
