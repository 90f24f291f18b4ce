"""`kb issues`."""

from typing import Annotated

import typer

from kb.disputes import analyse_files, analyse_stored_case
from kb.knowledge_base import open_knowledge_base
from kb.options import DEFAULT_DIRECTORY, DeviceOption, DirectoryOption, JsonOption, ModelOption, Neo4jOption
from kb.output import create_console, print_json

app = typer.Typer()


@app.command(epilog="Example: kb issues --file examples/divorce/complaint.txt examples/divorce/answer.txt")
def issues(
    references: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Ids or case numbers; with --file, the paths of one case.")
    ],
    are_files: Annotated[bool, typer.Option("--file", help="Read files instead of stored documents.")] = False,
    directory: DirectoryOption = DEFAULT_DIRECTORY,
    neo4j: Neo4jOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Show what each side of a divorce case says, what the court found, and the legal tests that follow."""
    if are_files:
        dispute = analyse_files(references, model=model, device=device)
    else:
        with open_knowledge_base(directory, neo4j or "") as knowledge_base:
            dispute = analyse_stored_case(knowledge_base, *references)
    if as_json:
        print_json(dispute)
    else:
        from kb.dispute_tables import render_dispute

        create_console().print(render_dispute(dispute))
