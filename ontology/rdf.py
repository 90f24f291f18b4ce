"""A record as RDF, in the vocabulary of the ontology and of record.ttl."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from msgspec.structs import asdict
from pyoxigraph import Literal, NamedNode, Triple

from ontology.dispute import Issue
from ontology.errors import KnowledgeBaseError
from ontology.namespaces import DHE, RDF, REC, XSD
from ontology.party import Party
from ontology.record import Record
from ontology.record_vocabulary import load_record_vocabulary
from ontology.schema import Ontology
from ontology.trees import Node, iter_nodes

DEFAULT_BASE_IRI = "urn:dhe-kb:"
RECORD_PREFIXES = {"dhe": DHE, "rec": REC, "xsd": XSD}

_TYPE = NamedNode(f"{RDF}type")
_DECIMAL = NamedNode(f"{XSD}decimal")


class RecordConverter:
    """Convert records to triples. The IRIs of a record's resources are `{base_iri}judgment/{id}#...`."""

    def __init__(self, ontology: Ontology, base_iri: str = DEFAULT_BASE_IRI) -> None:
        self.ontology = ontology
        self.base_iri = base_iri if base_iri.endswith(("/", ":")) else f"{base_iri}/"
        try:
            NamedNode(f"{self.base_iri}judgment/id#fragment")
        except ValueError as error:
            raise KnowledgeBaseError(
                f"{base_iri}: invalid base IRI. Give an absolute IRI with no #, such as https://example.org/cases/."
            ) from error
        self.vocabulary = load_record_vocabulary()
        self.predicates = {name: NamedNode(term.iri) for name, term in self.vocabulary.properties.items()}
        self.term_names = {*ontology.causes, *ontology.event_types, *ontology.argument_types, *ontology.roles}
        self.models: dict[str, NamedNode] = {}

    def iter_triples(
        self, record: Record, finality: str | None = None, reviewed_ids: Iterable[str] = ()
    ) -> Iterator[Triple]:
        """Yield the triples of `record`, grouped by subject. A model is described with its first record only.

        `reviewed_ids` are the stored judgments that `record` reviews.
        """
        self._check_terms(record)
        if record.model_version not in self.models:
            model = NamedNode(f"{self.base_iri}model/{quote(record.model_version, safe='')}")
            self.models[record.model_version] = model
            yield from self._describe(model, "Model", {"modelVersion": record.model_version})
        model = self.models[record.model_version]
        judgment = self._get_judgment_iri(record.id)
        prefix = f"{judgment.value}#"
        events = _assign_iris(f"{prefix}event", record.events)
        mentions = _assign_iris(f"{prefix}mention", record.mentions)
        parties = _assign_iris(f"{prefix}party", record.parties)
        sections = _assign_iris(f"{prefix}section", record.sections)
        citations = _assign_iris(f"{prefix}citation", record.provisions)
        issues = _assign_iris(f"{prefix}issue", record.issues)
        reviews = _assign_iris(f"{prefix}review", record.reviews)
        metadata = _assign_iris(f"{prefix}metadata", record.metadata.items())
        yield from self._describe(
            judgment,
            "Judgment",
            _get_fields(record),
            fullText=record.text,
            finality=finality,
            charge=record.charges,
            extractedBy=model,
            hasEvent=tuple(events),
            hasMention=tuple(mentions),
            hasParty=tuple(parties),
            hasSection=tuple(sections),
            hasCitation=tuple(citations),
            hasIssue=tuple(issues),
            hasReview=tuple(reviews),
            reviews=tuple(map(self._get_judgment_iri, reviewed_ids)),
            hasMetadata=tuple(metadata),
        )
        party_iris = {party.id: iri for iri, party in parties.items()}
        for iri, root in (events | mentions).items():
            yield from self._describe_tree(iri, root, party_iris, model)
        for iri, party in parties.items():
            yield from self._describe_party(iri, party)
        for iri, section in sections.items():
            yield from self._describe(iri, "Section", _get_fields(section), sectionType=section.name)
        for iri, provision in citations.items():
            yield from self._describe(iri, "Citation", _get_fields(provision), paragraph=provision.paragraphs)
        for iri, issue in issues.items():
            yield from self._describe_issue(iri, issue)
        for iri, review in reviews.items():
            yield from self._describe(iri, "Review", _get_fields(review))
        for iri, (name, text) in metadata.items():
            yield from self._describe(iri, "MetadataField", {"name": name, "text": text})

    def _get_judgment_iri(self, judgment_id: str) -> NamedNode:
        return NamedNode(f"{self.base_iri}judgment/{quote(judgment_id, safe='')}")

    def _check_terms(self, record: Record) -> None:
        nodes = iter_nodes((*record.events, *record.mentions))
        names = {record.cause, *(name for node in nodes for name in (node.type, node.role))}
        if unknown_names := sorted(name for name in names if name and name not in self.term_names):
            raise KnowledgeBaseError(
                f"{record.id}: the ontology does not define {', '.join(unknown_names)}. "
                "Name the Turtle file of this judgment's cause with --ontology."
            )

    def _describe_tree(
        self, iri: NamedNode, node: Node, party_iris: dict[str, NamedNode], model: NamedNode | None = None
    ) -> Iterator[Triple]:
        """`model` is given for a root only."""
        is_event = node.type in self.ontology.event_types
        yield Triple(iri, _TYPE, NamedNode(self.ontology.get_node_type(node.type).iri))
        values = {
            "text": node.text,
            "startOffset": node.start,
            "endOffset": node.end,
            "confidence": node.confidence,
            "status": node.status,
            "negated": node.negated if is_event else node.negated or None,
            "number": node.value if isinstance(node.value, int | float) else None,
            "time": node.value if isinstance(node.value, str) else None,
            "approximate": node.approximate or None,
            "refersTo": party_iris.get(node.party or ""),
            "extractedBy": model,
        }
        yield from self._iter_values(iri, values)
        arguments = _assign_iris(iri.value, node.arguments)
        for argument_iri, argument in arguments.items():
            yield Triple(iri, NamedNode(self.ontology.roles[argument.role].iri), argument_iri)
        for argument_iri, argument in arguments.items():
            yield from self._describe_tree(argument_iri, argument, party_iris)

    def _describe_party(self, iri: NamedNode, party: Party) -> Iterator[Triple]:
        convictions = _assign_iris(f"{iri.value}-conviction", party.convictions)
        recommendations = _assign_iris(f"{iri.value}-recommendation", filter(None, [party.recommendation]))
        yield from self._describe(
            iri,
            "CaseParty",
            _get_fields(party),
            charge=party.charges,
            foundCircumstance=party.found,
            rejectedCircumstance=party.rejected,
            hasConviction=tuple(convictions),
            hasRecommendation=tuple(recommendations),
        )
        for conviction_iri, conviction in convictions.items():
            drugs = _assign_iris(f"{conviction_iri.value}-drug", conviction.drugs)
            yield from self._describe(conviction_iri, "Conviction", _get_fields(conviction), hasDrug=tuple(drugs))
            for drug_iri, drug in drugs.items():
                yield from self._describe(drug_iri, "Drug", _get_fields(drug))
        for recommendation_iri, recommendation in recommendations.items():
            yield from self._describe(recommendation_iri, "Recommendation", _get_fields(recommendation))

    def _describe_issue(self, iri: NamedNode, issue: Issue) -> Iterator[Triple]:
        positions = _assign_iris(f"{iri.value}-position", issue.positions)
        findings = _assign_iris(f"{iri.value}-finding", filter(None, [issue.finding]))
        yield from self._describe(
            iri, "Issue", _get_fields(issue), hasPosition=tuple(positions), hasFinding=tuple(findings)
        )
        for position_iri, position in (positions | findings).items():
            yield from self._describe(position_iri, "Position", _get_fields(position))

    def _describe(self, iri: NamedNode, class_name: str, fields: dict[str, Any], **values: Any) -> Iterator[Triple]:
        """Describe an instance of `class_name` by `values`, and by those `fields` that the class has a property for."""
        record_class = self.vocabulary.classes[class_name]
        yield Triple(iri, _TYPE, NamedNode(record_class.iri))
        names = (*record_class.required, *record_class.optional)
        yield from self._iter_values(iri, {name: fields.get(name) for name in names} | values)

    def _iter_values(self, iri: NamedNode, values: dict[str, Any]) -> Iterator[Triple]:
        for name, value in values.items():
            if isinstance(value, tuple):
                for item in value:
                    yield Triple(iri, self.predicates[name], self._create_term(name, item))
            elif value is not None:
                yield Triple(iri, self.predicates[name], self._create_term(name, value))

    def _create_term(self, property_name: str, value: Any) -> NamedNode | Literal:
        if isinstance(value, NamedNode):
            return value
        record_property = self.vocabulary.properties[property_name]
        if record_property.is_link:
            return NamedNode(self.ontology.get_individuals(record_property.range_iri)[value].iri)
        if record_property.range_iri == _DECIMAL.value:
            # xsd:decimal has no exponent notation, and Turtle abbreviates it only if it has a decimal point.
            digits = format(Decimal(repr(value)), "f")
            return Literal(digits if "." in digits else f"{digits}.0", datatype=_DECIMAL)
        return Literal(value)


def _assign_iris(prefix: str, items: Iterable[Any]) -> dict[NamedNode, Any]:
    return {NamedNode(f"{prefix}-{number}"): item for number, item in enumerate(items, start=1)}


def _get_fields(struct: Any) -> dict[str, Any]:
    """Return the fields of a msgspec Struct by their JSON names, with its offsets under the graph's names."""
    fields = dict(zip(struct.__struct_encode_fields__, asdict(struct).values(), strict=True))
    return fields | {"startOffset": fields.get("start"), "endOffset": fields.get("end")}
