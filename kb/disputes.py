"""The disputed issues, legal tests and timeline of a divorce case."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from extractor.divorce import CAUSE, analyse_dispute, find_party_sections
from kb.extraction import PathLike, load_extractor
from ontology.dispute import Dispute
from ontology.errors import KnowledgeBaseError
from ontology.masking import mask_record
from ontology.record import Document, Failure, Record
from ontology.schema import load_ontology

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase

MAXIMUM_DOCUMENT_COUNT = 20


def analyse_stored_case(knowledge_base: "KnowledgeBase", reference: str, *references: str) -> Dispute:
    """Return the masked dispute of the stored documents, named by id or case number, of one divorce case."""
    return analyse_case([knowledge_base.get_record(name) for name in dict.fromkeys((reference, *references))])


def analyse_case(records: Sequence[Record]) -> Dispute:
    """Return the dispute of the masked `records`. Raise KnowledgeBaseError unless they can be of one divorce case."""
    for record in records:
        if record.cause != CAUSE:
            raise KnowledgeBaseError(f"{record.id}: not a divorce case. Use `kb show` for its events.")
    _check_one_judgment(records)
    return _analyse_records(records)


def analyse_files(paths: Iterable[PathLike], *, model: PathLike | None = None, device: str = "auto") -> Dispute:
    """Return the masked dispute of one divorce case's files: a judgment, or a complaint, answer and court record."""
    documents = _read_case([Path(path) for path in paths])
    _check_one_judgment(documents)
    records = []
    for result in load_extractor(model, None, device).extract(documents):
        if isinstance(result, Failure):
            raise KnowledgeBaseError(f"{result.source}: {result.reason}")
        records.append(mask_record(result))
    return _analyse_records(records)


def _read_case(paths: Sequence[Path]) -> list[Document]:
    from extractor.records import detect_cause
    from loaders.readers import read_documents

    documents: dict[str, Document] = {}
    for outcome in read_documents(paths):
        if isinstance(outcome, Failure):
            raise KnowledgeBaseError(f"{outcome.source}: {outcome.reason}")
        if isinstance(outcome, Document | Record):
            document = Document(id=outcome.id, source=outcome.source, row=outcome.row, text=outcome.text)
            documents.setdefault(document.id, document)
        if len(documents) > MAXIMUM_DOCUMENT_COUNT:
            raise KnowledgeBaseError(
                f"{outcome.source}: more than {MAXIMUM_DOCUMENT_COUNT} documents. "
                "Name the files of one case, or run `kb ingest` and then `kb issues ID`."
            )
    ontology = load_ontology()
    causes = {document.id: detect_cause(document, ontology) for document in documents.values()}
    if CAUSE not in causes.values():
        names = ", ".join(map(str, paths))
        raise KnowledgeBaseError(f"{names}: no document of a divorce case. Use `kb extract` for other causes.")
    # An answer or a court record need not name its cause; any other document of another cause is a mistake.
    for document in documents.values():
        if causes[document.id] != CAUSE and find_party_sections(document.text) is None:
            raise KnowledgeBaseError(f"{document.source}: not a divorce case. Name the files of one case.")
    return [replace(document, metadata={"案由": ontology.causes[CAUSE].cues[0]}) for document in documents.values()]


def _check_one_judgment(documents: Sequence[Document | Record]) -> None:
    sources = [document.source for document in documents if find_party_sections(document.text) is None]
    if len(sources) > 1:
        raise KnowledgeBaseError(
            f"{sources[0]}, {sources[1]}: neither is a complaint, an answer or a court record. "
            "Name one judgment at a time, or give each pleading its title (民事起诉状, 民事答辩状)."
        )


def _analyse_records(records: Sequence[Record]) -> Dispute:
    # A position names its document by its source, which the rows of one file share.
    return analyse_dispute([replace(r, source=f"{r.source}:{r.row}") if r.row is not None else r for r in records])
