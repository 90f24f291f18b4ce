"""The ontology as one OWL 2 DL document: its modules merged, with the axioms that follow from them.

Domains and disjointness are derived here, not written in the modules, because a new cause of action extends both.
"""

from collections import defaultdict
from collections.abc import Iterable

from pyoxigraph import NamedNode, Triple

from ontology.namespaces import DHE, ONTOLOGY_IRI, OWL, RDF, RDFS, REC, SKOS, XSD
from ontology.record_vocabulary import RECORD_PATH, load_record_vocabulary
from ontology.schema import ONTOLOGY_DIRECTORY, Ontology
from ontology.triples import TripleSet
from ontology.turtle import parse_turtle, read_prefixes

ALIGNMENTS_PATH = ONTOLOGY_DIRECTORY / "alignments.ttl"
TYPE = f"{RDF}type"


def build_owl(ontology: Ontology, *, alignments: bool = True) -> TripleSet:
    """Return the triples of `ontology` and the record vocabulary, and of the alignments if `alignments`."""
    triples = TripleSet()
    for path in (*ontology.paths, RECORD_PATH, *([ALIGNMENTS_PATH] if alignments else [])):
        for triple in _remove_module_header(parse_turtle(path)):
            triples.add(*triple)
    _declare_terms(triples, ontology)
    _add_domains(triples, ontology)
    _add_disjointness(triples, ontology)
    return triples


def get_owl_prefixes(ontology: Ontology, *, alignments: bool = True) -> dict[str, str]:
    prefixes: dict[str, str] = {}
    for path in (*ontology.paths, *([ALIGNMENTS_PATH] if alignments else [])):
        prefixes |= read_prefixes(path)
    return prefixes | {"dhe": DHE, "owl": OWL, "rdf": RDF, "rdfs": RDFS, "rec": REC, "skos": SKOS, "xsd": XSD}


def _remove_module_header(triples: list[Triple]) -> Iterable[Triple]:
    """Drop every ontology header but the core's: a merged document has one, and imports nothing."""
    headers = {triple.subject for triple in triples if triple.object == NamedNode(f"{OWL}Ontology")}
    headers.discard(NamedNode(ONTOLOGY_IRI))
    return (triple for triple in triples if triple.subject not in headers)


def _declare_terms(triples: TripleSet, ontology: Ontology) -> None:
    """Add the declarations that OWL 2 DL requires and that a user's module may omit."""
    for kind, terms in (
        ("Class", [*ontology.event_types.values(), *ontology.argument_types.values()]),
        ("ObjectProperty", [*ontology.roles.values()]),
        ("NamedIndividual", [*ontology.causes.values(), *ontology.sections.values(), *ontology.circumstances.values()]),
    ):
        for term in terms:
            triples.add(term.iri, TYPE, f"{OWL}{kind}")
    for _, predicate, superclass in list(triples):
        if predicate.value == f"{RDFS}subClassOf" and isinstance(superclass, NamedNode):
            triples.add(superclass, TYPE, f"{OWL}Class")


def _add_domains(triples: TripleSet, ontology: Ontology) -> None:
    """Give each role and each record property the union of the classes that take it as its domain."""
    vocabulary = load_record_vocabulary()
    domains = defaultdict(list)
    for node_type in (*ontology.event_types.values(), *ontology.argument_types.values()):
        for role in ontology.get_own_roles(node_type.name):
            domains[ontology.roles[role].iri].append(node_type.iri)
    for record_class in vocabulary.classes.values():
        for name in (*record_class.required, *record_class.optional):
            domains[vocabulary.properties[name].iri].append(record_class.iri)
    for property_iri, class_iris in domains.items():
        if len(class_iris) == 1:
            triples.add(property_iri, f"{RDFS}domain", class_iris[0])
        else:
            union = triples.create_blank_node()
            triples.add(property_iri, f"{RDFS}domain", union)
            triples.add(union, TYPE, f"{OWL}Class")
            triples.add(union, f"{OWL}unionOf", triples.create_list(class_iris))


def _add_disjointness(triples: TripleSet, ontology: Ontology) -> None:
    """Make sibling classes disjoint: a node has one leaf type."""
    top_classes = [record_class.iri for record_class in load_record_vocabulary().classes.values()]
    groups = [[*top_classes, f"{DHE}Cause", f"{DHE}SectionType", f"{DHE}Circumstance"]]
    for hierarchy in (ontology.event_types, ontology.argument_types):
        children = defaultdict(list)
        for node_type in hierarchy.values():
            children[node_type.parent].append(node_type.iri)
        groups.extend(children.values())
    for class_iris in groups:
        if len(class_iris) == 2:
            triples.add(class_iris[0], f"{OWL}disjointWith", class_iris[1])
        elif len(class_iris) > 2:
            axiom = triples.create_blank_node()
            triples.add(axiom, TYPE, f"{OWL}AllDisjointClasses")
            triples.add(axiom, f"{OWL}members", triples.create_list(class_iris))
