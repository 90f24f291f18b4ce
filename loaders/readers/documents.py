"""Make documents from text: validation, cleaning and ids."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec import Struct

from loaders.readers.cleaning import clean_text
from loaders.readers.columns import add_header_fields
from loaders.readers.limits import MAX_DOCUMENT_CHARACTERS, create_length_error
from loaders.readers.patterns import CHINESE_CHARACTER, remove_whitespace
from loaders.readers.splitting import split_judgments
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record

# Decoding maps each invalid byte to a surrogate, so that it fails one row instead of the whole file.
_SURROGATE = re.compile("[\ud800-\udfff]")
_QUOTATION_MARK = re.compile("['‘’“”]")
_ID_LENGTH = 20


class Skipped(Struct, frozen=True):
    """An input that holds no judgment and is not an error, such as a row without text."""

    source: str
    row: int | None
    reason: str


Outcome = Document | Record | Skipped | Failure


def compute_document_id(cleaned_text: str) -> str:
    """Hash `cleaned_text` without its whitespace, and with character widths and quotation marks unified."""
    normalised_text = _QUOTATION_MARK.sub('"', remove_whitespace(unicodedata.normalize("NFKC", cleaned_text)))
    return hashlib.sha256(normalised_text.encode()).hexdigest()[:_ID_LENGTH]


def create_document(
    text: str,
    source: str = "<text>",
    *,
    row: int | None = None,
    document_id: str | None = None,
    metadata: dict[str, str] | None = None,
    clean: bool = False,
) -> Document:
    """Return a document, with `text` unchanged unless `clean` is set. The default id does not depend on `clean`.

    Raises KnowledgeBaseError if `text` is empty, too long or not valid Unicode.
    """
    metadata = metadata or {}
    if any(_SURROGATE.search(value) for value in (text, document_id or "", *metadata, *metadata.values())):
        raise KnowledgeBaseError("the text has bytes that are invalid in its encoding. Save it again as UTF-8.")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise create_length_error("the text", MAX_DOCUMENT_CHARACTERS)
    if clean:
        text, banner_fields = clean_text(text)
        metadata = banner_fields | metadata
    if not text.strip():
        raise KnowledgeBaseError("the text is empty. Give the text of a judgment.")
    document_id = document_id or compute_document_id(text if clean else clean_text(text)[0] or text)
    return Document(id=document_id, source=source, text=text, row=row, metadata=add_header_fields(metadata))


def create_failure(source: str, row: int | None, reason: object) -> Failure:
    line = " ".join(str(reason).split())
    return Failure(source, line if row is None else f"row {row}: {line}")


def create_password_error() -> KnowledgeBaseError:
    return KnowledgeBaseError("the file is locked with a password. Save it without one first.")


def read_judgments(chunks: Iterable[str], source: str) -> Iterator[Document | Failure]:
    """Yield the judgments in the running text `chunks`. They have row numbers only if there are several."""
    texts = split_judgments(chunks)
    first_texts = list(islice(texts, 2))
    for number, text in enumerate(chain(first_texts, texts), 1):
        row = number if len(first_texts) > 1 else None
        try:
            document = create_document(text, source, row=row, clean=True)
            if not CHINESE_CHARACTER.search(document.text):
                raise KnowledgeBaseError("the file has no Chinese text. Check that it is a judgment.")
        except KnowledgeBaseError as error:
            yield create_failure(source, row, error)
        else:
            yield document
