import pytest

from tests.extractor.records.notation import get_party, get_sentence, parse_appeal, parse_judgment, parse_record

LOWER = (
    "一、被告人裴某犯盗窃罪，[Trial:判处]有期徒刑四年，并处罚金八千元；"
    "二、被告人屠某犯盗窃罪，判处有期徒刑二年，并处罚金三千元。"
)
CASE = "松溪岭县人民法院（2021）某0301刑初9号刑事判决"


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        (
            "判处有期徒刑一年零二个月，宣告缓刑二年，并处罚金人民币4，000元（已缴纳罚金1000元）。",
            ("有期徒刑", 14, 24, 4000),
        ),
        ("判处拘役二个月十五日（刑期自某日起），罚金一千元。", ("拘役", 2.5, None, 1000)),
        ("判处三年有期徒刑。", ("有期徒刑", 36, None, None)),
        ("判处管制 十个月。", ("管制", 10, None, None)),
        ("单处罚金人民币1.5万元。", ("单处罚金", None, None, 15000)),
        ("免于刑事处罚。", ("免予刑事处罚", None, None, None)),
        ("判处死刑，缓期二年执行，剥夺政治权利终身。", ("死缓", None, None, None)),
        ("判处有期徒刑十一年，剥夺政治权利一年，并处没收财产五万元。", ("有期徒刑", 132, None, None)),
        (
            "判处有期徒刑二年，并处罚金二千元；犯诈骗罪，判处有期徒刑一年，并处罚金一千元，总和刑期有期徒刑三年，决定执行有期徒刑二年八个月，并处罚金三千元。",
            ("有期徒刑", 32, None, 3000),
        ),
        (
            "判处有期徒刑二年，并处罚金二千元；犯窝藏罪，判处有期徒刑一年，合并执行二年六个月。",
            ("有期徒刑", 30, None, 2000),
        ),
        (
            "判处有期徒刑二年，并处罚金二千元；犯抢劫罪，判处无期徒刑，并处没收个人全部财产，决定执行无期徒刑，并处没收个人全部财产。",
            ("无期徒刑", None, None, None),
        ),
    ],
)
def test_final_sentence_is_read_from_the_orders(orders, expected):
    assert get_sentence(parse_judgment(f"被告人裴某犯盗窃罪，{orders}")) == expected


@pytest.mark.parametrize(
    ("text", "charges"),
    [
        ("贩卖、运输毒品罪", ("贩卖、运输毒品罪",)),
        ("掩饰、隐瞒犯罪所得、犯罪所得收益罪", ("掩饰、隐瞒犯罪所得、犯罪所得收益罪",)),
        ("帮助信息网络犯罪活动罪", ("帮助信息网络犯罪活动罪",)),
        ("侵犯公民个人信息罪", ("侵犯公民个人信息罪",)),
        ("拒不执行判决、裁定罪", ("拒不执行判决、裁定罪",)),
        ("盗窃罪、诈骗罪", ("盗窃罪", "诈骗罪")),
        ("抢劫、盗窃罪", ("抢劫罪", "盗窃罪")),
        ("盗窃、抢夺枪支罪", ("盗窃、抢夺枪支罪",)),
        ("故意伤害", ("故意伤害罪",)),
    ],
)
def test_charges_are_named_as_in_the_orders(text, charges):
    assert parse_judgment(charge=text).charges == charges


@pytest.mark.parametrize(
    "orders",
    [
        "被告人裴某犯盗窃罪，[Trial:判处]|有期徒刑一年；与前罪抢夺罪[Trial:判处]|的有期徒刑二年并罚，[Trial:决定执行]有期徒刑二年六个月。",
        "一、撤销某判决对被告人裴某犯抢夺罪，[Trial:判处]|有期徒刑二年，缓刑三年的缓刑部分；二、被告人裴某犯盗窃罪，[Trial:判处]|有期徒刑一年，连同前罪，[Trial:决定执行]有期徒刑二年六个月。",
        "撤销对被告人裴某[Trial:判处]|有期徒刑二年，缓刑三年的缓刑部分；被告人裴某犯盗窃罪，[Trial:判处]|有期徒刑一年，[Trial:决定执行]有期徒刑二年六个月。",
        "被告人裴某原犯抢夺罪，[Trial:判处]|有期徒刑二年；现犯盗窃罪，[Trial:判处]|有期徒刑一年，[Trial:决定执行]有期徒刑二年六个月。",
    ],
)
def test_merged_earlier_sentence_is_no_conviction(orders):
    record = parse_judgment(orders)
    party = get_party(record)
    assert [(part.charge, part.months) for part in party.convictions] == [("盗窃罪", 12)]
    assert (party.months, party.probation_months, party.includes_prior_sentence) == (30, None, True)
    assert sorted(event.status for event in record.events) == ["ordered", "ordered", "record"]


def test_each_defendant_has_its_own_sentence():
    record = parse_judgment(
        "一、被告单位澄川某机械有限公司犯单位行贿罪，判处罚金二十万元。二、被告人裴某、裴某某均犯单位行贿罪，各判处拘役五个月。三、被告人屠某无罪。",
        names=("裴某", "裴某某", "屠某"),
        parties="被告单位澄川某机械有限公司，住所地澄川市。\n",
    )
    assert {party.name: (party.penalty, party.months or party.fine) for party in record.parties} == {
        "裴某": ("拘役", 5),
        "裴某某": ("拘役", 5),
        "屠某": ("无罪", None),
        "澄川某机械有限公司": ("单处罚金", 200000),
    }


@pytest.mark.parametrize(
    ("listed", "sentenced"), [("裴某", "裴某某"), ("裴青岩", "裴清岩"), ("裴××", "裴&times;&times;")]
)
def test_defendant_keeps_the_listed_name(listed, sentenced):
    record = parse_judgment(
        f"被告人{sentenced}犯盗窃罪，判处拘役三个月。被告人屠某犯盗窃罪，判处拘役二个月。", names=(listed, "屠某")
    )
    assert [(party.name, party.months) for party in record.parties] == [(listed, 3), ("屠某", 2)]


@pytest.mark.parametrize(
    ("orders", "disposition", "outcome", "months"),
    [
        ("驳回上诉，维持原判。", "upheld", "upheld", (48, 24)),
        ("准许上诉人裴某撤回上诉。", "withdrawn", "upheld", (48, 24)),
        (f"一、撤销{CASE}；二、发回松溪岭县人民法院重新审判。", "remanded", "reversed", (None, None)),
        (
            f"一、维持{CASE}第二项；二、撤销{CASE}第一项，即“被告人裴某犯盗窃罪，判处有期徒刑四年。”三、上诉人裴某犯盗窃罪，判处有期徒刑三年。",
            "changed",
            "partlyReversed",
            (36, 24),
        ),
        (
            f"一、撤销{CASE}；二、上诉人裴某犯侵占罪，判处有期徒刑一年；三、原审被告人屠某无罪。",
            "changed",
            "reversed",
            (12, None),
        ),
        (f"一、维持{CASE}的刑事部分；二、撤销{CASE}的民事赔偿部分。", "upheld", "upheld", (48, 24)),
    ],
)
def test_appeal_settles_the_lower_sentence(orders, disposition, outcome, months):
    record = parse_appeal(LOWER, orders)
    assert (record.instance, record.disposition) == ("appeal", disposition)
    assert [(case.case_number, case.court, case.outcome) for case in record.reviews] == [
        ("（2021）某0301刑初9号", "松溪岭县人民法院", outcome)
    ]
    assert (get_party(record).months, get_party(record, "屠某").months) == months


@pytest.mark.parametrize(
    ("orders", "status"),
    [("驳回上诉，维持原判。", "ordered"), (f"一、撤销{CASE}；二、上诉人裴某犯盗窃罪，判处有期徒刑一年。", "record")],
)
def test_lower_sentence_is_ordered_only_if_it_stands(orders, status):
    record = parse_appeal(LOWER.replace("被告人裴某", "被告人[defendant:裴某]"), orders)
    assert record.events[0].status == status


def test_death_review_approves_the_sentence():
    record = parse_appeal(
        "被告人裴某犯故意杀人罪，判处死刑。",
        "核准维持第一审对被告人裴某以故意杀人罪判处死刑，剥夺政治权利终身的刑事裁定。",
        number="",
    )
    assert (record.instance, record.disposition, get_party(record).penalty) == ("review", "upheld", "死刑")


def test_commutation_gives_the_net_term():
    record = parse_record(
        "{header}澄川市中级人民法院\n刑事裁定书\n（2021）某03刑更8号\n{parties}罪犯裴某。\n"
        "{procedure}某法院以被告人裴某犯抢劫罪，判处有期徒刑十年。2019年经本院裁定减去有期徒刑八个月。执行机关建议减刑九个月。\n"
        "{reasoning}本院认为，罪犯确有悔改表现，裁定如下：\n{verdict}对罪犯裴某减去有期徒刑六个月。"
    )
    assert (record.instance, record.disposition, get_party(record).months) == ("enforcement", "changed", 106)


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("被告人裴某犯盗窃罪，判处有期徒刑九个月。", [9]),
        ("公诉机关认为被告人裴某犯盗窃罪，建议判处有期徒刑九个月。", []),
        ("被告人裴某曾因犯盗窃罪被判处有期徒刑九个月。", []),
    ],
)
def test_bare_sentence_has_a_penalty_only_if_it_pronounces_one(text, months):
    assert [party.months for party in parse_record(text).parties if party.penalty] == months


@pytest.mark.parametrize(
    ("orders", "months"),
    [
        (f"一、维持{CASE}第二项；二、撤销{CASE}第一项。", (None, 24)),
        (f"一、撤销{CASE}中对上诉人裴某的定罪量刑部分，维持对屠某的判决；二、对裴某终止审理。", (None, 24)),
        (f"一、撤销{CASE}；二、上诉人裴某犯盗窃罪，判处有期徒刑三年。", (36, None)),
        (
            "一、撤销原判对上诉人裴某的量刑部分，维持判决的其他部分；二、上诉人裴某犯盗窃罪，判处有期徒刑三年。",
            (36, 24),
        ),
        (f"一、维持{CASE}第一、二项；二、撤销{CASE}第三项；三、作案工具予以没收。", (48, 24)),
        (f"撤销{CASE}中对裴某房产的追缴。", (48, 24)),
    ],
)
def test_revoked_sentence_does_not_stand(orders, months):
    record = parse_appeal(LOWER, orders)
    assert (get_party(record).months, get_party(record, "屠某").months) == months


def test_revoked_conviction_leaves_the_other_charge_standing():
    record = parse_appeal(
        "被告人裴某犯盗窃罪，判处有期徒刑四年；犯窝藏罪，判处有期徒刑一年，决定执行有期徒刑四年六个月。",
        f"一、维持{CASE}对裴某犯盗窃罪的定罪量刑；二、撤销{CASE}对裴某犯窝藏罪的定罪量刑及决定执行部分。",
    )
    assert (record.charges, get_party(record).months) == (("盗窃罪",), 48)


@pytest.mark.parametrize(
    "lower_orders",
    [
        "裴某辩称无罪，缺乏依据，依照刑法之规定，以盗窃罪判决裴某有期徒刑四年。",
        "{reasoning}如下：\n2、被告人裴某犯盗窃罪，判处有期徒刑四年。",
    ],
)
def test_lower_sentence_is_read_in_any_wording_or_section(lower_orders):
    assert get_party(parse_appeal(lower_orders, "驳回上诉，维持原判。")).months == 48


def test_namesakes_have_their_own_sentences_and_only_common_circumstances():
    record = parse_judgment(
        "一、被告人宋某某犯盗窃罪，判处有期徒刑九个月；二、被告人宋某某犯窝藏罪，判处拘役四个月。",
        names=("宋某某", "宋某某"),
        findings="被告人[defendant:宋某某][Larceny:窃得][property:现金900元]。",
        reasoning="被告人宋某某系累犯。被告人宋某某、宋某某如实供述。",
    )
    assert [(party.id, party.name, party.charges, party.months, party.found) for party in record.parties] == [
        ("p1", "宋某某", ("盗窃罪",), 9, ("confession",)),
        ("p2", "宋某某", ("窝藏罪",), 4, ("confession",)),
    ]
    assert (record.amount, record.parties[0].amount, record.events[0].arguments[0].party) == (900, None, None)


def test_defendant_who_is_introduced_twice_is_one_party():
    record = parse_judgment(parties="被告人裴某，住澄川市。\n")
    assert [(party.name, party.months) for party in record.parties] == [("裴某", 12)]


@pytest.mark.parametrize(
    ("orders", "months"),
    [
        ("驳回上诉，维持原判。", [48, 24]),
        ("一、撤销原判对宋某某的量刑部分；二、上诉人宋某某犯盗窃罪，判处有期徒刑一年。", [None, None]),
    ],
)
def test_changed_sentence_of_a_namesake_is_undetermined(orders, months):
    record = parse_record(
        "{header}澄川市中级人民法院\n刑事判决书\n（2021）某03刑终5号\n"
        "{parties}上诉人（原审被告人）宋某某，男。\n原审被告人宋某某，女。\n"
        "{claim}原审法院判决：被告人宋某某犯盗窃罪，判处有期徒刑四年；被告人宋某某犯盗窃罪，判处有期徒刑二年。\n"
        f"{{reasoning}}本院认为，事实清楚，判决如下：\n{{verdict}}{orders}"
    )
    assert [party.months for party in record.parties] == months


@pytest.mark.parametrize("fine", ["人民币人一千元", "人民币壹仠元"])
def test_fine_with_a_typing_error_is_read(fine):
    assert get_party(parse_judgment(f"被告人裴某犯盗窃罪，判处拘役三个月，并处罚金{fine}。")).fine == 1000


def test_lower_combined_sentence_may_have_its_own_sentence():
    lower_orders = "被告人裴某犯抢劫罪，判处有期徒刑三年；犯抢夺罪，判处有期徒刑一年。合并执行有期徒刑三年六个月。"
    assert get_party(parse_appeal(lower_orders, "驳回上诉，维持原判。")).months == 42


def test_death_review_does_not_uphold_a_judgment_that_was_remanded():
    record = parse_record(
        "{parties}被告人裴某，男。\n{procedure}澄川市中级人民法院审理裴某一案，作出（2019）某03刑初1号刑事判决。"
        "某省高级人民法院作出（2019）某刑终2号刑事裁定，撤销原判，发回重审。"
        "澄川市中级人民法院以（2020）某03刑初3号刑事判决，认定被告人裴某犯故意杀人罪，判处死刑。"
        "某省高级人民法院作出（2020）某刑终4号刑事裁定，维持原判。\n{reasoning}本院认为，量刑适当，裁定如下：\n"
        "{verdict}核准某省高级人民法院（2020）某刑终4号维持第一审以故意杀人罪判处被告人裴某死刑的刑事裁定。"
    )
    assert [case.case_number for case in record.reviews] == ["（2020）某03刑初3号", "（2020）某刑终4号"]


def test_civil_judgment_in_the_facts_is_not_reviewed():
    record = parse_record(
        "{header}澄川市中级人民法院\n刑事判决书\n（2021）某03刑再2号\n{parties}原审被告人裴某，男。\n"
        "{procedure}松溪岭县人民法院作出（2020）某0301刑初9号刑事判决。\n"
        "{claim}松溪岭县人民法院作出（2019）某0301民初4号民事判决，裴某拒不执行。\n"
        "{reasoning}本院认为，证据不足，判决如下：\n{verdict}一、撤销原判；二、宣告裴某无罪。"
    )
    assert [case.case_number for case in record.reviews] == ["（2020）某0301刑初9号"]


def test_orders_open_at_a_variant_formula_after_a_mistagged_verdict():
    record = parse_record(
        "{header}澄川市中级人民法院\n刑事判决书\n（2021）某03刑终5号\n{parties}上诉人（原审被告人）裴某，男。\n"
        "{claim}原审判决：{verdict}被告人裴某犯盗窃罪，判处有期徒刑二年。\n"
        "{reasoning}本院认为，量刑过重。依照《刑法》第六十一条之规定，特判决："
        "{verdict}一、撤销原判；二、上诉人裴某犯盗窃罪，判处有期徒刑一年。"
    )
    assert (record.parties[0].months, [provision.article for provision in record.provisions]) == (12, ["61"])
