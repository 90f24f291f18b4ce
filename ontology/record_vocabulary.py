"""The typed view of record.ttl: the classes and properties that describe an exported record."""

from dataclasses import dataclass
from functools import cache

from ontology.namespaces import OWL, RDF, RDFS, REC, get_local_name
from ontology.schema import ONTOLOGY_DIRECTORY, Term
from ontology.turtle import Statements

RECORD_PATH = ONTOLOGY_DIRECTORY / "record.ttl"


@dataclass(frozen=True, kw_only=True)
class RecordProperty(Term):
    """`range_iri` is a class if `is_link`, else an XSD datatype. A functional property has one value at most."""

    range_iri: str
    is_link: bool
    is_functional: bool


@dataclass(frozen=True, kw_only=True)
class RecordClass(Term):
    """`required` and `optional` name the properties of an instance."""

    required: tuple[str, ...]
    optional: tuple[str, ...]


@dataclass(frozen=True)
class RecordVocabulary:
    """`classes` also has Event and Argument, with the properties that every node of a tree has."""

    classes: dict[str, RecordClass]
    properties: dict[str, RecordProperty]


@cache
def load_record_vocabulary() -> RecordVocabulary:
    statements = Statements([RECORD_PATH])
    vocabulary = RecordVocabulary({}, {})
    for iri in statements.properties:
        types = statements.get_values(iri, f"{RDF}type")
        required, optional = (
            tuple(map(get_local_name, statements.get_values(iri, f"{REC}{name}"))) for name in ("requires", "allows")
        )
        fields = statements.get_term_fields(iri)
        if required or optional:
            vocabulary.classes[fields["name"]] = RecordClass(**fields, required=required, optional=optional)
        elif ranges := statements.get_values(iri, f"{RDFS}range"):
            vocabulary.properties[fields["name"]] = RecordProperty(
                **fields,
                range_iri=ranges[0],
                is_link=f"{OWL}ObjectProperty" in types,
                is_functional=f"{OWL}FunctionalProperty" in types,
            )
    return vocabulary
