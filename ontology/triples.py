"""Collect triples and serialise them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any, BinaryIO

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, serialize

from ontology.namespaces import RDF

RDF_FORMATS = {
    "ttl": RdfFormat.TURTLE,
    "nt": RdfFormat.N_TRIPLES,
    "owl": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}


def write_triples(triples: Iterable[Triple], stream: BinaryIO, rdf_format: str, prefixes: Mapping[str, str]) -> None:
    """Write `triples` as they arrive. `rdf_format` is a key of RDF_FORMATS."""
    serialize(triples, stream, RDF_FORMATS[rdf_format], prefixes=dict(prefixes))
    if rdf_format in ("owl", "jsonld"):
        stream.write(b"\n")


class TripleSet:
    """Distinct triples, grouped by subject in insertion order. A `str` term is an IRI."""

    def __init__(self) -> None:
        self._subjects: dict[Any, dict[Triple, None]] = {}
        self._blank_node_numbers = count(1)

    def __iter__(self) -> Iterator[Triple]:
        return (triple for triples in self._subjects.values() for triple in triples)

    def add(self, subject: Any, predicate: Any, *values: Any) -> None:
        for value in values:
            terms: list[Any] = [
                NamedNode(term) if isinstance(term, str) else term for term in (subject, predicate, value)
            ]
            self._subjects.setdefault(terms[0], {})[Triple(*terms)] = None

    def create_blank_node(self) -> BlankNode:
        """Return a blank node whose label is the same in every run."""
        return BlankNode(f"b{next(self._blank_node_numbers)}")

    def create_list(self, values: Iterable[Any]) -> BlankNode:
        """Add the RDF collection of `values`, which must not be empty, and return its head."""
        cells = [(self.create_blank_node(), value) for value in values]
        for index, (cell, value) in enumerate(cells, start=1):
            self.add(cell, f"{RDF}first", value)
            self.add(cell, f"{RDF}rest", cells[index][0] if index < len(cells) else f"{RDF}nil")
        return cells[0][0]
