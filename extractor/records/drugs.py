"""The drugs, and their weights, for which each defendant is convicted."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from math import isclose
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
_APPEARANCE = re.compile(
    "(?:[白红黄绿蓝黑褐棕灰橙紫无]色[^，、；。色及和]{0,5}?)?(?:晶体|片剂|药[片丸粒]|粉末|块状|液体|植物|膏状)"
)
_DESCRIPTION = re.compile(f"{_SUBSTANCE.pattern}|{_APPEARANCE.pattern}")
_TEST_RESULT = re.compile(
    "(?:未|没有)检[测验]?[出见](?:常见)?毒品|不含毒品|(?<!未)(?:检[测验]?[出见]|含有?|[定验测][，均]*[为系是]|均[为系])(?:有|了|毒品|“)*"
    f"(?P<names>(?:(?:{_SUBSTANCE.pattern})(?:成[分份])?[、和及]?)+)"
)
_NO_SUBSTANCE = "none"
# A test result follows its sample's weight by at most this many sentences.
_MAXIMUM_TEST_DISTANCE = 4
_ESTIMATE = re.compile("约[0-9一二两三四五六七八九十]|[约商]定|准备|欲")
_GRAMS_PER_UNIT = {"千克": 1000, "公斤": 1000, "kg": 1000, "毫克": 0.001, "克": 1, "g": 1}
_WEIGHT = re.compile(rf"({NUMBER})[余多]?(?<!千)({'|'.join(_GRAMS_PER_UNIT)})(?![/a-z])")
_THRESHOLD = re.compile("以[上下]|不满")
_NOT_A_QUANTITY = re.compile("(?:不满|不足|未满|超过|每|/|[毛皮]重|[，、（]袋重|取样|送检|检材|耗用?)[^，0-9]{0,3}$")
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


def _select_respective(items: Sequence[str], before: str, rest: str) -> str | None:
    """Return the one of `items` that 分别 pairs with the weight between the texts `before` and `rest`, if any."""
    _, separator, weighed = before.rpartition("分别")
    index = len(_WEIGHT.findall(weighed))
    count = index + 1 + len(_WEIGHT.findall(re.split("[，；]", rest)[0]))
    return items[index] if separator and 1 < count == len(items) and not _DESCRIPTION.search(weighed) else None


def _select_description(before: str, after: str, rest: str) -> str | None:
    """Return the substance name or appearance of a weight: the one directly `after` it, else the last `before` it.

    `rest` is the remainder of the sentence.
    """
    if adjacent := _DESCRIPTION.match(re.sub("^[的“]?(?:毒品|疑似|中?检[测验]?出|含有?)*“?", "", after)):
        return adjacent[0]
    listed = _DESCRIPTION.findall(_WEIGHT.split(before.rpartition("分别")[0])[-1])
    respective = _select_respective(list(dict.fromkeys(listed)), before, rest)
    return respective or next(reversed(_DESCRIPTION.findall(before)), None)


def _is_same_appearance(first: str, second: str) -> bool:
    """Return whether two appearances have the same form, and the same colour if both give one."""
    first, second = (re.sub("药[片丸粒]|丸", "片剂", appearance) for appearance in (first, second))
    return first[-2:] == second[-2:] and (first[0] == second[0] or min(len(first), len(second)) == 2)


def _find_test_result(appearance: str | None, following: str) -> str | None:
    """Return the substance that a test in `following` finds in the sample with `appearance`, or _NO_SUBSTANCE."""
    start, general_result = 0, None
    for test in _TEST_RESULT.finditer(following):
        lead = re.split("[。；]", following[start : test.start()])[-1]
        samples, start = _APPEARANCE.findall(lead), test.end()
        names = [_SUBSTANCES[alias] for alias in _SUBSTANCE.findall(test[0])] if test["names"] else [_NO_SUBSTANCE]
        for index, sample in enumerate(samples):
            if appearance and _is_same_appearance(appearance, sample):
                return names[index] if "分别" in lead and len(names) == len(samples) else names[0]
        # A test that describes no sample covers all that precede it.
        if not general_result and not (samples and appearance):
            general_result = names[0]
            if "。" not in following[: test.start()]:
                break
    return general_result


def _find_substance(before: str, after: str, following: str, named: Collection[str]) -> str | None:
    """Return the substance of a weight. `following` is the text after it, and `named` the judgment's substances."""
    rest = following.partition("。")[0]
    # 甲基苯丙胺片剂（俗称冰毒） is one name.
    before = re.sub("（俗称[^（）]*）", "", before)
    description = _select_description(before, after, rest)
    if description in _SUBSTANCES:
        return _SUBSTANCES[description]
    names = _SUBSTANCE.findall(before)[-1:] or _SUBSTANCE.findall(rest)[:1]
    substance = _find_test_result(description, following) or (_SUBSTANCES[names[0]] if names else None)
    # A test reports the active ingredient of a tablet.
    is_tablet = description and _is_same_appearance(description, "片剂") and f"{substance}片剂" in named
    is_mixed = re.search("晶体|[及和]片剂", _WEIGHT.split(before)[-1]) and "分别" not in before
    return f"{substance}片剂" if is_tablet and not is_mixed else substance


def _iter_weights(clauses: Sequence[Clause], named: Collection[str]) -> Iterator[_Weight]:
    groups = [(sentence, list(group)) for sentence, group in groupby(clauses, key=lambda clause: clause.sentence)]
    for index, (sentence, group) in enumerate(groups):
        if not re.search("[克g斤]", sentence.text):
            continue
        later_text = "".join(later.text for later, _ in groups[index + 1 : index + 1 + _MAXIMUM_TEST_DISTANCE])
        # The answer to an argument recites disputed weights, of which only the one that it rules counts.
        is_discussion = sentence.section == "reasoning" and any(clause.is_argued for clause in group)
        offset = 0
        weights: list[_Weight] = []
        for clause in group:
            offset = sentence.text.find(clause.text, offset)
            is_disputed = clause.is_argued or (is_discussion and not re.search("认定|共计", clause.text))
            for match in _WEIGHT.finditer(clause.text) if not is_disputed else ():
                before, rest = sentence.text[: offset + match.start()], sentence.text[offset + match.end() :]
                number = parse_number(match[1])
                is_divided = re.match("[^0-9]{0,3}其中[^。]*[0-9]克", rest) and sentence.section != "reasoning"
                if not number or is_divided or _THRESHOLD.match(rest) or _NOT_A_QUANTITY.search(before[-8:]):
                    continue
                conducts = {
                    found.start(): name for name, pattern in _CONDUCT.items() for found in pattern.finditer(before)
                }
                names = clause.get_subjects(match.start())
                owner = _select_respective(names, before, rest)
                weight = _Weight(
                    (owner,) if owner else names,
                    _find_substance(before, clause.text[match.end() :], rest + later_text, named),
                    conducts[max(conducts)] if conducts else None,
                    simplify_number(number * _GRAMS_PER_UNIT[match[2]]),
                    bool(_TOTAL_CUE.search(clause.text[max(match.start() - 14, 0) : match.start()])),
                    clause,
                )
                # A total over several substances is the weight of none of them.
                is_mixed = len({part.substance for part in weights}) > 1
                if not (is_mixed and isclose(weight.grams, sum(part.grams for part in weights))):
                    weights.append(weight)
        yield from (weight for weight in weights if weight.substance != _NO_SUBSTANCE)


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
        weights = [weight for weight in weights if not _ESTIMATE.search(weight.clause.text)] or weights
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
        if weight.clause.sentence is not sentence and re.search("[0-9][年月]|[次同当]日", text):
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
    # Findings that open with 另查明 only add to the indictment's facts.
    opening = next((clause.text for clause in clauses if clause.sentence.section == "findings"), "")
    has_claim = is_claim_adopted or opening.startswith("另查")
    sections = ("reasoning", "findings", "claim") if has_claim else ("reasoning", "findings")
    court_text = "".join(
        clause.text for clause in clauses if clause.sentence.section in sections and not clause.is_argued
    )
    named = list(dict.fromkeys(_SUBSTANCES[alias] for alias in _SUBSTANCE.findall(court_text)))
    weights = list(_iter_weights(clauses, named))
    # Without the court's own total, a share of several weights among several defendants or charges is unknown.
    is_undivided = len({name for name, _ in convictions}) == 1 or len({weight.grams for weight in weights}) == 1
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
                and (name in weight.names or is_undivided)
                and (not has_several or weight.conduct == conduct)
                and (
                    section != "reasoning"
                    or re.search("构成|数量(?:较?大|为|达)|共计|情节严重", weight.clause.sentence.text)
                )
            ]
            is_certain = section == "reasoning" or (is_undivided and not has_several)
            for substance in dict.fromkeys(weight.substance for weight in own if weight.substance):
                matching = [weight for weight in own if weight.substance == substance]
                by_substance[substance] = _sum_weights(matching, section == "reasoning") if is_certain else None
            if by_substance:
                break
        drugs[name, charge] = tuple(Drug(*item) for item in (by_substance or dict.fromkeys(named)).items())
    return drugs
