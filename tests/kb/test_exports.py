"""`kb export` and its Python API."""

import csv
import io
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import networkx
import pytest
from msgspec.structs import replace
from rdflib import RDF, Graph, Literal, Namespace

import kb
from kb import exports
from ontology import namespaces
from tests.ontology.samples import PHONE_NUMBER, create_records, create_theft_record
from tests.records import dump_graph

REC = Namespace(namespaces.REC)
DOCUMENTATION = (Path(__file__).parents[2] / "docs" / "exports.md").read_text(encoding="utf-8")
QUERY_PAIRS = re.findall(r"```sparql\n(.*?)```\s*```cypher\n(.*?)```", DOCUMENTATION, re.DOTALL)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    with kb.open(tmp_path_factory.mktemp("exports") / "cases.kb", create=True) as opened:
        opened.ingest_documents(create_records())
        yield opened


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.parametrize(
    ("name", "expected_start"), [("o.ttl", "@prefix"), ("o.OWL", "<?xml"), ("o.jsonld", "[{"), ("o", "@prefix")]
)
def test_format_follows_the_suffix(run_kb, tmp_path, name, expected_start):
    assert run_kb("export", "ontology", "--out", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(expected_start)


def test_brat_configuration_goes_to_standard_output_or_a_directory(run_kb, tmp_path):
    result = run_kb("export", "ontology", "--format", "brat")
    run_kb("export", "ontology", "--format", "brat", "--out", tmp_path / "labels")
    assert sorted(path.name for path in (tmp_path / "labels").iterdir()) == [
        "annotation.conf",
        "tools.conf",
        "visual.conf",
    ]
    assert (tmp_path / "labels/annotation.conf").read_text(encoding="utf-8") == result.stdout


def test_ontology_export_imports_no_heavy_library():
    script = "import sys, kb.cli; kb.cli.main(['export', 'ontology']); print(*sys.modules, file=sys.stderr)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    assert "pyoxigraph" in modules
    assert not {"torch", "numpy", "rdflib", "networkx", "ladybug", "neo4j", "pyarrow", "openpyxl"} & set(modules)


@pytest.mark.parametrize(
    "arguments", [["graph", "--format", name] for name in ("ttl", "nt", "jsonld", "graphml")] + [["table"]]
)
def test_export_is_masked(run_kb, cases, arguments):
    result = run_kb("export", *arguments, knowledge_base=cases)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "*" * len(PHONE_NUMBER) in result.stdout
    assert PHONE_NUMBER not in result.stdout


def test_rdf_has_finality_and_links_only_within_the_selection(run_kb, cases):
    result = run_kb("export", "graph", "--base", "https://example.org/cases", knowledge_base=cases)
    graph = Graph().parse(data=result.stdout)
    reviewed = graph.value(Namespace("https://example.org/cases/").term("judgment/appeal"), REC.reviews)
    assert graph.value(reviewed, REC.finality) == Literal("final")
    graph = Graph().parse(data=run_kb("export", "graph", "--instance", "appeal", knowledge_base=cases).stdout)
    assert len(list(graph.subjects(RDF.type, REC.Judgment))) == 1
    assert (None, REC.reviews, None) not in graph


@pytest.mark.parametrize(
    ("arguments", "expected_rows"),
    [
        (["--charge", "盗窃罪"], [("甲某", "20"), ("乙某", "1.5")]),
        (["--found", "自首"], [("甲某", "20")]),
        (["--charge", "贩卖毒品", "--unit", "conviction"], [("甲某", "14")]),
        (["--from", "2021", "--unit", "judgment"], [("", "")]),
        (["--charge", "抢劫罪"], []),
    ],
)
def test_filters_select_rows(run_kb, cases, arguments, expected_rows):
    result = run_kb("export", "table", *arguments, knowledge_base=cases)
    assert [(row["name"], row["months"]) for row in parse_csv(result.stdout)] == expected_rows


def test_judgments_excluded_for_an_unknown_field_are_reported(run_kb, cases):
    result = run_kb("export", "table", "--from", "2020", knowledge_base=cases)
    assert "1 judgment whose date is unknown" in result.stderr


def test_csv_file_gets_its_codebook(run_kb, cases, tmp_path):
    run_kb("export", "table", "--out", tmp_path / "table.csv", knowledge_base=cases)
    table, codebook = (parse_csv((tmp_path / name).read_text("utf-8")) for name in ("table.csv", "table.codebook.csv"))
    assert [row["column"] for row in codebook] == list(table[0])
    assert parse_csv(run_kb("export", "table", "--codebook", knowledge_base=cases).stdout) == codebook


def test_network_and_graphml_equal_the_graph(cases, tmp_path):
    exports.export_graph(cases, tmp_path / "cases.graphml")
    for graph in (exports.to_networkx(cases), networkx.read_graphml(tmp_path / "cases.graphml", force_multigraph=True)):
        for pattern, items in (("(x)", graph.nodes(data="kind")), ("()-[x]->()", graph.edges(data="kind"))):
            rows = cases.query(f"MATCH {pattern} RETURN label(x) AS kind, count(*) AS total")
            assert Counter(item[-1] for item in items) == {row["kind"]: row["total"] for row in rows}
        assert len({key for _, _, key in graph.edges}) == len(graph.edges)
        assert graph.nodes["Party:theft 1/甲#/p2"]["months"] == 1.5
        assert graph.nodes["Event:divorce/e1"]["label"] == "殴打"


def test_rdflib_graph_is_masked_and_takes_filters_and_a_base_iri(cases):
    graph = cases.to_rdflib()
    assert len(list(graph.subjects(RDF.type, REC.Judgment))) == 3
    assert PHONE_NUMBER not in graph.serialize()
    graph = cases.to_rdflib(cause="divorce", base_iri="https://example.org/cases")
    assert list(map(str, graph.subjects(RDF.type, REC.Judgment))) == ["https://example.org/cases/judgment/divorce"]


def test_network_takes_filters_as_keywords(cases):
    graph = cases.to_networkx(cause="divorce")
    assert [node for node, kind in graph.nodes(data="kind") if kind == "Judgment"] == ["Judgment:divorce"]


def test_graphml_escapes_control_characters(embedded_knowledge_base, tmp_path):
    embedded_knowledge_base.ingest_documents([replace(create_theft_record(), court="<法院>\x0c")])
    exports.export_graph(embedded_knowledge_base, tmp_path / "cases.graphml")
    assert "Court:<法院>\\u000c" in networkx.read_graphml(tmp_path / "cases.graphml")


def test_export_reads_one_snapshot(embedded_knowledge_base, tmp_path):
    embedded_knowledge_base.ingest_documents(create_records())
    with kb.open(embedded_knowledge_base.directory) as writer:
        exports.export_table(
            embedded_knowledge_base,
            tmp_path / "table.csv",
            unit="judgment",
            on_progress=lambda *_: writer.store.write_records(removed_ids=["divorce"]),
        )
    assert len(parse_csv((tmp_path / "table.csv").read_text("utf-8"))) == 3
    assert embedded_knowledge_base.store.count_records() == 2


@pytest.mark.parametrize(
    ("arguments", "expected_exit_code", "expected_message"),
    [
        (["graph", "--format", "neo4j-admin"], 1, "--out DIR"),
        (["graph", "--base", "cases"], 1, "invalid base IRI"),
        (["graph", "--ontology", "missing.ttl"], 1, "missing.ttl"),
        (["table", "--from", "yesterday"], 1, "not a date"),
        (["table", "--format", "ttl"], 2, "is not one of"),
        (["table", "--unit", "court"], 2, "is not one of"),
    ],
)
def test_invalid_arguments(run_kb, cases, arguments, expected_exit_code, expected_message):
    result = run_kb("export", *arguments, knowledge_base=cases)
    assert (result.exit_code, result.stdout) == (expected_exit_code, "")
    assert expected_message in result.stderr


def test_failed_export_keeps_the_existing_file(run_kb, embedded_knowledge_base, tmp_path):
    embedded_knowledge_base.ingest_documents([replace(create_theft_record(), cause="lending")])
    (tmp_path / "cases.ttl").write_text("earlier export")
    result = run_kb("export", "graph", "--out", tmp_path / "cases.ttl", knowledge_base=embedded_knowledge_base)
    assert (result.exit_code, (tmp_path / "cases.ttl").read_text()) == (1, "earlier export")
    assert "does not define lending" in result.stderr


def test_documented_sparql_equals_its_cypher(knowledge_base, tmp_path):
    knowledge_base.ingest_documents(create_records())
    exports.export_ontology(tmp_path / "ontology.ttl")
    exports.export_graph(knowledge_base, tmp_path / "cases.ttl")
    graph = Graph().parse(tmp_path / "ontology.ttl").parse(tmp_path / "cases.ttl")
    assert len(QUERY_PAIRS) == DOCUMENTATION.count("```sparql") >= 4
    for sparql, cypher in QUERY_PAIRS:
        rows = [{name: term.toPython() for name, term in row.asdict().items()} for row in graph.query(sparql)]
        assert rows == knowledge_base.query(cypher), sparql
        assert rows[0]["total"] > 0, sparql


def test_neo4j_bulk_import_equals_the_embedded_graph(embedded_knowledge_base, create_neo4j_server, tmp_path):
    unusual_record = replace(
        create_theft_record(), id="a,b", case_number=None, court=' 法院\\",;\r\n', charges=("甲;乙",)
    )
    embedded_knowledge_base.ingest_documents([*create_records(), unusual_record])
    directory = tmp_path / "import files"
    exports.export_graph(embedded_knowledge_base, directory, "neo4j-admin")
    assert not any(PHONE_NUMBER in path.read_text(encoding="utf-8") for path in directory.iterdir())
    server = create_neo4j_server()
    server.run_admin("database", "import", "full", "@import.args", cwd=directory)
    server.start()
    try:
        for statement in (directory / "after-import.cypher").read_text().splitlines():
            server.run_cypher(statement)
        with kb.open(embedded_knowledge_base.directory, server.uri) as imported:
            # An equal revision shows that the queries below run on the imported graph, not on a rebuilt one.
            assert imported.graph.get_revision() == imported.store.get_revision()
            assert dump_graph(imported) == dump_graph(embedded_knowledge_base)
            for _, cypher in QUERY_PAIRS:
                assert imported.query(cypher) == embedded_knowledge_base.query(cypher)
            assert exports.export_table(imported, tmp_path / "table.csv", found="surrender").written_count == 2
            imported.remove("appeal")
            assert dump_graph(imported) == dump_graph(embedded_knowledge_base)
    finally:
        server.stop()
