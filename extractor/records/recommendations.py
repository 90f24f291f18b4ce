"""The sentence that the prosecutor recommended for each defendant."""

import re
from collections.abc import Sequence
from itertools import groupby

from extractor.records.clauses import Clause
from extractor.records.numbers import MONEY, SMALL_NUMBER, TERM, Number, parse_money, parse_months
from extractor.records.punishments import FINE, TERM_PENALTY, normalize_penalty
from ontology.party import Recommendation

_OTHER_SPEAKER = re.compile(
    "辩护|辩称|律师|代理人|原告人|自诉人|被害人(?:及其|提出|请求)|司法局|社区矫正|监狱|上诉人?(?:提出|称)"
)
_SPEAKER = re.compile(f"((?<!对)公诉|公诉(?!机关的?指控)|检察|控方)|{_OTHER_SPEAKER.pattern}")
_OPENING = re.compile(
    "建议(?!(?:本院)?适用[简速普]|书?[^，]{0,6}异议)|(?:提请|请求)[^，。]{0,16}判处|量刑意见|(?:提出|所提|公诉(?:机关|人)关于)[^，。]{0,24}(?:判处|有期徒刑|拘役)"
)
_KIND = rf"{TERM_PENALTY}|无期徒刑|死刑"
_RANGE = re.compile(
    rf"(?:(?P<low>{TERM})|(?P<bare_low>{SMALL_NUMBER})(?=[至到~～—－-]))(?P<above>以上)?(?:{_KIND})?"
    rf"(?:[，、]?(?:[至到~～—－-]{{1,2}}|(?<=以上)|(?<=以上，))(?:{_KIND})?(?P<high>{TERM}))?(?P<below>以[下内])?"
)
_CHARGE_TERM = re.compile(f"(.[^犯认悔数])罪[^罪]*?(?:{_KIND})")
_FINE = re.compile(rf"{FINE}(?![至到~～—－-]|以[上下])|(?<=处)(?:人民币)?{MONEY}的?罚金")


def _parse_range(text: str) -> tuple[Number | None, Number | None]:
    match = next(
        (match for match in _RANGE.finditer(text) if match["low"] or (match["bare_low"] and match["high"])), None
    )
    if not match:
        return None, None
    high = parse_months(match["high"] or "").value
    low = parse_months(match["low"] or match["bare_low"] + ("年" if "年" in match["high"] else "个月")).value
    if match["high"]:
        return (low, high) if low and high and low <= high else (None, None)
    return None if match["below"] else low, None if match["above"] else low


def parse_recommendation(text: str) -> Recommendation | None:
    """Return the sentence that folded `text` recommends: the combined one where there are several charges."""
    text = re.split("(?:决定|合并)执行|并罚[，后]?(?=[^。]*(?:有期|拘役))", text)[-1]
    text = re.sub("《[^《》]*》|[0-9]{4}年(?:[0-9]+月)?(?:[0-9]+日)?", "", text)
    kinds = re.findall(_KIND, text)
    principal = re.sub(rf"缓[刑期](?:考验期|执行)?(?:{TERM})?(?:[至到](?:{TERM}))?|剥夺政治权利[^，]*", "", text)
    # The terms for several charges do not determine the combined one.
    is_per_charge = len(set(_CHARGE_TERM.findall(text))) > 1
    minimum, maximum = (None, None) if is_per_charge else _parse_range(principal)
    fine = None if is_per_charge else _FINE.search(text)
    is_fine_only = "单处" in text and not kinds
    if not kinds and not is_fine_only and not (minimum or maximum):
        return None
    return Recommendation(
        penalty="单处罚金" if is_fine_only else normalize_penalty(kinds[0]) if kinds else None,
        minimum_months=minimum,
        maximum_months=maximum,
        fine=parse_money(fine[0]).value if fine else None,
        probation=bool(re.search("缓刑", text)) and not re.search("(?:不|撤销)[^，]{0,6}缓刑", text),
    )


def _split_by_defendant(clauses: Sequence[Clause], is_open: bool) -> dict[str, str]:
    """Return the words of one sentence's recommendation that concern each defendant."""
    passages: dict[str, str] = {}
    for clause in clauses:
        is_open = (is_open or bool(_OPENING.search(clause.text))) and not _OTHER_SPEAKER.search(clause.text)
        ends = [start for start, _ in clause.groups[1:]] + [len(clause.text)]
        for (start, names), end in zip(clause.groups, ends, strict=True) if is_open else ():
            for name in names:
                passages[name] = passages.get(name, "") + clause.text[start:end]
    return passages


def find_recommendations(clauses: Sequence[Clause]) -> dict[str, Recommendation]:
    """Return each defendant's recommendation; a later one replaces one that the prosecutor adjusted."""
    recommendations: dict[str, Recommendation] = {}
    is_prosecutor, follows_heading, section = False, False, ""
    for sentence, group in groupby(clauses, key=lambda clause: clause.sentence):
        text = sentence.text
        opening = _OPENING.search(text)
        # The defence names the prosecutor only to answer the indictment.
        if sentence.section != section or section == "defence":
            is_prosecutor, section = sentence.section in ("claim", "procedure"), sentence.section
        # The last speaker named before the recommendation is its author, also in an earlier sentence.
        if speakers := _SPEAKER.findall(text[: opening.end()] if opening else text[:30]):
            is_prosecutor = bool(speakers[-1])
        is_told = follows_heading or (opening and is_prosecutor)
        for name, passage in _split_by_defendant(list(group), follows_heading).items() if is_told else ():
            is_retold = name in recommendations and not re.search("调整|变更|当庭", text)
            if not is_retold and (recommendation := parse_recommendation(passage)):
                recommendations[name] = recommendation
        follows_heading = text in ("量刑建议", "量刑建议：") or (follows_heading and len(text) < 3)
    return recommendations
