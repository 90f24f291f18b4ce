"""The checks that every request passes before its body is read, and the headers of every response."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kb.web.errors import RequestError
from kb.web.responses import create_error_response
from kb.web.settings import MEBIBYTE, Settings, is_loopback

TOKEN_COOKIE = "kb_token"
UPLOAD_PATH = "/api/uploads"
LOGIN_PATH = "/login"
MAX_LOGIN_BYTES = 4096

RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser sends `Origin: null` with this server's own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::\d{1,5})?")


def is_valid_token(settings: Settings, token: str) -> bool:
    return settings.token is None or secrets.compare_digest(token.encode(errors="replace"), settings.token.encode())


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        is_static = scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Judgments stay out of the browser's disk cache.
                cache_control = "no-cache" if is_static else "no-store"
                MutableHeaders(scope=message).update({**RESPONSE_HEADERS, "Cache-Control": cache_control})
            await send(message)

        request, app = Request(scope), self._app
        try:
            self._check_host(request)
            _check_origin(request)
            if not is_static and scope["path"] != LOGIN_PATH:
                self._check_token(request)
            self._check_length(request)
        except RequestError as error:
            app = create_error_response(request, error)
        await app(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Refuse other names for this server: through one, a web site could read it by DNS rebinding."""
        match = _HOST.fullmatch(request.headers.get("host", "").lower())
        host = (match["address"] or match["name"]) if match else ""
        allowed_hosts = {name.lower() for name in (self._settings.host, *self._settings.allowed_hosts)}
        if self._settings.token and (local_address := request.scope.get("server")):
            # A wildcard bind has no name of its own; this is the address on which the connection arrived.
            allowed_hosts.add(local_address[0])
        if not host or not (is_loopback(host) or host in allowed_hosts):
            raise RequestError(403, "foreign_host")

    def _check_token(self, request: Request) -> None:
        scheme, _, bearer_token = request.headers.get("authorization", "").partition(" ")
        token = bearer_token if scheme.lower() == "bearer" else request.cookies.get(TOKEN_COOKIE, "")
        if not is_valid_token(self._settings, token):
            raise RequestError(401, "token_required")

    def _check_length(self, request: Request) -> None:
        """The HTTP server ends a body at its Content-Length, so the header is a true bound."""
        length = request.headers.get("content-length", "0")
        if "transfer-encoding" in request.headers or not re.fullmatch("[0-9]{1,18}", length):
            raise RequestError(411, "length_required")
        limits = {UPLOAD_PATH: self._settings.max_upload_bytes, LOGIN_PATH: MAX_LOGIN_BYTES}
        limit = limits.get(request.scope["path"], self._settings.max_request_bytes)
        if int(length) > limit:
            raise RequestError(413, "too_large", limit=f"{limit / MEBIBYTE:.3g}")


def _check_origin(request: Request) -> None:
    """Refuse what another site's page sends, except a link that the user follows."""
    headers = request.headers
    own_origins = [f"{scheme}://{headers['host'].lower()}" for scheme in ("http", "https")]
    is_foreign_origin = "origin" in headers and headers["origin"].lower() not in own_origins
    is_navigation = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if is_foreign_origin or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_navigation):
        raise RequestError(403, "foreign_origin")
