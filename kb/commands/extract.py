"""`kb extract`."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

import kb
from kb import options
from kb.extraction import extract_paths
from kb.output import print_message
from kb.record_formats import FormatOption, RecordFormat, write_records
from ontology.record import Failure, Record

app = typer.Typer()


@app.command(epilog="Example: kb extract --text '2021年3月2日，被告人张某盗走李某的手机一部。'")
def extract_judgments(
    paths: options.PathsArgument = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Extract this text instead.")] = None,
    record_format: FormatOption = RecordFormat.TREE,
    output_path: options.OutOption = None,
    text_column: options.TextColumnOption = None,
    id_column: options.IdColumnOption = None,
    model: options.ModelOption = None,
    parser: options.ParserOption = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Print the records of judgments without storing them. Only --format jsonl leaves personal numbers unmasked."""
    if bool(paths) == (text is not None):
        raise typer.BadParameter("give either files or --text.")
    failure_count = 0

    def report_failures(results: Iterable[Record | Failure]) -> Iterator[Record]:
        nonlocal failure_count
        for result in results:
            if isinstance(result, Failure):
                failure_count += 1
                print_message(f"{result.source}: {result.reason}")
            else:
                yield result

    records: Iterable[Record]
    if text is not None:
        records = [kb.extract(text, model=model, parser=parser, device=device)]
    else:
        records = report_failures(
            extract_paths(
                paths or [], text_column=text_column, id_column=id_column, model=model, parser=parser, device=device
            )
        )
    write_records(records, record_format, output_path)
    raise typer.Exit(1 if failure_count else 0)
