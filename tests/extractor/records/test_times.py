from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor.records.characters import fold_characters
from extractor.records.times import Timeline, parse_time


@pytest.mark.parametrize(
    ("text", "value", "approximate"),
    [
        ("2020年", "2020", False),
        ("2020年4月下旬的一天", "2020-04", False),
        ("２０２０年４月９日", "2020-04-09", False),
        ("二○二○年十一月二十三日", "2020-11-23", False),
        ("二O一三年元月五日", "2013-01-05", False),
        ("2020-4-9", "2020-04-09", False),
        ("2020年4月9日下午3点半", "2020-04-09T15:30", False),
        ("2020年4月9日晚8时许", "2020-04-09T20", True),
        ("2020年4月9日晚上12时", "2020-04-10T00", False),
        ("2020年4月9日凌晨零时5分左右", "2020-04-09T00:05", True),
        ("2020年4月至6月", "2020-04", True),
        ("2020年4月9日（农历三月十七）21时", "2020-04-09T21", False),
        ("2020年农历正月初一", "2020-01-25", False),
        ("农历2019年腊月三十", "2020-01-24", False),
        ("2020年农历闰四月初一", "2020-05-23", False),
        ("2020年农历3月", None, False),
        ("2019年2月30日", None, False),
        ("××××年5月6日", None, False),
        ("同年5月6日", None, False),
        ("近几年", None, False),
    ],
)
def test_time_is_parsed_to_iso_8601(text, value, approximate):
    assert parse_time(text) == (value, approximate)


@pytest.mark.parametrize(
    ("before", "span", "value"),
    [
        ("2020年2月28日到案，", "次日", "2020-02-29"),
        ("2020年12月31日到案，", "次日凌晨1时", "2021-01-01T01"),
        ("2020年3月2日到案，", "同月16日", "2020-03-16"),
        ("2020年3月2日到案，同年5月6日获释，", "当晚9时", "2020-05-06T21"),
        ("2020年12月20日到案，", "1月3日", "2021-01-03"),
        ("2020年12月20日到案，", "次月3日", "2021-01-03"),
        ("2020年6月1日到案，", "次年2月", "2021-02"),
        ("2020年6月的一天下午到案，", "当晚", "2020-06"),
        ("2020年6月1日到案，被害人1971年8月9日出生，", "同年7月", "2020-07"),
        ("2020年6月到案，", "次日", None),
        ("2020年6月1日相识，××××年××月××日结婚，", "同年9月", None),
    ],
)
def test_relative_time_is_resolved_from_the_preceding_date(before, span, value):
    text = fold_characters(f"{before}{span}离开。")
    assert Timeline(text).resolve_time(len(before), len(before) + len(span)).value == value


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.none() | st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    st.text("0129一十〇年月日时分同次当农历正初晚 -", max_size=16),
)
def test_any_span_resolves_to_iso_8601_or_none(day, span):
    before = f"{day.year}年{day.month}月{day.day}日，" if day else ""
    value = Timeline(before + span).resolve_time(len(before), len(before) + len(span)).value
    assert value is None or value[:4].isdigit()
    assert not day or parse_time(before[:-1]).value == day.isoformat()
