"""Configuration files for the brat annotation tool, derived from the ontology.

Event arguments are brat event roles, child arguments are relations, and sections are entities.
"""

from collections.abc import Iterable, Iterator, Mapping

from ontology.schema import NodeType, Ontology, Term

_EVENT_COLOR = "#ffb3a7"
_SECTION_COLOR = "#dddddd"
_ARGUMENT_COLOR = "#b5d8ff"


def build_brat_configuration(ontology: Ontology) -> dict[str, str]:
    """Return the text of each configuration file by its name."""
    return {
        "annotation.conf": _build_annotation_configuration(ontology),
        "visual.conf": _build_visual_configuration(ontology),
        "tools.conf": _format_sections(options=["Sentences\tsplitter:newline", "Validation\tvalidate:all"]),
    }


def _build_annotation_configuration(ontology: Ontology) -> str:
    def format_roles(event_type: NodeType) -> str:
        return ", ".join(f"{name}*:{ontology.roles[name].argument_type}" for name in event_type.roles)

    return _format_sections(
        entities=[
            *(line for line, _ in _iter_hierarchy(ontology.argument_types)),
            "!Section",
            *(f"\t{name}" for name in ontology.sections),
        ],
        relations=[
            *(
                f"{role}\tArg1:{parent.name}, Arg2:{ontology.roles[role].argument_type}"
                for parent in ontology.argument_types.values()
                if parent.is_leaf
                for role in parent.roles
            ),
            "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>",
        ],
        events=[
            f"{line}\t{format_roles(event_type)}".rstrip() if event_type.is_leaf else line
            for line, event_type in _iter_hierarchy(ontology.event_types)
        ],
        attributes=[],
    )


def _build_visual_configuration(ontology: Ontology) -> str:
    terms: list[Term] = [
        *ontology.event_types.values(),
        *ontology.argument_types.values(),
        *ontology.roles.values(),
        *ontology.sections.values(),
    ]
    return _format_sections(
        labels=[f"{term.name} | {' '.join(term.label_zh.replace('|', ' ').split())}" for term in terms],
        drawing=[
            f"SPAN_DEFAULT\tfgColor:black, bgColor:{_ARGUMENT_COLOR}, borderColor:darken",
            "ARC_DEFAULT\tcolor:black, arrowHead:triangle-5",
            *(f"{name}\tbgColor:{_EVENT_COLOR}" for name in ontology.event_types),
            *(f"{name}\tbgColor:{_SECTION_COLOR}" for name in ontology.sections),
        ],
    )


def _iter_hierarchy(
    types: Mapping[str, NodeType], parent: str | None = None, indent: str = ""
) -> Iterator[tuple[str, NodeType]]:
    """Yield each type in preorder with its indented name. brat does not offer a name marked with `!` as a label."""
    for node_type in types.values():
        if node_type.parent == parent:
            yield f"{indent}{'' if node_type.is_leaf else '!'}{node_type.name}", node_type
            yield from _iter_hierarchy(types, node_type.name, f"{indent}\t")


def _format_sections(**sections: Iterable[str]) -> str:
    return "\n".join("".join(f"{line}\n" for line in (f"[{name}]", *lines)) for name, lines in sections.items())
