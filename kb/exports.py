"""Exports of the ontology, the graph and tables. Each format imports its own libraries when it is used."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from kb.extraction import PathLike
from kb.knowledge_base import KnowledgeBase
from kb.output import open_output
from loaders.store import RecordStore, StoredJudgment
from ontology.errors import KnowledgeBaseError
from ontology.schema import load_ontology
from queries.filters import Filters

if TYPE_CHECKING:
    import networkx
    import rdflib

# The first format of each kind is its default.
OntologyFormat = Literal["ttl", "owl", "jsonld", "shacl", "brat"]
GraphFormat = Literal["ttl", "nt", "jsonld", "graphml", "neo4j-admin"]
TableFormat = Literal["csv", "xlsx", "parquet"]
TableUnit = Literal["defendant", "conviction", "judgment"]
# Receives the number of judgments exported so far, and their total.
ExportProgress = Callable[[int, int], None]

_SUFFIX_ALIASES = {"rdf": "owl", "xml": "owl", "json": "jsonld", "conf": "brat"}


class ExportSummary(NamedTuple):
    """`excluded` counts, by field, the judgments that a filter left out because that field is unknown."""

    written_count: int
    excluded: dict[str, int]


class _Selection(NamedTuple):
    """`ids` and `party_ids` are None, and `charges` is empty, where no filter restricts them.

    `advance` takes a count of exported judgments.
    """

    store: RecordStore
    ids: list[str] | None
    party_ids: set[str] | None
    charges: tuple[str, ...]
    judgment_count: int
    excluded: dict[str, int]
    advance: Callable[[int], None]

    def iter_judgments(self) -> Iterator[StoredJudgment]:
        for judgment in self.store.iter_judgments(self.ids):
            yield judgment
            self.advance(1)


def export_ontology(
    out: PathLike | None = None,
    format: OntologyFormat | None = None,
    *,
    ontology_paths: Iterable[PathLike] = (),
    alignments: bool = True,
) -> None:
    """Write the ontology, extended by the Turtle files `ontology_paths`, to `out` (default: standard output).

    `format` defaults to the suffix of `out`, else "ttl". For "brat", `out` is a directory or one `.conf` file.
    """
    from ontology.triples import write_triples

    path = _to_path(out)
    chosen_format = _choose_format(format, path, OntologyFormat)
    ontology = load_ontology(*map(Path, ontology_paths))
    if chosen_format == "brat":
        from ontology.brat_configuration import build_brat_configuration

        files = build_brat_configuration(ontology)
        outputs: dict[Path | None, str]
        if path is None or path.suffix == ".conf":
            outputs = {path: files.get(path.name if path else "", files["annotation.conf"])}
        else:
            outputs = {path / name: text for name, text in files.items()}
        for output_path, text in outputs.items():
            with open_output(output_path) as stream:
                stream.write(text.encode())
    elif chosen_format == "shacl":
        from ontology.shapes import SHAPE_PREFIXES, build_shapes

        with open_output(path) as stream:
            write_triples(build_shapes(ontology), stream, "ttl", SHAPE_PREFIXES)
    else:
        from ontology.owl import build_owl, get_owl_prefixes

        prefixes = get_owl_prefixes(ontology, alignments=alignments)
        with open_output(path) as stream:
            write_triples(build_owl(ontology, alignments=alignments), stream, chosen_format, prefixes)


def export_graph(
    knowledge_base: KnowledgeBase,
    out: PathLike | None = None,
    format: GraphFormat | None = None,
    *,
    base_iri: str | None = None,
    ontology_paths: Iterable[PathLike] = (),
    on_progress: ExportProgress | None = None,
    filters: Filters | None = None,
    **filter_values: Any,
) -> ExportSummary:
    """Write the masked graph of the judgments that match `filters` and `filter_values`, and count them.

    `out` defaults to standard output, and is a directory for "neo4j-admin". `format` defaults to the suffix of
    `out`, else "ttl". `base_iri` and `ontology_paths`, the Turtle files of added causes, apply to RDF.
    """
    path = _to_path(out)
    chosen_format = _choose_format(format, path, GraphFormat)
    with _select_judgments(knowledge_base, filters, filter_values, on_progress) as selection:
        if chosen_format == "neo4j-admin":
            from loaders.exports.neo4j_admin import write_import_files

            if path is None or path.is_file():
                raise KnowledgeBaseError("The neo4j-admin format is a directory of files. Name one with --out DIR.")
            write_import_files(selection.store, selection.ids, path, selection.advance)
        elif chosen_format == "graphml":
            from loaders.exports.network import build_network, write_graphml

            with open_output(path) as stream:
                write_graphml(build_network(selection.store, selection.ids, selection.advance), stream)
        else:
            from loaders.exports.rdf import iter_store_triples
            from ontology.rdf import DEFAULT_BASE_IRI, RECORD_PREFIXES, RecordConverter
            from ontology.triples import write_triples

            converter = RecordConverter(load_ontology(*map(Path, ontology_paths)), base_iri or DEFAULT_BASE_IRI)
            triples = iter_store_triples(selection.store, selection.ids, converter, selection.advance)
            with open_output(path) as stream:
                write_triples(triples, stream, chosen_format, RECORD_PREFIXES)
    return ExportSummary(selection.judgment_count, selection.excluded)


def export_table(
    knowledge_base: KnowledgeBase,
    out: PathLike | None = None,
    format: TableFormat | None = None,
    *,
    unit: TableUnit = "defendant",
    codebook: bool = False,
    on_progress: ExportProgress | None = None,
    filters: Filters | None = None,
    **filter_values: Any,
) -> ExportSummary:
    """Write one masked row for each `unit` that matches `filters` and `filter_values`, and count the rows.

    `out` defaults to standard output, and `format` to the suffix of `out`, else "csv". A workbook has its codebook
    as a sheet; other files get NAME.codebook.csv beside them. With `codebook`, only the codebook is written.
    """
    from loaders.exports.table import create_codebook, open_table
    from loaders.exports.table_formats import TABLE_WRITERS, write_csv

    path = _to_path(out)
    chosen_format = _choose_format(format, path, TableFormat)
    _check_choice("unit", unit, TableUnit)
    if path is None and chosen_format != "csv" and sys.stdout.isatty():
        raise KnowledgeBaseError(f"The {chosen_format} format is binary. Name a file with --out.")
    with (
        _select_judgments(knowledge_base, filters, filter_values, on_progress) as selection,
        open_output(path) as stream,
        open_table(selection.iter_judgments(), unit, load_ontology(), selection.party_ids, selection.charges) as table,
    ):
        written_table = create_codebook(table) if codebook else table
        TABLE_WRITERS[chosen_format](written_table, stream)
    if path and path.is_file() and not path.is_symlink() and chosen_format != "xlsx" and not codebook:
        with open_output(path.with_suffix(".codebook.csv")) as stream:
            write_csv(create_codebook(table), stream)
    return ExportSummary(written_table.row_count, selection.excluded)


def to_networkx(
    knowledge_base: KnowledgeBase, *, filters: Filters | None = None, **filter_values: Any
) -> "networkx.MultiDiGraph":
    """Return the masked graph of the judgments that match `filters` and `filter_values`, such as charges="盗窃罪".

    A node is named "Label:key". `kind` is a node's Cypher label or an edge's relationship type.
    """
    from loaders.exports.network import build_network

    with _select_judgments(knowledge_base, filters, filter_values, None) as selection:
        return build_network(selection.store, selection.ids)


def to_rdflib(knowledge_base: KnowledgeBase, **options: Any) -> "rdflib.Graph":
    """Return the masked RDF graph, for SPARQL in a notebook. `options` are those of `export_graph`."""
    import rdflib

    with TemporaryDirectory() as directory:
        path = Path(directory, "graph.ttl")
        export_graph(knowledge_base, path, **options)
        return rdflib.Graph().parse(path)


@contextmanager
def _select_judgments(
    knowledge_base: KnowledgeBase,
    filters: Filters | None,
    filter_values: dict[str, Any],
    on_progress: ExportProgress | None,
) -> Iterator[_Selection]:
    """Select judgments, and read them from one snapshot of the store, whatever an ingest writes meanwhile."""
    from kb.retrieval.selection import create_filters, resolve_filters

    store = knowledge_base.store
    judgment_ids, party_ids, excluded = None, None, {}
    filters = resolve_filters(knowledge_base, create_filters(filters, filter_values))
    # Only a filter needs the graph. Everything that is written comes from the records.
    if filters:
        matches = knowledge_base.get_filter_index().match_filters(filters)
        judgment_ids, party_ids, excluded = sorted(matches.judgment_ids), matches.party_ids, matches.excluded
    store.database.execute("BEGIN")
    try:
        stored_count = store.count_records()
        total_count, exported_count = stored_count if judgment_ids is None else len(judgment_ids), 0

        def advance(judgment_count: int) -> None:
            nonlocal exported_count
            exported_count += judgment_count
            if on_progress:
                on_progress(exported_count, total_count)

        yield _Selection(store, judgment_ids, party_ids, filters.charges, total_count, excluded, advance)
    finally:
        store.database.execute("ROLLBACK")


def _to_path(out: PathLike | None) -> Path | None:
    return None if out is None else Path(out).expanduser()


def _choose_format(requested_format: str | None, path: Path | None, formats: Any) -> str:
    if requested_format:
        _check_choice("format", requested_format, formats)
        return requested_format
    suffix = path.suffix.lower().removeprefix(".") if path else ""
    suffix = _SUFFIX_ALIASES.get(suffix, suffix)
    return suffix if suffix in get_args(formats) else get_args(formats)[0]


def _check_choice(parameter: str, value: str, choices: Any) -> None:
    if value not in get_args(choices):
        raise KnowledgeBaseError(f"{value}: unknown {parameter}. Use one of {', '.join(get_args(choices))}.")
