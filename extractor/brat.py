"""Event trees as brat standoff annotations (`NAME.ann` beside `NAME.txt`).

An event is an `E` line, and events that share a trigger share its `T` line. A child argument is an `R` line from
its parent. A section is an entity on its first words, and lasts until the next one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Record
from ontology.schema import Ontology
from ontology.trees import EventTrees, Node, Section

# A span is cut into fragments at every character that ends a line or a field of the `.ann` file.
_FRAGMENT = re.compile("[^\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")
_SECTION_MARK = re.compile(r"\S[^\s，。：；]{0,7}")
_SPAN_LINE = re.compile(r"(T\d+)\t(\S+) (\d+ \d+(?:;\d+ \d+)*)\t(.*)")
_EVENT_LINE = re.compile(r"(E\d+)\t([^\s:]+:\w+(?: +[^\s:]+:\w+)*)\s*")
_RELATION_LINE = re.compile(r"R\d+\t(\S+) Arg1:(\w+) Arg2:(\w+)\s*")


def write_brat(record: Record) -> str:
    """Return the `.ann` text of `record`. Its offsets refer to `record.text`, saved unchanged as UTF-8."""
    lines: dict[str, list[str]] = {"T": [], "E": [], "R": []}
    span_ids: dict[tuple, str] = {}

    def add_line(prefix: str, content: str) -> str:
        annotation_id = f"{prefix}{len(lines[prefix]) + 1}"
        lines[prefix].append(f"{annotation_id}\t{content}\n")
        return annotation_id

    def add_span(type_name: str, start: int, end: int, arguments: tuple[Node, ...] = (), is_root: bool = False) -> str:
        children = tuple((node.role, add_span(node.type, node.start, node.end, node.arguments)) for node in arguments)
        # One span is two entities if it has different children in two trees.
        key = (type_name, start, end, children, is_root)
        if key not in span_ids:
            fragments = list(_FRAGMENT.finditer(record.text, start, end))
            offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
            span_ids[key] = add_line("T", f"{type_name} {offsets}\t{' '.join(part[0] for part in fragments)}")
            for role, child_id in children:
                add_line("R", f"{role} Arg1:{span_ids[key]} Arg2:{child_id}")
        return span_ids[key]

    for section in record.sections:
        if mark := _SECTION_MARK.search(record.text, section.start, section.end):
            add_span(section.name, *mark.span())
    for event in record.events:
        fields = [f"{event.type}:{add_span(event.type, event.start, event.end)}"]
        role_counts: Counter[str | None] = Counter()
        for node in event.arguments:
            role_counts[node.role] += 1
            suffix = role_counts[node.role] if role_counts[node.role] > 1 else ""
            fields.append(f"{node.role}{suffix}:{add_span(node.type, node.start, node.end, node.arguments)}")
        add_line("E", " ".join(fields))
    for mention in record.mentions:
        add_span(mention.type, mention.start, mention.end, mention.arguments, is_root=True)
    return "".join(line for group in lines.values() for line in group)


def read_brat(directory: Path, ontology: Ontology) -> Iterator[tuple[Document, EventTrees]]:
    """Yield each annotated text under `directory`. Its id is its relative path without the suffix.

    An empty `.ann` file, which brat creates for a text that nobody has labelled, is skipped.
    Raises KnowledgeBaseError, with the file and line, for an annotation that the text or `ontology` contradicts.
    """
    paths = [path for path in sorted(directory.rglob("[!.]*.ann")) if _read_text(path).strip("\ufeff \r\n")]
    if not paths:
        raise KnowledgeBaseError(
            f"{directory}: no brat annotations here. Name a directory of NAME.txt files with their NAME.ann files."
        )
    for path in paths:
        text_path = path.with_suffix(".txt")
        if not text_path.is_file():
            raise KnowledgeBaseError(f"{path}: {text_path.name} is missing. Put the annotated text beside it.")
        annotations = _Annotations(path, ontology)
        annotations.parse_lines()
        text = annotations.match_text(_read_text(text_path))
        document_id = path.relative_to(directory).with_suffix("").as_posix()
        yield Document(id=document_id, source=str(text_path), text=text), annotations.build_trees(text)


def _read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise KnowledgeBaseError(f"{path}: not UTF-8, which brat requires. Save it again as UTF-8.") from error


@dataclass
class _Span:
    line_number: int
    type: str
    fragments: list[tuple[int, int]]
    text: str


# The line number, the role and the id of the argument.
_Edge = tuple[int, str, str]


@dataclass
class _Annotations:
    path: Path
    ontology: Ontology
    spans: dict[str, _Span] = field(default_factory=dict)
    # An event's first edge leads to its trigger, and has its type in place of a role.
    events: list[list[_Edge]] = field(default_factory=list)
    relations: dict[str, list[_Edge]] = field(default_factory=dict)

    def fail(self, line_number: int, problem: str) -> NoReturn:
        raise KnowledgeBaseError(f"{self.path}:{line_number}: {problem}.")

    def parse_lines(self) -> None:
        known_types = {*self.ontology.event_types, *self.ontology.argument_types, *self.ontology.sections}
        for number, line in enumerate(re.split("\r?\n", _read_text(self.path).removeprefix("\ufeff")), 1):
            if match := _SPAN_LINE.fullmatch(line):
                if match[1] in self.spans:
                    self.fail(number, f"{match[1]} is defined twice. Give each span its own id")
                if match[2] not in known_types:
                    self.fail(number, f"{match[2]} is not in the ontology. Correct it, or define it with --ontology")
                fragments = [(int(start), int(end)) for start, end in map(str.split, match[3].split(";"))]
                self.spans[match[1]] = _Span(number, match[2], fragments, match[4])
            elif match := _EVENT_LINE.fullmatch(line):
                self.events.append([(number, *part.split(":")) for part in match[2].split()])  # type: ignore[misc]
            elif match := _RELATION_LINE.fullmatch(line):
                self.relations.setdefault(match[2], []).append((number, match[1], match[3]))
            elif line.strip() and not line.startswith("#"):
                self.fail(number, "not a span (T), an event (E), a relation (R) or a note (#). Correct or remove it")

    def match_text(self, text: str) -> str:
        """Return the text that the offsets count: `text`, or `text` before an editor added a BOM or CR LF."""
        mismatches = []
        for candidate in (text, text.removeprefix("\ufeff"), text.removeprefix("\ufeff").replace("\r\n", "\n")):
            for span in self.spans.values():
                actual = " ".join(candidate[start:end] for start, end in span.fragments)
                if actual.rstrip() != span.text.rstrip() or not actual.strip():
                    mismatches.append((span, actual))
                    break
            else:
                return candidate
        span, actual = mismatches[0]
        self.fail(
            span.line_number,
            f"the text at these offsets is {actual[:20]!r}, not {span.text[:20]!r}. Restore the labelled .txt file",
        )

    def get_span(self, line_number: int, span_id: str) -> _Span:
        if span_id not in self.spans:
            self.fail(line_number, f"{span_id} is not a span of this file. Link to a T annotation")
        return self.spans[span_id]

    def build_trees(self, text: str) -> EventTrees:
        events = []
        for (number, type_name, trigger_id), *edges in self.events:
            event_type = self.ontology.event_types.get(type_name)
            if not event_type or not event_type.is_leaf or self.get_span(number, trigger_id).type != type_name:
                self.fail(
                    number, f"{type_name} is not an event type without subtypes, or not its trigger's. Correct it"
                )
            events.append(self.build_node(trigger_id, None, edges, ()))
        edges = [edge for group in (*self.events, *self.relations.values()) for edge in group]
        linked_ids = {span_id for _, _, span_id in edges}
        for span_id, span in self.spans.items():
            if span.type in self.ontology.event_types and span_id not in linked_ids:
                self.fail(span.line_number, "this trigger has no event. Add its E line, or remove it")
        mentions = []
        for span_id, children in self.relations.items():
            span = self.get_span(children[0][0], span_id)
            if span_id not in linked_ids and span.type not in self.ontology.root_types:
                self.fail(span.line_number, f"this {span.type} has children but no parent. Link it to its event")
            node = self.build_node(span_id, None, children, ())
            if span_id not in linked_ids:
                mentions.append(node)
        return EventTrees(sections=self.build_sections(text), events=tuple(events), mentions=tuple(mentions))

    def build_node(self, span_id: str, role: str | None, edges: list[_Edge], ancestor_ids: tuple[str, ...]) -> Node:
        span = self.spans[span_id]
        roles = self.ontology.get_roles(span.type) if span.type not in self.ontology.sections else ()
        arguments = []
        for number, label, child_id in edges:
            child_role = label if label in roles else label.rstrip("0123456789")
            if child_role not in roles:
                self.fail(number, f"{span.type} has no role {child_role}. Use one of: {', '.join(roles) or 'none'}")
            expected_type = self.ontology.roles[child_role].argument_type
            if self.get_span(number, child_id).type != expected_type:
                self.fail(number, f"{child_role} needs a span of type {expected_type}. Change the type of {child_id}")
            if child_id in (span_id, *ancestor_ids):
                self.fail(number, f"{child_id} is its own ancestor. Remove one relation of the cycle")
            child_edges = self.relations.get(child_id, [])
            arguments.append(self.build_node(child_id, child_role, child_edges, (*ancestor_ids, span_id)))
        start, end = min(span.fragments)[0], max(span.fragments)[1]
        return Node(role=role, type=span.type, start=start, end=end, arguments=tuple(arguments))

    def build_sections(self, text: str) -> tuple[Section, ...]:
        names = {
            min(span.fragments)[0]: span.type for span in self.spans.values() if span.type in self.ontology.sections
        }
        if not names:
            return (Section("findings", 0, len(text)),)
        first_start = min(names)
        names[0] = "header" if text[:first_start].strip("\ufeff \u3000\t\r\n") else names.pop(first_start)
        starts = sorted(names)
        return tuple(
            Section(names[start], start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
        )
