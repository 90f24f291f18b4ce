"""Times as ISO 8601, to the precision that the text gives."""

import re
from bisect import bisect_right
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple

from extractor.records.characters import fold_characters, remove_whitespace
from extractor.records.numbers import MAXIMUM_SPAN_LENGTH, parse_number, repair_digits


class Time(NamedTuple):
    """`value` is None where the text does not determine it. A range has its start as an approximate value."""

    value: str | None
    approximate: bool = False


class _Day(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None


_YEAR_DIGITS = str.maketrans("〇零OoΟО一二三四五六七八九", "000000123456789")
_YEAR = "[12一二][0-9〇零OoΟО一二三四五六七八九]{3}"
_NUMERAL = "(?:[0-9]{1,2}|[零一二两三四五六七八九十廿卅]{1,3})"
_LUNAR = "农历|阴历|古历|旧历"
FULL_DATE = rf"{_YEAR} ?年 ?(?:{_NUMERAL}|元) ?月 ?{_NUMERAL} ?日"
_DATE = re.compile(
    rf"""(?:{_LUNAR})?
    (?:(?:[同当]年)?(?P<year>{_YEAR})(?:年|$|(?=[至到、-]))|(?P<masked>[×Xx*某]{{1,4}}年)
      |(?P<same_year>[同当该是]年|同(?=[0-9]+月))|(?P<next_year>[次翌]年|第二年))?的?(?:{_LUNAR})?(?P<leap>闰)?
    (?:(?P<month>{_NUMERAL}|[元正冬腊])(?:[、至到-]{_NUMERAL})?月份?|(?P<same_month>[同当该]月)|(?P<next_month>[次翌]月))?
    (?:初(?P<lunar_day>{_NUMERAL})(?![天0-9])[日号]?
      |(?P<day>{_NUMERAL})(?:[、至到-]{_NUMERAL})?(?:[日号曰]|(?(month)(?![0-9时点天个：])|(?!)))
      |(?P<same_day>[同当该是][日天晚夜])|(?P<next_day>[次翌][日晨]|第二[天日]))?""",
    re.VERBOSE,
)
_ANCHOR = re.compile(
    rf"(?:(?:{_LUNAR})?(?:{_YEAR}|[×Xx*]{{2,4}}|[同当次翌])年|[同当次]月|(?<![0-9])[0-9]{{1,2}}月|[次翌]日)"
    rf"(?:{_LUNAR}|[0-9一二三四五六七八九十元正腊初月日号]){{0,10}}(?P<birth>出?生(?![育效产下]))?"
)
_NUMERIC_DATE = re.compile(r"^([12][0-9]{3})[-./]([0-9]{1,2})(?:[-./]([0-9]{1,2}))?(?![0-9])")
_CLOCK = re.compile(rf"({_NUMERAL})(?:[时点：]|(?=许))钟?(?:(半)|({_NUMERAL})(?:分|$|(?=[许左])))?")
_APPROXIMATION = re.compile("[许约多余近至到、或及~～—]|左右|前后|以来|[年月日0-9]-")
# A year or month that is left out is taken from a date at most this many characters earlier.
_MAXIMUM_ANCHOR_DISTANCE = 1500


def _parse_numeral(text: str) -> int:
    named_months = {"元": 1, "正": 1, "冬": 11, "腊": 12}
    return named_months.get(text) or int(parse_number(text.replace("廿", "二十").replace("卅", "三十")) or 0)


def _convert_lunar_date(lunar: _Day, is_leap_month: bool) -> _Day:
    from borax.calendars.lunardate import LunarDate

    if not (lunar.year and lunar.month and lunar.day):
        return _Day()
    try:
        solar = LunarDate(lunar.year, lunar.month, lunar.day, int(is_leap_month)).to_solar_date()
    except (ValueError, IndexError):
        return _Day()
    return _Day(solar.year, solar.month, solar.day)


def _resolve_day(match: re.Match[str], anchor: _Day, is_lunar: bool) -> _Day:
    """Return the date of `match`, with what it omits taken from `anchor`."""
    if match["same_day"] or match["next_day"] or not match[0]:
        if not (anchor.year and anchor.month and anchor.day):
            return anchor if match["same_day"] else _Day()
        resolved = date(anchor.year, anchor.month, anchor.day) + timedelta(days=bool(match["next_day"]))
        return _Day(resolved.year, resolved.month, resolved.day)
    year = int(match["year"].translate(_YEAR_DIGITS)) if match["year"] else anchor.year
    if not year or match["masked"] or not 1900 <= year <= 2100:
        return _Day()
    year += bool(match["next_year"])
    has_year = match["year"] or match["same_year"] or match["next_year"]
    day_text = match["day"] or match["lunar_day"]
    month = _parse_numeral(match["month"]) if match["month"] else None
    if match["same_month"] or match["next_month"] or (day_text and not month and not has_year):
        if not anchor.month:
            return _Day()
        carry, month_index = divmod(anchor.month - 1 + bool(match["next_month"]), 12)
        year, month = year + carry, month_index + 1
    elif month and not has_year and anchor.month and anchor.month - month >= 9:
        year += 1  # 12月25日被拘留，1月5日被逮捕
    resolved_day = _Day(year, month, _parse_numeral(day_text) if day_text and month else None)
    if is_lunar or match["lunar_day"] or match["month"] in ("正", "冬", "腊"):
        return _convert_lunar_date(resolved_day, bool(match["leap"]))
    try:
        date(year, 1 if month is None else month, 1 if resolved_day.day is None else resolved_day.day)
    except ValueError:
        return _Day()
    return resolved_day


def _format_clock(day: date, clock: re.Match[str], period: str) -> str:
    """Return `day` with the time of `clock`; `period` is the text before it (下午, 晚)."""
    hour = _parse_numeral(clock[1])
    minute = 30 if clock[2] else _parse_numeral(clock[3]) if clock[3] else None
    is_night = re.search("[晚夜]", period) and "凌晨" not in period
    if hour > 24 or (minute or 0) > 59 or (is_night and hour < 5):
        return day.isoformat()
    if (is_night and hour <= 12) or ("下午" in period and hour < 12) or ("中午" in period and hour < 4):
        hour += 12
    elif "凌晨" in period and hour == 12:
        hour = 0
    moment = datetime(day.year, day.month, day.day) + timedelta(hours=hour, minutes=minute or 0)
    return moment.isoformat(timespec="hours" if minute is None else "minutes")


def _prepare_span(text: str) -> str:
    text = repair_digits(remove_whitespace(fold_characters(text)))
    text = re.sub(f"（({_LUNAR})）", r"\1", text)
    text = re.sub("（[^（）]*）|^(?:大?约在?|[于在自从]|公元)", "", text)
    return _NUMERIC_DATE.sub(lambda match: f"{match[1]}年{match[2]}月" + (f"{match[3]}日" if match[3] else ""), text)


@lru_cache(maxsize=256)
def _parse_anchored_time(text: str, anchor: _Day) -> Time:
    text = _prepare_span(text) if len(text) <= MAXIMUM_SPAN_LENGTH else ""
    match = _DATE.match(text)
    assert match, "every group of _DATE is optional"
    rest = re.split("[至到、]", text[match.end() :])[0]
    clock = _CLOCK.search(rest)
    if not match[0] and not (clock and re.fullmatch("[凌清早晨上中下午傍晚深夜间]*", rest[: clock.start()])):
        return Time(None)
    year, month, day = _resolve_day(match, anchor, bool(re.search(_LUNAR, text)))
    if not year:
        return Time(None)
    if month and day and clock:
        value = _format_clock(date(year, month, day), clock, text[: match.end() + clock.start()])
    else:
        value = "-".join(f"{part:02}" for part in (year, month, day) if part)
    return Time(value, bool(_APPROXIMATION.search(text)))


def parse_time(text: str) -> Time:
    """Return the value of a time expression that needs no context. `Timeline` resolves 同年 and 次日."""
    return _parse_anchored_time(text, _Day())


class Timeline:
    """The dates of one folded text, against which its relative times are resolved."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _anchors(self) -> tuple[list[int], list[_Day]]:
        ends: list[int] = []
        days: list[_Day] = []
        for candidate in _ANCHOR.finditer(self._text):
            match = _DATE.match(candidate[0])
            if match and match[0] and not candidate["birth"]:
                is_near = ends and candidate.start() - ends[-1] <= _MAXIMUM_ANCHOR_DISTANCE
                days.append(_resolve_day(match, days[-1] if is_near else _Day(), bool(re.search(_LUNAR, match[0]))))
                ends.append(candidate.start() + match.end())
        return ends, days

    def resolve_time(self, start: int, end: int) -> Time:
        """Return the value of the time expression at `text[start:end]`."""
        if re.fullmatch(_LUNAR, self._text[max(start - 2, 0) : start]):
            start -= 2
        span = self._text[start:end]
        if re.match(_YEAR, span):
            return parse_time(span)
        ends, days = self._anchors
        index = bisect_right(ends, start) - 1
        is_near = index >= 0 and start - ends[index] <= _MAXIMUM_ANCHOR_DISTANCE
        return _parse_anchored_time(span, days[index] if is_near else _Day())
