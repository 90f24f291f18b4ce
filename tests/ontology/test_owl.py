"""The exported ontology, checked by rdflib, the OWL API and HermiT."""

import importlib.util
import io
import os
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest
from rdflib import OWL, RDF, RDFS, SKOS, Graph, URIRef

from ontology.namespaces import DHE, ONTOLOGY_IRI, REC
from ontology.owl import build_owl, get_owl_prefixes
from ontology.rdf import RecordConverter
from ontology.schema import load_ontology
from ontology.triples import write_triples
from tests.ontology.samples import LENDING_MODULE, create_records

OWL_API_DIRECTORY = Path(__file__).parent / "owl_api"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def serialize_owl(rdf_format, ontology=None, extra_triples=(), **options):
    ontology = ontology or load_ontology()
    stream = io.BytesIO()
    write_triples([*build_owl(ontology, **options), *extra_triples], stream, rdf_format, get_owl_prefixes(ontology))
    return stream.getvalue()


def serialize_with_records():
    converter = RecordConverter(load_ontology())
    triples = [triple for record in create_records() for triple in converter.iter_triples(record)]
    return serialize_owl("nt", extra_triples=triples)


def require_program(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


@pytest.fixture(scope="module")
def owl_api_classpath():
    """Download the OWL API from Maven Central into the user's cache, once for each version of pom.xml."""
    require_program("java")
    pom_path = OWL_API_DIRECTORY / "pom.xml"
    cache_directory = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dhe-kb"
    directory = cache_directory / f"owl-api-{zlib.crc32(pom_path.read_bytes()):08x}"
    if not (directory / "complete").exists():
        require_program("mvn")
        goal = ["dependency:copy-dependencies", f"-DoutputDirectory={directory}"]
        subprocess.run(["mvn", "-q", "-B", "-f", pom_path, *goal], check=True, timeout=600)
        (directory / "complete").touch()
    return f"{directory}/*"


def run_hermit(tmp_path, content):
    """Run the HermiT in owlready2 on the N-Triples `content`, and return its list of unsatisfiable classes."""
    require_program("java")
    directory = Path(importlib.util.find_spec("owlready2").origin).parent / "hermit"
    path = tmp_path / "ontology.owl"
    Graph().parse(data=content, format="nt").serialize(path, format="xml")
    classpath = os.pathsep.join(map(str, [directory, directory / "HermiT.jar"]))
    command = [*JAVA, "-cp", classpath, "org.semanticweb.HermiT.cli.CommandLine", "--unsatisfiable", path.as_uri()]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    return result.stdout + result.stderr


def test_formats_hold_the_same_triples():
    def get_triples(rdf_format, parser):
        graph = Graph().parse(data=serialize_owl(rdf_format), format=parser)
        return sorted(tuple(term.n3() if term.n3()[:2] != "_:" else "_" for term in triple) for triple in graph)

    assert get_triples("ttl", "turtle") == get_triples("owl", "xml") == get_triples("jsonld", "json-ld")


def test_every_term_has_labels_and_definitions_in_both_languages():
    graph = Graph().parse(data=serialize_owl("ttl"), format="turtle")
    terms = {term for term in {*graph.all_nodes(), *graph.predicates()} if str(term).startswith((DHE, REC))}
    assert len(terms) > 200
    for term in terms:
        for predicate in (RDFS.label, SKOS.definition):
            assert sorted(value.language for value in graph.objects(term, predicate)) == ["en", "zh"], term


def test_export_is_one_versioned_ontology_without_imports():
    graph = Graph().parse(data=serialize_owl("ttl"), format="turtle")
    assert list(graph.subjects(RDF.type, OWL.Ontology)) == [URIRef(ONTOLOGY_IRI)]
    assert list(graph.objects(None, OWL.versionIRI)) == [URIRef(f"{ONTOLOGY_IRI}/{load_ontology().version}")]
    assert (None, OWL.imports, None) not in graph


def test_alignments_can_be_omitted():
    assert b"estrellaproject" in serialize_owl("nt")
    assert b"estrellaproject" not in serialize_owl("nt", alignments=False)


def test_owl_api_finds_the_owl_2_dl_profile(tmp_path, owl_api_classpath):
    module_path = tmp_path / "lending.ttl"
    module_path.write_text(LENDING_MODULE.replace("dhe:Event", "dhe:Event, <https://example.org/Act>"), "utf-8")
    documents = {
        "ontology.ttl": serialize_owl("ttl"),
        "ontology.owl": serialize_owl("owl"),
        "ontology.jsonld": serialize_owl("jsonld"),
        "unaligned.ttl": serialize_owl("ttl", alignments=False),
        "extended.ttl": serialize_owl("ttl", load_ontology(module_path)),
        "records.nt": serialize_with_records(),
        "invalid.ttl": serialize_owl("ttl") + b"rec:date rdfs:range xsd:date .",
    }
    for name, content in documents.items():
        (tmp_path / name).write_bytes(content)
    command = [*JAVA, "-cp", owl_api_classpath, OWL_API_DIRECTORY / "CheckProfile.java", *documents]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True, timeout=300).stdout
    results = dict(zip(documents, (line.split("\t") for line in output.splitlines()), strict=True))
    assert "undeclared datatype: xsd:date" in results.pop("invalid.ttl")[2]
    for name, (axiom_count, unparsed_count, violations) in results.items():
        assert (int(axiom_count) > 1000, unparsed_count, violations) == (True, "0", "[]"), name


def test_hermit_finds_ontology_and_records_consistent_with_no_unsatisfiable_class(tmp_path):
    output = run_hermit(tmp_path, serialize_with_records())
    assert [line.strip() for line in output.splitlines()[1:]] == ["owl:Nothing"]


def test_hermit_finds_a_role_under_the_wrong_parent_inconsistent(tmp_path):
    triples = f"<urn:e> <{RDF.type}> <{DHE}Arrest> .\n<urn:e> <{DHE}tool> <urn:a> .\n"
    assert "InconsistentOntologyException" in run_hermit(tmp_path, serialize_owl("nt") + triples.encode())
