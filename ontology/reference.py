"""The reference page docs/ontology.md. Run `python -m ontology.reference > docs/ontology.md` to regenerate it."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import Template

from ontology.namespaces import DHE, ONTOLOGY_IRI, REC, get_local_name
from ontology.record_vocabulary import load_record_vocabulary
from ontology.schema import ONTOLOGY_DIRECTORY, NodeType, Ontology, Term, load_ontology

TEMPLATE_PATH = ONTOLOGY_DIRECTORY / "reference.template.md"
TERM_HEADINGS = ("name", "label", "definition")


def render_reference(ontology: Ontology) -> str:
    """Return the reference page of `ontology` as Markdown."""
    vocabulary = load_record_vocabulary()
    node_types = [*ontology.event_types.values(), *ontology.argument_types.values()]
    return Template(TEMPLATE_PATH.read_text(encoding="utf-8")).substitute(
        namespace=DHE,
        record_namespace=REC,
        version_iri=f"{ONTOLOGY_IRI}/{ontology.version}",
        root_types=_format_names(ontology.root_types),
        event_hierarchy="\n".join(["Event", *_draw_hierarchy(ontology.event_types)]),
        argument_hierarchy="\n".join(["Argument", *_draw_hierarchy(ontology.argument_types)]),
        event_types=_format_table(
            ("roles", "charges"),
            (
                (term, _format_names(ontology.get_own_roles(term.name)), "、".join(term.charges))
                for term in ontology.event_types.values()
            ),
        ),
        argument_types=_format_table(
            ("child roles",), ((term, _format_names(term.roles)) for term in ontology.argument_types.values())
        ),
        roles=_format_table(
            ("argument type", "value", "parents"),
            (
                (
                    role,
                    f"`{role.argument_type}`",
                    role.value_kind or "",
                    _format_names(term.name for term in node_types if role.name in ontology.get_own_roles(term.name)),
                )
                for role in ontology.roles.values()
            ),
        ),
        causes=_format_table(
            ("sections with no events",),
            ((cause, _format_names(cause.unlabelled_sections)) for cause in ontology.causes.values()),
        ),
        sections=_format_table((), ((term,) for term in ontology.sections.values())),
        circumstances=_format_table((), ((term,) for term in ontology.circumstances.values())),
        record_classes=_format_table(
            ("required", "optional"),
            (
                (term, _format_names(term.required), _format_names(term.optional))
                for term in vocabulary.classes.values()
                if term.iri.startswith(REC)
            ),
        ),
        event_properties=_format_names(vocabulary.classes["Event"].required + vocabulary.classes["Event"].optional),
        argument_properties=_format_names(
            vocabulary.classes["Argument"].required + vocabulary.classes["Argument"].optional
        ),
        record_properties=_format_table(
            ("range", "values"),
            (
                (term, f"`{get_local_name(term.range_iri)}`", "one" if term.is_functional else "many")
                for term in vocabulary.properties.values()
            ),
        ),
    )


def _draw_hierarchy(types: Mapping[str, NodeType], parent: str | None = None, indent: str = "") -> Iterator[str]:
    children = [node_type for node_type in types.values() if node_type.parent == parent]
    for child in children:
        branch, continuation = ("└── ", "    ") if child is children[-1] else ("├── ", "│   ")
        yield f"{indent}{branch}{child.name}  {child.label_zh}"
        yield from _draw_hierarchy(types, child.name, indent + continuation)


def _format_names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _format_table(extra_headings: Sequence[str], rows: Iterable[tuple[Term, *tuple[str, ...]]]) -> str:
    """Each row is a term followed by its cells under `extra_headings`."""
    headings = [*TERM_HEADINGS, *extra_headings]
    lines = [headings, ["---"] * len(headings)]
    for term, *cells in rows:
        label, definition = f"{term.label_en}<br>{term.label_zh}", f"{term.definition_en}<br>{term.definition_zh}"
        lines.append([f"`{term.name}`", label, definition, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(render_reference(load_ontology()).encode())
