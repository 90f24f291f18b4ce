import pytest

from tests.extractor.records.notation import parse_judgment

SEIZURE = "民警从裴某处查获白色晶体一包，净重2.4克；查获白色粉末一包，净重0.7克。"


def get_weights(record):
    return [{drug.substance: drug.grams for drug in party.convictions[0].drugs} for party in record.parties]


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        (SEIZURE + "经鉴定，白色粉末中检出海洛因，白色晶体中检出甲基苯丙胺。", {"甲基苯丙胺": 2.4, "海洛因": 0.7}),
        (SEIZURE + "经鉴定，晶体、粉末中分别检出氯胺酮、海洛因。", {"氯胺酮": 2.4, "海洛因": 0.7}),
        (SEIZURE + "经鉴定，白色晶体中未检出常见毒品，白色粉末中检出海洛因。", {"海洛因": 0.7}),
        (
            "民警查获白色晶体、褐色粉末，分别重3克、5克。经鉴定，晶体检出氯胺酮，粉末检出海洛因。",
            {"氯胺酮": 3, "海洛因": 5},
        ),
        (
            "民警查获白色粉末3克、褐色粉末5克。经鉴定，褐色粉末检出海洛因，白色粉末检出氯胺酮。",
            {"氯胺酮": 3, "海洛因": 5},
        ),
        (
            "裴某出售冰毒和麻古。红色片剂重1.1克，晶体重0.2克，共重1.3克。经鉴定，上述检材均检出甲基苯丙胺。",
            {"甲基苯丙胺片剂": 1.1, "甲基苯丙胺": 0.2},
        ),
        (
            "1月4日，裴某出售毒品0.5克。经鉴定，检出海洛因。2月6日，裴某出售毒品0.8克。经鉴定，检出氯胺酮。",
            {"海洛因": 0.5, "氯胺酮": 0.8},
        ),
        ("裴某约定出售冰毒5克。民警查获冰毒一包，净重4.6克。", {"甲基苯丙胺": 4.6}),
    ],
)
def test_weight_has_the_substance_of_its_test_result(findings, expected):
    assert get_weights(parse_judgment(charge="贩卖毒品罪", findings=findings)) == [expected]


@pytest.mark.parametrize(
    ("findings", "reasoning", "expected"),
    [
        ("屠某在前探路，民警从裴某车内查获海洛因60克。", "", [60, 60]),
        ("民警从裴某处查获海洛因60克，从屠某处查获海洛因9克。", "", [None, None]),
        ("", "被告人裴某、屠某运输海洛因分别为60克、9克，均构成运输毒品罪。", [60, 9]),
    ],
)
def test_co_defendants_share_a_single_weight(findings, reasoning, expected):
    record = parse_judgment(names=("裴某", "屠某"), charge="运输毒品罪", findings=findings, reasoning=reasoning)
    assert get_weights(record) == [{"海洛因": grams} for grams in expected]


def test_weights_recited_in_the_answer_to_an_argument_are_not_summed():
    record = parse_judgment(
        charge="贩卖毒品罪",
        findings="民警查获海洛因3克。",
        reasoning="关于辩护人提出的未遂意见，经查，裴某求购海洛因9克，交付海洛因3克，已构成既遂。",
    )
    assert get_weights(record) == [{"海洛因": 3}]


@pytest.mark.parametrize("findings", ["公诉机关指控并经本院审理查明，裴某出售毒品。", "另查明，裴某于次日被抓获。"])
def test_indictment_that_the_court_confirms_supplies_the_weight(findings):
    record = parse_judgment(charge="贩卖毒品罪", claim="民警查获海洛因3克。", findings=findings)
    assert get_weights(record) == [{"海洛因": 3}]


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("民警查获海洛因一袋（毛重0.5克，袋重0.1克，净重0.4克）。", 0.4),
        ("民警查获一袋重0.7克的海洛因。", 0.7),
        ("2020年春，裴某出售海洛因2克。2020年秋，裴某出售海洛因2克。", 4),
    ],
)
def test_net_weight_of_each_sale_is_summed(findings, expected):
    assert get_weights(parse_judgment(charge="贩卖毒品罪", findings=findings)) == [{"海洛因": expected}]
