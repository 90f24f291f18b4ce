import pytest
from msgspec.structs import astuple

from tests.extractor.records.notation import get_party, parse_judgment, parse_record


def get_linked_names(record):
    names = {party.id: party.name for party in record.parties}
    return [names.get(node.party) for event in record.events for node in event.arguments if node.type == "Party"]


@pytest.mark.parametrize(
    ("mention", "names", "linked"),
    [
        ("裴", ("裴某某", "屠某"), "裴某某"),
        ("裴某", ("裴某某", "屠某"), "裴某某"),
        ("裴", ("裴某甲", "裴某乙"), None),
        ("被告人", ("裴某",), "裴某"),
        ("其", ("裴某",), "裴某"),
        ("被告人", ("裴某", "屠某"), None),
        ("二被告人", ("裴某", "屠某"), None),
    ],
)
def test_short_name_or_pronoun_is_linked_only_if_unambiguous(mention, names, linked):
    record = parse_judgment(names=names, findings=f"[defendant:{mention}][Larceny:盗走]手机。")
    assert get_linked_names(record) == [linked]
    assert [party.name for party in record.parties] == list(names)


def test_span_that_cuts_a_listed_name_adds_no_party():
    record = parse_judgment(names=("裴青岩",), findings="被告人裴[defendant:青岩][Larceny:盗走]手机。")
    assert (get_linked_names(record), len(record.parties)) == (["裴青岩"], 1)


def test_plural_reference_gives_every_defendant_the_amount():
    record = parse_judgment(names=("裴某", "屠某"), findings="[defendant:二被告人][Larceny:窃得][property:现金900元]。")
    assert [party.amount for party in record.parties] == [900, 900]


def test_trees_add_accomplices_and_victims():
    record = parse_judgment(
        charge="故意伤害罪",
        findings="被告人[defendant:裴某]伙同[defendant:屠某]（另案处理）[IntentionalInjury:殴打][victim:岑某]致其[>disability:受伤]。|"
        "经鉴定，[Party:岑某]的损伤为[disability:轻伤二级]。",
    )
    assert {party.name: (party.role, party.injury) for party in record.parties} == {
        "裴某": ("defendant", None),
        "屠某": ("accomplice", None),
        "岑某": ("victim", "轻伤二级"),
    }


def test_cause_with_no_model_has_its_listed_parties():
    record = parse_record(
        "澄川市中级人民法院\n民事判决书\n上诉人（原审被告）：澄川某机械有限公司。\n被上诉人（原审原告）：岑某，男。\n"
        "上诉人因与被上诉人买卖合同纠纷一案，提起上诉。",
        cause=None,
    )
    assert [(party.name, party.role) for party in record.parties] == [
        ("澄川某机械有限公司", "defendant"),
        ("岑某", "plaintiff"),
    ]


def test_civil_sides_are_linked_and_events_have_a_status():
    record = parse_record(
        "{claim}原告裴某诉称，[perpetrator:被告][DomesticViolence:殴打][victim:我]。|"
        "{defence}被告岑某辩称，[perpetrator:我][negation:从未][DomesticViolence:动手]。|"
        "{findings}经审理查明，[participant:双方]已[Separation:分居]。",
        cause="divorce",
    )
    assert [(party.name, party.role) for party in record.parties] == [("裴某", "plaintiff"), ("岑某", "defendant")]
    assert get_linked_names(record) == ["岑某", "裴某", "岑某", None]
    assert [(event.status, event.negated) for event in record.events] == [
        ("alleged", False),
        ("alleged", True),
        ("found", False),
    ]


@pytest.mark.parametrize(
    ("findings", "level"),
    [
        ("经呼气式酒精检测为121mg/100ml，经鉴定其血液中乙醇含量为139.4mg/100ml。", 139.4),
        ("经呼气式酒精检测为121mg/100ml。", 121),
        ("醉酒标准为80mg/100ml，其血液酒精含量为1.5mg/ml。", 150),
        ("酒精含量\n152.6mg/100ml", 152.6),
        ("经鉴定，被害人血液中乙醇含量为95mg/100ml。", None),
    ],
)
def test_blood_test_comes_before_a_breath_test(findings, level):
    assert get_party(parse_judgment(charge="危险驾驶罪", findings=findings)).blood_alcohol == level


@pytest.mark.parametrize(
    ("findings", "reasoning", "drugs"),
    [
        ("", "被告人裴某贩卖冰毒3.5克、海洛因0.4克，其行为已构成贩卖毒品罪。", [("甲基苯丙胺", 3.5), ("海洛因", 0.4)]),
        ("", "被告人裴某贩卖氯胺酮1.2千克，其行为已构成贩卖毒品罪。", [("氯胺酮", 1200)]),
        ("2021年1月4日，裴某出售冰毒0.3克。2021年2月6日，裴某出售冰毒0.3克。", "", [("甲基苯丙胺", 0.6)]),
        ("裴某出售晶体约1克。经鉴定，晶体净重0.82克，检出甲基苯丙胺。", "", [("甲基苯丙胺", 0.82)]),
        ("裴某出售麻古两包，分别重0.2克、0.3克，共计0.5克。", "", [("甲基苯丙胺片剂", 0.5)]),
        ("", "被告人裴某贩卖海洛因不满10克，其行为已构成贩卖毒品罪。", [("海洛因", None)]),
    ],
)
def test_drug_conviction_has_substances_and_weights(findings, reasoning, drugs):
    party = get_party(parse_judgment(charge="贩卖毒品罪", findings=findings, reasoning=reasoning))
    assert [astuple(drug) for drug in party.convictions[0].drugs] == drugs


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("公诉机关建议判处有期徒刑八个月，并处罚金二千元。", ("有期徒刑", 8, 8, 2000, False)),
        ("被告人已取得被害人的谅解，建议判处拘役二至四个月，可适用缓刑。", ("拘役", 2, 4, None, True)),
        ("建议对其在一年以上一年六个月以下有期徒刑幅度内量刑。", ("有期徒刑", 12, 18, None, False)),
        ("建议判处三年以下有期徒刑，并处罚金1000元至3000元。", ("有期徒刑", None, 36, None, False)),
        ("建议判处拘役一个月，缓刑三个月。", ("拘役", 1, 1, None, True)),
        ("建议判处有期徒刑一年。公诉人当庭调整量刑建议为有期徒刑十个月。", ("有期徒刑", 10, 10, None, False)),
        ("建议对盗窃罪判处有期徒刑一年，对诈骗罪判处有期徒刑二年。", ("有期徒刑", None, None, None, False)),
        ("自诉人请求判处被告人有期徒刑一年。", None),
        ("辩护人建议判处拘役一个月。", None),
        ("公诉机关建议适用速裁程序。", None),
    ],
)
def test_prosecutors_recommendation(claim, expected):
    recommendation = get_party(parse_judgment(claim=claim)).recommendation
    assert (astuple(recommendation) if recommendation else None) == expected


def test_injury_grade_that_is_not_reached_is_no_injury():
    record = parse_judgment(findings="经鉴定，被害人[Party:岑某]的损伤未达[disability:轻微伤]。")
    assert get_party(record, "岑某").injury is None


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("裴某与[Party:岑某]（已判刑）经预谋后作案。", "accomplice"),
        ("裴某将货物卖给[Party:岑某]（另案处理）。", "other"),
        ("裴某遇见[Party:岑某]（被害人，殁年33岁）。", "victim"),
    ],
)
def test_remark_after_a_name_determines_its_role(findings, expected):
    assert get_party(parse_judgment(findings=findings), "岑某").role == expected


def test_recommendation_is_read_from_the_courts_reply():
    reasoning = "公诉机关关于对被告人裴某判处有期徒刑九个月至一年，并处罚金的量刑意见，本院予以采纳。"
    assert astuple(get_party(parse_judgment(reasoning=reasoning)).recommendation) == ("有期徒刑", 9, 12, None, False)
