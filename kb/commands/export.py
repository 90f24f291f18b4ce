"""`kb export`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import kb
from kb import exports, options
from kb.output import print_message
from kb.progress import show_progress
from kb.retrieval.filter_options import add_filter_options, print_exclusions
from queries.filters import Filters

app = typer.Typer(no_args_is_help=True, help="Export the ontology, the graph or a table.")


@app.command("ontology", epilog="Example: kb export ontology --format owl --out dhe.owl")
def export_ontology(
    output_format: Annotated[
        exports.OntologyFormat | None,
        Option("--format", help="owl is RDF/XML; brat takes a directory as --out. Default: by --out's suffix, or ttl."),
    ] = None,
    out: options.OutOption = None,
    ontology_paths: options.OntologyOption = None,
    alignments: Annotated[bool, Option(help="Include the alignments with other ontologies.")] = True,
    directory: Annotated[Path | None, Option("--kb", hidden=True)] = None,
) -> None:
    """Write the ontology, its SHACL shapes or its brat configuration."""
    exports.export_ontology(out, output_format, ontology_paths=ontology_paths or (), alignments=alignments)


@app.command("graph", epilog="Example: kb export graph --charge 盗窃罪 --out theft.graphml")
@add_filter_options
def export_graph(
    filters: Filters,
    output_format: Annotated[
        exports.GraphFormat | None,
        Option("--format", help="neo4j-admin takes a directory as --out. Default: by --out's suffix, or ttl."),
    ] = None,
    out: options.OutOption = None,
    base_iri: Annotated[str | None, Option("--base", metavar="IRI", help="The start of RDF resources' IRIs.")] = None,
    ontology_paths: options.OntologyOption = None,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
) -> None:
    """Write the judgments as RDF, as GraphML or as files for Neo4j's bulk importer."""
    with kb.open(directory, neo4j) as knowledge_base, _track_progress(out) as on_progress:
        summary = exports.export_graph(
            knowledge_base,
            out,
            output_format,
            base_iri=base_iri,
            ontology_paths=ontology_paths or (),
            on_progress=on_progress,
            filters=filters,
        )
    _print_summary(summary, "judgment", out)


@app.command("table", epilog="Example: kb export table --charge 盗窃罪 --out theft.xlsx")
@add_filter_options
def export_table(
    filters: Filters,
    unit: Annotated[exports.TableUnit, Option(help="What one row describes.")] = "defendant",
    output_format: Annotated[
        exports.TableFormat | None, Option("--format", help="Default: by --out's suffix, or csv.")
    ] = None,
    out: options.OutOption = None,
    codebook: Annotated[bool, Option("--codebook", help="Write only the codebook.")] = False,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
) -> None:
    """Write one row for each defendant, conviction or judgment, with a codebook."""
    with kb.open(directory, neo4j) as knowledge_base, _track_progress(out) as on_progress:
        summary = exports.export_table(
            knowledge_base, out, output_format, unit=unit, codebook=codebook, on_progress=on_progress, filters=filters
        )
    _print_summary(summary, "row", out)


@contextmanager
def _track_progress(out: Path | None) -> Iterator[exports.ExportProgress | None]:
    """Show a progress bar only with --out: while it is shown, rich redirects standard output."""
    if out is None:
        yield None
        return
    with show_progress() as update_progress:
        yield lambda completed, total: update_progress("exporting", completed, total)


def _print_summary(summary: exports.ExportSummary, noun: str, out: Path | None) -> None:
    print_exclusions(summary.excluded)
    count = summary.written_count
    if out or not count:
        print_message(f"Wrote {count:,} {noun}{'' if count == 1 else 's'} to {out or 'standard output'}.")
