"""The stage of the proceedings, and what this judgment does with the judgments below it."""

import re

from extractor.records.characters import remove_parentheses
from extractor.records.header import CASE_NUMBER, COURT, Header
from extractor.records.layout import Layout
from extractor.records.numbers import repair_digits
from ontology.record import ReviewedCase

_CASE_NUMBER_INSTANCES = (
    ("enforcement", "刑更|刑执|刑减|刑假|减字|假字|执字|[0-9]执"),
    ("retrial", "再|监|申|抗|提"),
    ("review", "核|复字?第?[0-9]"),
    ("appeal", "终"),
    ("first", "初|重"),
)
_OPENING_INSTANCES = (
    ("enforcement", "减刑建议|假释建议|撤销缓刑建议|提请减刑|报请减刑|服刑期间[^。]{0,40}悔改表现"),
    ("review", "报请本院核准|本院[^。]{0,30}进行了?复核|复核终结"),
    ("retrial", "再审决定|再审申请人|申请再审|提出申诉|申诉人|决定再审|再审本案|审判监督程序"),
    ("first", "发回[^。]{0,12}重[新审]"),
    ("appeal", "上诉人|提[出起]上诉|提[出起]抗诉|原公诉机关|抗诉机关"),
    ("first", "公诉机关|提起公诉|自诉人|检察院[^。]{0,60}指控|原告"),
)
_REVOCATION = re.compile("撤[销消]|不予?核准")
_REMAND = re.compile("裁定(?:(?!请求|建议)[^。])*发回[^。]{0,24}重[新审]")
_CIVIL_ORDER = re.compile("民事(?:部分|赔偿)|赔偿|经济损失|诉讼请求|附带民事诉讼")
_CRIMINAL_ORDER = re.compile("犯.{2,30}罪|量刑|定罪|刑事部分|无罪|判处|追缴|退赔|没收")


def detect_instance(layout: Layout, header: Header) -> str | None:
    """Return "first", "appeal", "retrial", "review" or "enforcement"; None for a text that shows no proceedings."""
    opening = layout.get_text("header", "parties", "procedure") or layout.text[:1500]
    orders = layout.get_orders_text()
    convicts = re.search("(?:被告人|上诉人)[^，。]{2,10}犯", orders)
    if not convicts and (
        re.search("减去(?:有期|余|剩|刑|拘役|残)|减为(?:有期|无期)|予以假释|不予减刑|减完", orders)
        or re.search("^[^。]*撤销[^。]*缓刑.*收监执行", orders[:400])
    ):
        return "enforcement"
    if re.match("(?:一、)?不?予?核准", orders):
        return "review"
    code = (header.case_number or "")[6:]
    # The court's abbreviation comes before 刑 or 民, and may hold any character.
    code = re.sub("^[^刑民]*", "", code) or code
    by_number = next((name for name, pattern in _CASE_NUMBER_INSTANCES if re.search(pattern, code)), None)
    if by_number == "first" and re.search("收监|监外执行", header.text):
        return "enforcement"
    if by_number:
        return by_number
    if not (layout.orders or "parties" in layout.section_names or header.text):
        return None
    if re.search("(?<!原)公诉机关", opening[:200]) and not re.search("原审被告人|上诉人", opening[:400]):
        return "first"
    for name, pattern in _OPENING_INSTANCES:
        if re.search(pattern, opening) and not (name == "first" and "上诉人" in opening[:300]):
            return name
    if re.search("驳回.{0,20}上诉|维持原判", orders):
        return "appeal"
    return "first" if re.search("判处|无罪|免予|离婚", orders) else None


def split_orders(orders: str) -> list[str]:
    return re.split("(?<=[。；”])(?=[一二三四五六七八九十]{1,3}、)|(?<=[，；。])(?=撤[销消]|维持)", orders)


def detect_disposition(layout: Layout, instance: str | None, is_criminal: bool) -> str | None:
    """Return "upheld", "changed", "remanded" or "withdrawn"; None at first instance."""
    if instance in (None, "first"):
        return None
    orders = remove_parentheses(layout.get_orders_text())
    if instance == "enforcement":
        if re.search("不予(?:减刑|假释|撤销)", orders):
            return "upheld"
        if re.search("准[许予][^。]{0,30}撤回", orders):
            return "withdrawn"
        return "changed" if re.search("减去|减为|减刑|减完|假释|撤销|收监|改为", orders) else None
    if not orders:
        is_dismissed = re.search("驳回|应予维持|予以维持|不符合[^。]{0,40}(?:再审|重新审判)", layout.text[-400:])
        return "upheld" if instance == "retrial" and is_dismissed else None
    items = [item for item in split_orders(orders) if not is_criminal or _is_criminal_order(item)]
    criminal_orders = "".join(items)
    if re.search("发回|指令[^。]{0,40}(?:再审|审理)|本院提审|本院[^。]{0,12}再审", criminal_orders):
        return "remanded"
    # An upheld order may itself revoke an earlier probation.
    own_orders = [re.sub("(?:维持|(?<!不)(?<!不予)核准).*", "", item) for item in items]
    if any(_REVOCATION.search(item) or re.search("改判|变更", item) for item in own_orders):
        revokes_only_probation = "核准" in orders[:6] and not re.search("[一二三四五]、撤销", orders)
        return "upheld" if revokes_only_probation else "changed"
    if re.search("撤回[^。；]{0,8}(?:上诉|抗诉|申诉|申请)", orders) and not re.search("驳回|维持", orders):
        return "withdrawn"
    if re.search("驳回|维持|核准", orders):
        return "upheld"
    return "changed" if re.search("判处|无罪|免予", orders) else None


def _is_criminal_order(item: str) -> bool:
    """Return False for an order that concerns only the attached civil action."""
    item = re.sub("(?:刑事)?附带民事(?:判决|裁定)", "", item)
    return not _CIVIL_ORDER.search(item) or bool(_CRIMINAL_ORDER.search(item))


def find_revocations(orders: str) -> list[str]:
    """Return the orders that set aside a conviction or a sentence, or may do so by the number of its item."""
    return [
        item
        for item in split_orders(orders)
        if re.match(f"(?:.{{1,3}}、|（.{{1,3}}）)?(?:{_REVOCATION.pattern})", item) and _is_criminal_order(item)
    ]


def find_reviewed_cases(
    layout: Layout, header: Header, instance: str | None, disposition: str | None
) -> tuple[ReviewedCase, ...]:
    """Return the judgments of this case that an appeal, a retrial or a death review rules on."""
    if instance not in ("appeal", "retrial", "review"):
        return ()
    courts: dict[str, str | None] = {}
    # The case numbers up to the last remand in the history.
    set_aside: set[str] = set()
    for sentence in layout.get_sentences("procedure", "claim", "parties", "verdict"):
        text = repair_digits(sentence.text)
        if sentence.section == "parties" and not re.search("一案|不服", text):
            continue
        for match in CASE_NUMBER.finditer(text):
            before, after = text[: match.start()], text[match.end() : match.end() + 80]
            is_decision = re.match("(?:刑事|民事|行政|附带){0,3}(?:判决|裁定)", after) or sentence.section == "verdict"
            is_earlier_case = re.match("[^。；]{0,70}(?:缓刑|假释)", after) and "撤销" in before[-40:] and courts
            is_history = sentence.section == "verdict" or re.search(
                "一案|不服|上诉|抗诉|审理|复核|作出|判决，认定", text
            )
            # A civil judgment in the facts of a criminal case, such as one that was not obeyed.
            is_civil_fact = "刑" in (header.case_number or "") and after.startswith("民事") and "刑" not in match[0]
            if (
                is_decision
                and not is_civil_fact
                and is_history
                and not is_earlier_case
                and not re.search("曾因|因犯|承担$|同案[^，。；]*$", before)
            ):
                courts[match[0]] = courts.get(match[0]) or _find_deciding_court(before, header)
        if sentence.section != "verdict" and (remand := _REMAND.search(text)):
            set_aside = set(courts) - set(CASE_NUMBER.findall(text, remand.end()))
    courts.pop(header.case_number or "", None)
    orders = repair_digits(layout.get_orders_text())
    named = [number for number in courts if number in orders]
    if instance == "appeal" and len(courts) > 1:
        # Earlier rounds were set aside before the judgment under appeal.
        courts = {number: courts[number] for number in named or list(courts)[-1:]}
    elif set(courts) - set_aside:
        courts = {number: court for number, court in courts.items() if number in named or number not in set_aside}
    return tuple(
        ReviewedCase(case_number=number, court=court, outcome=_get_outcome(number, orders, disposition, named))
        for number, court in courts.items()
    )


def _find_deciding_court(before: str, header: Header) -> str | None:
    clauses = re.split("[，。；、：]|不服|撤销|维持|核准|(?<=[号定决])[和及]|审理|经|由", before[-200:])
    for clause in reversed(clauses):
        if clause.startswith("本院"):
            return header.court
        if court := COURT.match(clause):
            return None if re.match("原审|[一二]审|原", court[0]) and len(court[0]) < 7 else court[0]
    return None


def _get_outcome(case_number: str, orders: str, disposition: str | None, named: list[str]) -> str | None:
    if disposition in ("upheld", "withdrawn"):
        return "upheld"
    if disposition is None or not _REVOCATION.search(orders):
        return "partlyReversed" if disposition == "changed" else None
    if named and case_number not in named:
        return None
    items = [item for item in split_orders(orders) if case_number in item] or [orders]
    revoking = [item for item in items if _REVOCATION.search(item)]
    if not revoking:
        # 维持…的定罪部分，撤销量刑部分 names the judgment once.
        is_implied = any(_REVOCATION.search(item) and not CASE_NUMBER.search(item) for item in split_orders(orders))
        return "partlyReversed" if is_implied else "upheld"
    is_partial = any(
        re.search("部分|第[一二三四五六七八九十（]|中对", CASE_NUMBER.split(item.rpartition(case_number)[2])[0])
        for item in revoking
    )
    upholds_part = any(re.match("(?:.{1,3}、)?维持", item) for item in split_orders(orders))
    return "partlyReversed" if is_partial or upholds_part else "reversed"
