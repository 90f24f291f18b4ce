"""Extraction without storage, and the loading of the model."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record

if TYPE_CHECKING:
    from ontology.schema import Ontology

PathLike = str | os.PathLike[str]


class RecordExtractor(Protocol):
    """What an ingest needs of `extractor.pipeline.Extractor`."""

    @property
    def model_version(self) -> str: ...

    @property
    def ontology(self) -> "Ontology": ...

    def extract(self, documents: Iterable[Document]) -> Iterator[Record | Failure]: ...


def load_extractor(model: PathLike | None = None, parser: str | None = None, device: str = "auto") -> RecordExtractor:
    """Return the extractor for the model directory `model` (default: the shipped model). It is loaded once."""
    model_directory = None if model is None else Path(model).absolute()
    return _load_cached_extractor(model_directory, parser, device, read_model_version(model_directory))


@lru_cache(maxsize=2)
def _load_cached_extractor(
    model_directory: Path | None, parser: str | None, device: str, model_version: str
) -> RecordExtractor:
    from extractor.pipeline import Extractor
    from loaders.readers.alignment import extract_from_cleaned_text

    class CleaningExtractor(Extractor):
        def extract(self, documents: Iterable[Document]) -> Iterator[Record | Failure]:
            return extract_from_cleaned_text(super().extract, documents)

    return CleaningExtractor(model_directory, parser, device, process_count=None)


def read_model_version(model: PathLike | None = None) -> str:
    """Return the version of the model directory `model` without loading it."""
    from extractor import pipeline

    return pipeline.read_model_version(None if model is None else Path(model))


def extract_text(
    text: str, *, model: PathLike | None = None, parser: str | None = None, device: str = "auto"
) -> Record:
    """Return the record of one judgment's `text`, unmasked. Offsets refer to `text` as it is given."""
    from loaders.readers import create_document

    document = create_document(text)
    [result] = load_extractor(model, parser, device).extract([document])
    if isinstance(result, Failure):
        raise KnowledgeBaseError(result.reason)
    return result


def extract_paths(
    paths: Iterable[PathLike],
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    model: PathLike | None = None,
    parser: str | None = None,
    device: str = "auto",
) -> Iterator[Record | Failure]:
    """Yield the unmasked record of each judgment under `paths`, in order. The model loads at the first document."""
    from loaders.readers import Skipped, read_documents

    inputs = read_documents(paths, text_column=text_column, id_column=id_column)
    for input_type, items in groupby((item for item in inputs if not isinstance(item, Skipped)), key=type):
        if input_type is Document:
            yield from load_extractor(model, parser, device).extract(cast(Iterator[Document], items))
        else:
            yield from cast(Iterator[Record | Failure], items)
