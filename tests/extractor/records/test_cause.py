import pytest

from extractor.records import detect_cause
from ontology.record import Document
from ontology.schema import DHE, load_ontology
from tests.extractor.records.notation import ONTOLOGY

LEASE_ONTOLOGY = f"""
@prefix dhe: <{DHE}> .
@prefix lease: <https://example.org/lease#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
lease:lease a dhe:Cause ; dhe:cue "租赁合同纠纷" .
lease:Rent a owl:Class ; rdfs:subClassOf dhe:Event ; dhe:cause lease:lease .
"""
CIVIL_HEADER = "松溪岭县人民法院\n民事判决书\n（2021）某0301民初4号\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("松溪岭县人民法院\n刑事判决书\n被告人裴某因妻子要求离婚，不同意离婚而将其打伤。", "criminal"),
        ("松溪岭县人民法院\n收监执行决定书\n（2021）某0301刑更2号\n罪犯裴某。", "criminal"),
        ("裴某趁人不备拿走了柜台上的手机。", "criminal"),
        ("被告人裴某以结婚为名骗取岑某彩礼。", "criminal"),
        ("", "criminal"),
        (f"{CIVIL_HEADER}原告裴某与被告岑某离婚纠纷一案，本院已审理终结。", "divorce"),
        ("民事起诉状\n原告：裴某。\n诉讼请求：判决原告与被告离婚。", "divorce"),
        ("答辩人不同意离婚，双方感情尚好。", "divorce"),
        ("双方于2012年登记结婚，婚后生育一女，现已分居。", "divorce"),
        (f"{CIVIL_HEADER}原告裴某与被告岑某民间借贷纠纷一案。被告辩称借款时正要求离婚。", None),
        (f"{CIVIL_HEADER}原告某公司诉称，被告人去楼空，拖欠租金。另案刑事判决书已生效。", None),
        ("澄川市中级人民法院\n行政判决书\n上诉人某公司不服行政处罚。", None),
        ("原告某公司诉称，被告未按约定交货，请求解除合同。", None),
    ],
)
def test_cause_is_detected(text, cause):
    assert detect_cause(Document(id="case", source="case.txt", text=text), ONTOLOGY) == cause


def test_new_cause_is_detected_by_its_cues(tmp_path):
    path = tmp_path / "lease.ttl"
    path.write_text(LEASE_ONTOLOGY, encoding="utf-8")
    document = Document(id="case", source="case.txt", text=f"{CIVIL_HEADER}原告裴某与被告岑某房屋租赁合同纠纷一案。")
    assert detect_cause(document, load_ontology(path)) == "lease"
    assert detect_cause(document, ONTOLOGY) is None
