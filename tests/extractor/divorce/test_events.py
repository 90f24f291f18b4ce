import pytest

from tests.extractor.divorce.notation import parse_record


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "[time:2010年][Bear:生育][gender:长子][name:甲]、[gender:次女][name:乙]。",
            [["2010年", "长子", "甲"], ["2010年", "次女", "乙"]],
        ),
        ("[Bear:生育]一[gender:子]一[gender:女]，均已[age:成年]。", [["子", "成年"], ["女", "成年"]]),
        ("[Bear:生育][gender:男孩][name:甲]和一[gender:女]。", [["男孩", "甲"], ["女"]]),
        ("[time:2010年][Bear:生育][gender:长子][name:甲]。", [["2010年", "长子", "甲"]]),
        (
            "[initiator:原告]于[sueTime:2018年]、[sueTime:2020年]两次[DivorceLawsuit:起诉]，均[result:撤诉]。",
            [["原告", "2018年", "撤诉"], ["原告", "2020年", "撤诉"]],
        ),
        (
            "[sueTime:2018年]、[sueTime:2020年]两次[DivorceLawsuit:起诉]，[judgeTime:2021年]判决。",
            [["2018年"], ["2020年", "2021年"]],
        ),
        (
            "[debtor:被告][Debt:欠][creditor:甲][value:1万元]、[creditor:乙][value:2万元]。",
            [["被告", "甲", "1万元"], ["被告", "乙", "2万元"]],
        ),
        ("[participant:原告]与[participant:被告][Marry:结婚]。", [["原告", "被告"]]),
    ],
)
def test_shared_trigger_is_split(markup, expected):
    assert [[node.text for node in event.arguments] for event in parse_record(markup).events] == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("双方婚后未[Bear:生育]子女。", "negated"),
        ("双方无共同财产、债权及[Debt:债务]。", "negated"),
        ("被告没有对原告实施[DomesticViolence:家庭暴力]。", "negated"),
        ("原告未提供证据证明被告有[BadHabit:赌博]恶习。", "negated"),
        ("原告主张被告有[Derailed:外遇]，但未提供证据，本院不予采信。", "negated"),
        ("原告称被告有[Derailed:外遇]。对此原告未能举证，本院不予认定。", "negated"),
        ("被告要求原告赔偿损失、偿还共同[Debt:债务]，均未提供证据。", "negated"),
        ("另有[Debt:贷款]、电脑一台，原告对上述债务予以否认。", "negated"),
        ("双方分居不是因为感情[FamilyConflict:不和]。", "negated"),
        ("原告关于被告[BadHabit:吸毒]的陈述，经核实并无记录，本院碍难采信。", "negated"),
        ("被告所诉[Wealth:存款]查无实据。", "negated"),
        ("双方不负共同[Debt:债务]。", "negated"),
        ("其余[Debt:借款]，款项来源不明，本院不予支持。", "alleged"),
        ("[Debt:贷款]由双方分担；其余请求，本院不予支持。", "found"),
        ("原告称被告有[Derailed:外遇]。", "alleged"),
        ("原告怀疑被告有[Derailed:外遇]，双方产生矛盾。", "alleged"),
        ("原告以被告[BadHabit:赌博]为由起诉。", "alleged"),
        ("原告称双方已[Separation:分居]，被告予以认可。", "found"),
        ("被告无故[DomesticViolence:殴打]原告。", "found"),
        ("婚后[negation:不久]被告即[BadHabit:赌博]。", "found"),
        ("证据不能证明感情破裂且双方[Marry:结婚]多年。", "found"),
        ("现有证据不足以证实被告不顾家庭，长期[BadHabit:酗酒]，拒付家用等情形。", "negated"),
        ("证据不能证实被告不顾家庭，双方于去年[Separation:分居]。", "found"),
        ("证据不能证实被告不顾家庭，但被告确有[BadHabit:酗酒]等行为。", "found"),
        ("病历足以认定被告[DomesticViolence:殴打]原告，被告的辩解[negation:不予采信]。", "found"),
        ("病历不足以认定被告[DomesticViolence:殴打]原告。", "negated"),
        ("原告没有证据能够证明被告[BadHabit:赌博]。", "negated"),
        ("双方未婚[Bear:生育]一子。", "found"),
        ("双方没有深入了解就[Marry:结婚]。", "found"),
        ("双方虽有[FamilyConflict:争吵]，但认定感情破裂证据不足。", "found"),
    ],
)
def test_denied_or_reported_allegation_is_no_fact(markup, expected):
    (event,) = parse_record(markup).events
    assert ("negated" if event.negated else event.status) == expected


def test_denial_stops_at_an_admission():
    record = parse_record("{defence}原告所述[Marry:结婚]情况属实，|但称我[BadHabit:赌博]不是事实。")
    assert [event.negated for event in record.events] == [False, True]
