import pytest

from tests.extractor.records.notation import get_party, parse_judgment, parse_record

PHONE = "2021年1月4日，被告人[defendant:裴某][Larceny:盗走][property:手机]一部，价值[>value:1800元]。|"
CASH = "2021年2月6日，被告人[defendant:裴某][Larceny:窃得][property:现金700元]。|"


@pytest.mark.parametrize(
    ("findings", "amount"),
    [
        (PHONE + CASH, 2500),
        (PHONE + PHONE.replace("1月", "3月"), 3600),
        (PHONE + "后以500元销赃，案发后退赔1800元。", 1800),
        ("被告人裴某[Larceny:盗窃]二次，共计价值[totalValue:2500元]。具体如下：|" + PHONE + CASH, 2500),
        (PHONE + CASH + "综上，被告人裴某[Larceny:盗窃]财物共计[totalValue:2500元]。", 2500),
        (
            "被告人裴某[Larceny:盗走][property:现金300元]及[property:手表]、[property:相机]。经鉴定，物品共计价值[totalValue:4000元]。",
            4300,
        ),
        ("被告人裴某[Larceny:盗走][property:现金300元]及[property:手表]，财物共计价值[totalValue:4000元]。", 4000),
        (
            "被告人裴某[Larceny:盗走][property:手表]（价值[>value:900元]）、[property:相机]（价值[>value:600元]），共计[totalValue:1500元]。",
            1500,
        ),
        ("被告人裴某[Larceny:盗走][property:电缆]。|经鉴定，被盗[Item:电缆]价值[value:3400元]。", 3400),
        ("被告人裴某[Larceny:盗走][property:电缆]。经鉴定，被盗电缆价值3400元，被毁门锁价值80元。", 3400),
        ("被告人裴某[Larceny:窃得][property:钱包]，内有现金260元及银行卡，后持卡取款5000元。", 5260),
        (PHONE + "2021年3月2日，被告人裴某[Larceny:盗窃][property:摩托车]（价值[>value:5000元]）[stage:未遂]。", 1800),
        ("被告人裴某[Larceny:盗窃][property:摩托车]（价值[>value:5000元]）[stage:未遂]。", 5000),
        ("被告人裴某将抽屉内的600元现金[Larceny:盗走]，其中200元用于还债。", 600),
        ("被告人裴某[Larceny:盗走][property:手机]，以[>value:600元]的价格卖出。经鉴定，手机价值2300元。", 2300),
        ("被告人裴某[Larceny:盗得][property:红包]十个，合计人民币1000元。", 1000),
        ("被告人裴某为[Larceny:窃取]钱财，登录岑某的账户，转款共计1500元。", 1500),
        ("被告人裴某[Larceny:盗得][property:皮包]，内有现金近200元。", 200),
        ("被告人裴某多次[Larceny:盗窃]，共计[totalValue:2400元]。其中：|" + PHONE + CASH, 2400),
        ("被告人裴某[Larceny:窃得][property:港币2000元]。", None),
        ("被告人裴某趁店主不备带走相机。经鉴定，该相机价值2600元。", 2600),
        ("被告人裴某趁店主不备带走相机。", None),
        ("被告人裴某[Robbery:扒得][property:现金400元]。", 400),
        (PHONE + "2021年2月6日，被告人裴某盗窃岑某现金700元。", 2500),
        (PHONE + "裴某[Larceny:分得][property:300元]。|经鉴定，被毁[Item:车窗]价值[value:150元]。", 1800),
        (PHONE + "裴某还将岑某卡内的900元取走。", 2700),
        ("被告人裴某[Larceny:窃得][property:钱包]。钱包内有证件一张、现金80元。", 80),
        (PHONE + CASH + "2021年3月，裴某到案后供述了盗窃财物共计2500元的事实。", 2500),
        ("被告人裴某[Larceny:盗窃]二次，窃得现金700元和手机一部（价值1800元），分述如下：|" + PHONE + CASH, 2500),
        ("综上，被告人裴某盗窃三次，价值2500元（其中一次中止，价值700元）。", 2500),
    ],
)
def test_amount_counts_each_crime_once(findings, amount):
    record = parse_judgment(findings=findings)
    assert (record.amount, get_party(record).amount, get_party(record).convictions[0].amount) == (amount,) * 3


@pytest.mark.parametrize(
    ("reasoning", "amount"),
    [
        ("被告人裴某窃取他人财物，价值2100元，数额较大，其行为已构成盗窃罪。", 2100),
        ("被告人裴某窃取他人财物，价值2500余元，其行为已构成盗窃罪。", 2500),
        ("被告人裴某窃取他人财物，数额在2000元以上，其行为已构成盗窃罪，并已退赔900元。", 2500),
        ("关于辩护人提出盗窃数额应为700元的意见，不予采纳。", 2500),
        ("经查，部分价值证据不足，盗窃数额应认定为1900元。", 1900),
    ],
)
def test_total_that_the_court_states_comes_first(reasoning, amount):
    assert parse_judgment(findings=PHONE + CASH, reasoning=reasoning).amount == amount


@pytest.mark.parametrize(("repayment", "amount"), [("案发前", 6000), ("案发后", 9000)])
def test_fraud_is_net_only_of_repayments_before_discovery(repayment, amount):
    findings = f"被告人裴某[Fraud:骗取]岑某[property:9000元]。{repayment}，裴某已归还3000元，尚有6000元未还。"
    assert parse_judgment(charge="诈骗罪", findings=findings).amount == amount


def test_account_told_twice_is_alleged_then_found():
    record = parse_judgment(claim=PHONE + CASH, findings=PHONE)
    assert [event.status for event in record.events] == ["alleged", "alleged", "found"]
    assert (record.amount, record.offence_date) == (1800, None)


def test_adopted_indictment_is_found():
    record = parse_judgment(
        claim=PHONE.replace("2021年1月4日", "[time:2021年1月4日]"), findings="经审理查明的事实与指控一致。"
    )
    assert (record.events[0].status, record.amount, record.offence_date) == ("found", 1800, "2021-01-04")


def test_acquittal_has_no_amount():
    record = parse_judgment("被告人裴某无罪。", claim=PHONE)
    assert (record.events[0].status, record.amount) == ("alleged", None)


def test_indictment_alone_has_an_amount():
    record = parse_record("{claim}公诉机关指控，" + PHONE)
    assert (record.events[0].status, record.amount) == ("alleged", 1800)


def test_co_offenders_each_have_the_whole_sum_of_their_crimes():
    joint = PHONE.replace("[defendant:裴某]", "[defendant:裴某]、[defendant:屠某]")
    record = parse_judgment(names=("裴某", "屠某"), findings=joint + CASH)
    assert (record.amount, get_party(record).amount, get_party(record, "屠某").amount) == (2500, 2500, 1800)


def test_value_shared_by_two_events_counts_once():
    record = parse_record("被告人[defendant:裴某][Larceny:盗窃]|并[Larceny:盗走][property:手机]，价值[>value:1800元]。")
    first, second = record.events
    assert (record.amount, len(first.arguments), len(second.arguments)) == (1800, 1, 1)


def test_digit_of_a_name_is_no_part_of_a_sum():
    record = parse_judgment(
        charge="诈骗罪", findings="被害人岑某1报案。", reasoning="被告人裴某骗取岑某130000元，其行为已构成诈骗罪。"
    )
    assert record.amount == 30000


def test_bribery_has_an_amount_only_on_its_conviction():
    record = parse_judgment(
        "被告人裴某犯受贿罪，判处有期徒刑三年；犯贪污罪，判处有期徒刑一年，决定执行有期徒刑三年六个月。",
        reasoning="被告人裴某收受他人财物共计26万元，其行为已构成受贿罪；侵吞公款4万元，其行为已构成贪污罪。",
    )
    assert [part.amount for part in get_party(record).convictions] == [260000, 40000]
    assert (record.amount, get_party(record).amount) == (None, None)


def test_theft_that_is_judged_as_robbery_has_an_amount():
    assert parse_judgment(charge="抢劫罪", findings=PHONE + "裴某为抗拒抓捕打伤失主。").amount == 1800


@pytest.mark.parametrize(
    "passages",
    [
        {"claim": PHONE, "findings": PHONE.replace("Larceny", "Fraud")},
        {"findings": PHONE, "reasoning": "经查，裴某[Larceny:盗走][property:手机]，价值[>value:1800元]。|"},
        {"claim": PHONE + "据此，公诉机关认为应予惩处。2021年5月，裴某曾称手机价值1000元。"},
    ],
)
def test_retold_crime_counts_once(passages):
    assert parse_judgment(**passages).amount == 1800


def test_receivers_goods_are_no_part_of_the_theft():
    record = parse_judgment(
        "被告人裴某犯盗窃罪，判处拘役五个月。被告人屠某犯掩饰、隐瞒犯罪所得罪，判处拘役三个月。",
        names=("裴某", "屠某"),
        findings=PHONE + "2021年3月，被告人屠某收购部分赃物。经鉴定，该部分价值600元。",
    )
    assert (record.amount, get_party(record, "屠某").amount) == (1800, None)


@pytest.mark.parametrize(
    ("findings", "amount"),
    [
        ("被告人裴某持卡[Fraud:透支]，经催收仍有本金人民币42000元未还。", 42000),
        ("被告人裴某[Fraud:骗取][property:9000元]。|认定被告人等人共同[Fraud:诈骗][property:7000元]。", 7000),
    ],
)
def test_fraud_amount_is_the_principal_or_the_corrected_sum(findings, amount):
    assert parse_judgment(charge="诈骗罪", findings=findings).amount == amount


@pytest.mark.parametrize(
    ("findings", "amounts"),
    [
        ("2021年1月4日，屠某在外望风，[defendant:裴某][Larceny:窃得][property:现金700元]。", [700, 700]),
        (
            "2021年1月4日，裴某、屠某预谋[Larceny:盗窃]。|由[defendant:裴某][Larceny:窃得][property:现金700元]。",
            [700, 700],
        ),
        (
            "2021年1月4日，裴某、屠某先后到店。[defendant:裴某]单独[Larceny:窃得][property:现金700元]，|"
            "[defendant:屠某]单独[Larceny:窃得][property:现金300元]。",
            [700, 300],
        ),
    ],
)
def test_participant_need_not_be_the_subject_of_the_trigger(findings, amounts):
    assert [party.amount for party in parse_judgment(names=("裴某", "屠某"), findings=findings).parties] == amounts


def test_ruling_on_the_whole_case_covers_every_defendant():
    record = parse_judgment(
        names=("裴某", "屠某"), findings=PHONE, reasoning="被告人裴某的辩解属实。故本案犯罪数额应认定为1500元。"
    )
    assert [party.amount for party in record.parties] == [1500, 1500]


def test_verb_after_a_sum_determines_its_offence():
    record = parse_judgment(
        "被告人裴某犯贪污罪，判处有期徒刑一年；犯挪用公款罪，判处有期徒刑一年，决定执行有期徒刑一年六个月。",
        reasoning="被告人裴某将公款4万元占为己有，又将公款9万元挪用，其行为已构成贪污罪、挪用公款罪。",
    )
    assert [part.amount for part in get_party(record).convictions] == [40000, 90000]


def test_birth_date_is_no_offence_date():
    record = parse_judgment(findings="[time:2021年1月4日]，裴某[Larceny:盗走]岑某（[time:2009年3月2日]出生）的手机。")
    assert record.offence_date == "2021-01-04"


@pytest.mark.parametrize(
    "bait",
    [
        "将价值1400元的翻新手机冒充新款手机，",
        "以价值1400元的香烟为诱饵，",
        "先向被害人支付[property:1400元]，",
        "先返利[property:1400元]，",
        "先付定金[property:1400元]，骗取岑某的信任，",
        "为取得岑某的信任，先支付[property:1400元]，",
        "出示一根金条（经鉴定仅价值1400元），",
    ],
)
def test_bait_is_no_part_of_a_fraud(bait):
    findings = f"2021年1月4日，被告人裴某{bait}后[Fraud:骗取]岑某[property:4000元]。"
    assert parse_judgment(charge="诈骗罪", findings=findings).amount == 4000


@pytest.mark.parametrize(
    ("findings", "reasoning"),
    [
        ("被告人裴某[Fraud:骗取]岑某[property:4000元]。经鉴定，该假金条价值60元。", ""),
        ("被告人裴某以假金条[Fraud:骗取]价值4000元的手机送给被害人的邻居。", ""),
        ("被告人裴某以高息为诱饵[Fraud:骗取][property:4000元]，又取得岑某信任。", ""),
        ("", "被告人裴某用价值60元的铜条冒充金条，骗取4000元，其行为已构成诈骗罪。"),
        ("", "被告人裴某骗取4000元拒不归还，其行为已构成诈骗罪。"),
    ],
)
def test_fraud_amount_is_what_the_victim_handed_over(findings, reasoning):
    assert parse_judgment(charge="诈骗罪", findings=findings, reasoning=reasoning).amount == 4000


@pytest.mark.parametrize(
    ("findings", "amount"),
    [
        ("被告人裴某[Larceny:盗走]三只羊。经鉴定，三只羊价值分别为200元、300元、400元。", 900),
        ("被告人裴某[Larceny:窃得][property:9000元]，将其中部分赃款[property:6000元]装入背包。", 9000),
        (PHONE + "民警查扣价值900元的手表。", 1800),
        (PHONE + CASH + "被告人裴某盗窃金额达2600元，数额较大，依法应予惩处。", 2600),
    ],
)
def test_amount_covers_listed_values_but_not_portions_or_seizures(findings, amount):
    assert parse_judgment(findings=findings).amount == amount


def test_judgment_amount_is_that_of_a_participant_in_every_crime():
    record = parse_judgment(
        names=("裴某", "屠某"),
        findings=PHONE.replace("[defendant:裴某]", "[defendant:裴某]、[defendant:屠某]") + CASH,
        reasoning="被告人裴某盗窃2300元，被告人屠某盗窃1600元，均已构成盗窃罪。",
    )
    assert record.amount == 2300


@pytest.mark.parametrize(("verb", "expected"), [("岑某生于", "2021-01-04"), ("首次盗窃发生于", "2009-03-02")])
def test_date_after_a_birth_verb_is_no_offence_date(verb, expected):
    record = parse_judgment(findings=f"[time:2021年1月4日]，裴某[Larceny:盗走]手机。{verb}[time:2009年3月2日]。")
    assert record.offence_date == expected


@pytest.mark.parametrize(
    "summary",
    [
        "盗得现金700元，手机二部（经鉴定价值1800元）",
        "盗得现金700元，手机二部（鉴定价值共计人民币1800元）",
        "盗得现金700元，香烟十条（合计1800元）",
        "盗得现金700元及手机二部，经鉴定为1800元",
        "盗得现金700元，物品折款1800元",
        "盗得现金700元及手机二部。经鉴定，上述手机共计价值1800元",
        "其中现金700元，物品价值1800元",
        "共计2500元，其中现金700元，物品价值1800元",
        "窃得款、物合计价值2500元",
    ],
)
def test_summary_covers_cash_and_goods_once(summary):
    assert parse_judgment(findings=f"{CASH}综上，被告人裴某盗窃三次，{summary}。").amount == 2500


@pytest.mark.parametrize(
    "reasoning",
    [
        "被告人裴某秘密窃取他人财物，达人民币2100元，其行为已构成盗窃罪。",
        "原判正确。综上，被告人裴某参与盗窃作案2次，盗窃价值2100元的财物。",
    ],
)
def test_total_in_the_reasoning_overrides_the_findings(reasoning):
    assert parse_judgment(findings=PHONE + CASH, reasoning=reasoning).amount == 2100


def test_receivers_sum_is_no_part_of_the_thiefs_total():
    record = parse_judgment(
        "被告人裴某犯盗窃罪，判处有期徒刑一年。被告人屠某犯掩饰、隐瞒犯罪所得罪，判处拘役三个月。",
        names=("裴某", "屠某"),
        findings=PHONE
        + CASH
        + "综上，被告人裴某盗窃财物价值2500元；被告人屠某明知裴某出售的是赃物，涉案价值为1800元。",
    )
    assert record.amount == 2500


@pytest.mark.parametrize(
    "findings",
    [
        "经鉴定，该[Item:车辆]损失价值[value:320元]。",
        "裴某还将价值180元的车窗玻璃砸烂。",
        "裴某以总价[totalValue:920元][Larceny:变卖]。",
        "另有[Item:香烟]价值[value:16元]一盒。",
        "另有[Item:电瓶]每只价值[value:600元]。",
        "另有[Item:存折]（余额[value:4200元]）。",
        "包内还有欧元[property:10元]被[Larceny:盗走]。",
        "裴某还将包内的8000元港币盗走。",
    ],
)
def test_incidental_sum_is_not_counted(findings):
    assert parse_judgment(findings=PHONE + findings).amount == 1800


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("裴某又将岑某银行卡中的500元及微信零钱300元转至本人账户。", 2600),
        ("裴某又用该手机绑定的支付宝账户消费250元。", 2050),
        ("裴某又使用岑某的银行卡提取现金900元。", 2700),
        ("裴某又在卧室翻找到现金100元。", 1900),
        ("裴某又将岑某甲卡上现金400元、乙卡上现金200元取走。", 2400),
        ("裴某又[Larceny:窃得]岑某[property:700元]、屠某某人民币300元。", 2800),
        ("裴某又将50余元零钱及香烟盗走。被盗的香烟共计价值200元。", 2050),
        ("裴某将赃款账户内的800元转入其姐账户。", 1800),
    ],
)
def test_cash_outside_the_trees_counts_once(findings, expected):
    assert parse_judgment(findings=PHONE + findings).amount == expected


def test_first_item_is_no_total_of_the_other_items():
    findings = (
        "裴某[Larceny:窃走][property:手机]（价值[>value:800元]）、[property:相机]（价值[>value:500元]）、"
        "[property:手表]二块（共计价值[>value:1200元]）、[property:电脑]（价值[>value:300元]）。"
    )
    assert parse_judgment(findings=findings).amount == 2800


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("裴某[Fraud:透支]后尚欠本金[property:3000元]，利息400元，合计[totalValue:3400元]。", 3000),
        ("经审理查明，裴某[Fraud:骗取]岑某共计[property:9000元]，立案之前退还3000元，尚有6000元未退还。", 6000),
    ],
)
def test_fraud_amount_excludes_interest_and_early_repayments(findings, expected):
    assert parse_judgment(charge="诈骗罪", findings=findings).amount == expected


@pytest.mark.parametrize(("taking", "expected"), [("，当场抢走[property:400元]。", 400), ("。", 20000)])
def test_robbers_demand_counts_only_if_nothing_is_taken(taking, expected):
    findings = f"裴某[Robbery:持刀]向岑某索要[property:2万元]{taking}"
    assert parse_judgment(charge="抢劫罪", findings=findings).amount == expected


def test_snatching_is_no_part_of_a_robbery():
    record = parse_judgment(
        "被告人裴某犯抢劫罪，判处有期徒刑三年；犯抢夺罪，判处有期徒刑一年，决定执行有期徒刑三年六个月。",
        findings="2021年1月4日，裴某[Robbery:抢劫][property:400元]。|2021年2月6日，裴某[Robbery:抢夺][property:3500元]。",
    )
    assert [record.amount, *(part.amount for part in get_party(record).convictions)] == [400, 400, None]


@pytest.mark.parametrize("appraisal", ["估价为", "鉴定价值"])
def test_appraisal_of_the_goods_is_no_summary(appraisal):
    findings = f"{CASH}2021年3月2日，裴某[Larceny:盗走][property:香烟]。上述香烟经物价部门{appraisal}1800元。"
    assert parse_judgment(findings=findings).amount == 2500


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("价值6700元（其中未遂1800元）", 4900),
        ("价值6700元，其中1800元系未遂", 4900),
        ("价值6700元，含未遂1起价值1800元", 4900),
        ("价值6700元（其中未遂一次）", 6700),
    ],
)
def test_attempted_part_is_deducted_from_a_total(statement, expected):
    assert parse_judgment(reasoning=f"被告人裴某窃取他人财物，{statement}，其行为已构成盗窃罪。").amount == expected
    assert parse_judgment(findings=f"被告人裴某[Larceny:盗走]电缆。电缆{statement}。").amount == expected


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("被告人裴某[Robbery:劫得][property:银行卡]，后在ATM机上提取卡内现金9000元。", 9000),
        ("岑某被迫转账100元，被告人裴某又[Robbery:劫走][property:手机]（价值[>value:4000元]）。", 4100),
        ("被告人裴某开走岑某的三轮车，该车价值5400元。岑某花费医疗费2000元，各项损失共计8000元。", 5400),
    ],
)
def test_robbery_counts_forced_transfers_and_no_injury_costs(findings, expected):
    assert parse_judgment(charge="抢劫罪", findings=findings).amount == expected


@pytest.mark.parametrize(
    "passages",
    [
        {"findings": "2020年1月至3月，被告人裴某收受贿赂9万元。具体事实如下：1月收受6万元。3月收受3万元。"},
        {"reasoning": "被告人裴某收受贿赂9万元，其行为已触犯刑律。"},
    ],
)
def test_bribery_total_is_read_from_an_outline_or_a_qualification(passages):
    assert get_party(parse_judgment(charge="受贿罪", **passages)).convictions[0].amount == 90000


def test_share_that_exceeds_the_whole_sum_is_null():
    findings = (
        "被告人裴某、屠某、芮某合谋，[Fraud:骗得]补贴共计[totalValue:9000元]。|"
        "2020年3月，[defendant:裴某]、[defendant:屠某][Fraud:骗得][property:5000元]。|"
        "2020年4月，[defendant:裴某]、[defendant:芮某][Fraud:骗得][property:4000元]。"
    )
    record = parse_judgment(names=("裴某", "屠某", "芮某"), charge="诈骗罪", findings=findings)
    assert (record.amount, [party.amount for party in record.parties]) == (9000, [9000, None, None])
