"""The pages. Those under /fragments are parts that a page requests after it has loaded."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from kb.retrieval import figures
from kb.retrieval.comparison import compare_records, list_charges
from kb.web import collection, named_queries
from kb.web import parameters as p
from kb.web.api import compute_case_sentencing
from kb.web.attention import explain_edge, find_edge
from kb.web.errors import RequestError
from kb.web.neighbourhood import build_neighbourhood
from kb.web.reading import build_reading, select_facts
from kb.web.rendering import build_url
from kb.web.responses import get_translator, render_form_error, render_page
from kb.web.security import LOGIN_PATH, TOKEN_COOKIE, is_valid_token
from kb.web.settings import MAX_FILE_COUNT
from kb.web.uploads import read_single_document
from ontology.errors import KnowledgeBaseError
from queries.catalog import list_queries

# The judgments that a search for refusals reads before its page is sent.
FIRST_READ_COUNT = 100

router = APIRouter(include_in_schema=False)


@router.get("/")
def show_home(request: Request, workspace: p.WorkspaceParameter) -> Response:
    return render_page(request, "home.html", overview=collection.compute_overview(workspace.knowledge_base), text="")


@router.post("/")
def submit_facts(
    request: Request, workspace: p.WorkspaceParameter, text: Annotated[str, Form()] = "", file: UploadFile | None = None
) -> Response:
    """Redirect to the draft's page, so that the facts are in no URL and a reload does not extract them again."""
    try:
        if file and file.filename:
            document = read_single_document(file)
            draft = workspace.create_draft(document.text, document.source)
        else:
            draft = workspace.create_draft(text.replace("\r\n", "\n"))
    except KnowledgeBaseError as error:
        overview = collection.compute_overview(workspace.knowledge_base)
        return render_form_error(request, "home.html", error, overview=overview, text=text)
    return RedirectResponse(build_url("/similar", id=draft.id), 303)


@router.get("/similar")
def show_similar_cases(
    request: Request,
    workspace: p.WorkspaceParameter,
    case: p.CaseParameter,
    filters: p.FiltersParameter,
    top: p.Top = 10,
) -> Response:
    reading = build_reading(case.record, workspace.ontology)
    context: dict[str, Any] = {
        "case": case,
        "reading": reading if case.is_draft else select_facts(reading),
        "charges": list_charges(case.record),
        "overview": collection.compute_overview(workspace.knowledge_base),
        "filters": filters,
        "top": top,
    }
    try:
        hits = workspace.find_similar_cases(case, filters, top)
    except KnowledgeBaseError as error:
        return render_form_error(request, "similar.html", error, hits=None, **context)
    records = [workspace.knowledge_base.get_record(hit.id) for hit in hits]
    sentences = [(rank, party) for rank, record in enumerate(records, 1) for party in record.parties if party.penalty]
    return render_page(request, "similar.html", hits=hits, records=records, sentences=sentences, **context)


@router.get("/fragments/sentencing")
def show_sentencing(
    request: Request, workspace: p.WorkspaceParameter, case: p.CaseParameter, filters: p.FiltersParameter
) -> Response:
    sentencing = compute_case_sentencing(workspace, case, filters)
    return render_page(request, "sentencing.html", sentencing=sentencing, figures=figures)


@router.get("/judgment")
def show_judgment(request: Request, workspace: p.WorkspaceParameter, case: p.CaseParameter) -> Response:
    knowledge_base = workspace.knowledge_base
    linked_ids = {
        judgment_id for review in knowledge_base.store.get_reviews(case.record.id) for judgment_id in review[:2]
    }
    instances = [knowledge_base.get_record(judgment_id) for judgment_id in sorted(linked_ids - {case.record.id})]
    reading = build_reading(case.record, workspace.ontology)
    return render_page(request, "judgment.html", case=case, reading=reading, instances=instances)


@router.get("/fragments/attention")
def show_attention(
    request: Request, workspace: p.WorkspaceParameter, case: p.CaseParameter, parent: int, child: int, role: str
) -> Response:
    edge = find_edge(case.record, parent, child, role)
    return render_page(request, "attention.html", edge=explain_edge(workspace.load_extractor(), case.record, *edge))


@router.get("/compare")
def show_comparison(request: Request, workspace: p.WorkspaceParameter, first: str = "", second: str = "") -> Response:
    if not first or not second:
        return render_page(request, "compare.html", comparison=None)
    try:
        cases = [workspace.get_case(first), workspace.get_case(second)]
    except KnowledgeBaseError as error:
        return render_form_error(request, "compare.html", error, comparison=None)
    ontology, (query, other) = workspace.ontology, (case.record for case in cases)
    comparison = compare_records(query, other, ontology)
    readings = [
        select_facts(build_reading(record, ontology, [(passage.start, passage.end) for passage in passages]))
        for record, passages in (
            (query, compare_records(other, query, ontology).passages),
            (other, comparison.passages),
        )
    ]
    return render_page(request, "compare.html", comparison=comparison, cases=cases, readings=readings)


@router.get("/judgments")
def show_collection(
    request: Request, workspace: p.WorkspaceParameter, search: p.SearchParameter, page: p.Page = 1
) -> Response:
    """A slow search for refusals shows its first results, and `show_listing` then fills the page."""
    overview = collection.compute_overview(workspace.knowledge_base)
    limits = collection.ReadLimits(page * collection.PAGE_SIZE, FIRST_READ_COUNT)
    try:
        listing = collection.list_judgments(workspace.knowledge_base, search, page, limits)
    except KnowledgeBaseError as error:
        return render_form_error(request, "collection.html", error, listing=None, overview=overview)
    is_pending = not listing.is_complete and listing.total <= limits.refusal_count
    return render_page(request, "collection.html", listing=listing, overview=overview, is_pending=is_pending)


@router.get("/fragments/listing")
def show_listing(
    request: Request, workspace: p.WorkspaceParameter, search: p.SearchParameter, page: p.Page = 1
) -> Response:
    overview = collection.compute_overview(workspace.knowledge_base)
    limits = collection.ReadLimits(page * collection.PAGE_SIZE, None)
    listing = collection.list_judgments(workspace.knowledge_base, search, page, limits)
    return render_page(request, "listing.html", listing=listing, overview=overview, is_pending=False)


@router.get("/graph")
def show_graph(request: Request, workspace: p.WorkspaceParameter, case: p.CaseParameter) -> Response:
    graph = build_neighbourhood(workspace, case, get_translator(request))
    return render_page(request, "graph.html", case=case, graph=graph)


@router.get("/ontology")
def show_ontology(request: Request) -> Response:
    return render_page(request, "ontology.html")


@router.get("/queries")
def show_queries(request: Request) -> Response:
    return render_page(request, "queries.html", queries=list_queries())


@router.get("/queries/{name}")
def show_query(request: Request, workspace: p.WorkspaceParameter, name: str) -> Response:
    query = named_queries.get_query(name)
    if any(parameter.default is None and parameter.name not in request.query_params for parameter in query.parameters):
        return render_page(request, "query.html", query=query, rows=None)
    try:
        rows = named_queries.run_query(workspace, name, request.query_params)
    except KnowledgeBaseError as error:
        return render_form_error(request, "query.html", error, query=query, rows=None)
    return render_page(request, "query.html", query=query, rows=rows)


@router.get("/upload")
def show_upload(request: Request, workspace: p.WorkspaceParameter, job: str = "") -> Response:
    return render_page(
        request, "upload.html", max_bytes=workspace.settings.max_upload_bytes, max_count=MAX_FILE_COUNT, job_id=job
    )


@router.get("/fragments/upload")
def show_upload_progress(request: Request, job_queue: p.JobQueueParameter, job: str) -> Response:
    return render_page(request, "upload_progress.html", job=job_queue.get_job(job))


@router.get("/docs")
def show_api_documentation(request: Request) -> Response:
    return render_page(request, "docs.html", document=request.app.openapi())


@router.get(LOGIN_PATH)
def show_login(request: Request) -> Response:
    return render_page(request, "login.html")


@router.post(LOGIN_PATH)
def submit_token(request: Request, workspace: p.WorkspaceParameter, token: Annotated[str, Form()] = "") -> Response:
    if not is_valid_token(workspace.settings, token.strip()):
        raise RequestError(401, "wrong_token")
    response = RedirectResponse("/", 303)
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(TOKEN_COOKIE, token.strip(), httponly=True, samesite="strict", secure=is_secure)
    return response
