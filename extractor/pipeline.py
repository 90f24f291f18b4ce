"""Document to record: cause, sections and trees, then values, parties, issues and features."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from threadpoolctl import ThreadpoolController

from extractor.divorce import CAUSE as DIVORCE
from extractor.divorce import complete_record, find_party_sections
from extractor.divorce.pleadings import predict_statements
from extractor.features import compute_features
from extractor.model.config import SHIPPED_MODEL, load_model_ontology, read_header
from extractor.processes import iter_chunks, map_in_processes
from extractor.records import build_record, detect_cause
from extractor.training.methods import Predictor, load_predictor
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record
from ontology.trees import EventTrees

if TYPE_CHECKING:
    from extractor.model.attention import Attention

FEATURES_DIRECTORY = Path(__file__).parent / "features"
CPU_CHUNK_SIZE = 4
GPU_CHUNK_SIZE = 32
# Fewer documents take less time than worker processes need to start.
MINIMUM_PARALLEL_DOCUMENTS = 60
# Each process holds the model and its activations in the GPU's memory.
MAXIMUM_GPU_PROCESSES = 3


def read_model_version(model_directory: Path | None = None) -> str:
    """Return the version that `Extractor(model_directory)` writes into its records. Imports no torch."""
    return _hash_versions("".join(read_header(directory).version for directory in _list_directories(model_directory)))


@cache
def _hash_versions(versions: str) -> str:
    """Hash `versions` with the packaged retrieval weights, which are too large to read for each `kb.extract`."""
    weights = [path.read_bytes() for path in sorted(FEATURES_DIRECTORY.glob("*.safetensors"))]
    return hashlib.sha256(b"".join([versions.encode(), *weights])).hexdigest()[:12]


def _list_directories(model_directory: Path | None) -> list[Path]:
    return [SHIPPED_MODEL] if model_directory is None else [SHIPPED_MODEL, Path(model_directory)]


class Extractor:
    """The model in `model_directory` reads the causes that it was trained for, and the shipped model the others.

    The models load at first use. A long stream of documents is shared among `process_count` processes;
    None takes KB_PROCESSES, or else one for each core.
    """

    def __init__(
        self,
        model_directory: Path | None = None,
        parser: str | None = None,
        device: str = "auto",
        process_count: int | None = 1,
    ) -> None:
        self.model_version = read_model_version(model_directory)
        self.ontology = load_model_ontology(model_directory)
        self._model_directory, self._parser, self._device = model_directory, parser, device
        self._process_count = process_count

    @cached_property
    def _predictors(self) -> dict[str | None, Predictor]:
        from extractor.model.device import select_device
        from extractor.model.predictor import PajheePredictor

        device, predictors = select_device(self._device), dict[str | None, Predictor]()
        for directory in _list_directories(self._model_directory):
            header = read_header(directory)
            predictor = load_predictor(directory, self.ontology, device)
            if self._parser and isinstance(predictor, PajheePredictor):
                from extractor.model.ltp_checkpoint import LtpParser

                predictor.models[0].parse_segments = LtpParser(self._parser, device)
            predictors.setdefault(None, predictor)
            predictors.update(dict.fromkeys(header.causes, predictor))
        return predictors

    def extract(self, documents: Iterable[Document]) -> Iterator[Record | Failure]:
        """Yield one result for each document, in order."""
        remaining = iter(documents)
        first_documents = list(islice(remaining, MINIMUM_PARALLEL_DOCUMENTS))
        if not first_documents:
            return
        from extractor.model.device import select_device

        has_gpu = select_device(self._device).type == "cuda"
        chunks = iter_chunks(chain(first_documents, remaining), GPU_CHUNK_SIZE if has_gpu else CPU_CHUNK_SIZE)
        process_count = self._process_count or _count_processes(has_gpu)
        if process_count == 1 or len(first_documents) < MINIMUM_PARALLEL_DOCUMENTS:
            results: Iterator[list[Record | Failure]] = map(self._extract_batch, chunks)
        else:
            extract_chunk = partial(_extract_in_worker, self._model_directory, self._parser, self._device)
            results = map_in_processes(extract_chunk, chunks, process_count)
        yield from chain.from_iterable(results)

    def compute_attention(self, text: str, cause: str | None = None) -> "Attention":
        """Return the attention weights for a sentence or a short passage. `cause` defaults to the detected one."""
        from extractor.model.attention import compute_attention
        from extractor.model.predictor import PajheePredictor

        cause = cause or detect_cause(Document(id="", source="", text=text), self.ontology)
        predictor = self._predictors.get(cause)
        if cause is None or not isinstance(predictor, PajheePredictor):
            raise KnowledgeBaseError(
                "text: no PAJHEE model reads its cause of action. Give a criminal or divorce text."
            )
        return compute_attention(predictor.models[0], text, cause)

    def _extract_batch(self, documents: Sequence[Document]) -> list[Record | Failure]:
        predictors = self._predictors
        try:
            causes = [detect_cause(document, self.ontology) for document in documents]
            causes = [cause if cause in predictors else None for cause in causes]
            return list(map(self._complete_record, documents, causes, self._predict_trees(documents, causes)))
        except Exception as error:  # One document must not end a run over millions.
            if len(documents) > 1:
                return [result for document in documents for result in self._extract_batch([document])]
            reason = f"extraction failed ({type(error).__name__}: {error}). Report this as a bug, with the document."
            return [Failure(documents[0].source, reason)]

    def _predict_trees(self, documents: Sequence[Document], causes: Sequence[str | None]) -> list[EventTrees]:
        trees = {
            index: predict_statements(self._predictors[DIVORCE], document.text, sections, DIVORCE)
            for index, document in enumerate(documents)
            if causes[index] == DIVORCE and (sections := find_party_sections(document.text))
        }
        for predictor in {self._predictors[cause] for cause in causes}:
            indices = [i for i, cause in enumerate(causes) if self._predictors[cause] is predictor and i not in trees]
            predictions = predictor.predict([documents[i].text for i in indices], [causes[i] for i in indices])
            trees.update(zip(indices, predictions, strict=True))
        return [trees[index] for index in range(len(documents))]

    def _complete_record(self, document: Document, cause: str | None, trees: EventTrees) -> Record:
        record = complete_record(build_record(document, cause, trees, self.model_version, self.ontology))
        # After a product, numpy's idle BLAS threads would spin on the cores that torch needs for the next document.
        with _get_thread_pools().limit(limits=1, user_api="blas"):
            return replace(record, features=compute_features(record, self.ontology))


@cache
def _get_thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _count_processes(has_gpu: bool) -> int:
    from loky import cpu_count

    value = os.environ.get("KB_PROCESSES") or str(min(cpu_count(), MAXIMUM_GPU_PROCESSES) if has_gpu else cpu_count())
    if not value.isdecimal() or int(value) < 1:
        raise KnowledgeBaseError(f"KB_PROCESSES: {value!r} is not a number of processes. Set it to 1 or more.")
    return int(value)


_load_worker_extractor = cache(Extractor)


def _extract_in_worker(
    model_directory: Path | None, parser: str | None, device: str, documents: list[Document]
) -> list[Record | Failure]:
    return list(_load_worker_extractor(model_directory, parser, device).extract(documents))
