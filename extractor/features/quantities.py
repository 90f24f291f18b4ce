"""Sums, alcohol levels and drug weights, and the bands that make close values share a feature."""

import math
import re
from typing import NamedTuple

from extractor.features.facts import is_bare_facts, select_fact_events
from ontology.record import Record


class Scale(NamedTuple):
    """`band_ratio` is the ratio between the centres of two adjacent bands."""

    label_zh: str
    label_en: str
    unit_zh: str
    unit_en: str
    band_ratio: float


SCALES = {
    "amount": Scale("犯罪数额", "sum", "元", "yuan", 3),
    "largestSum": Scale("事实中的最大金额", "largest sum in the facts", "元", "yuan", 5),
    "alcohol": Scale("血液酒精含量", "blood alcohol", "毫克/100毫升", "mg/100 ml", 1.3),
    "grams": Scale("毒品数量", "drug weight", "克", "g", 4),
}

_NUMBER = r"(?<![\d.])(\d{1,12}(?:[,，]\d{3}){0,3}(?:\.\d{1,4})?)[余多]?"
_SUM = re.compile(rf"{_NUMBER}(万|亿)?[余多]?元")
_WEIGHT = re.compile(rf"{_NUMBER}(千|公斤|)(?:克|(?<=公斤)|g(?![/／]))")
_ALCOHOL_LEVEL = re.compile(r"(?<![\d.])(\d{2,3}(?:\.\d{1,4})?) ?(?:mg|毫克)[/／每]", re.IGNORECASE)
_MULTIPLIERS = {"": 1, "千": 1e3, "公斤": 1e3, "万": 1e4, "亿": 1e8}


def _find_values(pattern: re.Pattern[str], text: str) -> list[float]:
    return [float(re.sub("[,，]", "", digits)) * _MULTIPLIERS[unit] for digits, unit in pattern.findall(text)]


def measure_quantities(record: Record, facts: str) -> dict[str, float]:
    """Return the largest positive value on each of SCALES in `record` and in its text `facts`."""
    convictions = [conviction for party in record.parties for conviction in party.convictions]
    levels = [node.value for event in select_fact_events(record) for node in event.get_arguments("alcoholLevel")]
    if is_bare_facts(record) and not levels:
        levels = [float(level) for level in _ALCOHOL_LEVEL.findall(facts)]
    weights = [drug.grams for conviction in convictions for drug in conviction.drugs if drug.grams]
    mentions_drugs = re.search("毒品|冰毒|海洛因|甲基苯丙胺|氯胺酮|大麻", facts)
    candidates: dict[str, list] = {
        "amount": [record.amount] if record.amount else [conviction.amount for conviction in convictions],
        "largestSum": _find_values(_SUM, facts),
        "alcohol": [party.blood_alcohol for party in record.parties if party.blood_alcohol] or levels[-1:],
        "grams": weights or (_find_values(_WEIGHT, facts) if mentions_drugs else []),
    }
    largest = {
        name: max((value for value in values if isinstance(value, int | float)), default=0)
        for name, values in candidates.items()
    }
    return {name: value for name, value in largest.items() if value > 0}


def compute_bands(name: str, value: float) -> dict[int, float]:
    """Return the two bands around `value` on the scale `name`, as a unit vector that favours the nearer one."""
    position = math.log(value, SCALES[name].band_ratio)
    lower_band = math.floor(position)
    angle = (position - lower_band) * math.pi / 2
    return {lower_band: math.cos(angle), lower_band + 1: math.sin(angle)}
