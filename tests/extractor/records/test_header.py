import pytest

from extractor.records.header import find_province, get_court_level, normalize_case_number
from tests.extractor.records.notation import parse_judgment, parse_record

BODY = "公诉机关松溪岭县人民检察院。被告人裴某，曾被澄川市中级人民法院（2010）某刑终字第3号判决判刑。"


@pytest.mark.parametrize(
    "header",
    [
        "松溪岭县人民法院\n刑事判决书\n（2021）某0301刑初9号\n",
        "文书内容 松溪岭县人民法院 刑事判决书 (2021) 某0301刑初 9 号 ",
        "松溪岭县人民法院刑 事 判 决 书〔２０２１〕某０３０１刑初９号",
        "被告人裴某盗窃罪一审刑事判决书\n松溪岭县人民法院\n刑事判决书（2O21）某0301刑初9号\n",
    ],
)
def test_header_gives_court_and_case_number(header):
    record = parse_record(header + BODY)
    assert (record.court, record.case_number) == ("松溪岭县人民法院", "（2021）某0301刑初9号")


def test_cited_document_gives_no_header_field():
    record = parse_record("澄川市中级人民法院于2010年3月4日作出（2010）某刑终字第3号判决，" + BODY)
    assert (record.court, record.case_number, record.date) == (None, None, None)


def test_metadata_fills_only_what_the_text_lacks():
    metadata = {"案号": "(2021)某0301刑初77号", "法院": "澄川市中级人民法院", "裁判日期": "2021/6/3"}
    bare, headed = (parse_record(text, metadata=metadata) for text in (BODY, f"松溪岭县人民法院\n刑事判决书\n{BODY}"))
    assert (bare.case_number, bare.court, bare.date) == ("（2021）某0301刑初77号", "澄川市中级人民法院", "2021-06-03")
    assert headed.court == "松溪岭县人民法院"


def test_date_is_the_signature_date():
    assert (
        parse_judgment("被告人裴某犯盗窃罪，判处拘役三个月（自2021年4月1日起至2021年6月30日止）。").date == "2021-06-03"
    )


def test_guiding_case_is_marked_only_by_its_own_heading():
    assert parse_record("指导案例999号\n裴某盗窃案\n" + BODY).guiding_case
    assert not parse_judgment(reasoning="参照指导案例999号。").guiding_case


@pytest.mark.parametrize(
    ("court", "case_number", "level", "province"),
    [
        ("最高人民法院", None, "supreme", None),
        ("黑龙江省高级人民法院", None, "high", "黑龙江省"),
        ("宁波海事法院", None, "intermediate", "浙江省"),
        ("某某区人民法院", "（2021）粤9999刑初1号", "basic", "广东省"),
        ("某某区人民法院", "（2012）云刑初字第1号", "basic", None),
        ("河北区人民法院", None, "basic", None),
    ],
)
def test_court_gives_level_and_province(court, case_number, level, province):
    assert (get_court_level(court), find_province(court, case_number)) == (level, province)


def test_case_number_is_normalized():
    assert normalize_case_number(" (２０２１) 某0301刑初 9号") == "（2021）某0301刑初9号"


def test_text_before_the_province_is_no_part_of_the_court():
    record = parse_record("签发份数河北省松溪岭县人民法院\n刑事判决书\n" + BODY)
    assert (record.court, record.province) == ("河北省松溪岭县人民法院", "河北省")
