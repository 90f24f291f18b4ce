import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor.records.numbers import parse_age, parse_alcohol, parse_money, parse_months, parse_number


@pytest.mark.parametrize(
    ("text", "value", "approximate"),
    [
        ("4700元", 4700, False),
        ("４７００元", 4700, False),
        ("4，712.50元", 4712.5, False),
        ("4 700 元", 4700, False),
        ("人民币两千元", 2000, False),
        ("叁拾万零伍仟元", 305000, False),
        ("14万3", 143000, False),
        ("2万5千元", 25000, False),
        ("一千六", 1600, False),
        ("一亿零三十万元", 100300000, False),
        ("三点五万元", 35000, False),
        ("八十元三角五分", 80.35, False),
        ("2.3万余元", 23000, True),
        ("60余万元", 600000, True),
        ("一百多万", 1000000, True),
        ("约900元", 900, True),
        ("三四千元", None, False),
        ("十几万", None, False),
        ("数千元", None, False),
        ("3000-4000元", None, False),
        ("4 2.5元", None, False),
        ("港币300元", None, False),
        ("××元", None, False),
    ],
)
def test_money_is_parsed_to_yuan(text, value, approximate):
    assert parse_money(text) == (value, approximate)


@pytest.mark.parametrize(
    ("text", "value", "approximate"),
    [
        ("七个月", 7, False),
        ("二年零三个月", 27, False),
        ("三年又六个月", 42, False),
        ("1年8个月", 20, False),
        ("二个月十五天", 2.5, False),
        ("一个月零六日", 1.2, False),
        ("两年半", 30, False),
        ("半年多", 6, True),
        ("一个半月", 1.5, False),
        ("近四年", 48, True),
        ("五个多月", 5, True),
        ("二、三年", None, False),
        ("多年", None, False),
        ("终身", None, False),
    ],
)
def test_term_is_parsed_to_months(text, value, approximate):
    assert parse_months(text) == (value, approximate)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("37岁", 37),
        ("十六周岁", 16),
        ("52", 52),
        ("两岁半", 2.5),
        ("6个月", 0.5),
        ("未满十八周岁", None),
        ("成年", None),
    ],
)
def test_age_is_parsed_to_years(text, value):
    assert parse_age(text).value == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("131.7mg/100ml", 131.7),
        ("131．7毫克／100毫升", 131.7),
        ("l31.7ｍｇ／100ｍ1", 131.7),
        ("131，7mg/100ml", 131.7),
        ("1.42mg/ml", 142),
        ("1.42毫克/毫升", 142),
        ("××mg/100ml", None),
    ],
)
def test_alcohol_is_parsed_to_milligrams_per_100_ml(text, value):
    assert parse_alcohol(text).value == value


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(1, 10**11), st.sampled_from(["low", "up"]))
def test_chinese_numeral_round_trips(value, mode):
    assert parse_number(cn2an.an2cn(value, mode)) == value


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789.，零一二两十百千万亿点元角分年个月日半余岁 mg/l", max_size=20))
def test_any_span_has_a_non_negative_value_or_none(text):
    for parse in (parse_money, parse_months, parse_age, parse_alcohol):
        value = parse(text).value
        assert value is None or value >= 0
