"""Document to record: cause, sections and trees, then values, parties, issues and features."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from extractor.divorce import complete_record
from extractor.features import compute_features
from extractor.model.config import SHIPPED_MODEL, list_ontology_files, read_header
from extractor.records import build_record, detect_cause
from extractor.training.methods import Predictor, import_method
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record
from ontology.schema import load_ontology
from ontology.trees import EventTrees

if TYPE_CHECKING:
    from extractor.model.attention import Attention

GPU_BATCH_SIZE = 64


def read_model_version(model_directory: Path | None = None) -> str:
    """Return the version that `Extractor(model_directory)` writes into its records. Imports no torch."""
    versions = [read_header(directory).version for directory in _list_directories(model_directory)]
    return versions[0] if len(versions) == 1 else hashlib.sha256("".join(versions).encode()).hexdigest()[:12]


def _list_directories(model_directory: Path | None) -> list[Path]:
    return [SHIPPED_MODEL] if model_directory is None else [SHIPPED_MODEL, Path(model_directory)]


class Extractor:
    """The model in `model_directory` reads the causes that it was trained for, and the shipped model the others."""

    def __init__(self, model_directory: Path | None = None, parser: str | None = None, device: str = "auto") -> None:
        self.model_version = read_model_version(model_directory)
        directories = _list_directories(model_directory)
        self.ontology = load_ontology(*list_ontology_files(directories[-1]))

        from extractor.model.device import select_device
        from extractor.model.predictor import PajheePredictor

        selected_device = select_device(device)
        self._batch_size = 1 if selected_device.type == "cpu" else GPU_BATCH_SIZE
        self._predictors: dict[str | None, Predictor] = {}
        for directory in directories:
            header = read_header(directory)
            predictor = import_method(header.method).load_predictor(directory, self.ontology, selected_device)
            if parser and isinstance(predictor, PajheePredictor):
                from extractor.model.ltp_checkpoint import LtpParser

                predictor.models[0].parse_segments = LtpParser(parser, selected_device)
            self._predictors.setdefault(None, predictor)
            self._predictors.update(dict.fromkeys(header.causes, predictor))

    def extract(self, documents: Iterable[Document]) -> Iterator[Record | Failure]:
        """Yield one result for each document, in order."""
        remaining = iter(documents)
        while batch := list(islice(remaining, self._batch_size)):
            yield from self._extract_batch(batch)

    def compute_attention(self, text: str, cause: str | None = None) -> "Attention":
        """Return the attention weights for a sentence or a short passage. `cause` defaults to the detected one."""
        from extractor.model.attention import compute_attention
        from extractor.model.predictor import PajheePredictor

        cause = cause or detect_cause(Document(id="", source="", text=text), self.ontology)
        predictor = self._predictors.get(cause)
        if cause is None or not isinstance(predictor, PajheePredictor):
            raise KnowledgeBaseError("text: no PAJHEE model reads its cause of action. Give a criminal or divorce text.")
        return compute_attention(predictor.models[0], text, cause)

    def _extract_batch(self, documents: Sequence[Document]) -> list[Record | Failure]:
        try:
            causes = [detect_cause(document, self.ontology) for document in documents]
            causes = [cause if cause in self._predictors else None for cause in causes]
            return list(map(self._complete_record, documents, causes, self._predict_trees(documents, causes)))
        except Exception as error:  # One document must not end a run over millions.
            if len(documents) > 1:
                return [result for document in documents for result in self._extract_batch([document])]
            reason = f"extraction failed ({type(error).__name__}: {error}). Report this as a bug, with the document."
            return [Failure(documents[0].source, reason)]

    def _predict_trees(self, documents: Sequence[Document], causes: Sequence[str | None]) -> list[EventTrees]:
        trees: dict[int, EventTrees] = {}
        for predictor in {self._predictors[cause] for cause in causes}:
            indices = [index for index, cause in enumerate(causes) if self._predictors[cause] is predictor]
            predictions = predictor.predict([documents[i].text for i in indices], [causes[i] for i in indices])
            trees.update(zip(indices, predictions, strict=True))
        return [trees[index] for index in range(len(documents))]

    def _complete_record(self, document: Document, cause: str | None, trees: EventTrees) -> Record:
        record = complete_record(build_record(document, cause, trees, self.model_version, self.ontology))
        return replace(record, features=compute_features(record, self.ontology))
