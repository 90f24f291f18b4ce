"""Options that several commands share. Use them as annotations:

def show(directory: DirectoryOption = DEFAULT_DIRECTORY, neo4j: Neo4jOption = None, as_json: JsonOption = False)
"""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DIRECTORY = Path("cases.kb")

# An unreadable file is one failed input, not a usage error.
PathsArgument = Annotated[
    list[Path] | None, typer.Argument(metavar="PATH...", readable=False, help="Files, directories and archives.")
]
DirectoryOption = Annotated[
    Path, typer.Option("--kb", envvar="KB_DIR", metavar="DIR", help="The knowledge base's directory.")
]
Neo4jOption = Annotated[
    str | None,
    typer.Option(
        "--neo4j",
        envvar="NEO4J_URI",
        metavar="URI",
        help="Use the graph in this Neo4j server. Reads NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
OutOption = Annotated[
    Path | None, typer.Option("--out", metavar="PATH", help="Write to PATH instead of standard output.")
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model made by `kb train`. Default: the shipped model.")
]
ParserOption = Annotated[
    str | None,
    typer.Option("--parser", metavar="NAME", help="An LTP checkpoint (hub name or directory) to parse with."),
]
DeviceOption = Annotated[str, typer.Option("--device", metavar="DEVICE", help="auto, cpu or cuda.")]
OntologyOption = Annotated[
    list[Path] | None,
    typer.Option("--ontology", metavar="FILE", help="A Turtle file that defines a new cause; repeatable."),
]
TextColumnOption = Annotated[
    str | None, typer.Option("--text-column", metavar="NAME", help="The column of a table that holds the text.")
]
IdColumnOption = Annotated[
    str | None, typer.Option("--id-column", metavar="NAME", help="The column of a table that holds the id.")
]
