"""What a training run is given. Importing this module imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from extractor.training.labels import LabelledDocument
from ontology.schema import Ontology


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """The options of `kb train`, which docs/training.md describes."""

    output_directory: Path
    method: str = "pajhee"
    encoder: str | None = None
    embeddings: str | None = None
    epochs: float = 10
    minutes: float | None = None
    batch_characters: int = 4000
    learning_rate: float = 5e-4
    encoder_learning_rate: float | None = None
    seed: int = 0
    device: str = "auto"
    workers: int = 0
    hierarchy: bool = True
    pedal_attention: bool = True
    augment: bool = True
    treebank: Path | None = None
    word_vectors: Path | None = None
    teachers: tuple[Path, ...] = ()
    silver: tuple[Path, ...] = ()
    adapt_steps: int = 0
    distil_steps: int = 0

    @property
    def work_directory(self) -> Path:
        """Holds the checkpoints from which an interrupted run resumes."""
        return self.output_directory / "work"


@dataclass(frozen=True)
class TrainingData:
    """`unlabelled` documents have a text and a cause, and no trees. `dev` documents are in neither list."""

    labelled: list[LabelledDocument]
    unlabelled: list[LabelledDocument]
    ontology: Ontology
    dev: Sequence[LabelledDocument] = ()

    @property
    def causes(self) -> tuple[str, ...]:
        return tuple(sorted({document.cause for document in self.labelled}))
