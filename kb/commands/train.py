"""`kb train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from extractor.training.options import TrainingOptions
from kb.options import DeviceOption, OntologyOption
from kb.output import print_message
from kb.training import read_corpus, read_labelled, show_training_progress
from ontology.schema import load_ontology

app = typer.Typer()

LabelsArgument = Annotated[list[Path], typer.Argument(help="JSON Lines label files or brat directories.")]
CorpusOption = Annotated[
    list[Path] | None, Option("--corpus", help="Judgments: the texts of offset-only labels, and unlabelled text.")
]
MethodOption = Annotated[str, Option("--method", help="pajhee, or two-step (Li et al.).")]
EncoderOption = Annotated[
    str | None,
    Option(
        "--encoder",
        help="Start from a transformers model, a `kb train` directory, or a new encoder of a size such as 6x256. "
        "Default: the shipped model.",
    ),
]
EpochsOption = Annotated[float, Option("--epochs", min=0, help="Passes over the labels.")]
MinutesOption = Annotated[float | None, Option("--minutes", min=0, help="Shorten each stage to this time.")]
SeedOption = Annotated[int, Option("--seed", help="The random seed.")]
HierarchyOption = Annotated[bool, Option("--hierarchy/--no-hierarchy", help="Use hierarchical event features.")]
PedalOption = Annotated[bool, Option("--pedal-attention/--no-pedal-attention", help="Use pedal attention.")]


@app.command(epilog="Example: kb train examples/lending/train --ontology examples/lending/lending.ttl --out model")
def train(
    labels: LabelsArgument,
    output_directory: Annotated[Path, Option("--out", metavar="DIR", help="The model directory to write.")],
    corpus: CorpusOption = None,
    dev: Annotated[list[Path] | None, Option(help="Labels to calibrate and score on; never trained on.")] = None,
    ontology_paths: OntologyOption = None,
    method: MethodOption = TrainingOptions.method,
    encoder: EncoderOption = None,
    embeddings: Annotated[
        str | None, Option(help="A transformers model whose projected embeddings start a new encoder.")
    ] = None,
    epochs: EpochsOption = TrainingOptions.epochs,
    minutes: MinutesOption = None,
    batch_characters: Annotated[int, Option(min=1, help="Characters in one step.")] = TrainingOptions.batch_characters,
    learning_rate: Annotated[float, Option(min=0, help="The peak rate.")] = TrainingOptions.learning_rate,
    encoder_learning_rate: Annotated[float | None, Option(min=0, help="The encoder's peak rate.")] = None,
    treebank: Annotated[Path | None, Option(help="CoNLL-U trees in LTP's scheme, to train the parser.")] = None,
    word_vectors: Annotated[Path | None, Option(help="A dictionary of word vectors to add to the model.")] = None,
    teacher: Annotated[list[Path] | None, Option(help="A model that labels the unlabelled text; repeatable.")] = None,
    silver: Annotated[list[Path] | None, Option(help="Silver labels that an earlier --teacher run wrote.")] = None,
    adapt_steps: Annotated[int, Option(min=0, help="Masked-language-model steps for a pretrained encoder.")] = 0,
    distil_steps: Annotated[int, Option(min=0, help="Steps that fit the encoder to the first teacher's.")] = 0,
    augment: Annotated[bool, Option(help="Swap names and spans, and train on excerpts too.")] = True,
    hierarchy: HierarchyOption = True,
    pedal_attention: PedalOption = True,
    seed: SeedOption = TrainingOptions.seed,
    workers: Annotated[int, Option(min=0, help="Processes that train on a CPU, or feed a GPU.")] = 0,
    device: DeviceOption = "auto",
) -> None:
    """Train a model from labels. Repeating an interrupted command resumes it."""
    if distil_steps and not teacher:
        raise typer.BadParameter("needs --teacher", param_hint="--distil-steps")
    ontology, documents = load_ontology(*ontology_paths or ()), read_corpus(corpus or ())
    labelled, dev_labelled = (read_labelled(paths or (), documents, ontology) for paths in (labels, dev))
    options = TrainingOptions(
        output_directory=output_directory,
        method=method,
        encoder=encoder,
        embeddings=embeddings,
        epochs=epochs,
        minutes=minutes,
        batch_characters=batch_characters,
        learning_rate=learning_rate,
        encoder_learning_rate=encoder_learning_rate,
        seed=seed,
        device=device,
        workers=workers,
        hierarchy=hierarchy,
        pedal_attention=pedal_attention,
        augment=augment,
        treebank=treebank,
        word_vectors=word_vectors,
        teachers=tuple(teacher or ()),
        silver=tuple(silver or ()),
        adapt_steps=adapt_steps,
        distil_steps=distil_steps,
    )
    from extractor.training.runs import collect_data, train_directory

    show_training_progress()
    card = train_directory(collect_data(labelled, dev_labelled, documents, ontology), options)
    for cause, tables in card["dev"].items():
        rows = tables.get("sentence level", {})
        scores = ", ".join(f"{name} {row['f1']}" for name, row in rows.items() if name.endswith("classification"))
        print_message(f"{cause} dev F1: {scores}")
    print_message(f"Wrote {output_directory}. Use it with --model {output_directory}.")
