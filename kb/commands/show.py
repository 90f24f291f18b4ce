"""`kb show`."""

from typing import Annotated

import typer

import kb
from kb import options
from kb.record_formats import FormatOption, RecordFormat, write_records

app = typer.Typer()


@app.command(epilog="Example: kb show '（2021）某0101刑初112号'")
def show_judgment(
    reference: Annotated[str, typer.Argument(metavar="ID", help="An id or a case number.")],
    record_format: FormatOption = RecordFormat.TREE,
    output_path: options.OutOption = None,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
) -> None:
    """Print one stored judgment, with its identity card, phone and bank numbers masked."""
    with kb.open(directory, neo4j) as knowledge_base:
        judgment = knowledge_base.get_judgment(reference)
    write_records([judgment.record], record_format, output_path, judgment.finality)
