"""Reads the files that `kb train` and `kb evaluate` name."""

import logging
from collections.abc import Sequence
from pathlib import Path

from extractor.training.labels import LabelledDocument, read_labels
from loaders.readers import read_documents
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure
from ontology.schema import Ontology


def read_corpus(paths: Sequence[Path]) -> list[Document]:
    documents = []
    for result in read_documents(paths):
        if isinstance(result, Failure):
            raise KnowledgeBaseError(f"{result.source}: {result.reason}")
        if isinstance(result, Document):
            documents.append(result)
    return documents


def read_labelled(paths: Sequence[Path], corpus: Sequence[Document], ontology: Ontology) -> list[LabelledDocument]:
    return read_labels(paths, {document.id: document.text for document in corpus}, ontology)


def show_training_progress() -> None:
    """Print the training loop's log on standard error."""
    logger = logging.getLogger("extractor.training")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
