"""`kb remove`."""

from typing import Annotated

import typer

import kb
from kb import options
from kb.output import print_text

app = typer.Typer()


@app.command(epilog="Example: kb remove '（2021）某0101刑初12号'")
def remove_judgments(
    references: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids or case numbers.")],
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
) -> None:
    """Remove judgments from the record store and the graph. If one is unknown, nothing is removed."""
    with kb.open(directory, neo4j) as knowledge_base:
        print_text(f"{len(knowledge_base.remove(*references)):,} removed")
