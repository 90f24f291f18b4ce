"""Silver labels: what an ensemble of teachers predicts for unlabelled and recombined texts."""

import logging
from functools import cache, partial
from pathlib import Path
from random import Random

import msgspec

from extractor.model.device import select_device
from extractor.model.predictor import PajheePredictor
from extractor.model.storage import load_pajhee
from extractor.processes import iter_chunks, map_in_processes
from extractor.training.augmentation import Augmenter
from extractor.training.examples import flatten_document
from extractor.training.labels import LabelledDocument, attach_trees
from extractor.training.options import TrainingData, TrainingOptions
from ontology.schema import load_ontology

SILVER_FILE = "silver.jsonl"
CHUNK_SIZE = 32
# Recombined texts bring each cause up to this many silver documents for each gold one.
SILVER_PER_GOLD = 10
logger = logging.getLogger(__name__)


def write_silver_labels(data: TrainingData, augmenter: Augmenter, options: TrainingOptions) -> Path:
    """Label the texts with `options.teachers`, continuing an interrupted run; return the label file's path."""
    documents = [*data.unlabelled]
    for cause in data.causes:
        examples = [flatten_document(document) for document in data.labelled if document.cause == cause]
        for number in range(SILVER_PER_GOLD * len(examples) - sum(d.cause == cause for d in data.unlabelled)):
            text = augmenter.recombine_text(examples, Random(number))
            documents.append(LabelledDocument(id=f"recombined-{cause}-{number}", text=text, cause=cause))
    path = options.output_directory / SILVER_FILE
    with path.open("a+b") as file:
        file.seek(0)
        written = file.read()
        file.truncate(written.rfind(b"\n") + 1)
        written_count = written.count(b"\n")
        chunks = iter_chunks(documents[written_count:], CHUNK_SIZE)
        label_chunk = partial(_label_documents, options.teachers, data.ontology.extra_paths, options.device)
        results = (
            map_in_processes(label_chunk, chunks, options.workers) if options.workers else map(label_chunk, chunks)
        )
        for number, lines in enumerate(results):
            file.write(lines)
            if number % 50 == 0:
                logger.info("silver labels: %d of %d documents", written_count + number * CHUNK_SIZE, len(documents))
    return path


def _label_documents(
    teachers: tuple[Path, ...], ontology_paths: tuple[Path, ...], device: str, documents: list[LabelledDocument]
) -> bytes:
    predictor = _load_teachers(teachers, ontology_paths, device)
    trees = predictor.predict([document.text for document in documents], [document.cause for document in documents])
    labelled = [attach_trees(d.id, d.text, d.cause, t) for d, t in zip(documents, trees, strict=True)]
    return msgspec.json.Encoder().encode_lines(labelled)


@cache
def _load_teachers(teachers: tuple[Path, ...], ontology_paths: tuple[Path, ...], device: str) -> PajheePredictor:
    ontology = load_ontology(*ontology_paths)
    return PajheePredictor(*(load_pajhee(teacher, ontology, select_device(device)) for teacher in teachers))
