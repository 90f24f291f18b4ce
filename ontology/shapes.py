"""SHACL shapes for exported records, derived from the ontology.

Each class that has instances gets a closed shape, so a role under the wrong parent is a violation.
The shapes name leaf types only, and need neither the ontology nor inference.
"""

from collections.abc import Iterable, Mapping

from pyoxigraph import Literal

from ontology.namespaces import DHE, ONTOLOGY_IRI, OWL, RDF, REC, SH, SHAPE, XSD
from ontology.record_vocabulary import RecordClass, RecordProperty, load_record_vocabulary
from ontology.schema import NodeType, Ontology, Role, Term
from ontology.triples import TripleSet

SHAPE_PREFIXES = {"dhe": DHE, "owl": OWL, "rdf": RDF, "rec": REC, "sh": SH, "shape": SHAPE, "xsd": XSD}
TYPE = f"{RDF}type"


def build_shapes(ontology: Ontology) -> TripleSet:
    triples = TripleSet()
    triples.add(f"{ONTOLOGY_IRI}/shapes", TYPE, f"{OWL}Ontology")
    triples.add(f"{ONTOLOGY_IRI}/shapes", f"{OWL}versionIRI", f"{ONTOLOGY_IRI}/{ontology.version}/shapes")
    vocabulary = load_record_vocabulary()
    hierarchies: dict[str, Mapping[str, NodeType]] = {
        "Event": ontology.event_types,
        "Argument": ontology.argument_types,
    }
    for record_class in vocabulary.classes.values():
        if record_class.name not in hierarchies:
            _add_node_shape(triples, record_class, record_class, ())
            continue
        for node_type in hierarchies[record_class.name].values():
            if node_type.is_leaf:
                _add_node_shape(triples, node_type, record_class, node_type.roles)
    for role in ontology.roles.values():
        _add_role_shape(triples, role, ontology)
    required_names = {name for record_class in vocabulary.classes.values() for name in record_class.required}
    optional_names = {name for record_class in vocabulary.classes.values() for name in record_class.optional}
    for record_property in vocabulary.properties.values():
        for is_required, names in ((True, required_names), (False, optional_names)):
            if record_property.name in names:
                _add_property_shape(triples, record_property, is_required, ontology)
    return triples


def _get_property_shape_iri(name: str, is_required: bool) -> str:
    return f"{SHAPE}{'required' if is_required else 'optional'}-{name}"


def _add_node_shape(triples: TripleSet, target: Term, record_class: RecordClass, roles: Iterable[str]) -> None:
    shape = f"{SHAPE}{'record' if target is record_class else 'node'}-{target.name}"
    triples.add(shape, TYPE, f"{SH}NodeShape")
    triples.add(shape, f"{SH}targetClass", target.iri)
    triples.add(shape, f"{SH}closed", Literal(True))
    ignored = f"{SHAPE}ignoredProperties"
    triples.add(shape, f"{SH}ignoredProperties", ignored)
    triples.add(ignored, f"{RDF}first", TYPE)
    triples.add(ignored, f"{RDF}rest", f"{RDF}nil")
    triples.add(
        shape,
        f"{SH}property",
        *(f"{SHAPE}role-{role}" for role in roles),
        *(_get_property_shape_iri(name, True) for name in record_class.required),
        *(_get_property_shape_iri(name, False) for name in record_class.optional),
    )


def _add_role_shape(triples: TripleSet, role: Role, ontology: Ontology) -> None:
    shape = f"{SHAPE}role-{role.name}"
    triples.add(shape, TYPE, f"{SH}PropertyShape")
    triples.add(shape, f"{SH}path", role.iri)
    triples.add(shape, f"{SH}class", ontology.argument_types[role.argument_type].iri)


def _add_property_shape(
    triples: TripleSet, record_property: RecordProperty, is_required: bool, ontology: Ontology
) -> None:
    shape = _get_property_shape_iri(record_property.name, is_required)
    triples.add(shape, TYPE, f"{SH}PropertyShape")
    triples.add(shape, f"{SH}path", record_property.iri)
    if is_required:
        triples.add(shape, f"{SH}minCount", Literal(1))
    if record_property.is_functional:
        triples.add(shape, f"{SH}maxCount", Literal(1))

    range_iri = record_property.range_iri
    individuals = ontology.get_individuals(range_iri)
    root_types = {
        f"{DHE}Event": [event_type.iri for event_type in ontology.event_types.values() if event_type.is_leaf],
        f"{DHE}Argument": [ontology.argument_types[name].iri for name in ontology.root_types],
    }.get(range_iri)
    if individuals:
        triples.add(shape, f"{SH}in", triples.create_list(term.iri for term in individuals.values()))
    elif root_types:
        type_shape, leaf_shape = f"{shape}-type", f"{shape}-leaf"
        triples.add(shape, f"{SH}property", type_shape)
        triples.add(type_shape, f"{SH}path", TYPE)
        triples.add(type_shape, f"{SH}qualifiedValueShape", leaf_shape)
        triples.add(type_shape, f"{SH}qualifiedMinCount", Literal(1))
        triples.add(leaf_shape, f"{SH}in", triples.create_list(root_types))
    else:
        triples.add(shape, f"{SH}class" if record_property.is_link else f"{SH}datatype", range_iri)
