import pytest
from msgspec.structs import replace

import kb
from kb import KnowledgeBaseError
from loaders.graph import embedded, embedded_writer, projection, schema, server_writer
from ontology.dispute import Issue, Position
from ontology.party import Conviction, Drug, Party, Recommendation
from ontology.record import Feature, Provision, ReviewedCase
from tests.records import dump_graph, make_node, make_record

AWKWARD_TEXT = "a,\"b\"\n['c'] \\ {x} 𠮷"


def make_complete_record(number=1):
    """Return a record that gives every table a row."""
    record = make_record(number)
    position = Position(speaker="plaintiff", stance="asserts", start=0, end=2, text=record.text[:2])
    party = Party(
        id="p2",
        name=AWKWARD_TEXT,
        role="defendant",
        charges=("贩卖毒品罪", AWKWARD_TEXT),
        months=0.5,
        leniency="lighter",
        recommendation=Recommendation(penalty="拘役", minimum_months=3, maximum_months=5),
        convictions=(Conviction(charge="贩卖毒品罪", drugs=(Drug("海洛因", 1.5),)),),
    )
    return replace(
        record,
        id=f"案件'{number}",
        metadata={"note": AWKWARD_TEXT},
        province="某省",
        divorce_granted=False,
        parties=(*record.parties, party),
        provisions=(Provision(law="中华人民共和国刑法", article="67", paragraphs=(1, 3)),),
        mentions=(*record.mentions, make_node(record.text, "手机", "Item")),
        issues=(Issue(topic="divorce", state="disputed", positions=(position,), finding=position),),
        reviews=(ReviewedCase(case_number=make_record(number + 1).case_number, outcome="upheld"),),
        instance="appeal",
    )


def test_both_engines_hold_the_same_graph(embedded_knowledge_base, neo4j_uri):
    embedded_knowledge_base.ingest_documents([make_complete_record(1), make_record(2)])
    expected = dump_graph(embedded_knowledge_base)
    assert [name for name, rows in expected.items() if not rows] == []
    with kb.open(embedded_knowledge_base.directory, neo4j_uri) as on_server:
        assert on_server.rebuild() == 2
        assert dump_graph(on_server) == expected


def test_properties_keep_their_values(knowledge_base):
    knowledge_base.ingest_documents([make_complete_record()])
    [row] = knowledge_base.query(
        "MATCH (:Judgment {id: $id})-[:HAS_PARTY]->(p:Party)-[r:INVOLVES_DRUG]->(d:Drug) RETURN p, r, d.name AS drug",
        {"id": "案件'1"},
    )
    assert row == {
        "p": {
            "id": "案件'1/p2",
            "judgmentId": "案件'1",
            "name": AWKWARD_TEXT,
            "role": "defendant",
            "charges": ["贩卖毒品罪", AWKWARD_TEXT],
            "months": 0.5,
            "found": [],
            "rejected": [],
            "includesPriorSentence": False,
            "leniency": "lighter",
            "pleaProcedure": False,
            "recommendedPenalty": "拘役",
            "recommendedMinimumMonths": 3,
            "recommendedMaximumMonths": 5,
            "recommendedProbation": False,
        },
        "r": {"charge": "贩卖毒品罪", "grams": 1.5},
        "drug": "海洛因",
    }


def test_event_tree_is_traceable_to_the_text(knowledge_base):
    record = make_record(value=3000)
    knowledge_base.ingest_documents([record])
    [row] = knowledge_base.query(
        "MATCH (t:EventType)<-[:SUBTYPE_OF]-(:EventType)<-[:INSTANCE_OF]-(e:Event)"
        "-[:HAS_ARGUMENT {role: 'property'}]->(:Argument)-[r:HAS_ARGUMENT {role: 'value'}]->(v:Argument) "
        "RETURN e.trigger AS trigger, r.eventId = e.id AS named, v.number AS yuan, v.startOffset AS a, v.endOffset AS b"
    )
    assert (row["trigger"], row["named"], row["yuan"]) == ("盗走", True, 3000)
    assert record.text[row["a"] : row["b"]] == "3000元"
    assert knowledge_base.count() == {"judgments": 1, "events": 1, "parties": 1}


def test_updates_give_the_graph_of_a_rebuild(knowledge_base, monkeypatch):
    monkeypatch.setattr(embedded, "REBUILD_SHARE", float("inf"))
    monkeypatch.setattr(server_writer, "JUDGMENTS_PER_TRANSACTION", 2)
    knowledge_base.ingest_documents([make_complete_record(1), make_complete_record(5), make_record(3)])
    knowledge_base.ingest_documents([make_record(4), make_record(2), make_record(6)])
    knowledge_base.ingest_documents(
        [make_record(2, value=5), make_record(3, value=9, court="另一法院", features=(Feature("term:新", 2),))]
    )
    knowledge_base.remove("案件'5", "case-4")
    for removed_ids in ((), ("案件'1", "case-3")):
        knowledge_base.remove(*removed_ids)
        updated_graph = dump_graph(knowledge_base)
        knowledge_base.rebuild()
        assert updated_graph == dump_graph(knowledge_base)
    assert updated_graph[schema.DRUG.label] == []
    assert knowledge_base.query("MATCH (f:Feature {key: 'charge:盗窃罪'}) RETURN f.documentCount AS n") == [{"n": 2}]


def test_tables_loaded_in_several_parts_give_the_same_graph(embedded_knowledge_base, monkeypatch):
    records = [make_complete_record(1), *map(make_record, range(2, 5))]
    embedded_knowledge_base.ingest_documents(records)
    expected = dump_graph(embedded_knowledge_base)
    monkeypatch.setattr(projection, "BATCH_SIZE", 1)
    monkeypatch.setattr(embedded_writer, "VALUES_PER_ROW_GROUP", 20)
    monkeypatch.setattr(embedded_writer, "VALUES_PER_FILE", 40)
    monkeypatch.setattr(embedded, "REBUILD_SHARE", float("inf"))
    embedded_knowledge_base.rebuild()
    assert dump_graph(embedded_knowledge_base) == expected
    embedded_knowledge_base.store.write_records(records[1:])
    assert dump_graph(embedded_knowledge_base) == expected


def test_graph_is_masked(knowledge_base):
    number = "110101199001011234"
    record = make_record(suffix=f"身份证号码{number}。", metadata={"电话": "13800001234"})
    record = replace(record, mentions=(make_node(record.text, number, "Item", value=int(number)),))
    knowledge_base.ingest_documents([record])
    graph_text = repr(dump_graph(knowledge_base))
    assert "*" * 18 in graph_text
    assert "1990010" not in graph_text and "13800001234" not in graph_text
    assert number not in knowledge_base.get_record(record.id).text
    assert knowledge_base.store.get_record(record.id) == record


@pytest.mark.parametrize(
    ("cypher", "message"),
    [("MATCH (n RETURN n", "The query failed"), ("RETURN $top AS n", r"needs the parameter \$top")],
)
def test_bad_cypher_gives_one_line(knowledge_base, cypher, message):
    with pytest.raises(KnowledgeBaseError, match=message) as raised:
        knowledge_base.query(cypher)
    assert "\n" not in str(raised.value)


def test_engine_refuses_a_write_that_passes_the_statement_check(knowledge_base):
    knowledge_base.ingest_documents([make_record()])
    with pytest.raises(KnowledgeBaseError):
        knowledge_base.graph.run_query("MATCH (j:Judgment) DETACH DELETE j", {}, 10)
    assert knowledge_base.count()["judgments"] == 1


def test_query_stops_at_its_timeout(knowledge_base):
    knowledge_base.ingest_documents(map(make_record, range(50)))
    with pytest.raises(KnowledgeBaseError, match="timeout"):
        knowledge_base.query(
            "MATCH (a:Argument), (b:Argument), (c:Argument), (d:Argument), (e:Argument) "
            "WHERE a.startOffset + b.startOffset + c.startOffset + d.startOffset + e.startOffset = 7 "
            "RETURN count(*) AS n",
            timeout=0.2,
        )
