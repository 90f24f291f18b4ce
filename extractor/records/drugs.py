"""The drugs, and their weights, for which each defendant is convicted."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from extractor.records.clauses import Clause
from extractor.records.numbers import NUMBER, Number, parse_number, simplify_number
from extractor.records.totals import Figure, sum_figures
from extractor.records.word_lists import load_word_list
from ontology.party import Drug

_SUBSTANCES = {
    alias: name for name, aliases in load_word_list("drugs")["substances"].items() for alias in (name, *aliases)
}
_SUBSTANCE = re.compile("|".join(sorted(_SUBSTANCES, key=len, reverse=True)))
_GRAMS_PER_UNIT = {"千克": 1000, "公斤": 1000, "kg": 1000, "毫克": 0.001, "克": 1, "g": 1}
_WEIGHT = re.compile(rf"({NUMBER})[余多]?(?<!千)({'|'.join(_GRAMS_PER_UNIT)})(?![/a-z])")
_THRESHOLD = re.compile("以[上下]|不满")
_NOT_A_QUANTITY = re.compile("(?:不满|不足|未满|超过|每|/|毛重|取样|送检|检材|耗用?)[^，0-9]{0,3}$")
_CONDUCT = {"持有": re.compile("持有"), "贩运": re.compile("走私|贩卖|运输|制造|出售|贩运")}
_TOTAL_CUE = re.compile("[共合总累]计|共净?重|总净?重|共$")


class _Weight(NamedTuple):
    names: tuple[str, ...]
    substance: str | None
    conduct: str | None
    grams: Number
    is_total: bool
    clause: Clause


def is_drug_charge(charge: str) -> bool:
    return bool(re.search("(?:走私|贩卖|运输|制造|持有|窝藏|转移|隐瞒)毒品", charge))


def _find_substance(before: str, after: str, rest: str) -> str | None:
    """Return the substance named directly after a weight, else before it, else by the test that follows."""
    if adjacent := _SUBSTANCE.match(re.sub("^[的“]?(?:毒品|疑似|中?检[测验]?出|含有?)*“?", "", after)):
        return _SUBSTANCES[adjacent[0]]
    # 甲基苯丙胺片剂（俗称冰毒） is one name.
    names = _SUBSTANCE.findall(re.sub("（俗称[^（）]*）", "", before))[-1:] or _SUBSTANCE.findall(rest)[:1]
    return _SUBSTANCES[names[0]] if names else None


def _iter_weights(clauses: Sequence[Clause]) -> Iterator[_Weight]:
    for sentence, group in groupby(clauses, key=lambda clause: clause.sentence):
        offset = 0
        for clause in group if re.search("[克g斤]", sentence.text) else ():
            offset = sentence.text.find(clause.text, offset)
            for match in _WEIGHT.finditer(clause.text) if not clause.is_argued else ():
                before, rest = sentence.text[: offset + match.start()], sentence.text[offset + match.end() :]
                number = parse_number(match[1])
                is_divided = re.match("[^0-9]{0,3}其中[^。]*[0-9]克", rest) and sentence.section != "reasoning"
                if not number or is_divided or _THRESHOLD.match(rest) or _NOT_A_QUANTITY.search(before[-8:]):
                    continue
                conducts = {
                    found.start(): name for name, pattern in _CONDUCT.items() for found in pattern.finditer(before)
                }
                yield _Weight(
                    clause.get_subjects(match.start()),
                    _find_substance(before, clause.text[match.end() :], rest),
                    conducts[max(conducts)] if conducts else None,
                    simplify_number(number * _GRAMS_PER_UNIT[match[2]]),
                    bool(_TOTAL_CUE.search(clause.text[max(match.start() - 14, 0) : match.start()])),
                    clause,
                )


def _sum_weights(weights: Sequence[_Weight], is_stated: bool) -> Number | None:
    if is_stated:
        first = [weight for weight in weights if weight.clause.sentence is weights[0].clause.sentence]
        parts = [weight for weight in first if "其中" not in weight.clause.text] or first
        return sum_figures(
            [
                Figure(grams, 0, "episode" if total else "item")
                for grams, total in dict.fromkeys((weight.grams, weight.is_total) for weight in parts)
            ]
        )
    # An estimate gives way to a weighing, and what was seized is part of what was bought.
    if any("净重" in weight.clause.text for weight in weights):
        weights = [
            weight for weight in weights if not re.search("约[0-9一二两三四五六七八九十]", weight.clause.text)
        ] or weights
    bought = [weight for weight in weights if re.search("购[买得进]", weight.clause.text)]
    if bought and len(bought) < len(weights):
        others = [weight for weight in weights if not re.search("购[买得进]", weight.clause.text)]
        return max(_sum_weights(bought, False) or 0, _sum_weights(others, False) or 0)
    figures: list[Figure] = []
    episode, sentence = 0, None
    told: set[Number] = set()
    for weight in weights:
        text = weight.clause.sentence.text
        # A sentence without a date continues the episode, and may repeat its weights.
        if weight.clause.sentence is not sentence and re.search("[0-9]月|[次同当]日", text):
            episode, told = episode + 1, set()
        if weight.grams not in told:
            scope = "preceding" if text.startswith("综上") else "episode" if weight.is_total else "item"
            figures.append(Figure(weight.grams, episode, scope))
        sentence = weight.clause.sentence
        told.add(weight.grams)
    return sum_figures(figures)


def find_drugs(
    clauses: Sequence[Clause], charges: dict[str, Sequence[str]], is_claim_adopted: bool
) -> dict[tuple[str, str], tuple[Drug, ...]]:
    """Return the drugs of each (defendant, drug charge): as the reasoning states them, else summed from the facts."""
    convictions = [(name, charge) for name, own in charges.items() for charge in own if is_drug_charge(charge)]
    if not convictions:
        return {}
    weights = list(_iter_weights(clauses))
    sections = ("reasoning", "findings", "claim") if is_claim_adopted else ("reasoning", "findings")
    court_text = "".join(
        clause.text for clause in clauses if clause.sentence.section in sections and not clause.is_argued
    )
    named = list(dict.fromkeys(_SUBSTANCES[alias] for alias in _SUBSTANCE.findall(court_text)))
    drugs = {}
    for name, charge in convictions:
        has_several = sum(other == name for other, _ in convictions) > 1
        conduct = "持有" if "持有" in charge else "贩运"
        by_substance: dict[str, Number | None] = {}
        for section in sections:
            own = [
                weight._replace(substance=weight.substance or (named[0] if len(named) == 1 else None))
                for weight in weights
                if weight.clause.sentence.section == section
                and (name in weight.names or len(charges) == 1)
                and (not has_several or weight.conduct == conduct)
                and (
                    section != "reasoning"
                    or re.search("构成|数量(?:较?大|为|达)|共计|情节严重", weight.clause.sentence.text)
                )
            ]
            # Without the court's own total, a share among several defendants or charges is unknown.
            is_undivided = len(charges) == 1 or len({weight.grams for weight in weights}) == 1
            is_certain = section == "reasoning" or (is_undivided and not has_several)
            for substance in dict.fromkeys(weight.substance for weight in own if weight.substance):
                matching = [weight for weight in own if weight.substance == substance]
                by_substance[substance] = _sum_weights(matching, section == "reasoning") if is_certain else None
            if by_substance:
                break
        drugs[name, charge] = tuple(Drug(*item) for item in (by_substance or dict.fromkeys(named)).items())
    return drugs
