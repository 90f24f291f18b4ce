import pytest

from tests.extractor.records.notation import get_party, parse_appeal, parse_judgment


@pytest.mark.parametrize(
    ("reasoning", "expected"),
    [
        ("被告人裴青岩如实供述，被告人屠远帆自愿认罪，可以酌情从轻处罚。", ["lighter", "lighter"]),
        ("裴青岩等二被告人均有坦白情节，可从轻处罚。", ["lighter", "lighter"]),
        ("二被告人当庭认罪，且被告人屠远帆退赃，可以从轻处罚。", ["lighter", "lighter"]),
        ("被告人裴青岩系主犯，被告人屠远帆系从犯，可以从轻处罚。", [None, "lighter"]),
        ("被告人裴青岩拒不认罪，被告人屠远帆如实供述，可以从轻处罚。", [None, "lighter"]),
        ("被告人裴青岩如实供述，被告人屠远帆系从犯，应当减轻处罚。", [None, "mitigated"]),
        ("被告人裴青岩如实供述，被告人屠远帆退赃，可对其从轻处罚。", [None, "lighter"]),
        ("对被告人裴青岩减轻、对被告人屠远帆从轻处罚。", ["mitigated", "lighter"]),
        ("被告人屠远帆被裴青岩纠集，系从犯，应当减轻处罚。", [None, "mitigated"]),
        ("被告人裴青岩系主犯。被告人屠某系从犯，应当减轻处罚。", [None, "mitigated"]),
        ("被告人裴青岩系主犯。被告人屠某帆系从犯，应当减轻处罚。", [None, "mitigated"]),
        ("被告人裴青岩系主犯。被告人屠远凡系从犯，应当减轻处罚。", [None, "mitigated"]),
        ("被告人裴青岩系主犯。对于自首的犯罪分子，可以减轻处罚。", [None, None]),
        ("被告人裴青岩并无可以减轻处罚的情节。被告人屠远帆认罪，可从轻、从宽处理。", [None, "lighter"]),
        ("被告人裴青岩应当从轻处罚没有法律依据。", [None, None]),
    ],
)
def test_leniency_is_assigned_to_the_defendants_granted_it(reasoning, expected):
    record = parse_judgment(names=("裴青岩", "屠远帆"), reasoning=reasoning)
    assert [party.leniency for party in record.parties] == expected


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        ("驳回上诉，维持原判。", "mitigated"),
        ("一、撤销原判。二、上诉人裴某犯盗窃罪，判处有期徒刑三年。", "lighter"),
    ],
)
def test_lower_courts_mitigation_stands_only_if_upheld(orders, expected):
    record = parse_appeal(
        "被告人裴某犯盗窃罪，判处有期徒刑一年。原判认为，裴某系从犯，对其减轻处罚。",
        orders,
        reasoning="上诉人裴某如实供述，可从轻处罚。",
    )
    assert get_party(record).leniency == expected
