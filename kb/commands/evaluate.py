"""`kb evaluate`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from extractor.model.config import SHIPPED_MODEL, load_model_ontology
from extractor.training.options import TrainingOptions
from kb.commands.train import (
    CorpusOption,
    EncoderOption,
    EpochsOption,
    HierarchyOption,
    LabelsArgument,
    MethodOption,
    MinutesOption,
    PedalOption,
    SeedOption,
)
from kb.options import DeviceOption, JsonOption, ModelOption, OntologyOption
from kb.output import print_json, print_table, print_text
from kb.training import read_corpus, read_labelled, show_training_progress
from loaders.readers.alignment import predict_from_cleaned_text
from ontology.schema import load_ontology

app = typer.Typer()


@app.command(epilog="Example: kb evaluate dev.jsonl --corpus judgments.jsonl")
def evaluate(
    labels: LabelsArgument,
    corpus: CorpusOption = None,
    model: ModelOption = None,
    diff: Annotated[bool, Option("--diff", help="List each missed and extra trigger and edge.")] = False,
    folds: Annotated[
        int | None, Option(min=2, help="Cross-validate: train a model for each fold, with the options below.")
    ] = None,
    ontology_paths: OntologyOption = None,
    method: MethodOption = TrainingOptions.method,
    encoder: EncoderOption = None,
    epochs: EpochsOption = TrainingOptions.epochs,
    minutes: MinutesOption = None,
    hierarchy: HierarchyOption = True,
    pedal_attention: PedalOption = True,
    seed: SeedOption = TrainingOptions.seed,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Score a model's trees, from raw text, against labels: identification and classification, by type and role."""
    if folds is None and not (hierarchy and pedal_attention):
        raise typer.BadParameter("an ablation is a model trained with the switch: add --folds, or use `kb train`")
    directory = model or SHIPPED_MODEL
    ontology = load_ontology(*ontology_paths) if ontology_paths else load_model_ontology(directory)
    labelled = read_labelled(labels, read_corpus(corpus or ()), ontology)
    from extractor.training.runs import collect_data, cross_validate, score_model

    if folds is None:
        scorers = score_model(directory, labelled, device, adapter=predict_from_cleaned_text)
    else:
        show_training_progress()
        with tempfile.TemporaryDirectory() as temporary_directory:
            options = TrainingOptions(
                output_directory=Path(temporary_directory),
                method=method,
                encoder=encoder,
                epochs=epochs,
                minutes=minutes,
                seed=seed,
                device=device,
                hierarchy=hierarchy,
                pedal_attention=pedal_attention,
            )
            scorers = cross_validate(
                collect_data(labelled, (), (), ontology), folds, options, predict_from_cleaned_text
            )
    summaries = {cause: scorer.summarize() for cause, scorer in scorers.items()}
    if as_json:
        print_json(summaries)
        return
    for cause, tables in summaries.items():
        for name, rows in tables.items():
            cells = [(row_name, *row.values()) for row_name, row in rows.items()]
            print_table(("", "precision", "recall", "F1", "labelled"), cells, f"{cause}: {name}")
            print_text()
        for error in scorers[cause].errors if diff else ():
            print_text(error)
