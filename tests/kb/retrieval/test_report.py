import datetime

import docx
import pytest

from kb.retrieval.authority import Jurisdiction, locate_court
from kb.retrieval.report import build_report, write_report
from ontology.errors import KnowledgeBaseError
from tests.kb.retrieval import cases
from tests.kb.retrieval.cases import make_appeal, make_case, make_party, make_query

OWN_COURT = "浙江省杭州市西湖区人民法院"
HOLDING = "本院认为，入户盗窃<script>不以数额为要件。"


@pytest.fixture
def collection(embedded_knowledge_base):
    def make_local_case(number, court, level, **fields):
        return make_case(number, cases.SIMILAR_BURGLARY, court=court, court_level=level, province="浙江省", **fields)

    reversed_case = make_case(9)
    embedded_knowledge_base.ingest_documents(
        [
            make_case(
                1, f"裁判要点\n扒窃即可入罪。\n基本案情\n{cases.PICKPOCKETING}", guiding_case=True, reasoning=HOLDING
            ),
            make_case(2, cases.SIMILAR_BURGLARY, court="最高人民法院", court_level="supreme"),
            make_local_case(3, "浙江省高级人民法院", "high"),
            make_local_case(4, "杭州市中级人民法院", "intermediate"),
            make_local_case(5, "杭州市西湖区人民法院", "basic"),
            make_case(6, cases.SIMILAR_BURGLARY, date=datetime.date.today().isoformat()),
            make_case(7, court="江苏省高级人民法院", court_level="high", province="江苏省"),
            make_case(
                8, cases.BRIBERY + "\x0b", make_party(charge="受贿罪"), guiding_case=True, reasoning="成\x00立。"
            ),
            reversed_case,
            make_appeal(10, reversed_case, "reversed", facts=cases.DRUG_SALE, parties=(), charges=()),
        ]
    )
    return embedded_knowledge_base


def test_cases_follow_authority_then_recency(collection):
    report = build_report(collection, make_query(cases.BURGLARY), top=6, own_court=OWN_COURT)
    assert [case.hit.id for case in report.cases] == [f"case-{number}" for number in range(1, 8)]
    assert [case.tier for case in report.cases] == [0, 1, 2, 3, 4, 5, 5]


def test_higher_court_is_read_from_stored_appeals(collection):
    assert (
        build_report(collection, case="case-7", own_court="某县人民法院").jurisdiction.higher_court
        == "某市中级人民法院"
    )


def test_include_and_exclude(collection):
    report = build_report(collection, case="case-7", top=1, include=["case-8"], exclude=["case-1", "case-2"])
    assert [(case.hit.id, case.is_included) for case in report.cases] == [("case-8", True), ("case-3", False)]
    with pytest.raises(KnowledgeBaseError, match="no precedent"):
        build_report(collection, case="case-7", include=["case-9"])


def test_word_and_html_hold_the_required_parts(collection, tmp_path, run_kb):
    options = ("--case", "case-7", "--own-court", OWN_COURT, "--author", "书记员甲", "--found", "自首")
    empty_path = tmp_path / "empty.html"
    assert run_kb("similar", *options, "--report", empty_path, knowledge_base=collection).exit_code == 0
    assert "未检索到类案" in empty_path.read_text(encoding="utf-8")
    for name in ("report.docx", "report.html"):
        write_report(collection, tmp_path / name, case="case-7", author="书记员甲", include=["case-8"])
    word_text = "\n".join(paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs)
    html_text = (tmp_path / "report.html").read_text(encoding="utf-8")
    for expected in (
        "书记员甲",
        "共收录裁判文书10份，其中指导性案例2份",
        "是否生效不明",
        "盗窃罪：被告人7名",
        "分析说明",
    ):
        assert expected in word_text
        assert expected in html_text
    assert "裁判要点（原文）：\n扒窃即可入罪。\n" in word_text
    assert HOLDING in word_text
    assert "&lt;script&gt;" in html_text
    assert "<script>" not in html_text
    with pytest.raises(KnowledgeBaseError, match=r"\.docx or \.html"):
        write_report(collection, tmp_path / "report.pdf", case="case-7")


@pytest.mark.parametrize(
    ("court", "province", "higher_court"),
    [
        (OWN_COURT, "浙江省", "杭州市中级人民法院"),
        ("杭州市中级人民法院", "浙江省", "浙江省高级人民法院"),
        ("北京市朝阳区人民法院", "北京市", None),
        ("浙江省桐庐县人民法院", "浙江省", None),
    ],
)
def test_jurisdiction_from_a_name(court, province, higher_court):
    assert locate_court(court) == Jurisdiction(court, province, higher_court)
