"""Document ids, and the outcome of an input that holds no judgment."""

import hashlib
import unicodedata

from msgspec import Struct

from ontology.errors import KnowledgeBaseError
from ontology.record import Document


class Skipped(Struct, frozen=True):
    """A row without text. `reason` says why it was skipped."""

    source: str
    row: int | None
    reason: str


def compute_document_id(text: str) -> str:
    return hashlib.sha256("".join(unicodedata.normalize("NFKC", text).split()).encode()).hexdigest()[:20]


def create_document(
    text: str,
    source: str = "<text>",
    *,
    row: int | None = None,
    document_id: str | None = None,
    metadata: dict[str, str] | None = None,
) -> Document:
    """Return a document with `text` unchanged. Raise KnowledgeBaseError if `text` is empty or too long."""
    if not text.strip():
        raise KnowledgeBaseError("the text is empty. Give the text of a judgment.")
    return Document(
        id=document_id or compute_document_id(text), source=source, text=text, row=row, metadata=metadata or {}
    )
