import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ontology.masking import mask_record, mask_text
from ontology.record import Feature
from tests.records import make_node, make_record


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("公民身份号码11010119900101123X，住某县", "公民身份号码******************，住某县"),
        ("张某，110101900101123，", "张某，***************，"),
        ("张某（１１０１０１１９９００１０１１２３４）", "张某（******************）"),
        ("1.110101199001011234", "1.******************"),
        ("拨打13800001234报警", "拨打***********报警"),
        ("拨打+86 138-0000-1234。", "拨打+** ***-****-****。"),
        ("号码13800001234、13900001234", "号码***********、***********"),
        ("号码13800001234 13900001234", "号码*********** ***********"),
        ("拨打0571-81234567", "拨打****-********"),
        ("联系电话：81234567。", "联系电话：********。"),
        ("转入6222020000001234567内", "转入*******************内"),
        ("转入6222 0200 0000 1234 567内", "转入**** **** **** **** ***内"),
        ("账号为123456789012的存折", "账号为************的存折"),
        ("身份证号码110101\n199001011234。", "身份证号码******\n************。"),
        ("身份证号码110101199001011234元某", "身份证号码******************元某"),
    ],
)
def test_personal_numbers_are_masked(text, expected):
    assert mask_text(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "骗取13800000000元",
        "转入账户12000000元",
        "转入账户1200000.50元",
        "（2019）某0106刑初1234号",
        "2019-03-02 15:30:00",
        "2016 2017 2018 2019年",
        "含量为0.13812345678",
        "docId=a1234567890123456789bcdef0123456",
    ],
)
def test_other_numbers_are_kept(text):
    assert mask_text(text) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("0123456789１X -.\n电话元", max_size=60))
def test_masking_changes_only_digits(text):
    for original, masked in zip(text, mask_text(text), strict=True):
        assert masked == original or (masked == "*" and original in "0123456789１X")


def test_record_is_masked_everywhere():
    record = make_record(suffix="拨打13800001234。", metadata={"联系电话": "81234567", "编号": "81234567"})
    record = replace(
        record,
        mentions=(make_node(record.text, "00001234", "Item", value=1234),),
        features=(Feature("term:13800001234", 1), Feature("term:手机", 1)),
    )
    masked = mask_record(record)
    assert "1234" not in repr(replace(masked, metadata={}))
    assert masked.metadata == {"联系电话": "********", "编号": "81234567"}
    assert masked.events == record.events
    assert masked.features == (Feature("term:手机", 1),)
