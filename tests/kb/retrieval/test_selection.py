from itertools import product

import pytest

from kb.retrieval.selection import select_judgments
from ontology.errors import KnowledgeBaseError
from ontology.party import Conviction, Drug
from ontology.record import Provision
from queries.filters import Filters, Selection
from tests.kb.retrieval.cases import BURGLARY, make_case, make_party

CIVIL_PROVISIONS = (Provision(law="中华人民共和国婚姻法", article="32"),)
DRIVING_PROVISIONS = (Provision(law="中华人民共和国刑法", article="133-1"),)
TWO_CONVICTIONS = (Conviction(charge="盗窃罪", amount=1000), Conviction(charge="诈骗罪", amount=90_000))

# Each filter, the numbers of the matching judgments, and the counts excluded for a null field.
EXPECTED_MATCHES = [
    (Filters(charges=("盗窃",)), {1, 2, 3, 6}, {}),
    (Filters(charges=("贩卖毒品罪", "危险驾驶")), {4, 5}, {}),
    (Filters(charges=("制造毒品罪",)), set(), {}),
    (Filters(charges=("盗窃罪",), min_amount=3000), {1, 2}, {"amount": 1}),
    (Filters(charges=("诈骗罪",), min_amount=3000, max_amount=90_000), {6}, {}),
    (Filters(found=("自首", "restitution")), {1}, {}),
    (Filters(found=("surrender",), min_amount=5000), set(), {}),
    (Filters(rejected=("surrender",)), {3}, {}),
    (Filters(charges=("危险驾驶罪",), min_alcohol=150, max_alcohol=150), {4}, {}),
    (Filters(min_grams=10), {5}, {}),
    (Filters(drug="海洛因", min_grams=10), set(), {}),
    (Filters(province="浙江"), {1}, {"province": 5}),
    (Filters(court="某市", court_level="中级", instance="二审"), {2}, {}),
    (Filters(cause="离婚"), {7}, {}),
    (Filters(date_from="2021", date_to="2021年3月"), {2}, {"date": 1}),
    (Filters(offence_from="2019-03-01", offence_to="2019-03-31", cause="criminal"), {1, 2}, {"offenceDate": 4}),
    (Filters(offence_from="2019-03-10", charges=("盗窃罪",), min_amount=3000), {1}, {"amount": 1, "offenceDate": 2}),
    (Filters(provisions=("第一百三十三条之一",)), {4}, {}),
    (Filters(provisions=("《婚姻法》第32条",)), {7}, {}),
    (Filters(provisions=("32",)), set(), {}),
    (Filters(provisions=("264", "133-1")), set(), {}),
    (Filters(provisions=("264",), found=("surrender",)), {1, 2}, {}),
    (Filters(court="' OR true //"), set(), {}),
]


def test_filters_on_each_engine(knowledge_base):
    appeal = {"court": "某市中级人民法院", "court_level": "intermediate", "instance": "appeal", "date": "2021-03-31"}
    drugs = (Drug("甲基苯丙胺", 12), Drug("海洛因", 1))
    first_party = make_party(amount=3000, found=("surrender", "restitution"))
    two_parties = make_party(amount=900, found=("surrender",)), make_party("王某", amount=8000, found=("restitution",))
    knowledge_base.ingest_documents(
        [
            make_case(1, BURGLARY, first_party, province="浙江省", offence_date="2019-03-15"),
            make_case(2, BURGLARY, *two_parties, province="江苏省", offence_date="2019-03", **appeal),
            make_case(3, BURGLARY, make_party(rejected=("surrender",)), date=None),
            make_case(4, BURGLARY, make_party("吴某", "危险驾驶罪", blood_alcohol=150), provisions=DRIVING_PROVISIONS),
            make_case(5, BURGLARY, make_party("郑某", "贩卖、运输毒品罪", drugs=drugs)),
            make_case(
                6, BURGLARY, make_party(amount=91_000, charges=("盗窃罪", "诈骗罪"), convictions=TWO_CONVICTIONS)
            ),
            make_case(7, cause="divorce", parties=(), charges=(), provisions=CIVIL_PROVISIONS),
        ]
    )
    for filters, numbers, excluded in EXPECTED_MATCHES:
        selection = select_judgments(knowledge_base, filters)
        assert (selection.judgment_ids, selection.excluded) == ({f"case-{n}" for n in numbers}, excluded), filters
    assert select_judgments(knowledge_base, Filters(min_amount=5000, max_amount=9000)).party_ids == {"case-2/p2"}


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        (Filters(date_from="2019-02-30"), "not a date"),
        (Filters(date_to="last year"), "not a date"),
        (Filters(found=("luck",)), "surrender"),
        (Filters(court_level="top"), "supreme"),
        (Filters(provisions=("刑法",)), "not an article"),
        (Filters(min_amount=5, max_amount=4), "above its upper bound"),
        (Filters(date_from="2020", date_to="2019-12"), "above its upper bound"),
    ],
)
def test_invalid_filter_is_explained(embedded_knowledge_base, filters, message):
    with pytest.raises(KnowledgeBaseError, match=message):
        select_judgments(embedded_knowledge_base, filters)


def test_null_field_is_counted_only_if_neither_judgment_nor_defendant_fails(embedded_knowledge_base):
    fields = product(("2020-06-01", "2010-06-01", None), (5000, 100, None))
    embedded_knowledge_base.ingest_documents(
        make_case(number, BURGLARY, make_party(amount=amount), date=date)
        for number, (date, amount) in enumerate(fields)
    )
    selection = select_judgments(embedded_knowledge_base, Filters(date_from="2015", min_amount=3000))
    assert selection == Selection({"case-0"}, {"case-0/p1"}, {"amount": 2, "date": 2})


def test_filters_follow_an_ingest_and_a_removal(embedded_knowledge_base):
    filters = Filters(province="浙江", min_amount=3000)
    for number in (1, 2):
        embedded_knowledge_base.ingest_documents(
            [make_case(number, BURGLARY, make_party(amount=5000), province="浙江省")]
        )
        assert len(select_judgments(embedded_knowledge_base, filters).judgment_ids) == number
    embedded_knowledge_base.remove("case-1")
    assert select_judgments(embedded_knowledge_base, filters).party_ids == {"case-2/p1"}
