"""Read labelled documents from JSON Lines files and brat directories."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ontology.errors import KnowledgeBaseError
from ontology.record import Document
from ontology.schema import Ontology
from ontology.trees import EventTrees, Node


class LabelledDocument(EventTrees, frozen=True, kw_only=True):
    """A line of a label file. Where the line lacks `text` or `cause`, `read_labels` fills it in."""

    id: str
    text: str = ""
    cause: str = ""


def attach_trees(identifier: str, text: str, cause: str, trees: EventTrees) -> LabelledDocument:
    return LabelledDocument(
        id=identifier, text=text, cause=cause, sections=trees.sections, events=trees.events, mentions=trees.mentions
    )


def read_labels(paths: Iterable[Path], texts: Mapping[str, str], ontology: Ontology) -> list[LabelledDocument]:
    """`texts` maps an id to its text, for label files that hold offsets only."""
    documents = []
    for path in paths:
        in_file = [_check_document(document, path, texts, ontology) for document in _read_path(path, ontology)]
        causes = Counter(document.cause for document in in_file if document.cause)
        if not causes:
            raise KnowledgeBaseError(f"{path}: no labelled event. Name a JSON Lines label file or a brat directory.")
        # A document with no event belongs to its file's cause.
        documents += [replace(document, cause=document.cause or causes.most_common(1)[0][0]) for document in in_file]
    return documents


def _read_path(path: Path, ontology: Ontology) -> Iterator[LabelledDocument]:
    if path.is_dir():
        from extractor.brat import read_brat

        document: Document
        for document, trees in read_brat(path, ontology):
            yield attach_trees(document.id, document.text, "", trees)
        return
    decoder = msgspec.json.Decoder(LabelledDocument)
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield decoder.decode(line)
            except msgspec.DecodeError as error:
                raise KnowledgeBaseError(
                    f"{path}:{number}: not a labelled document ({error}). See docs/training.md for the format."
                ) from error


def _check_document(
    document: LabelledDocument, path: Path, texts: Mapping[str, str], ontology: Ontology
) -> LabelledDocument:
    text = document.text or texts.get(document.id)

    def create_error(problem: str, remedy: str = "Correct the label, or pass its --ontology") -> KnowledgeBaseError:
        return KnowledgeBaseError(f"{path}: document {document.id}: {problem}. {remedy}.")

    def check_node(node: Node) -> None:
        if not 0 <= node.start < node.end <= len(text or ""):
            raise create_error(f"span {node.start}-{node.end} is outside the text", "Check that the texts match")
        for argument in node.arguments:
            if argument.role not in ontology.get_roles(node.type):
                raise create_error(f"{node.type} takes no role {argument.role}")
            if argument.type != ontology.roles[argument.role].argument_type:
                raise create_error(f"role {argument.role} takes no {argument.type}")
            check_node(argument)

    if not text:
        raise create_error("no text", "Name the file that holds it with --corpus")
    for section in document.sections:
        if section.name not in ontology.sections:
            raise create_error(f"section {section.name} is unknown")
    leaf_types = [name for name, event_type in ontology.event_types.items() if event_type.is_leaf]
    for roots, types in ((document.events, leaf_types), (document.mentions, ontology.root_types)):
        for root in roots:
            if root.type not in types:
                raise create_error(f"type {root.type} is unknown")
            check_node(root)
    cause = ontology.event_types[document.events[0].type].cause if document.events else document.cause
    return replace(document, text=text, cause=cause)
