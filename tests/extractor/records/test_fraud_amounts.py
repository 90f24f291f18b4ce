import pytest

from tests.extractor.records.notation import parse_judgment

LOAN = "2020年3月2日，被告人[defendant:裴某]用假合同[Fraud:骗取][victim:松溪银行]贷款[property:90000元]。|"


def parse_fraud_amount(findings):
    return parse_judgment(charge="诈骗罪", findings=findings).amount


@pytest.mark.parametrize(
    ("following", "expected"),
    [
        ("后裴某归还三期本息9，100元。截至2021年1月，裴某欠银行本金82000元，利息700元。", 82000),
        ("裴某还款6000元，又分别还款100元、50元，剩余83850元未再还款。", 83850),
        ("裴某仅归还本息9100元，造成银行贷款82000元无法收回。", 82000),
        ("案发后，裴某归还8000元。现尚有82000元未还。", 90000),
    ],
)
def test_single_loan_is_net_of_repayments_before_discovery(following, expected):
    assert parse_fraud_amount(LOAN + following) == expected


def test_outstanding_principal_with_no_gross_sum_is_the_amount():
    assert parse_fraud_amount("被告人裴某持卡[Fraud:透支]，还款1000元后，尚欠本金32000元。") == 32000


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ("被告人裴某谎称能办户口，费用为50000元。岑某分四次支付给裴某48000元。", 48000),
        ("岑某向裴某的账户汇入3000元，又向裴某的账户汇入2900元。", 5900),
        ("岑某将13000元现金支付给被告人裴某。后岑某多次催要13000元。", 13000),
        ("被告人裴某虚构用途，在松溪银行贷款28万元。", 280000),
        ("岑某转账给裴某9000元。裴某逃匿，致使岑某遭受经济损失7000元。", 7000),
        ("被告人裴某支付给岑某运费1000元。", None),
        ("案发后，岑某转账给裴某1000元。", None),
    ],
)
def test_fraud_told_only_as_payments(findings, expected):
    assert parse_fraud_amount(findings) == expected


@pytest.mark.parametrize(
    ("second_step", "expected"),
    [
        ("后[Fraud:骗得][victim:岑某][property:5000元]。", 5000),
        ("后又[Fraud:骗得][victim:岑某][property:5000元]。", 10000),
        ("后[Fraud:骗得][victim:屠某][property:5000元]。", 10000),
    ],
)
def test_sum_retold_at_a_later_step_counts_once(second_step, expected):
    assert parse_fraud_amount("被告人裴某向[victim:岑某][Fraud:借款][property:5000元]，|" + second_step) == expected


@pytest.mark.parametrize(("appraisal", "expected"), [("经鉴定，该车价值53000元。", 53000), ("", 27000)])
def test_pledge_loan_counts_only_without_an_appraisal(appraisal, expected):
    findings = "被告人裴某[Fraud:骗租][property:轿车]，|将该车质押给他人[Fraud:借款][property:27000元]。"
    assert parse_fraud_amount(findings + appraisal) == expected


def test_total_of_the_payments_above_replaces_its_parts():
    findings = "被告人裴某[Fraud:骗取]岑某[property:2万元]。裴某将骗取上述三人的集资款共计20万元，用于还债。"
    assert parse_fraud_amount(findings) == 200000
