"""The typed view of the ontology: event types, argument types, roles, sections, circumstances and causes.

Every dict is in the order in which the Turtle files define its terms.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ontology.namespaces import DHE

ONTOLOGY_DIRECTORY = Path(__file__).parent
PACKAGED_PATHS = tuple(ONTOLOGY_DIRECTORY / f"{name}.ttl" for name in ("core", "criminal", "divorce"))
VALUE_KINDS = ("time", "money", "duration", "age", "alcohol")


@dataclass(frozen=True, kw_only=True)
class Term:
    """`name` is the last segment of `iri`. A missing label defaults to `name`, a missing definition to ""."""

    name: str
    iri: str
    label_zh: str
    label_en: str
    definition_zh: str
    definition_en: str


@dataclass(frozen=True, kw_only=True)
class NodeType(Term):
    """`parent` is None at the top of a hierarchy. `roles` includes the inherited roles."""

    parent: str | None
    is_leaf: bool
    roles: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ArgumentType(NodeType):
    pass


@dataclass(frozen=True, kw_only=True)
class EventType(NodeType):
    """`charges` are the names of the charges that a crime type stands for."""

    cause: str
    charges: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Role(Term):
    """`value_kind` is one of VALUE_KINDS, or None if the role's text has no normalised value."""

    argument_type: str
    value_kind: str | None


@dataclass(frozen=True, kw_only=True)
class Cause(Term):
    """`cues` are phrases that mark a document as belonging to this cause of action."""

    cues: tuple[str, ...]
    has_child_arguments: bool
    unlabelled_sections: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Ontology:
    """Compared and hashed by identity, so that it can be a cache key. `paths` are its Turtle files."""

    paths: tuple[Path, ...]
    version: str
    event_types: dict[str, EventType]
    argument_types: dict[str, ArgumentType]
    roles: dict[str, Role]
    root_types: tuple[str, ...]
    sections: dict[str, Term]
    circumstances: dict[str, Term]
    causes: dict[str, Cause]

    @property
    def extra_paths(self) -> tuple[Path, ...]:
        """The user's Turtle files, as given to `load_ontology`."""
        return self.paths[len(PACKAGED_PATHS) :]

    def get_node_type(self, name: str) -> NodeType:
        """Return the event type or the argument type `name`."""
        return self.event_types.get(name) or self.argument_types[name]

    def get_individuals(self, class_iri: str) -> Mapping[str, Term]:
        """Return the causes, sections or circumstances if `class_iri` is their class, else an empty mapping."""
        individuals: dict[str, Mapping[str, Term]] = {
            f"{DHE}Cause": self.causes,
            f"{DHE}SectionType": self.sections,
            f"{DHE}Circumstance": self.circumstances,
        }
        return individuals.get(class_iri, {})

    def get_roles(self, parent_type: str) -> tuple[str, ...]:
        """Return the roles that may hang on the event type or argument type `parent_type`."""
        return self.get_node_type(parent_type).roles

    def get_own_roles(self, parent_type: str) -> tuple[str, ...]:
        """Return the roles of `parent_type` that it does not inherit."""
        node_type = self.get_node_type(parent_type)
        return node_type.roles[len(self.get_roles(node_type.parent)) :] if node_type.parent else node_type.roles

    def get_ancestors(self, event_type: str) -> tuple[str, ...]:
        """Return the supertypes of `event_type`, nearest first, without `event_type` itself."""
        parent = self.get_node_type(event_type).parent
        return (parent, *self.get_ancestors(parent)) if parent else ()


def load_ontology(*extra_paths: Path) -> Ontology:
    """Return the packaged ontology, extended by the Turtle files `extra_paths`.

    The result is cached until one of `extra_paths` changes. Invalid Turtle or an inconsistent definition
    raises KnowledgeBaseError.
    """
    paths = tuple(Path(path).absolute() for path in extra_paths)
    return _load_cached(paths, tuple(path.read_bytes() if path.is_file() else None for path in paths))


@cache
def _load_cached(extra_paths: tuple[Path, ...], contents: tuple[bytes | None, ...]) -> Ontology:
    from ontology.definitions import build_ontology

    return build_ontology((*PACKAGED_PATHS, *extra_paths))
