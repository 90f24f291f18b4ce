import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from extractor.divorce import analyse_dispute, complete_record
from tests.extractor.divorce.notation import parse_case, parse_record

PRAYER = "请求判令：1、原、被告离婚；2、儿子由原告抚养，被告每月支付抚养费800元；3、依法分割共同财产。"
VIOLENCE = "[perpetrator:被告]多次[DomesticViolence:殴打]原告。"
SEPARATION = "双方自[beginTime:2019年3月]起[Separation:分居]。"
DEBT = "共同[Debt:债务]有[value:5万元]。"


def get_states(record):
    return {issue.topic: issue.state for issue in record.issues}


@pytest.mark.parametrize(
    ("defence", "topic", "expected"),
    [
        ("被告未作答辩。", "divorce", "unanswered"),
        ("被告辩称，不同意离婚。", "divorce", "disputed"),
        ("被告辩称，不同意离婚。", "custody", "unanswered"),
        ("被告辩称，夫妻感情并未破裂。", "divorce", "disputed"),
        ("被告辩称，请求驳回原告的诉讼请求。", "divorce", "disputed"),
        ("被告辩称，同意离婚，请求驳回原告分割财产的请求。", "divorce", "agreed"),
        ("被告辩称，同意离婚，请求驳回原告分割财产的请求。", "property", "disputed"),
        ("被告辩称，不同意离婚，如果孩子归我，我就同意离婚。", "divorce", "disputed"),
        ("被告辩称，财产分得合理就同意离婚，否则不同意离婚。", "divorce", "agreed"),
        ("被告辩称，儿子应由我抚养。", "custody", "disputed"),
        ("被告辩称，同意儿子由原告抚养。", "custody", "agreed"),
        ("被告辩称，愿意每月支付抚养费800元。", "support", "agreed"),
        ("被告辩称，愿意每月支付抚养费300元。", "support", "disputed"),
        ("被告辩称，共同财产依法分割。", "property", "agreed"),
        ("被告辩称，同意原告的诉讼请求。", "support", "agreed"),
    ],
)
def test_request_state(defence, topic, expected):
    assert get_states(parse_case(PRAYER, defence))[topic] == expected


@pytest.mark.parametrize(
    ("claim", "defence", "expected"),
    [
        (VIOLENCE, "我不想多说。", "unanswered"),
        (VIOLENCE, "原告所述不属实。", "disputed"),
        (VIOLENCE, "我从未殴打原告。", "disputed"),
        (VIOLENCE, "原告所述属实。", "agreed"),
        (VIOLENCE, "原告所述结婚时间属实。", "unanswered"),
        (VIOLENCE, "我从未[DomesticViolence:殴打]原告。", "disputed"),
        (VIOLENCE, "[perpetrator:我]确实[DomesticViolence:打]过她。", "agreed"),
        (VIOLENCE, "[perpetrator:原告]经常[DomesticViolence:殴打]我。", "unanswered"),
        (SEPARATION, "双方[beginTime:2019年][Separation:分居]。", "agreed"),
        (SEPARATION, "双方[beginTime:2020年8月][Separation:分居]。", "disputed"),
        (SEPARATION, "分居时间属实。", "agreed"),
        (SEPARATION, "双方[Separation:分居]并非因感情不好。", "disputed"),
        (DEBT, "[Debt:债务]是[value:50000元]。", "agreed"),
        (DEBT, "[Debt:债务]是[value:2万元]。", "disputed"),
        (DEBT, "[Debt:债务]只有2万。", "disputed"),
        (DEBT, "双方没有共同[Debt:债务]。", "disputed"),
        ("双方无共同[Debt:债务]。", "双方没有共同[Debt:债务]。", "agreed"),
        ("双方[time:2010年5月][Marry:结婚]。", "双方[time:2011年][Marry:结婚]。", "disputed"),
        ("双方[time:2010年5月][Marry:结婚]。", "双方[time:2010年][Marry:结婚]。", None),
        ("双方[time:2010年5月][Marry:登记结婚]。", "双方[time:2009年]举行[Marry:婚礼]。", None),
    ],
)
def test_fact_state(claim, defence, expected):
    record = parse_case(claim, f"被告辩称，{defence}")
    assert get_states(record).get(record.events[0].type) == expected


def test_suit_after_a_divorce_requests_no_divorce():
    record = parse_case("双方于2018年协议离婚。请求判令女儿变更由原告抚养。", "被告辩称，请求驳回原告的诉讼请求。")
    assert get_states(record) == {"custody": "disputed"}


def test_positions_and_finding_quote_the_text():
    reasoning = "{reasoning}本院认为，原告主张被告实施[DomesticViolence:家庭暴力]，证据不足，本院不予认定。"
    record = parse_case(VIOLENCE, "被告辩称，我从未[DomesticViolence:殴打]原告。", reasoning)
    (issue,) = record.issues
    assert [(position.speaker, position.stance, position.text) for position in issue.positions] == [
        ("plaintiff", "asserts", "被告多次殴打原告"),
        ("defendant", "denies", "我从未殴打原告"),
    ]
    assert issue.finding.stance == "rejects"


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        ("准予原告甲与被告乙离婚。", True),
        ("一、原告甲与被告乙离婚；二、驳回原告的其他诉讼请求。", True),
        ("解除原告甲与被告乙的婚姻关系。", True),
        ("不准原告甲与被告乙离婚。", False),
        ("不准予原、被告离婚。", False),
        ("原告甲要求与被告乙离婚，不予准许。", False),
        ("驳回原告甲的诉讼请求。", False),
        ("准许原告甲撤回离婚起诉。", None),
        ("一、撤销原审不准离婚的判决；二、准予甲与乙离婚。", True),
    ],
)
def test_divorce_granted(orders, expected):
    assert parse_case(PRAYER, rest=f"{{verdict}}判决如下：{orders}").divorce_granted is expected


def test_appeal_keeps_the_lower_court_and_the_appellant_apart():
    record = parse_record(
        "{parties}上诉人（原审原告）柏某。被上诉人（原审被告）纪某。{claim}柏某一审诉称，请求判令离婚。"
        "原审法院认为，双方未[Separation:分居]，判决如下：不准柏某与纪某离婚。"
        "{defence}柏某上诉称，纪某[BadHabit:赌博]。纪某辩称，不同意离婚。{verdict}判决如下：驳回上诉，维持原判。"
    )
    speakers = {issue.topic: {position.speaker for position in issue.positions} for issue in record.issues}
    assert speakers == {"divorce": {"plaintiff", "defendant"}, "BadHabit": {"plaintiff"}}
    assert record.divorce_granted is False


def test_other_cause_is_unchanged():
    record = replace(parse_case(PRAYER), cause="criminal", issues=())
    assert complete_record(record) is record


FRAGMENTS = [PRAYER, VIOLENCE, SEPARATION, DEBT, "{claim}", "{defence}", "{findings}", "{verdict}判决如下：", "\n", " "]
FRAGMENTS += ["民事起诉状\n", "答辩状\n", "审：", "被告：", "不同意。", "原告称", "不属实", "此致\n", "，", "；"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12))
def test_quotes_are_spans_and_completion_is_idempotent(fragments):
    record = parse_record("".join(fragments) + "。")
    assert complete_record(record) == record
    dispute = analyse_dispute([record])
    assert dispute.issues == record.issues
    for issue in dispute.issues:
        for position in (*issue.positions, *filter(None, [issue.finding])):
            assert position.text == record.text[position.start : position.end] != ""
