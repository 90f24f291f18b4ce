"""Each defendant's final ruling: this judgment's orders, completed by the sentence that they leave standing."""

import re
from typing import NamedTuple

from extractor.records.characters import remove_parentheses
from extractor.records.layout import Layout, Sentence
from extractor.records.numbers import TERM, parse_months, simplify_number
from extractor.records.orders import Punishment, Ruling, parse_orders
from extractor.records.roster import Roster, add_sentenced_parties

_PRONOUNCEMENT = re.compile(
    "判处|改判|免[予于除]刑事处罚|无罪|单处|决定执行|减为|判决如下|判决：|犯[^，。]{2,20}罪，判?处?(?:有期|拘役)"
)
_NOT_PRONOUNCED = re.compile(
    "建议|请求|要求|[应当可以予]判处|曾因|曾于|因犯[^。]*被[^。]*判|前科|上诉称|上诉提出|辩称|上诉理由|辩护"
)
_OWN_PRONOUNCEMENT = re.compile(
    "(?:认定|判决|以)[：，]?(?:一、)?(?:原审)?被告人[^，。；]{2,20}犯[^。；]{2,40}罪，?判处|罪，?(?:分别)?判处(?:原审)?被告人"
)
_REDUCTION = re.compile(
    rf"(?:减去|减刑)(?:其|了)?(?:有期徒刑|刑期|拘役|余刑)?(?P<reduction>{TERM})|减为(?:有期徒刑(?P<term>{TERM})|(?P<life>无期徒刑))|(?P<release>减去[余剩残])"
)


class FinalRuling(NamedTuple):
    """`is_restated` is False where the orders leave a lower court's sentence standing without repeating it."""

    ruling: Ruling
    punishment: Punishment
    is_restated: bool = True


def is_pronouncement(sentence: Sentence) -> bool:
    """Return whether `sentence` tells a sentence passed in this case, rather than a request or an earlier one."""
    if not _PRONOUNCEMENT.search(sentence.text):
        return False
    excluded = _NOT_PRONOUNCED.search(sentence.text)
    if not excluded:
        return True
    own = _OWN_PRONOUNCEMENT.search(sentence.text)
    return bool(own and not re.search("建议|请求|上诉", sentence.text[max(own.start() - 12, 0) : own.end()]))


def _get_default_name(roster: Roster) -> str | None:
    defendants = roster.get_names("defendant")
    return defendants[0] if len(defendants) == 1 else None


def _get_lower_passages(layout: Layout, instance: str | None) -> list[str]:
    """Return each run of sentences that tells a lower court's orders, in order."""
    sections = ("procedure", "claim", "parties", "findings") if instance == "enforcement" else ("procedure", "claim")
    for candidates in (sections, ("parties", "defence", "evidence", "findings")):
        passages: list[str] = []
        previous_end = -1
        for sentence in layout.get_sentences(*candidates):
            is_own_case = instance == "enforcement" and "判处" in sentence.text and "建议" not in sentence.text[:20]
            continues = sentence.start == previous_end and re.match(
                "（|[一二三四五六七八九十]+、|[并与犯]|数罪|总和|撤销", sentence.text
            )
            is_opinion = candidates is not sections and not _OWN_PRONOUNCEMENT.search(sentence.text)
            if is_own_case or continues or (is_pronouncement(sentence) and not is_opinion):
                if sentence.start != previous_end:
                    passages.append("")
                passages[-1] += sentence.text
                previous_end = sentence.end
        if any("判处" in passage or "免" in passage for passage in passages):
            return passages
    return []


def _parse_lower_rulings(layout: Layout, roster: Roster, instance: str | None) -> dict[str, Ruling]:
    passages = _get_lower_passages(layout, instance)
    default_name = _get_default_name(roster)
    add_sentenced_parties(roster, "".join(passages), "accomplice" if roster.get_names("defendant") else "defendant")
    rulings: dict[str, Ruling] = {}
    for passage in passages:
        passage = re.sub("，?(?:经[^，。；]{0,40})?(?:裁定[^，。；]{0,20})?减为.*", "", passage)
        for name, ruling in parse_orders(passage, roster, default_name or _get_default_name(roster)).items():
            if ruling.get_final_punishment().penalty and (ruling.convictions or name not in rulings):
                rulings[name] = ruling
    return rulings


def _merge_rulings(own: Ruling | None, lower: Ruling | None, orders: str) -> FinalRuling | None:
    """Return `own`, with what it leaves unsaid taken from `lower`."""
    if not own or not own.get_final_punishment().penalty:
        return FinalRuling(lower, lower.get_final_punishment(), is_restated=False) if lower else None
    punishment = own.get_final_punishment()
    if lower and punishment.penalty != "无罪":
        if not own.convictions:
            is_single = len(lower.convictions) == 1
            own.convictions = {charge: punishment if is_single else Punishment() for charge in lower.convictions}
        elif own.combined and len(own.convictions) == 1 and not own.includes_prior_sentence:
            own.convictions = {**lower.convictions, **own.convictions}
        if not punishment.fine and re.search("维持[^。；撤]{0,80}(?:附加刑|罚金刑?部分|财产刑)", orders):
            punishment.fine = lower.get_final_punishment().fine
    return FinalRuling(own, punishment)


def _apply_reductions(layout: Layout, ruling: Ruling) -> FinalRuling:
    """Return the sentence that remains after every commutation up to and including this one."""
    punishment = ruling.get_final_punishment()
    orders = layout.get_orders_text()
    history = "".join(
        clause
        for sentence in layout.get_sentences("parties", "procedure", "claim", "findings")
        for clause in re.split("(?=执行机关|[^，。；]*(?:建议|提请|呈报|报请|提出))", sentence.text)[:1]
        if re.search("裁定|[0-9]年", clause)
    )
    seen = set()
    for passage in (history, orders):
        for match in _REDUCTION.finditer(remove_parentheses(passage)):
            # A commutation that is told twice has the same date before it.
            key = (match[0], *re.findall("[0-9]{4}年", match.string[max(match.start() - 60, 0) : match.start()])[-1:])
            if passage is history and len(key) > 1 and key in seen:
                continue
            seen.add(key)
            if match["life"] or match["term"]:
                punishment.penalty = match["life"] or "有期徒刑"
                punishment.months = parse_months(match["term"] or "").value
            elif punishment.months and (reduction := parse_months(match["reduction"] or "").value):
                punishment.months = (
                    simplify_number(punishment.months - reduction) if reduction < punishment.months else None
                )
            else:
                punishment.months = None
    if re.search("撤销[^。]*缓刑", orders) and "不予撤销" not in orders:
        punishment.probation_months = None
    return FinalRuling(ruling, punishment)


def find_final_rulings(
    layout: Layout, roster: Roster, instance: str | None, disposition: str | None
) -> dict[str, FinalRuling]:
    """Return the ruling of each defendant whose outcome the judgment settles or leaves standing."""
    orders = layout.get_orders_text()
    if not layout.orders and instance in (None, "first"):
        # An excerpt may hold a sentence without the formula that opens the orders.
        sentences = layout.get_sentences("findings", "reasoning")
        orders = "".join(
            sentence.text
            for sentence in sentences
            if is_pronouncement(sentence) and not re.search("被[^告]{0,20}判处", sentence.text)
        )
        add_sentenced_parties(roster, orders, "defendant")
    lower = _parse_lower_rulings(layout, roster, instance) if instance not in (None, "first") else {}
    if instance == "enforcement":
        names = [name for name in roster.get_names("defendant") if name in lower]
        return {name: _apply_reductions(layout, lower[name]) for name in names[:1]}
    own = parse_orders(orders, roster, _get_default_name(roster))
    if disposition == "remanded" or (disposition is None and lower):
        lower = {}
    rulings = {name: _merge_rulings(own.get(name), lower.get(name), orders) for name in roster.get_names("defendant")}
    return {name: ruling for name, ruling in rulings.items() if ruling}
