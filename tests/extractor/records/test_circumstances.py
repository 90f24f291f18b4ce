import pytest

from tests.extractor.records.notation import get_party, parse_appeal, parse_judgment, parse_record


@pytest.mark.parametrize(
    ("reasoning", "found", "rejected"),
    [
        ("被告人裴某主动投案，如实供述罪行，系自首。", {"surrender"}, set()),
        ("被告人裴某到案后如实供述，当庭自愿认罪。", {"confession", "guiltyPlea"}, set()),
        ("被告人裴某系累犯。", {"recidivist", "priorConviction"}, set()),
        ("被告人裴某无犯罪前科，拒不认罪，未退赃。", set(), set()),
        ("被告人裴某犯罪时未满十八周岁，入户盗窃未遂。", {"minor", "homeEntry", "attempt"}, set()),
        ("被告人裴某盗窃未成年人的财物。", set(), set()),
        ("被告人裴某的家属已赔偿损失并取得谅解。", {"restitution", "forgiveness"}, set()),
        ("赃物已由公安机关追回，并返还被害人。其余损失应当责令退赔。", set(), set()),
        ("本案不宜区分主从犯。", set(), set()),
        ("赃物已缴回并发还被害人。", set(), set()),
        ("被告人裴某已履行赔偿义务。", {"restitution"}, set()),
        ("被告人裴某负有赔偿义务。", set(), set()),
        ("被告人裴某多次殴打未成年人，应从重处罚。", set(), set()),
        ("被告人裴某因店主返回而未得逞。", {"attempt"}, set()),
        ("被告人裴某将所得用于偿还欠款，又以未获征地补偿为名滋事。", set(), set()),
        ("原判认定裴某系主犯，量刑并无不当。", {"principal"}, set()),
        ("裴某提出其有立功行为，经查，线索不实，不予采纳。", set(), {"merit"}),
        ("辩护人提出裴某在盗车一节犯罪中作用小，系从犯，不予采信。", set(), {"accessory"}),
        ("辩护人提出系初犯的意见，予以采纳。但提出裴某系从犯，作用小的意见，不予采纳。", set(), {"accessory"}),
        ("辩护人提出被告人系从犯的意见，与事实相符，予以采纳。", {"accessory"}, set()),
        ("辩护人提出被告人系从犯的意见，与事实不符，不予采纳。", set(), {"accessory"}),
        (
            "关于辩护人所提构成自首的意见，经查，裴某系被抓获，不构成自首。其如实供述，可从轻处罚。",
            {"confession"},
            {"surrender"},
        ),
        ("对被告人提出其有立功表现的辩解，经查，线索尚未查证属实，本院不予采纳。", set(), {"merit"}),
        ("辩护人提出被告人认罪态度好，请求适用缓刑的意见，不予采纳。", set(), set()),
        ("辩护人提出不属于入户盗窃的意见，不能成立。", {"homeEntry"}, set()),
        ("公诉机关认为被告人具有自首情节的意见，因其并非主动到案，本院不予采信。", set(), {"surrender"}),
    ],
)
def test_reasoning_finds_or_rejects_circumstances(reasoning, found, rejected):
    party = get_party(parse_judgment(reasoning=reasoning))
    assert (set(party.found), set(party.rejected)) == (found, rejected)


def test_argument_that_the_court_does_not_answer_is_neither_found_nor_rejected():
    party = get_party(parse_judgment(defence="辩护人提出被告人系自首、从犯。"))
    assert (party.found, party.rejected) == ((), ())


def test_circumstances_follow_their_defendant():
    record = parse_judgment(
        names=("裴某", "屠某"),
        parties="被告人岑某，男。2015年因犯抢夺罪被判处拘役五个月。\n",
        orders="被告人裴某、屠某、岑某均犯盗窃罪，各判处拘役五个月。",
        reasoning="被告人裴某系主犯；被告人屠某系从犯，应当减轻处罚，其协助抓获被告人岑某，有立功表现。三被告人均如实供述，可以从轻处罚。",
    )
    assert {party.name: (party.found, party.leniency) for party in record.parties} == {
        "裴某": (("principal", "confession"), "lighter"),
        "屠某": (("accessory", "confession", "merit"), "mitigated"),
        "岑某": (("confession", "priorConviction"), "lighter"),
    }


def test_grounds_dismissed_as_a_whole_are_rejected():
    record = parse_appeal(
        "被告人裴某犯盗窃罪，判处有期徒刑四年；被告人屠某犯盗窃罪，判处有期徒刑二年。",
        "驳回上诉，维持原判。",
        defence="上诉人裴某上诉称其系从犯。",
        reasoning="上诉人裴某的上诉理由不能成立。",
    )
    assert (get_party(record).rejected, get_party(record, "屠某").rejected) == (("accessory",), ())


@pytest.mark.parametrize(
    ("charge", "findings", "found"),
    [
        (
            "危险驾驶罪",
            "被告人裴某无证醉酒驾车，在高速公路上与他车相撞后逃逸。",
            {"unlicensed", "expressway", "causedAccident", "fled"},
        ),
        ("危险驾驶罪", "被告人裴某醉酒驾车高速行驶，未发生交通事故，遇检查时逃逸。", set()),
        ("交通肇事罪", "被告人裴某驾车发生交通事故，已赔偿被害人家属。", {"compensation"}),
        ("故意伤害罪", "被告人裴某入室打人后逃逸。被害人对引发本案存在过错。", {"victimFault"}),
    ],
)
def test_offence_circumstances_depend_on_the_charge(charge, findings, found):
    assert set(get_party(parse_judgment(charge=charge, findings=findings)).found) == found


@pytest.mark.parametrize(
    ("reasoning", "leniency", "plea_procedure"),
    [
        ("被告人裴某认罪认罚，可以从轻处罚。", "lighter", True),
        ("被告人裴某自愿认罪，依法可以从轻或者减轻处罚。", None, False),
        ("被告人裴某系自首，依法可以从轻或者减轻处罚，本院决定对其减轻处罚。", "mitigated", False),
        ("辩护人建议对裴某从轻处罚的意见，予以采纳。", "lighter", False),
        ("辩护人建议对裴某减轻处罚的意见，不予采纳。", None, False),
        ("被告人裴某虽有坦白情节，但不足以从轻处罚。", None, False),
    ],
)
def test_leniency_and_plea_procedure(reasoning, leniency, plea_procedure):
    party = get_party(parse_judgment(reasoning=reasoning))
    assert (party.leniency, party.plea_procedure) == (leniency, plea_procedure)


@pytest.mark.parametrize(
    ("reasoning", "leniencies"),
    [
        ("被告人裴某系自首，被告人屠某如实供述，均可从轻处罚。", ["lighter", "lighter"]),
        ("被告人裴某系累犯；被告人屠某如实供述、退赃，均可从轻处罚。", [None, "lighter"]),
        ("被告人裴某系自首，被告人屠某如实供述，依法对二人从轻处罚。", ["lighter", "lighter"]),
    ],
)
def test_leniency_covers_the_defendants_of_its_clause(reasoning, leniencies):
    record = parse_judgment(names=("裴某", "屠某"), reasoning=reasoning)
    assert [party.leniency for party in record.parties] == leniencies


def test_unnamed_corporate_defendant_has_its_circumstances():
    record = parse_judgment(
        "被告人裴某犯单位行贿罪，判处拘役五个月。被告单位澄川某机械有限公司犯单位行贿罪，判处罚金二十万元。",
        parties="被告单位澄川某机械有限公司，住所地澄川市。\n",
        reasoning="被告人裴某主动投案，被告单位及被告人均系自首，对被告单位从轻处罚，对被告人裴某减轻处罚。",
    )
    assert [(party.found, party.leniency) for party in record.parties] == [
        (("surrender",), "mitigated"),
        (("surrender",), "lighter"),
    ]


def test_appeal_adopts_the_lower_courts_opinion_but_not_its_orders():
    record = parse_record(
        "{header}澄川市中级人民法院\n刑事裁定书\n（2021）某03刑终5号\n{parties}上诉人（原审被告人）裴某，男。\n"
        "{claim}原判认为，裴某如实供述，可从轻处罚。据此判决：一、被告人裴某犯盗窃罪，判处拘役五个月。二、所得退赔被害人。\n"
        "{reasoning}本院认为，原判正确，裁定如下：\n{verdict}驳回上诉，维持原判。"
    )
    assert (get_party(record).found, get_party(record).leniency) == (("confession",), "lighter")


@pytest.mark.parametrize(
    ("entry", "is_prior"),
    [
        ("因涉嫌盗窃被逮捕。2019年因犯盗窃罪被判处有期徒刑一年。", False),
        ("因涉嫌盗窃被逮捕，现已刑满释放。", False),
        ("2015年因犯盗窃罪被判处拘役五个月。因本案于2019年被逮捕。", True),
        ("2015年因犯赌博罪被判处拘役五个月。", True),
        ("2015年因犯盗窃罪被判处拘役五个月。2019年因犯盗窃罪被判处有期徒刑一年。", True),
    ],
)
def test_retried_conviction_is_not_a_prior_one(entry, is_prior):
    record = parse_record(
        "{header}松溪岭县人民法院\n刑事判决书\n（2021）某0301刑再1号\n"
        f"{{parties}}原审被告人裴某，男。{entry}\n{{reasoning}}本院再审认为，原判量刑不当，判决如下：\n"
        "{verdict}原审被告人裴某犯盗窃罪，判处有期徒刑八个月。"
    )
    assert (record.instance, "priorConviction" in get_party(record).found) == ("retrial", is_prior)


@pytest.mark.parametrize(
    ("reasoning", "found"),
    [
        ("裴某在盗窃犯罪中系自首，可从轻处罚；在诈骗犯罪中如实供述，可从轻处罚。", ("surrender", "confession")),
        ("裴某自动投案，如实供述，系自首，可从轻处罚。", ("surrender",)),
    ],
)
def test_surrender_absorbs_only_the_confession_of_the_same_charge(reasoning, found):
    orders = "被告人裴某犯盗窃罪，判处有期徒刑一年；犯诈骗罪，判处有期徒刑一年，决定执行有期徒刑一年六个月。"
    assert get_party(parse_judgment(orders, reasoning=reasoning)).found == found


def test_victim_fault_does_not_count_for_harbouring():
    record = parse_judgment(
        "被告人裴某犯故意伤害罪，判处有期徒刑三年。被告人屠某犯窝藏罪，判处拘役五个月。",
        names=("裴某", "屠某"),
        reasoning="被害人对案件的发生有过错。",
    )
    assert [party.found for party in record.parties] == [("victimFault",), ()]


@pytest.mark.parametrize(
    "reasoning",
    ["裴某将所购的30克海洛因退还给卖家。", "损失根据双方过错程度分担。", "被害人不追究被告人裴某的过错行为。"],
)
def test_similar_wording_is_no_circumstance(reasoning):
    assert get_party(parse_judgment(charge="贩卖毒品罪", reasoning=reasoning)).found == ()


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("被告人裴某驾车，与同向行驶的岑某无证驾驶的摩托车相撞。", ()),
        ("被告人裴某驾车，遇岑某无证驾驶摩托车驶来。", ()),
        ("被害人岑某未取得机动车驾驶证。", ()),
        ("被告人裴某明知岑某没有驾驶证，仍指使其驾车。", ()),
        ("被告人裴某无证驾车与岑某无证驾驶的摩托车相撞。", ("unlicensed",)),
        ("岑某的车与被告人裴某无证驾驶的货车相撞。", ("unlicensed",)),
        ("被告人裴某驾驶与准驾车型不符的货车。", ("unlicensed",)),
        ("被告人裴某明知自己没有驾驶证而驾车。", ("unlicensed",)),
        ("被告人裴某驾车行至澄松高速高架桥下。", ()),
        ("被告人裴某驾车行至国道与高速下线交叉路口。", ()),
    ],
)
def test_driving_circumstance_must_be_the_defendants(findings, expected):
    assert get_party(parse_judgment(charge="交通肇事罪", findings=findings)).found == expected


@pytest.mark.parametrize(
    ("reasoning", "expected"),
    [
        ("被告人裴某就民事赔偿达成协议并已履行。", ("compensation",)),
        ("被告人裴某与岑某达成调解协议，并已全部履行完毕。", ("compensation",)),
        ("被告人裴某应负全责，即赔偿给附带民事诉讼原告人岑某9000元。", ()),
        ("岑某住院十天，共支付医疗费9000元。", ()),
        ("岑某放弃对被告人裴某的民事赔偿。", ()),
        ("被告人裴某负责对输赢进行赔付。", ()),
        ("被害人对矛盾激化负有一定责任。", ("victimFault",)),
        ("被害人对本案的发生没有责任。", ()),
        ("被告人裴某因盗窃受过刑事处罚。", ("priorConviction",)),
        ("被告人裴某家中还有未成年人需要抚养。", ()),
        ("部分未成年人作为证人接受询问。", ()),
        ("被告人裴某教唆不满十八周岁的人犯罪。", ()),
        ("被告人裴某劝说并陪同涉嫌盗窃的屠某投案自首。", ()),
        ("被告人裴某经家属劝说后投案自首。", ("surrender",)),
        ("被告人裴某因急于归还欠款而作案。", ()),
        ("涉案手机已被收缴并返还被害人。", ()),
        ("被告人裴某的家属代为归还被害人3万元。", ("restitution",)),
    ],
)
def test_circumstance_depends_on_who_did_what(reasoning, expected):
    assert get_party(parse_judgment(charge="故意伤害罪", reasoning=reasoning)).found == expected


def test_unnamed_corporate_defendant_shares_a_named_defendants_circumstance():
    record = parse_judgment(
        "被告单位澄川某机械有限公司犯逃税罪，判处罚金五万元。被告人裴某犯逃税罪，判处有期徒刑一年。",
        parties="被告单位澄川某机械有限公司，住所地澄川市。\n",
        reasoning="鉴于被告单位及被告人裴某自愿认罪。",
    )
    assert [party.found for party in record.parties] == [("guiltyPlea",)] * 2


@pytest.mark.parametrize(
    ("charge", "findings", "expected"),
    [
        ("故意伤害罪", "被告人裴某与被害人达成赔偿协议，取得谅解。", {"forgiveness"}),
        ("故意伤害罪", "双方就民事赔偿达成协议，尚未履行。", set()),
        ("故意伤害罪", "双方达成赔偿协议，已按约兑现。", {"compensation"}),
        ("故意伤害罪", "双方达成赔偿协议，被告人裴某赔偿被害人8000元。", {"compensation"}),
        ("诈骗罪", "被告人裴某集资后，返还本金5000元。", set()),
        ("诈骗罪", "案发后，被告人裴某返还本金5000元。", {"restitution"}),
        ("诈骗罪", "到案后，被告人裴某已结清贷款。", {"restitution"}),
        ("拒不执行判决罪", "经本院审理，判令裴某偿还岑某欠款。", set()),
        ("盗窃罪", "赃物被收缴并退还被害人。", set()),
        ("盗窃罪", "被告人裴某伙同屠某（另案处理，作案时未满十八周岁，已判刑）行窃。", set()),
        ("交通肇事罪", "被告人裴某负主要责任。岑某无证驾驶摩托车，负次要责任。", set()),
        ("交通肇事罪", "裴某无证驾驶货车。", {"unlicensed"}),
        ("交通肇事罪", "被告人裴某行驶至高速立交桥北100米处。", set()),
    ],
)
def test_narrative_gives_only_the_defendants_own_circumstances(charge, findings, expected):
    assert set(get_party(parse_judgment(charge=charge, findings=findings)).found) == expected


@pytest.mark.parametrize(
    ("reasoning", "found", "rejected"),
    [
        ("辩护人提出裴某系从犯的辩护意见不能成立，不予采纳。", set(), {"accessory"}),
        ("关于所提系自首的理由，经查，裴某到案被动，不符合法律关于自首的规定，不予采纳。", set(), {"surrender"}),
        ("关于所提系自首的理由，经查，民警抓获了体貌相符的裴某，不予采纳。", set(), {"surrender"}),
        ("被告人裴某自动投案，如实供述罪行，可以从轻处罚。", {"surrender"}, set()),
        ("被告人裴某主动投案，但未如实供述，不予从轻处罚。", set(), set()),
        ("从犯意的提出看，被告人裴某作用不小。", set(), set()),
        ("即便被告人裴某曾将钱款归还被害人，亦不影响定性。", set(), set()),
        ("根据《刑法》第二百六十四条“盗窃公私财物，或者多次盗窃、入户盗窃、扒窃的，处拘役”之规定处罚。", set(), set()),
    ],
)
def test_ruling_is_told_from_argument_and_quotation(reasoning, found, rejected):
    party = get_party(parse_judgment(reasoning=reasoning))
    assert (set(party.found), set(party.rejected)) == (found, rejected)


def test_appeal_drops_a_circumstance_found_in_error():
    lower_orders = "被告人裴某犯盗窃罪，判处有期徒刑一年。"
    record = parse_appeal(
        lower_orders, "驳回上诉，维持原判。", defence="裴某称其系主犯。", reasoning="一审认定裴某系主犯错误。"
    )
    assert get_party(record).found == ()


@pytest.mark.parametrize(("speaker", "expected"), [("出庭检察员", ()), ("原审法院", ("principal",))])
def test_appellate_prosecutors_opinion_is_not_a_finding(speaker, expected):
    lower_orders = f"被告人裴某犯盗窃罪，判处有期徒刑一年。{speaker}认为，事实清楚。裴某系主犯。"
    assert get_party(parse_appeal(lower_orders, "驳回上诉，维持原判。")).found == expected


@pytest.mark.parametrize(
    "defence",
    [
        "辩护人辩称：1、公诉机关指控的数额有误。综上，建议判处拘役三个月。",
        "被告人裴某对公诉机关指控的事实无异议，请求判处拘役三个月。",
    ],
)
def test_defence_request_is_no_recommendation(defence):
    assert get_party(parse_judgment(defence=defence)).recommendation is None


def test_recommendation_merged_with_an_earlier_sentence_is_the_combined_one():
    claim = "公诉机关建议判处有期徒刑八个月，与前罪并罚建议判处有期徒刑三年。"
    assert get_party(parse_judgment(claim=claim)).recommendation.maximum_months == 36


def test_blood_alcohol_with_a_letter_for_its_last_digit():
    record = parse_judgment(charge="危险驾驶罪", findings="经鉴定，裴某血液中乙醇含量为141.2lmg/100ml。")
    assert get_party(record).blood_alcohol == 141.21
