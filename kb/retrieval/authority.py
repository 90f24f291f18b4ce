"""The order of authority in the Supreme People's Court's 2020 guidance on searching for similar cases."""

import re
from dataclasses import dataclass

from extractor.records.header import find_province, get_court_level
from ontology.record import Record

# Highest authority first. The guidance does not rank the last tier; such a case is for reference only.
TIERS = (
    "最高人民法院发布的指导性案例",
    "最高人民法院裁判的案件",
    "本省（自治区、直辖市）高级人民法院裁判的案件",
    "上一级人民法院裁判的案件",
    "本院裁判的案件",
    "其他法院裁判的案件（供参考）",
)

_PROVINCE_PREFIX = re.compile("^.{2,3}?省|^.{2,5}?自治区")


@dataclass(frozen=True)
class Jurisdiction:
    """The user's court with its province and the next higher court. Each is None where it is unknown."""

    court: str | None = None
    province: str | None = None
    higher_court: str | None = None

    def get_tier(self, record: Record) -> int:
        """Return the index in TIERS of `record`."""
        is_in_province = self.province is not None and _get_province(record.court, record.province) == self.province
        # Districts in different provinces share names.
        is_elsewhere = None not in (self.province, record.province) and not is_in_province
        conditions = [
            record.guiding_case,
            record.court_level == "supreme",
            record.court_level == "high" and is_in_province,
            is_same_court(record.court, self.higher_court) and not is_elsewhere,
            is_same_court(record.court, self.court) and not is_elsewhere,
            True,
        ]
        return conditions.index(True)


def _get_province(court: str | None, known_province: str | None) -> str | None:
    prefix = _PROVINCE_PREFIX.match(court or "")
    return known_province or (prefix[0] if prefix else None)


def is_same_court(name: str | None, other_name: str | None) -> bool:
    """A court's name may omit its province or its city, or both."""
    if not name or not other_name:
        return False
    shorter_name, longer_name = sorted((name, other_name), key=len)
    return longer_name.endswith(_PROVINCE_PREFIX.sub("", shorter_name) if "高级" not in shorter_name else shorter_name)


def locate_court(court: str | None, province: str | None = None, higher_court: str | None = None) -> Jurisdiction:
    """Return the jurisdiction of `court`. What is not given is derived from its name, where the name tells it."""
    if not court:
        return Jurisdiction(higher_court=higher_court)
    province = _get_province(court, find_province(court, None) or province)
    level = get_court_level(court)
    city = re.match("(.+?(?:市|自治州|地区|盟)).+[区县市旗]人民法院", _PROVINCE_PREFIX.sub("", court))
    derived = None
    if level == "intermediate" and province:
        derived = f"{province}高级人民法院"
    # A municipality has several intermediate courts, and the name does not tell which one is next.
    elif level == "basic" and city and city[1] != province:
        derived = f"{city[1]}中级人民法院"
    elif level == "high":
        derived = "最高人民法院"
    return Jurisdiction(court, province, higher_court or derived)
