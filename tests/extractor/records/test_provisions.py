import pytest

from extractor.records.provisions import parse_provisions
from tests.extractor.records.notation import parse_judgment, parse_record

CODE = "中华人民共和国刑法"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"《{CODE}》第一百三十三条之一第一款第（二）项", [(CODE, "133-1", (1,))]),
        ("《刑法》第六十七条第一、三款、第52条", [(CODE, "67", (1, 3)), (CODE, "52", ())]),
        (f"《{CODE}》第五十二、五十三条之规定", [(CODE, "52", ()), (CODE, "53", ())]),
        (f"《{CODE}》第七十三条第二款，第七十三条第三款", [(CODE, "73", (2, 3))]),
        (f"《{CODE}》第二百六十四条之一款", [(CODE, "264", (1,))]),
        (f"《{CODE}》第六十七第三款", [(CODE, "67", (3,))]),
        (f"《{CODE}》第五十二条、第六十四之规定", [(CODE, "52", ()), (CODE, "64", ())]),
        ("《中华人民共和国民法通则》第一百一十九条", [("中华人民共和国民法通则", "119", ())]),
        ("、最高人民法院《关于某问题的解释》第二条", [("最高人民法院关于某问题的解释", "2", ())]),
        (f"《最高人民法院关于适用〈{CODE}〉的解释》第三条", [(f"最高人民法院关于适用《{CODE}》的解释", "3", ())]),
        (f"最高人民法院关于适用《{CODE}》的解释第三条", [(f"最高人民法院关于适用《{CODE}》的解释", "3", ())]),
    ],
)
def test_citation_is_parsed(text, expected):
    assert [(cited.law, cited.article, cited.paragraphs) for cited in parse_provisions(text)] == expected


def test_only_the_courts_legal_basis_is_applied():
    record = parse_judgment(claim=f"公诉机关认为应依照《{CODE}》第二百六十三条处罚。")
    assert [provision.article for provision in record.provisions] == ["61"]


def test_judgment_in_table_form_has_sentence_and_provisions():
    record = parse_record(
        "{parties}被告人裴某。\n{claim}量刑建议\n拘役二个月，并处罚金。\n{reasoning}本院意见\n被告人裴某的行为构成危险驾驶罪。\n"
        f"判决\n被告人裴某犯危险驾驶罪，判处拘役一个月。\n判决根据\n《{CODE}》第五十二条。\n如不服本判决，可以上诉。"
    )
    assert [provision.article for provision in record.provisions] == ["52"]
    assert (record.parties[0].months, record.parties[0].recommendation.maximum_months) == (1, 2)


@pytest.mark.parametrize(
    "body",
    [
        "依照《刑法》第二百六十四条，已构成盗窃罪。系初犯。依照《刑法》第五十二条，并处罚金。判决如下：{verdict}ORDER",
        "构成盗窃罪。{verdict}判决主文ORDER{reasoning}判决依据《刑法》第二百六十四条、第五十二条。",
        "判决如下：{verdict}依照《刑法》第二百六十四条、第五十二条之规定，ORDER",
    ],
)
def test_legal_basis_outside_the_formula_is_applied(body):
    body = body.replace("ORDER", "被告人裴某犯盗窃罪，判处拘役一个月。")
    record = parse_record("{parties}被告人裴某。{reasoning}本院认为，" + body + "{footer}如不服本判决，可以上诉。")
    assert [provision.article for provision in record.provisions] == ["264", "52"]
