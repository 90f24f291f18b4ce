"""Validate a knowledge base's RDF export with pyshacl, and compare the documented SPARQL with its Cypher.

python benchmarks/validate_exports.py cases.kb
"""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pyshacl
from rdflib import RDF, Graph, URIRef

import kb
from kb import exports
from ontology.namespaces import SH

DOCUMENTATION_PATH = Path(__file__).parents[1] / "docs" / "exports.md"


def validate_exports(knowledge_base: kb.KnowledgeBase, directory: Path) -> bool:
    exports.export_ontology(directory / "ontology.ttl")
    exports.export_ontology(directory / "shapes.ttl", "shacl")
    start_time = time.process_time()
    judgment_count = exports.export_graph(knowledge_base, directory / "cases.ttl").written_count
    export_time = time.process_time()
    graph = Graph().parse(directory / "cases.ttl")
    ratio = (export_time - start_time) / (time.process_time() - export_time)
    print(f"{judgment_count:,} judgments, {len(graph):,} triples; export CPU time / rdflib's parse time: {ratio:.2f}")

    is_valid, report, _ = pyshacl.validate(graph, shacl_graph=Graph().parse(directory / "shapes.ttl"))
    print(f"SHACL violations: {len(list(report.subjects(RDF.type, URIRef(f'{SH}ValidationResult'))))}", flush=True)

    graph.parse(directory / "ontology.ttl")
    documentation = DOCUMENTATION_PATH.read_text(encoding="utf-8")
    for sparql, cypher in re.findall(r"```sparql\n(.*?)```\s*```cypher\n(.*?)```", documentation, re.DOTALL):
        rows = [{name: term.toPython() for name, term in row.asdict().items()} for row in graph.query(sparql)]
        is_equal = rows == knowledge_base.query(cypher)
        print(f"SPARQL equals Cypher: {is_equal} ({len(rows)} rows, total {sum(row['total'] for row in rows):,})")
        is_valid &= is_equal
    return bool(is_valid)


if __name__ == "__main__":
    with kb.open(sys.argv[1]) as opened, TemporaryDirectory() as temporary_directory:
        sys.exit(0 if validate_exports(opened, Path(temporary_directory)) else 1)
