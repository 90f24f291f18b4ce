"""Whole runs: train a model directory, score one, and cross-validate."""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from extractor.model.config import load_model_ontology, read_header
from extractor.model.device import select_device
from extractor.records import detect_cause
from extractor.training.labels import LabelledDocument
from extractor.training.methods import import_trainer, load_predictor
from extractor.training.options import TrainingData, TrainingOptions
from extractor.training.scoring import Scorer
from ontology.errors import KnowledgeBaseError
from ontology.record import Document
from ontology.schema import Ontology
from ontology.trees import EventTrees

CARD_FILE = "card.json"
EVALUATION_BATCH_SIZE = 16
# Calls a prediction function on a prepared form of the texts, and returns trees with offsets in the given texts.
TextAdapter = Callable[[Callable[[Sequence[str]], list[EventTrees]], Sequence[str]], list[EventTrees]]


def collect_data(
    labelled: list[LabelledDocument], dev: Sequence[LabelledDocument], corpus: Iterable[Document], ontology: Ontology
) -> TrainingData:
    """The corpus documents that have no label, and whose cause has some, become the unlabelled ones."""
    known_texts, causes = {document.text for document in (*labelled, *dev)}, {d.cause for d in labelled}
    unlabelled = [
        LabelledDocument(id=document.id, text=document.text, cause=cause)
        for document in corpus
        if document.text not in known_texts and (cause := detect_cause(document, ontology) or "") in causes
    ]
    return TrainingData(labelled, unlabelled, ontology, dev)


def train_directory(data: TrainingData, options: TrainingOptions) -> dict[str, Any]:
    """Write a model directory with its ontology files and card; return the card."""
    train_model, directory = import_trainer(options.method), options.output_directory
    card: dict[str, Any] = {
        "options": {
            name: _describe_option(value) for name, value in asdict(options).items() if name != "output_directory"
        },
        "labelledDocuments": dict(Counter(document.cause for document in data.labelled)),
        "unlabelledDocuments": dict(Counter(document.cause for document in data.unlabelled)),
    }
    if options.encoder and (earlier_card := Path(options.encoder, CARD_FILE)).is_file():
        card["earlierRun"] = {
            key: value for key, value in json.loads(earlier_card.read_bytes()).items() if key != "dev"
        }
    _claim_work_directory(options.work_directory, json.dumps(card))
    for path in data.ontology.extra_paths:
        (directory / path.with_suffix(".ttl").name).write_bytes(path.read_bytes())
    train_model(data, options)
    scorers = score_model(directory, data.dev, options.device) if data.dev else {}
    card["dev"] = {cause: scorer.summarize() for cause, scorer in scorers.items()}
    (directory / CARD_FILE).write_text(json.dumps(card, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    shutil.rmtree(options.work_directory)
    return card


def score_model(
    directory: Path,
    documents: Sequence[LabelledDocument],
    device: str,
    scorers: dict[str, Scorer] | None = None,
    adapter: TextAdapter | None = None,
) -> dict[str, Scorer]:
    """Score the model's trees, from raw text, for each cause. The counts are added to `scorers` if it is given."""
    header, scorers = read_header(directory), defaultdict(Scorer) if scorers is None else scorers
    if unknown := {document.cause for document in documents} - set(header.causes):
        raise KnowledgeBaseError(f"{directory}: not trained for cause {min(unknown)}. Name another --model.")
    ontology = load_model_ontology(directory)
    predictor = load_predictor(directory, ontology, select_device(device))
    for start in range(0, len(documents), EVALUATION_BATCH_SIZE):
        batch = documents[start : start + EVALUATION_BATCH_SIZE]
        predict = partial(predictor.predict, causes=[document.cause for document in batch])
        texts = [document.text for document in batch]
        predictions = adapter(predict, texts) if adapter else predict(texts)
        for document, trees in zip(batch, predictions, strict=True):
            scorers[document.cause].add_document(document, trees)
    return scorers


def cross_validate(
    data: TrainingData, fold_count: int, options: TrainingOptions, adapter: TextAdapter | None = None
) -> dict[str, Scorer]:
    """Train on all folds but one and score that one, for each fold; return the pooled counts."""
    if not 2 <= fold_count <= len(data.labelled):
        raise KnowledgeBaseError(f"--folds {fold_count}: use 2 to {len(data.labelled)}, the number of documents.")
    scorers: dict[str, Scorer] = defaultdict(Scorer)
    for fold in range(fold_count):
        fold_options = replace(options, output_directory=options.output_directory / f"fold-{fold}")
        training = [document for index, document in enumerate(data.labelled) if index % fold_count != fold]
        train_directory(replace(data, labelled=training), fold_options)
        score_model(fold_options.output_directory, data.labelled[fold::fold_count], options.device, scorers, adapter)
    return scorers


def _describe_option(value: Any) -> Any:
    """Reduce paths to their names: a card is published with its model."""
    if isinstance(value, tuple):
        return [_describe_option(element) for element in value]
    is_path = isinstance(value, Path) or (isinstance(value, str) and Path(value).exists())
    return Path(value).name if is_path else value


def _claim_work_directory(directory: Path, description: str) -> None:
    """Refuse to resume from the checkpoints of a run with other data or options."""
    path = directory / "run.json"
    if any(directory.glob("*.pt")) and path.read_text(encoding="utf-8") != description:
        raise KnowledgeBaseError(
            f"{directory}: holds an unfinished run with other options. Repeat its command, or delete this directory."
        )
    directory.mkdir(parents=True, exist_ok=True)
    path.write_text(description, encoding="utf-8")
