"""Pages, JSON, downloads and errors as responses, in the language of the request."""

from typing import Any
from urllib.parse import quote

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from kb.web.errors import RequestError, describe_error
from kb.web.rendering import create_environment
from kb.web.translation import LANGUAGES, Translator
from ontology.errors import KnowledgeBaseError

LANGUAGE_COOKIE = "kb_language"
LANGUAGE_COOKIE_SECONDS = 365 * 24 * 3600

MEDIA_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "ttl": "text/turtle",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def get_translator(request: Request) -> Translator:
    """Select the language by the parameter `lang`, then by the cookie. A page is Chinese, and JSON English."""
    is_json = request.scope["path"].startswith("/api/") and not accepts_html(request)
    choices = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), "en" if is_json else "zh")
    return Translator(next(choice for choice in choices if choice and choice in LANGUAGES))


def accepts_html(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def render_page(request: Request, template_name: str, status_code: int = 200, /, **context: Any) -> HTMLResponse:
    language = get_translator(request).language
    template = create_environment(language, request.app.state.workspace.ontology).get_template(template_name)
    parameters = [(name, value) for name, value in request.query_params.multi_items() if name != "lang"]
    context = {"error": None, "form": request.query_params, "parameters": parameters, **context}
    response = HTMLResponse(template.render(context).encode(errors="replace"), status_code)
    if request.query_params.get("lang") == language:
        response.set_cookie(LANGUAGE_COOKIE, language, LANGUAGE_COOKIE_SECONDS, httponly=True)
    return response


def render_form_error(request: Request, template_name: str, error: KnowledgeBaseError, /, **context: Any) -> Response:
    """Return the page that holds a form, with `error` above it, so that the user's input is not lost."""
    message = describe_error(error, get_translator(request))
    return render_page(request, template_name, get_status_code(error), error=message, **context)


def get_status_code(error: KnowledgeBaseError) -> int:
    return error.status_code if isinstance(error, RequestError) else 400


def create_json_response(value: Any, status_code: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status_code, media_type="application/json")


def create_download(content: bytes, stem: str, suffix: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(stem[:80], safe='')}.{suffix}"
    return Response(content, media_type=MEDIA_TYPES[suffix], headers={"Content-Disposition": disposition})


def create_error_response(request: Request, error: KnowledgeBaseError) -> Response:
    status_code = get_status_code(error)
    if accepts_html(request):
        response = render_form_error(request, "login.html" if status_code == 401 else "error.html", error)
    else:
        response = create_json_response({"error": describe_error(error, get_translator(request))}, status_code)
    if status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
