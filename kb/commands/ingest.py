"""`kb ingest`."""

from pathlib import Path
from typing import Annotated

import typer

import kb
from kb import options
from kb.output import print_json, print_message, print_text
from kb.progress import show_progress

app = typer.Typer()


@app.command(epilog="Example: kb ingest corpus/ --manifest manifest.csv")
def ingest_judgments(
    paths: options.PathsArgument = None,
    manifest: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each input's outcome here, as JSON Lines or .csv.")
    ] = None,
    reextract: Annotated[
        bool, typer.Option("--reextract", help="Extract again the stored records that another model made.")
    ] = False,
    text_column: options.TextColumnOption = None,
    id_column: options.IdColumnOption = None,
    model: options.ModelOption = None,
    parser: options.ParserOption = None,
    device: options.DeviceOption = "auto",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Extract on the Ray cluster at HOST:PORT, or `local`.")
    ] = None,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Extract judgments and add them to the knowledge base. Running it again adds only what is new or changed."""
    if not paths and not reextract:
        raise typer.BadParameter("give at least one file or directory, or --reextract.")
    with kb.open(directory, neo4j) as knowledge_base, show_progress() as update_progress:
        report = knowledge_base.ingest(
            paths or [],
            text_column=text_column,
            id_column=id_column,
            manifest=manifest,
            reextract=reextract,
            model=model,
            parser=parser,
            device=device,
            ray=ray,
            on_progress=lambda progress: update_progress(
                f"{progress.input_count:,} done, {progress.stage}", progress.consumed_bytes, progress.total_bytes
            ),
        )
    for failure in report.failed:
        print_message(f"{failure.source}: {failure.reason}")
    if report.outdated:
        print_message(f"{report.outdated:,} records come from another model; `kb ingest --reextract` updates them.")
    if as_json:
        print_json(report)
    else:
        print_text(
            f"{report.added:,} added, {report.updated:,} updated, {report.unchanged:,} unchanged, "
            f"{report.skipped:,} skipped, {len(report.failed):,} failed"
        )
    raise typer.Exit(1 if report.failed else 0)
