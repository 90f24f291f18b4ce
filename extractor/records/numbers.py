"""Values of numerals, sums of money, terms, ages, alcohol levels and weights."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from extractor.records.characters import fold_characters, remove_whitespace

Number = int | float


class Quantity(NamedTuple):
    """`value` is None where the text does not determine it. `approximate` marks 余, 多, 约, 左右 and the like."""

    value: Number | None
    approximate: bool = False


UNDETERMINED = Quantity(None)
MAXIMUM_SPAN_LENGTH = 80

_DIGITS = {
    character: value
    for value, characters in enumerate(
        ["零〇O", "一壹", "二两贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
    )
    for character in characters
}
_UNITS = {
    "十": 10,
    "拾": 10,
    "百": 100,
    "佰": 100,
    "千": 1000,
    "仟": 1000,
    "仠": 1000,
    "万": 10**4,
    "萬": 10**4,
    "亿": 10**8,
}
_NUMERALS = "零〇一壹二两贰三叁四肆五伍六陆七柒八捌九玖十拾百佰千仟仠万萬亿"
_NUMERAL_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|.", re.DOTALL)

# Pattern fragments for folded text.
SMALL_NUMBER = rf"(?:[0-9]{{1,4}}|[{_NUMERALS}]{{1,6}})"
_ARABIC = r"(?:[0-9]{1,4}(?:[， ?][0-9]{3}(?![0-9])){1,4}|[0-9]{1,13})(?:\.[0-9]{1,6})?"
NUMBER = (
    rf"(?:(?<![0-9.]){_ARABIC}(?:[ ]?[余多]?[十百千万亿]{{1,2}}(?:零?{_ARABIC}[十百千万]?){{0,2}})?"
    rf"|(?<![{_NUMERALS}几数])[{_NUMERALS}]{{1,24}}(?:点[{_NUMERALS}]{{1,5}})?(?:[余多][万亿])?)"
)
MONEY = rf"{NUMBER}[ ]?[余多]?(?:元|圆|块钱)(?:零?{SMALL_NUMBER}[角毛])?(?:零?{SMALL_NUMBER}分)?"
MONEY_PATTERN = re.compile(MONEY)
TERM = (
    rf"(?:(?:{SMALL_NUMBER}年半?|半年)(?:[零又]?{SMALL_NUMBER}(?:个半?月|月))?|{SMALL_NUMBER}个?半?月|半个?月|(?={SMALL_NUMBER}[日天]))"
    rf"(?:[零又]?{SMALL_NUMBER}[日天])?"
)
FOREIGN_CURRENCY = "美元|美金|港币|港元|欧元|日元|日币|英镑|韩元|韩币|台币|澳元|澳币|加元|泰铢|卢布|越南盾|缅币"

_APPROXIMATION = re.compile("[余多约许近]|左右|上下|以上|超过|不[满足到]|未满")
_INDEFINITE = re.compile(rf"[几数×X*某]|[0-9{_NUMERALS}][元年月岁]?[-—－~～至到、或][0-9{_NUMERALS}]")
_FOREIGN_CURRENCY = re.compile(FOREIGN_CURRENCY)
_MONEY_PARTS = re.compile(
    rf"[^0-9{_NUMERALS}]*(?:({NUMBER}) ?[余多]?(?:[元圆块]|(?![角毛分0-9{_NUMERALS}])))?"
    rf"(?:零?({SMALL_NUMBER})[角毛])?(?:零?({SMALL_NUMBER})分)?[^0-9{_NUMERALS}]*"
)
_DURATION_PARTS = re.compile(
    rf"(?:({NUMBER})[余多]?(?:周?[年岁])(半)?[余多]?|(半)年)?又?"
    rf"(?:({NUMBER})[余多]?个?[余多]?(半)?月|(半)个?月)?又?(?:({NUMBER})[余多]?[日天])?"
)
_DURATION_QUALIFIER = re.compile("^(?:大?约|将?近|超过|不[满足到]|未满|[已年]?满|长?达|已)+")
_ALCOHOL = re.compile(r"^[^0-9/]*([0-9]{1,4}(?:\.[0-9]{1,6})?)(?:±[0-9.]+）?)?(.*)")
_LETTER_AS_DIGIT = re.compile(r"(?<![A-Za-z])(?:[lI](?=[0-9万])|(?<=[0-9])[lIOo](?=mg|[^A-Za-z]|$))")


def simplify_number(value: Decimal | Number) -> Number:
    """Return `value` as an int when it is whole, else as a float rounded to 4 decimals."""
    rounded = round(float(value), 4)
    return int(rounded) if rounded.is_integer() else rounded


def repair_digits(text: str) -> str:
    """Replace the letters l, I and O that stand for digits, as in l959年."""
    return _LETTER_AS_DIGIT.sub(lambda match: "0" if match[0] in "Oo" else "1", text)


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Number | None:
    """Return the value of a folded Arabic, Chinese or mixed numeral (1.2万, 13万2), or None (两三千)."""
    text = re.sub("[， ?余多]", "", text)
    if not 0 < len(text) <= MAXIMUM_SPAN_LENGTH:
        return None
    if decimal := re.fullmatch("(.+)点([零一二三四五六七八九]+)([万亿]?)", text):
        whole = parse_number(decimal[1])
        fraction = "".join(str(_DIGITS[digit]) for digit in decimal[2])
        return parse_number(f"{whole}.{fraction}{decimal[3]}") if isinstance(whole, int) else None
    terms: list[tuple[Decimal, int]] = []  # (value, unit), with descending units
    pending: Decimal | None = None
    abbreviated = False  # a last digit directly after a unit counts in the next lower unit: 一千五
    previous = ""
    for token in _NUMERAL_TOKEN.findall(text):
        if token in _UNITS:
            unit = _UNITS[token]
            multiplier = pending or Decimal(0)
            while unit >= 10**4 and terms and terms[-1][1] < unit:
                multiplier += terms.pop()[0]
            if (not multiplier and unit > 10 and pending is None) or (terms and terms[-1][1] <= unit):
                return None
            terms.append(((multiplier or 1) * Decimal(unit), unit))
            pending = None
        elif pending or not (token in _DIGITS or token[0] in "0123456789"):
            return None
        else:
            pending = Decimal(_DIGITS.get(token, token))
            abbreviated = previous in _UNITS and len(token) == 1
        previous = token
    last = (pending or 0) * (terms[-1][1] // 10 if abbreviated else 1)
    return simplify_number(sum(value for value, _ in terms) + last)


def _prepare_span(text: str) -> str:
    return repair_digits(fold_characters(text)).strip() if len(text) <= MAXIMUM_SPAN_LENGTH else ""


def _build_quantity(value: Number | None, text: str) -> Quantity:
    return UNDETERMINED if value is None else Quantity(simplify_number(value), bool(_APPROXIMATION.search(text)))


def _sum_parts(parts: list[tuple[str | None, float]]) -> float | None:
    """Return the sum of numeral × factor, or None if there is no numeral or an invalid one."""
    values = [(parse_number(numeral), factor) for numeral, factor in parts if numeral]
    if not values or any(value is None for value, _ in values):
        return None
    return sum((value or 0) * factor for value, factor in values)


def parse_money(text: str) -> Quantity:
    """Return a sum in yuan. A range or a sum in another currency is undetermined."""
    text = _prepare_span(text)
    match = _MONEY_PARTS.fullmatch(text)
    if not match or _INDEFINITE.search(text) or _FOREIGN_CURRENCY.search(text):
        return UNDETERMINED
    return _build_quantity(_sum_parts([(match[1], 1), (match[2], 0.1), (match[3], 0.01)]), text)


@lru_cache(maxsize=1024)
def parse_months(text: str) -> Quantity:
    """Return a term or a duration in months. A day is a thirtieth of a month."""
    text = remove_whitespace(_prepare_span(text))
    match = _DURATION_PARTS.match(_DURATION_QUALIFIER.sub("", text))
    if not match or _INDEFINITE.search(text):
        return UNDETERMINED
    years, half_year, only_half_year, months, half_month, only_half_month, days = match.groups()
    parts = [(years, 12), (months, 1), (days, 1 / 30)]
    parts += [("1", 6)] if half_year or only_half_year else []
    parts += [("1", 0.5)] if half_month or only_half_month else []
    total = _sum_parts(parts)
    return _build_quantity(None if total is None else round(total, 2), text)


def parse_age(text: str) -> Quantity:
    """Return an age in years. An upper bound alone (未满十八周岁) is undetermined."""
    text = remove_whitespace(_prepare_span(text))
    if re.match("不[满足到]|未", text):
        return UNDETERMINED
    text = re.sub("^(?:现年|时年|殁年|年仅)|虚", "", text)
    months, approximate = parse_months(text if re.search("[岁年月天日]", text) else f"{text}岁")
    return UNDETERMINED if months is None else Quantity(simplify_number(round(months / 12, 2)), approximate)


def parse_alcohol(text: str) -> Quantity:
    """Return an alcohol level in mg/100 ml."""
    text = re.sub("(?<=[0-9])[，、。](?=[0-9])", ".", remove_whitespace(_prepare_span(text)))
    match = _ALCOHOL.search(text)
    if not match:
        return UNDETERMINED
    value, unit = float(match[1]), match[2].lower()
    # No one survives 10 mg/ml, so a larger figure "per ml" has lost its 100.
    if value < 10 and re.search("[/每∕](?:m[l1i]|毫升)|^[g克]/[l升]", unit):
        value *= 100
    return _build_quantity(value if value < 1000 else None, text)
