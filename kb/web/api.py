"""The JSON API. A route's docstring is its description in the OpenAPI document."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Body, Query, Request, Response, UploadFile
from msgspec import Struct

from kb import exports
from kb.disputes import analyse_case
from kb.retrieval.comparison import Comparison, compare_records, list_charges
from kb.retrieval.report import build_report
from kb.retrieval.report_formats import render_report
from kb.retrieval.similar import SimilarCase
from kb.web import collection, named_queries
from kb.web import parameters as p
from kb.web.attention import EdgeExplanation, explain_edge, find_edge
from kb.web.errors import RequestError
from kb.web.neighbourhood import Neighbourhood, build_neighbourhood
from kb.web.rendering import render_standalone_page
from kb.web.responses import MEDIA_TYPES, create_download, create_json_response, get_translator
from kb.web.uploads import Job, read_single_document
from kb.web.workspace import Case, Workspace
from ontology.dispute import Dispute
from ontology.record import Record
from queries.catalog import ReadyMadeQuery, list_queries
from queries.filters import Filters
from queries.sentencing import SentencingFigures

MAX_PROPOSED_MONTHS = 1200

router = APIRouter(prefix="/api")
# The JSON Schema of each type that a route returns.
SCHEMAS: dict[str, Any] = {}


class Error(Struct):
    """`error` gives the cause and the remedy."""

    error: str


class Judgment(Struct):
    """A masked record. A draft's `finality` is null."""

    record: Record
    finality: str | None


class SimilarResult(Struct):
    """`excluded` counts, by field, the judgments with a null in a filtered field."""

    cases: list[SimilarCase]
    excluded: dict[str, int]


def _describe_response(result_type: Any = None, *suffixes: str, status_code: int = 200) -> dict[str, Any]:
    """Return the arguments of a route that returns `result_type` as JSON, or a file with one of `suffixes`."""

    def describe_json(value_type: Any) -> dict[str, Any]:
        [schema], components = msgspec.json.schema_components([value_type], ref_template="#/components/schemas/{name}")
        SCHEMAS.update(components)
        return {"application/json": {"schema": schema}}

    content = describe_json(result_type) if result_type else {}
    content.update({MEDIA_TYPES[suffix]: {} for suffix in suffixes})
    error = {"description": "The request was refused.", "content": describe_json(Error)}
    responses = {status_code: {"content": content}, "4XX": error}
    return {"status_code": status_code, "response_class": Response, "responses": responses}


def compute_case_sentencing(workspace: Workspace, case: Case, filters: Filters) -> list[SentencingFigures]:
    charges = filters.charges or tuple(list_charges(case.record))
    return collection.compute_sentencing(workspace.knowledge_base, replace(filters, charges=charges))


@router.get("/overview", **_describe_response(collection.Overview))
def get_overview(workspace: p.WorkspaceParameter) -> Response:
    """Count the judgments, events and parties."""
    return create_json_response(collection.compute_overview(workspace.knowledge_base))


@router.get("/judgments", **_describe_response(collection.Listing))
def list_judgments(workspace: p.WorkspaceParameter, search: p.SearchParameter, page: p.Page = 1) -> Response:
    """List or search the judgments, newest first, 20 to a page."""
    return create_json_response(collection.list_judgments(workspace.knowledge_base, search, page))


@router.get("/judgment", **_describe_response(Judgment, "html"))
def get_judgment(
    request: Request, workspace: p.WorkspaceParameter, case: p.CaseParameter, format: Literal["json", "html"] = "json"
) -> Response:
    """Return one masked record, or its page as a self-contained file."""
    if format == "json":
        return create_json_response(Judgment(*case))
    parts = render_standalone_page([case.record], case.finality, get_translator(request).language, workspace.ontology)
    return create_download("".join(parts).encode(), case.record.case_number or "judgment", "html")


@router.get("/issues", **_describe_response(Dispute))
def get_issues(case: p.CaseParameter) -> Response:
    """Return a divorce case's issues, legal tests and timeline."""
    return create_json_response(analyse_case([case.record]))


@router.get("/attention", **_describe_response(EdgeExplanation))
def get_attention(
    workspace: p.WorkspaceParameter, case: p.CaseParameter, parent: p.ParentOffset, child: p.ChildOffset, role: str
) -> Response:
    """Return the model's attention weights for one edge of a tree."""
    edge = find_edge(case.record, parent, child, role)
    return create_json_response(explain_edge(workspace.load_extractor(), case.record, *edge))


@router.post("/drafts", **_describe_response(Record, status_code=201))
def create_draft(workspace: p.WorkspaceParameter, text: Annotated[str, Body(embed=True)]) -> Response:
    """Extract facts or a judgment without storing them. Other routes take the record's `id`."""
    return create_json_response(workspace.create_draft(text), 201)


@router.post("/drafts/file", **_describe_response(Record, status_code=201))
def create_draft_from_file(workspace: p.WorkspaceParameter, file: UploadFile) -> Response:
    """Extract a file that holds one document, without storing it."""
    document = read_single_document(file)
    return create_json_response(workspace.create_draft(document.text, document.source), 201)


@router.get("/similar", **_describe_response(SimilarResult))
def find_similar_cases(
    workspace: p.WorkspaceParameter, case: p.CaseParameter, filters: p.FiltersParameter, top: p.Top = 10
) -> Response:
    """Find the most similar cases, with reasons."""
    hits = workspace.find_similar_cases(case, filters, top)
    return create_json_response(SimilarResult(list(hits), hits.excluded))


@router.get("/sentencing", **_describe_response(list[SentencingFigures]))
def get_sentencing(workspace: p.WorkspaceParameter, case: p.CaseParameter, filters: p.FiltersParameter) -> Response:
    """Return the sentencing figures for `charges`, or else for the case's charges."""
    return create_json_response(compute_case_sentencing(workspace, case, filters))


@router.get("/report", **_describe_response(None, "docx", "html"))
def download_report(
    workspace: p.WorkspaceParameter,
    case: p.CaseParameter,
    filters: p.FiltersParameter,
    top: p.Top = 10,
    format: Literal["docx", "html"] = "docx",
    author: Annotated[str, Query(description="Who searched.")] = "",
    own_court: Annotated[str, Query(description="The court from which authority is ranked.")] = "",
    proposed_months: Annotated[p.OptionalNumber, Query(description="A term to compare with the sentences.")] = None,
    exclude: Annotated[list[str] | None, Query(description="The ids of cases to leave out.")] = None,
) -> Response:
    """Write the search report (类案检索报告)."""
    if proposed_months is not None and not 0 < proposed_months <= MAX_PROPOSED_MONTHS:
        raise RequestError(422, "invalid_parameter", name="proposed_months")
    report = build_report(
        workspace.knowledge_base,
        case.record if case.is_draft else None,
        case=None if case.is_draft else case.record.id,
        top=top,
        filters=filters,
        exclude=exclude or (),
        author=author.strip() or None,
        own_court=own_court.strip() or None,
        proposed_months=proposed_months,
    )
    return create_download(render_report(report, format), "类案检索报告", format)


@router.get("/comparison", **_describe_response(Comparison))
def compare_cases(workspace: p.WorkspaceParameter, first: p.Reference, second: p.Reference) -> Response:
    """Say what two cases share and where they differ. `first` is "the query", and `second` "this case"."""
    query, other = workspace.get_case(first).record, workspace.get_case(second).record
    return create_json_response(compare_records(query, other, workspace.ontology))


@router.get("/graph", **_describe_response(Neighbourhood))
def get_graph(request: Request, workspace: p.WorkspaceParameter, case: p.CaseParameter) -> Response:
    """Return a case with its parties, charges, provisions, reviews and most similar cases."""
    return create_json_response(build_neighbourhood(workspace, case, get_translator(request)))


@router.get("/ontology", **_describe_response(dict[str, dict[str, Any]], "ttl"))
def get_ontology(workspace: p.WorkspaceParameter, format: Literal["json", "ttl"] = "json") -> Response:
    """Return the ontology's terms, or the ontology as Turtle."""
    if format == "json":
        names = ("event_types", "argument_types", "roles", "circumstances", "sections", "causes")
        return create_json_response({name: getattr(workspace.ontology, name) for name in names})
    with TemporaryDirectory() as directory:
        path = Path(directory) / "ontology.ttl"
        exports.export_ontology(path, ontology_paths=workspace.ontology.extra_paths)
        return create_download(path.read_bytes(), "ontology", "ttl")


@router.get("/table", **_describe_response(None, "xlsx", "csv"))
def download_table(
    workspace: p.WorkspaceParameter,
    filters: p.FiltersParameter,
    unit: exports.TableUnit = "judgment",
    format: Literal["xlsx", "csv"] = "xlsx",
) -> Response:
    """Write the table of `kb export table`."""
    with TemporaryDirectory() as directory:
        path = Path(directory) / f"table.{format}"
        exports.export_table(workspace.knowledge_base, path, unit=unit, filters=filters)
        return create_download(path.read_bytes(), f"{unit}s", format)


@router.get("/queries", **_describe_response(list[ReadyMadeQuery]))
def get_queries() -> Response:
    """List the ready-made queries."""
    return create_json_response(list_queries())


@router.get("/queries/{name}", **_describe_response(list[dict[str, Any]], "xlsx", "csv"))
def run_query(
    request: Request, workspace: p.WorkspaceParameter, name: str, format: Literal["json", "xlsx", "csv"] = "json"
) -> Response:
    """Run a ready-made query. Give its parameters in the query string."""
    rows = named_queries.run_query(workspace, name, request.query_params)
    if format == "json":
        return create_json_response(rows)
    return create_download(named_queries.encode_rows(rows, format), name, format)


@router.post("/uploads", **_describe_response(Job, status_code=202))
def upload_files(job_queue: p.JobQueueParameter, files: list[UploadFile]) -> Response:
    """Add files to the knowledge base in the background."""
    return create_json_response(job_queue.submit_files(files), 202)


@router.get("/uploads/{job_id}", **_describe_response(Job))
def get_upload(job_queue: p.JobQueueParameter, job_id: str) -> Response:
    """Return an upload's progress, and its report once it is done."""
    return create_json_response(job_queue.get_job(job_id))
