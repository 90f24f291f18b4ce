"""Each defendant's final ruling: this judgment's orders, completed by the sentence that they leave standing."""

import re
from typing import NamedTuple

from extractor.records.characters import remove_parentheses
from extractor.records.charges import CHARGE_LIST, split_charges
from extractor.records.instance import find_revocations
from extractor.records.layout import Layout, Sentence
from extractor.records.numbers import TERM, parse_months, parse_number, simplify_number
from extractor.records.orders import Orders, parse_orders
from extractor.records.punishments import Punishment, Ruling
from extractor.records.roster import Roster, add_sentenced_parties

_PRONOUNCEMENT = re.compile(
    "判处|改判|免[予于除]刑事处罚|无罪|单处|(?:决定|合并)执行|减为|判决如下|判决："
    "|(?:犯[^，。]{2,20}罪，判?处?|罪，?判决[^，。]{0,8})(?:有期|拘役)"
)
_NOT_PRONOUNCED = re.compile(
    "建议|请求|要求|[应当可以予能]判处|曾因|曾于|因犯[^。]*被[^。]*判|前科|上诉称|上诉提出|辩称|上诉理由|辩护"
)
_OWN_PRONOUNCEMENT = re.compile(
    "(?:认定|判决|以|如下|^)[：，]?(?:（?[0-9一二三四五六七八九十]{1,3}[、.）])?(?:原审)?被告人[^，。；]{2,20}犯[^。；]{2,40}罪，?判处|罪，?(?:分别)?判处(?:原审)?被告人"
    "|规定，以[^，。]{2,20}罪，?判[处决]"
)
_CONTINUATION = re.compile("（|[一二三四五六七八九十]+、|[并与犯]|数罪|总和|撤销")
_CONSTITUTED_CHARGE = re.compile(f"(?<![不否未])构成了?({CHARGE_LIST})")
_SENTENCE_WORD = re.compile("定罪|量刑|判处|犯[^，。；]{2,20}罪|刑事部分")
_CASE_CHARGE = re.compile(f"犯({CHARGE_LIST})一案")
_REDUCTION = re.compile(
    rf"(?:减去|减刑)(?:其|了)?(?:有期徒刑|刑期|拘役|余刑)?(?P<reduction>{TERM})|减为(?:有期徒刑(?P<term>{TERM})|(?P<life>无期徒刑))|(?P<release>减去[余剩残]|减完)"
)


class FinalRuling(NamedTuple):
    """`is_restated` is False where the orders leave a lower court's sentence standing without repeating it."""

    ruling: Ruling
    punishment: Punishment
    is_restated: bool = True


class Outcome(NamedTuple):
    """`rulings` are by defendant. Offsets in `orders` count from the start of the judgment's orders."""

    rulings: dict[str, FinalRuling]
    orders: Orders


def _is_pronouncement(sentence: Sentence) -> bool:
    """Return whether `sentence` tells a sentence passed in this case, rather than a request or an earlier one."""
    if not _PRONOUNCEMENT.search(sentence.text):
        return False
    excluded = _NOT_PRONOUNCED.search(sentence.text)
    if not excluded:
        return True
    own = _OWN_PRONOUNCEMENT.search(sentence.text)
    return bool(own and not re.search("建议|请求|上诉", sentence.text[max(own.start() - 12, 0) : own.end()]))


def is_own_pronouncement(sentence: Sentence) -> bool:
    """Return whether `sentence` passes a sentence in the active voice; 被…判处 tells an earlier conviction."""
    return _is_pronouncement(sentence) and not re.search("被(?!告|害)[^，；]{0,20}判处", sentence.text)


def _get_default_name(roster: Roster) -> str | None:
    defendants = roster.get_names("defendant")
    return defendants[0] if len(defendants) == 1 else None


def _get_lower_passages(layout: Layout, is_enforcement: bool) -> list[tuple[str, str]]:
    """Return (section, text) for each run of sentences that tells a lower court's orders, in order."""
    passages: list[tuple[str, str]] = []
    previous_end = -1
    for sentence in layout.get_sentences(
        "parties", "procedure", "claim", "defence", "findings", "evidence", "reasoning"
    ):
        text, is_adjacent = sentence.text, sentence.start == previous_end
        if not _PRONOUNCEMENT.search(text) and not (is_adjacent and _CONTINUATION.match(text)):
            continue
        if is_enforcement:
            is_told = sentence.section != "reasoning" and "建议" not in text[:20]
        elif is_adjacent or sentence.section in ("procedure", "claim"):
            is_told = _is_pronouncement(sentence) or bool(is_adjacent and _CONTINUATION.match(text))
        else:
            # Elsewhere a sentence is more often an earlier conviction, in the record or the evidence.
            is_earlier = re.search("证[实明]|曾|因犯", text) or (sentence.section == "parties" and "一案" not in text)
            is_told = bool(_OWN_PRONOUNCEMENT.search(text)) and _is_pronouncement(sentence) and not is_earlier
        if is_told:
            section, earlier_text = passages.pop() if is_adjacent else (sentence.section, "")
            passages.append((section, earlier_text + text))
            previous_end = sentence.end
    return passages


def _parse_lower_rulings(layout: Layout, roster: Roster, instance: str | None) -> dict[str, Ruling]:
    passages = _get_lower_passages(layout, instance == "enforcement")
    role = "accomplice" if roster.get_names("defendant") else "defendant"
    add_sentenced_parties(roster, "".join(text for _, text in passages), role)
    rulings: dict[str, Ruling] = {}
    for section, text in passages:
        # Neither a later commutation nor a plea that precedes the legal basis is part of the orders.
        text = re.sub("(?:裁定[^，。；]{0,20})?减为.*|辩称[^。]*规定，", "", text)
        for name, ruling in parse_orders(text, roster, _get_default_name(roster)).rulings.items():
            # A later judgment in the history replaces an earlier one; a remark on one charge does not.
            is_replacement = (
                section in ("procedure", "claim", "parties")
                and ruling.convictions
                and (
                    name not in rulings
                    or len(ruling.convictions) >= len(rulings[name].convictions)
                    or re.search("作出|改判", text)
                )
            )
            if ruling.get_final_punishment().penalty and (name not in rulings or is_replacement):
                rulings[name] = ruling
    return rulings


def _add_missing_charge(layout: Layout, final: FinalRuling) -> None:
    """Take the charge from the reasoning where a sole defendant's sentence is told without one."""
    stated = _CONSTITUTED_CHARGE.findall(layout.get_text("reasoning")) or _CASE_CHARGE.findall(
        layout.get_text("procedure")
    )
    charges = {charge for text in stated for charge in split_charges(text)}
    if len(charges) == 1:
        final.ruling.convictions[charges.pop()] = final.punishment


def _find_revoked_charges(name: str, lower: Ruling, revocation: str, roster: Roster) -> set[str]:
    """Return the charges of `lower` that the order `revocation` sets aside for the defendant `name`."""
    scope = re.split("维持|驳回", remove_parentheses(revocation))[0]
    named = {party for _, _, party in roster.find_names(scope) if roster.roles[party] == "defendant"}
    items = re.findall("[一二三四五六七八九十]+", "".join(re.findall("第[第一二三四五六七八九十、和及]+项", scope)))
    if _SENTENCE_WORD.search(scope) and (named or not items):
        is_revoked = not named or name in named
    else:
        is_whole = bool(re.fullmatch("[^对]*(?:判决书?|原判)[。；，]*", scope))
        is_revoked = is_whole or bool(lower.item_numbers & set(map(parse_number, items)) and "部分" not in scope)
    charges = {charge for charge in lower.convictions if charge in scope} or set(lower.convictions)
    return charges if is_revoked else set()


def _apply_revocations(name: str, lower: Ruling, orders: str, roster: Roster) -> Ruling | None:
    """Return what `orders`, which pass no new sentence on `name`, leave standing of `lower`."""
    revoked = {
        charge for order in find_revocations(orders) for charge in _find_revoked_charges(name, lower, order, roster)
    }
    remaining = {charge: part for charge, part in lower.convictions.items() if charge not in revoked}
    return lower if not revoked else Ruling(remaining) if remaining else None


def _merge_rulings(own: Ruling | None, lower: Ruling | None, orders: str) -> FinalRuling | None:
    """Return `own`, with what it leaves unsaid taken from `lower`."""
    if not own:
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


def _find_excerpt_orders(layout: Layout) -> str:
    """Return the sentences that an excerpt passes without the formula that opens the orders."""
    sentences = layout.get_sentences("findings", "reasoning")
    return "".join(sentence.text for sentence in sentences if is_own_pronouncement(sentence))


def find_outcome(layout: Layout, roster: Roster, instance: str | None, disposition: str | None) -> Outcome:
    """Return the ruling of each defendant whose outcome the judgment settles or leaves standing."""
    is_first_instance = instance in (None, "first")
    text = layout.text[slice(*layout.orders)] if layout.orders else ""
    if not layout.orders and is_first_instance:
        text = _find_excerpt_orders(layout)
        add_sentenced_parties(roster, text, "defendant")
    lower = {} if is_first_instance else _parse_lower_rulings(layout, roster, instance)
    orders = parse_orders(text, roster, _get_default_name(roster))
    defendants = roster.get_names("defendant")
    if instance == "enforcement":
        convicts = [name for name in defendants if name in lower][:1]
        return Outcome({name: _apply_reductions(layout, lower[name]) for name in convicts}, orders)
    if disposition in ("remanded", None):
        lower = {}
    rulings = {}
    orders_text = layout.get_orders_text()
    for name in defendants:
        own, standing = orders.rulings.get(name), lower.get(name)
        own = own if own and own.get_final_punishment().penalty else None
        shared_name = roster.get_shared_name(name)
        if disposition == "changed" and shared_name and shared_name in orders_text:
            # The orders do not tell whose sentence they change.
            continue
        if disposition == "changed" and standing and not own:
            standing = _apply_revocations(name, standing, orders_text, roster)
        if final := _merge_rulings(own, standing, orders_text):
            rulings[name] = final
            if len(defendants) == 1 and not final.ruling.convictions and final.punishment.penalty != "无罪":
                _add_missing_charge(layout, final)
    return Outcome(rulings, orders)
