"""A judgment's own case number, court and date, and what follows from them."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from extractor.records.characters import fold_characters, remove_whitespace
from extractor.records.layout import Layout
from extractor.records.numbers import repair_digits
from extractor.records.times import FULL_DATE, parse_time
from extractor.records.word_lists import load_word_list

CASE_NUMBER = re.compile(
    r"（[12][0-9]{3}）(?:年度?)?[\w×*（）]{1,24}?[0-9×Xx*某](?:[-－—、][0-9]{1,5}){0,3}号(?:之[一二三四五六七八九十]{1,2})?"
)
COURT = re.compile(
    r"(?:[^\W0-9_]|[×*]){1,32}?(?:人民?|海事|运输|军事|知识产权|互联网|金融|林区|农垦|[基中]级|基层)法院"
)

_HEADER_LENGTH = 600
_HEADER_END = re.compile(
    r"(?:^|(?<=[\s号书]))(?:当事人\s*)?(?:原审?|[一二]审)?(?:公诉机关|抗诉机关|上诉人|被告人?|被告单位|原告|自诉人|申诉人|(?:再审)?申请人|罪犯|执行机关)"
    r"(?![^\s。，]{0,60}[判裁决]\s?[决定]\s?书\s)|[。，]"
)
_DOCUMENT_KIND = re.compile(r"(?:判决|裁定|调解|决定|通知)书")
_LABEL = re.compile("^.*(?:文书内容|审理法院|[判裁决][决定]书|一案|发布日期|浏览)")
_COURT_PREFIX = re.compile("^(?:文书内容|[一二再]审|中华人民共和国)+")
_SIGNATURE = re.compile(r"审\s{0,4}判\s{0,4}[长员]|陪\s{0,4}审\s{0,4}员|书\s{0,4}记\s{0,4}员")
_FULL_DATE = re.compile(FULL_DATE)
_HEADING = re.compile(
    r"[判裁调决通]\s*[决定解知]\s*书(?:\s*（\s*[0-9]{4}\s*）[^。，]{1,40}?号(?:之[一二三四五六七八九十]+)?)?(?=\s|$)|号(?=\s*\n)"
)
_GUIDING_CASE = re.compile(r"指导性?案例第?[0-9一二三四五六七八九十百]{1,6}号")


class Header(NamedTuple):
    """`text` is the header without whitespace."""

    text: str
    case_number: str | None
    court: str | None
    court_level: str | None
    province: str | None
    date: str | None
    guiding_case: bool


def normalize_case_number(text: str) -> str:
    """Return a case number with full-width parentheses, ASCII digits and no whitespace."""
    return repair_digits(remove_whitespace(fold_characters(text)))


def get_court_level(court: str) -> str | None:
    levels = {"最高": "supreme", "高级": "high", "中级|海事|知识产权|金融法院": "intermediate", "法院": "basic"}
    return next((level for pattern, level in levels.items() if re.search(pattern, court)), None)


@cache
def _load_provinces() -> tuple[dict[str, str], dict[str, str]]:
    """Return each province by its own and its prefectures' names, and by its abbreviation."""
    provinces = load_word_list("provinces")
    by_place = {place: name for name, entry in provinces.items() for place in entry["prefectures"].split()}
    by_abbreviation = {letter: name for name, entry in provinces.items() for letter in entry["abbreviations"]}
    return by_place | {name[:2]: name for name in provinces}, by_abbreviation


def find_province(court: str | None, case_number: str | None) -> str | None:
    by_place, by_abbreviation = _load_provinces()
    for length in (4, 3, 2) if court else ():
        place, rest = (court or "")[:length], (court or "")[length:]
        # A district or county may be named like a place in another province: 河北区, 甘南县.
        if place in by_place and not re.match("[区县]", rest):
            return by_place[place]
    # Only case numbers in the form used since 2016 open with the province.
    code = re.match(r"（20(?:1[6-9]|[2-9].)）(.)(?:[0-9]{2,4})?[刑民行执]", case_number or "")
    return by_abbreviation.get(code[1]) if code else None


def _find_court(header_text: str) -> str | None:
    # A title may name the court of another case, so the last name before the kind of document is taken.
    lines = re.sub(r"(?<=\b\w) +(?=\w\b)", "", header_text)  # 刑 事 判 决 书
    lines = re.sub(r"(?<=[省市区县州])\s+(?=\w{0,20}法院)|\s+(?=人民法院)", "", lines)
    courts = [
        match[0]
        for line in lines.split()
        if (match := COURT.search(_LABEL.sub("", line) if "法院" in _LABEL.sub("", line) else line))
    ]
    if not courts:
        return None
    # Text before the province's full name is a remnant of a form, such as 签发审核拟稿.
    start = max(courts[-1].find(province) for province in load_word_list("provinces"))
    return _COURT_PREFIX.sub("", courts[-1][max(start, 0) :])


def _find_date(layout: Layout, header_text: str) -> str | None:
    """Return the date among the signatures, or on a line of its own after the orders."""
    start = layout.orders[0] if layout.orders else max(len(layout.text) - 300, 0)
    for signature in _SIGNATURE.finditer(layout.text, start if layout.orders else 0):
        window = remove_whitespace(layout.text[signature.end() : signature.end() + 60]).partition("。")[0]
        if (match := _FULL_DATE.search(window)) and "，" not in window[: match.end() + 1]:
            return parse_time(match[0]).value
    if labelled := re.search(
        rf"(?:裁判|审结|判决)日期[：）]*({FULL_DATE}|[0-9]{{4}}[-./][0-9]{{1,2}}[-./][0-9]{{1,2}})", header_text
    ):
        return parse_time(labelled[1]).value
    if layout.orders or _DOCUMENT_KIND.search(header_text):
        for match in _FULL_DATE.finditer(layout.text, start):
            before, after = layout.text[match.start() - 1 : match.start()], layout.text[match.end() : match.end() + 1]
            if (not before.strip() or before == "。") and (not after.strip() or after in "书法（"):
                return parse_time(match[0]).value
    return None


def _remove_unfinished_sentence(header_text: str, opening: str) -> str:
    """Return the headings of `header_text`, which ends inside a sentence."""
    # A title may itself hold a comma.
    first_stop = opening.find("。") if "。" in opening else len(header_text)
    headings = list(_HEADING.finditer(opening, 0, first_stop))
    return opening[: headings[-1].end()] if headings else ""


def parse_header(layout: Layout, metadata: Mapping[str, str]) -> Header:
    """Return the fields of the judgment's own header, else those of its row's `metadata`."""
    opening = repair_digits(layout.text[:_HEADER_LENGTH]).lstrip("。， \n")
    end = _HEADER_END.search(opening)
    header_text = opening[: end.start()] if end else opening
    if end and end[0] in "。，":
        # The header ends before the sentence that this mark belongs to.
        header_text = _remove_unfinished_sentence(header_text, opening)
    compact = remove_whitespace(header_text)
    own_numbers = CASE_NUMBER.findall(compact)
    case_number = own_numbers[-1] if own_numbers else normalize_case_number(metadata.get("案号", "")) or None
    court = _find_court(header_text) or _COURT_PREFIX.sub("", remove_whitespace(metadata.get("法院", ""))) or None
    return Header(
        text=compact,
        case_number=case_number,
        court=court,
        court_level=get_court_level(court) if court else None,
        province=find_province(court, case_number),
        date=_find_date(layout, compact) or parse_time(metadata.get("裁判日期", "").strip()[:11]).value,
        guiding_case=bool(_GUIDING_CASE.search(compact)),
    )
