"""`kb search`."""

import sys
from functools import partial
from typing import Annotated

import typer

import kb
from kb import options
from kb.output import escape_controls, print_json, print_message, print_text
from kb.progress import show_progress
from kb.retrieval.filter_options import add_filter_options, print_exclusions
from kb.retrieval.printing import format_citation
from kb.retrieval.search import Quotation, search_text
from queries.filters import Filters

app = typer.Typer()


@app.command(epilog="Examples: kb search 入户 OR 入室 --charge 盗窃; kb search 正当防卫 --refused")
@add_filter_options
def search_judgments(
    filters: Filters,
    phrases: Annotated[list[str], typer.Argument(metavar="PHRASE...", help="Phrases, with AND, OR, NOT and ( ).")],
    sections: Annotated[
        list[str] | None,
        typer.Option("--section", metavar="NAME", help="Search only this section, such as defence or reasoning."),
    ] = None,
    refused: Annotated[bool, typer.Option("--refused", help="Only where the court refused this argument.")] = False,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the N newest judgments.")] = None,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Search the judgments' full text, and quote each match. Adjacent phrases must all occur."""
    with kb.open(directory, neo4j) as knowledge_base, show_progress() as update_progress:
        hits = search_text(
            knowledge_base,
            " ".join(phrases),
            section=sections or (),
            refused=refused,
            top=top,
            filters=filters,
            on_progress=partial(update_progress, "indexing"),
        )
    if as_json:
        print_json(list(hits))
    for hit in () if as_json else hits:
        print_text(f"{format_citation(hit)}  id {hit.id}")
        for quotation in hit.matches:
            print(f"   {quotation.section}: {_highlight_phrases(quotation)}")
        if hit.refusal:
            print_text(f"   refused: {hit.refusal.text}")
        print_text()
    print_exclusions(hits.excluded)
    if not hits:
        print_message("No judgment matches.")
    elif len(hits) < hits.total:
        print_message(f"The newest {len(hits)} of {hits.total} matching judgments.")
    elif not as_json:
        print_message("1 judgment matches." if hits.total == 1 else f"{hits.total} judgments match.")


def _highlight_phrases(quotation: Quotation) -> str:
    """Return the quotation on one line; on a terminal, with its phrases in colour."""
    parts, position = [], 0
    for start, end in quotation.highlights if sys.stdout.isatty() else ():
        start, end = max(position, start - quotation.start), max(position, end - quotation.start)
        phrase = typer.style(escape_controls(quotation.text[start:end]), fg="red", bold=True)
        parts += [escape_controls(quotation.text[position:start]), phrase]
        position = end
    return " ".join("".join([*parts, escape_controls(quotation.text[position:])]).split())
