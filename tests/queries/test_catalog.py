import pytest
from msgspec.structs import replace

from ontology.dispute import Issue
from ontology.errors import KnowledgeBaseError
from ontology.record import Provision
from queries.catalog import get_query, list_query_names
from tests.kb.retrieval.cases import make_party
from tests.records import make_node, make_record

CRIMINAL_LAW = "中华人民共和国刑法"

# Each query's parameters, and the values of some columns in all of its rows.
EXPECTED_ROWS = {
    "appeal-outcomes": ({}, "disposition judgments", [("upheld", 1)]),
    "case-timeline": ({"id": "（2020）某0101刑初1号"}, "time type", [("2020-03-02", "Larceny")]),
    "charges-by-year": ({"top": "1"}, "year charge judgments", [("2020", "盗窃罪", 2)]),
    "disputed-issues": ({}, "topic raised disputed", [("custody", 2, 2)]),
    "divorces-with-violence": ({}, "id", [("case-5",)]),
    "events-under-type": (
        {"type": "犯罪"},
        "id type",
        [("case-1", "Larceny"), ("case-2", "Larceny"), ("case-3", "RecklessDriving")],
    ),
    "probation-by-charge": ({}, "charge percentage", [("盗窃罪", 50), ("危险驾驶罪", 0)]),
    "provisions-cited-together": ({}, "provision judgments", [(f"{CRIMINAL_LAW} 67", 1)]),
    "rejected-circumstances": ({"top": "1"}, "circumstance found rejected", [("surrender", 1, 1)]),
    "repeat-offenders": ({}, "id recidivist", [("case-3", True)]),
    "sentence-by-amount": ({}, "amountFrom defendants meanMonths", [(1000, 2, 8)]),
    "sentence-by-blood-alcohol": ({}, "alcoholFrom meanMonths", [(120, 2)]),
    "similar-to-case": ({"id": "case-1", "top": 1}, "id", [("case-2",)]),
    "thefts-with-surrender-and-restitution": ({"amount": "5000"}, "id amount", [("case-2", 5000)]),
    "tools-by-crime": ({}, "type tool", [("RecklessDriving", "轿车")]),
}


def make_records():
    def make_event_record(number, event_type, *arguments, negated=False, **fields):
        text = make_record(number, suffix="轿车").text
        nodes = [make_node(text, span, "Item", role) for role, span in arguments]
        event = make_node(text, "盗走", event_type, None, *nodes, status="found", negated=negated)
        defaults = {"events": (event,), "mentions": (), "parties": (), "charges": (), "features": ()}
        return make_record(number, suffix="轿车", **defaults | fields)

    theft = make_record(1)
    thief = make_party(amount=5000, months=9, probation_months=12, found=("surrender", "restitution"))
    driver = make_party("吴某", "危险驾驶罪", months=2, blood_alcohol=150, found=("recidivist",))
    divorce = {"divorce_granted": True, "issues": (Issue(topic="custody", state="disputed"),)}
    return [
        replace(theft, provisions=(*theft.provisions, Provision(law=CRIMINAL_LAW, article="67"))),
        make_record(2, parties=(replace(thief, id="p1"),), features=theft.features),
        make_event_record(3, "RecklessDriving", ("tool", "轿车"), parties=(driver,), charges=driver.charges),
        make_event_record(4, "Bail", instance="appeal", disposition="upheld"),
        make_event_record(5, "DomesticViolence", **divorce),
        make_event_record(6, "DomesticViolence", negated=True, **divorce),
    ]


def test_every_query_on_each_engine(knowledge_base):
    assert list(EXPECTED_ROWS) == list_query_names()
    knowledge_base.ingest_documents(make_records())
    for name, (values, columns, expected_rows) in EXPECTED_ROWS.items():
        rows = knowledge_base.run_named_query(name, values)
        assert [tuple(row[column] for column in columns.split()) for row in rows] == expected_rows, name


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("repeat-offender", {}, "Did you mean repeat-offenders"),
        ("../catalog", {}, "no ready-made query"),
        ("case-timeline", {}, "needs --param id=VALUE"),
        ("repeat-offenders", {"limit": "3"}, "which takes top"),
        ("repeat-offenders", {"top": "2.5"}, "whole number"),
        ("thefts-with-surrender-and-restitution", {"amount": "nan"}, "a number"),
    ],
)
def test_invalid_name_or_parameter_is_explained(name, values, message):
    with pytest.raises(KnowledgeBaseError, match=message):
        get_query(name).bind_parameters(values)


def test_text_parameter_stays_text():
    assert get_query("similar-to-case").bind_parameters({"id": "0123"}) == {"id": "0123", "top": 10}
