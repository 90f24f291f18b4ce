"""Records as RDF, read by rdflib and validated by pyshacl."""

import io
from decimal import Decimal

import pyshacl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from rdflib import RDF, Graph, Literal, Namespace

from ontology import namespaces
from ontology.errors import KnowledgeBaseError
from ontology.rdf import RECORD_PREFIXES, RecordConverter
from ontology.schema import load_ontology
from ontology.shapes import SHAPE_PREFIXES, build_shapes
from ontology.trees import Node
from ontology.triples import write_triples
from tests.ontology.samples import LENDING_MODULE, create_divorce_record, create_records, create_theft_record

DHE = Namespace(namespaces.DHE)
REC = Namespace(namespaces.REC)
SH = Namespace(namespaces.SH)


def convert_to_rdflib(triples, rdf_format="ttl", prefixes=RECORD_PREFIXES):
    stream = io.BytesIO()
    write_triples(triples, stream, rdf_format, prefixes)
    return Graph().parse(data=stream.getvalue(), format={"jsonld": "json-ld"}.get(rdf_format, rdf_format))


def build_graph(records, rdf_format="ttl", ontology=None):
    converter = RecordConverter(ontology or load_ontology())
    return convert_to_rdflib((triple for record in records for triple in converter.iter_triples(record)), rdf_format)


def find_violated_paths(graph, ontology=None):
    shapes = convert_to_rdflib(build_shapes(ontology or load_ontology()), prefixes=SHAPE_PREFIXES)
    conforms, report, _ = pyshacl.validate(graph, shacl_graph=shapes)
    paths = set(report.objects(None, SH.resultPath))
    assert conforms == (not paths)
    return paths


@pytest.mark.parametrize("rdf_format", ["ttl", "nt", "jsonld"])
def test_records_conform_to_the_shapes(rdf_format):
    assert find_violated_paths(build_graph(create_records(), rdf_format)) == set()


def test_every_permitted_role_conforms_and_every_other_role_fails():
    ontology = load_ontology()
    span = {"start": 0, "end": 1, "text": "被"}

    def find_rejected_roles(type_name):
        arguments = [Node(role=r.name, type=r.argument_type, arguments=(), **span) for r in ontology.roles.values()]
        root = Node(type=type_name, arguments=tuple(arguments), **span)
        trees = {"events": (root,)} if type_name in ontology.event_types else {"mentions": (root,)}
        paths = find_violated_paths(build_graph([replace(create_divorce_record(), **trees)]))
        return {namespaces.get_local_name(path) for path in paths}

    for type_name in ("Arrest", "Larceny", "Debt", "Party", "Item"):
        assert find_rejected_roles(type_name) == set(ontology.roles) - set(ontology.get_roles(type_name))


@pytest.mark.parametrize(
    ("subject_type", "predicate", "value"),
    [
        (DHE.Larceny, REC.extractedBy, None),
        (DHE.Larceny, REC.startOffset, Literal("3")),
        (DHE.Larceny, DHE.victim, DHE.surrender),
        (REC.Judgment, REC.cause, DHE.surrender),
        (REC.CaseParty, REC.foundCircumstance, DHE.criminal),
    ],
)
def test_missing_or_mistyped_value_fails_the_shapes(subject_type, predicate, value):
    graph = build_graph([create_theft_record()])
    subject = graph.value(None, RDF.type, subject_type)
    graph.remove((subject, predicate, None))
    if value is not None:
        graph.add((subject, predicate, value))
    assert find_violated_paths(graph) == {predicate}


def test_event_of_an_abstract_type_fails_the_shapes():
    graph = build_graph([create_theft_record()])
    graph.set((graph.value(None, RDF.type, DHE.Larceny), RDF.type, DHE.Crime))
    assert find_violated_paths(graph) == {RDF.type}


def test_event_is_tied_to_its_words_and_its_model():
    graph = build_graph([create_theft_record()])
    event = graph.value(None, RDF.type, DHE.Larceny)
    text = str(graph.value(graph.value(None, REC.hasEvent, event), REC.fullText))
    start, end = (graph.value(event, offset).toPython() for offset in (REC.startOffset, REC.endOffset))
    assert text[start:end] == str(graph.value(event, REC.text)) == "盗走"
    assert list(graph.objects(event, REC.extractedBy / REC.modelVersion)) == [Literal("test/1")]
    assert [value.toPython() for value in graph.objects(event, DHE.property / DHE.value / REC.number)] == [3000]
    assert set(map(str, graph.objects(event, DHE.defendant / REC.refersTo / REC.name))) == {"甲某", "乙某"}
    assert graph.value(graph.value(event, DHE.means), REC.confidence).toPython() == Decimal("0.00001")


def test_denied_event_is_marked():
    graph = build_graph([create_divorce_record()])
    assert graph.value(graph.value(None, RDF.type, DHE.DomesticViolence), REC.negated) == Literal(True)


def test_new_cause_uses_its_own_iris(tmp_path):
    (tmp_path / "lending.ttl").write_text(LENDING_MODULE, encoding="utf-8")
    ontology = load_ontology(tmp_path / "lending.ttl")
    lender = Node(role="lender", type="Party", start=0, end=2, text="被告", arguments=())
    loan = Node(type="Loan", start=2, end=4, text="辩称", arguments=(lender,))
    record = replace(create_divorce_record(), cause="lending", events=(loan,))
    graph = build_graph([record], ontology=ontology)
    assert (None, Namespace("https://example.org/lending#").lender, None) in graph
    assert find_violated_paths(graph, ontology) == set()
    with pytest.raises(KnowledgeBaseError, match=r"divorce: .*lending.* --ontology"):
        build_graph([record])


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.text(min_size=1), st.text())
def test_any_id_and_text_round_trip(judgment_id, text):
    graph = build_graph([replace(create_divorce_record(), id=judgment_id, text=text)])
    judgment = graph.value(None, RDF.type, REC.Judgment)
    assert (str(graph.value(judgment, REC.id)), str(graph.value(judgment, REC.fullText))) == (judgment_id, text)


@pytest.mark.parametrize("base_iri", ["cases", "https://example.org/a b/", "https://example.org/cases#"])
def test_invalid_base_iri_is_rejected(base_iri):
    with pytest.raises(KnowledgeBaseError, match="invalid base IRI"):
        RecordConverter(load_ontology(), base_iri)
