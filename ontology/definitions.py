"""Build the typed view from the Turtle files' statements, and reject inconsistent definitions."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

from ontology.errors import KnowledgeBaseError
from ontology.namespaces import DHE, ONTOLOGY_IRI, OWL, RDF, RDFS, get_local_name
from ontology.schema import PACKAGED_PATHS, VALUE_KINDS, ArgumentType, Cause, EventType, Ontology, Role, Term
from ontology.turtle import Statements

TYPE = f"{RDF}type"
SUBCLASS_OF = f"{RDFS}subClassOf"


def build_ontology(paths: tuple[Path, ...]) -> Ontology:
    return _OntologyBuilder(paths).build()


class _OntologyBuilder:
    def __init__(self, paths: tuple[Path, ...]) -> None:
        self.paths = paths
        self.statements = Statements(paths)
        self.get_values = self.statements.get_values
        self.iris_by_name: dict[str, str] = {}
        self.role_iris = self.find_subjects(f"{RDFS}subPropertyOf", f"{DHE}hasArgument")
        self.cause_iris = self.find_subjects(TYPE, f"{DHE}Cause")
        self.section_iris = self.find_subjects(TYPE, f"{DHE}SectionType")
        self.lineages = {iri: self.trace_lineage(iri) for iri in self.statements.properties}
        self.parent_iris = {lineage[1] for lineage in self.lineages.values() if len(lineage) > 1}
        self.packaged_parent_iris = {
            lineage[1]
            for iri, lineage in self.lineages.items()
            if len(lineage) > 1 and self.statements.origins[iri] in PACKAGED_PATHS
        }
        self.event_iris = self.find_subclasses(f"{DHE}Event")
        self.argument_iris = self.find_subclasses(f"{DHE}Argument")

    def build(self) -> Ontology:
        self.check_annotations()
        event_types = [self.build_event_type(iri) for iri in self.event_iris]
        argument_types = [ArgumentType(**self.read_node_type(iri)) for iri in self.argument_iris]
        roles = [self.build_role(iri) for iri in self.role_iris]
        causes = [self.build_cause(iri) for iri in self.cause_iris]
        sections = [Term(**self.read_term(iri)) for iri in self.section_iris]
        circumstances = [Term(**self.read_term(iri)) for iri in self.find_subjects(TYPE, f"{DHE}Circumstance")]
        for iri in (*self.event_iris, *self.argument_iris):
            self.check_packaged_leaf(iri)
        for cause in causes:
            if not any(event_type.cause == cause.name for event_type in event_types):
                self.fail(cause.iri, "has no event type. Add a subclass of dhe:Event whose dhe:cause names it")
        root_iris = [iri for iri in self.argument_iris if self.read_flag(iri, "mayBeRoot")]
        return Ontology(
            paths=self.paths,
            version=self.get_values(ONTOLOGY_IRI, f"{OWL}versionInfo")[0],
            event_types={term.name: term for term in event_types},
            argument_types={term.name: term for term in argument_types},
            roles={term.name: term for term in roles},
            root_types=tuple(sorted(map(get_local_name, root_iris))),
            sections={term.name: term for term in sections},
            circumstances={term.name: term for term in circumstances},
            causes={term.name: term for term in causes},
        )

    def build_event_type(self, iri: str) -> EventType:
        causes = {
            cause
            for ancestor in self.lineages[iri]
            for cause in self.read_references(ancestor, f"{DHE}cause", self.cause_iris, "a dhe:Cause")
        }
        if len(causes) != 1:
            self.fail(iri, f"belongs to {len(causes)} causes. Give it, or one of its superclasses, one dhe:cause")
        return EventType(
            **self.read_node_type(iri), cause=causes.pop(), charges=self.get_values(iri, f"{DHE}chargeName")
        )

    def build_role(self, iri: str) -> Role:
        ranges = self.read_references(iri, f"{RDFS}range", self.argument_iris, "a subclass of dhe:Argument")
        if len(ranges) != 1:
            self.fail(iri, f"has {len(ranges)} argument types. Give it one rdfs:range, such as dhe:Party")
        if self.get_values(iri, f"{RDFS}range")[0] in self.parent_iris:
            self.fail(iri, f"has the range {ranges[0]}, which has subclasses. A role's range must have none")
        kinds = self.get_values(iri, f"{DHE}valueKind")
        if len(kinds) > 1 or not set(kinds) <= set(VALUE_KINDS):
            self.fail(iri, f"has dhe:valueKind {', '.join(kinds)}. Give one of {', '.join(VALUE_KINDS)}")
        return Role(**self.read_term(iri), argument_type=ranges[0], value_kind=kinds[0] if kinds else None)

    def build_cause(self, iri: str) -> Cause:
        cues = self.get_values(iri, f"{DHE}cue")
        if not cues or not all(cue.strip() for cue in cues):
            self.fail(iri, "has a missing or empty dhe:cue. Add the phrases that mark a document as this cause")
        return Cause(
            **self.read_term(iri),
            cues=cues,
            has_child_arguments=self.read_flag(iri, "hasChildArguments"),
            unlabelled_sections=self.read_references(iri, f"{DHE}unlabelledSection", self.section_iris, "a section"),
        )

    def read_node_type(self, iri: str) -> dict[str, Any]:
        lineage = self.lineages[iri]
        roles = [
            role
            for ancestor in reversed(lineage)
            for role in self.read_references(
                ancestor, f"{DHE}takesRole", self.role_iris, "a role (rdfs:subPropertyOf dhe:hasArgument)"
            )
        ]
        return self.read_term(iri) | {
            "parent": get_local_name(lineage[1]) if len(lineage) > 2 else None,
            "is_leaf": iri not in self.parent_iris,
            "roles": tuple(dict.fromkeys(roles)),
        }

    def read_term(self, iri: str) -> dict[str, Any]:
        name = get_local_name(iri)
        # Names become brat labels, graph values and directory names.
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
            self.fail(iri, "is not a valid name. Use ASCII letters, digits, _ and -, and put Chinese in rdfs:label")
        if name in self.iris_by_name:
            self.fail(iri, f"is already the name of <{self.iris_by_name[name]}>. Use that term, or rename this one")
        self.iris_by_name[name] = iri
        return self.statements.get_term_fields(iri)

    def read_references(self, iri: str, predicate: str, allowed: Collection[str], expected: str) -> tuple[str, ...]:
        values = self.get_values(iri, predicate)
        for value in values:
            if value not in allowed:
                self.fail(
                    iri,
                    f"has {get_local_name(predicate)} <{value}>, which is not {expected}. "
                    "Correct its name or prefix, or define it",
                )
        return tuple(map(get_local_name, values))

    def read_flag(self, iri: str, annotation: str) -> bool:
        values = self.get_values(iri, f"{DHE}{annotation}")
        if values not in ((), ("true",), ("false",)):
            self.fail(iri, f"has dhe:{annotation} {', '.join(values)}. Give either true or false")
        return values == ("true",)

    def find_subjects(self, predicate: str, value: str) -> list[str]:
        return [iri for iri in self.statements.properties if value in self.get_values(iri, predicate)]

    def find_subclasses(self, root_iri: str) -> list[str]:
        return [iri for iri, lineage in self.lineages.items() if root_iri in lineage[1:]]

    def find_superclasses(self, iri: str) -> list[str]:
        """Return the superclasses that are defined here. Others, such as an alignment's, may stand beside one."""
        parents = self.get_values(iri, SUBCLASS_OF)
        defined_parents = [parent for parent in parents if not self.is_external_class(parent)]
        if not defined_parents:
            self.read_references(iri, SUBCLASS_OF, self.statements.properties, "defined")
        return defined_parents

    def is_external_class(self, iri: str) -> bool:
        if iri.startswith(DHE):
            return iri not in self.statements.properties
        return SUBCLASS_OF not in self.statements.properties.get(iri, ())

    def trace_lineage(self, iri: str) -> list[str]:
        """Return `iri` and its superclasses, nearest first."""
        lineage = [iri]
        while parents := self.find_superclasses(lineage[-1]):
            if len(parents) > 1:
                names = ", ".join(map(get_local_name, parents))
                self.fail(lineage[-1], f"has the superclasses {names}. Keep one rdfs:subClassOf")
            parent = parents[0]
            if parent in lineage:
                self.fail(parent, "is its own superclass. Remove the rdfs:subClassOf cycle")
            lineage.append(parent)
        return lineage

    def check_annotations(self) -> None:
        """Reject statements that would otherwise be ignored: a misspelt annotation, or one on the wrong subject."""
        node_types = {*self.event_iris, *self.argument_iris}
        for iri, properties in self.statements.properties.items():
            for predicate in properties:
                if predicate.startswith(DHE) and predicate not in self.statements.properties:
                    self.fail(iri, f"uses dhe:{get_local_name(predicate)}, which is not defined. Correct its name")
                annotation = f"{DHE}{get_local_name(predicate)}"
                is_annotation = f"{OWL}AnnotationProperty" in self.get_values(annotation, TYPE)
                if is_annotation and predicate != annotation and predicate not in self.statements.properties:
                    self.fail(iri, f"uses <{predicate}>, which is not defined. Write dhe:{get_local_name(predicate)}")
            if iri not in node_types and properties.keys() & {f"{DHE}takesRole", f"{DHE}cause"}:
                self.fail(iri, "is no event type or argument type. Add rdfs:subClassOf dhe:Event or a subclass of it")

    def check_packaged_leaf(self, iri: str) -> None:
        """Reject a subclass of a packaged leaf type: stored records and the shipped models use that type as a label."""
        parent = self.lineages[iri][1]
        if parent.startswith(DHE) and parent not in self.packaged_parent_iris:
            self.fail(
                iri, f"is a subclass of {get_local_name(parent)}, a packaged leaf type. Make it a sibling instead"
            )

    def fail(self, iri: str, problem: str) -> NoReturn:
        raise KnowledgeBaseError(f"{self.statements.sources[iri]}: {get_local_name(iri)} {problem}.")
