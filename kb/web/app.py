"""The FastAPI application."""

import logging
import threading
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from kb.knowledge_base import KnowledgeBase
from kb.web import api, pages
from kb.web.collection import compute_overview, warm_caches, warm_named_queries
from kb.web.errors import RequestError
from kb.web.rendering import STATIC_DIRECTORY
from kb.web.responses import create_error_response, get_translator
from kb.web.security import SecurityMiddleware
from kb.web.settings import Settings
from kb.web.translation import Translator
from kb.web.uploads import JobQueue
from kb.web.workspace import Workspace
from loaders.readers import create_document
from ontology.errors import KnowledgeBaseError


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add the schemas of the responses, which are msgspec Structs that FastAPI cannot describe."""
        document = super().openapi()
        document["components"]["schemas"].update(api.SCHEMAS)
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}, {}]
        return document


def create_app(knowledge_base: KnowledgeBase, settings: Settings | None = None, *, preload: bool = False) -> FastAPI:
    """Return the application for `knowledge_base`. With `preload`, it loads the model and its caches on starting."""
    workspace = Workspace(knowledge_base, settings or Settings())
    job_queue = JobQueue(workspace)

    @asynccontextmanager
    async def run_lifespan(app: FastAPI) -> AsyncIterator[None]:
        is_stopping = threading.Event()
        preloader = threading.Thread(target=_preload, args=[workspace, is_stopping])
        if preload:
            preloader.start()
        try:
            yield
        finally:
            # Both threads use the knowledge base, which the caller closes next.
            is_stopping.set()
            await run_in_threadpool(job_queue.close)
            if preload:
                await run_in_threadpool(preloader.join)

    app = _Application(
        title="dhe-kb",
        version=version("dhe-kb"),
        description="Chinese court judgments: event trees, similar cases and ready-made queries.",
        # FastAPI's own viewers load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=run_lifespan,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys((KnowledgeBaseError, RequestValidationError, HTTPException), _handle_error),
    )
    app.state.workspace, app.state.job_queue = workspace, job_queue
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=STATIC_DIRECTORY))
    app.add_middleware(SecurityMiddleware, settings=workspace.settings)
    return app


def _preload(workspace: Workspace, is_stopping: threading.Event) -> None:
    def check_stopping(*progress: int) -> None:
        if is_stopping.is_set():
            raise CancelledError

    knowledge_base = workspace.knowledge_base
    try:
        compute_overview(knowledge_base)
        check_stopping()
        # The extractor reads its weights at its first document.
        list(workspace.load_extractor().extract([create_document(Translator("zh").get_string("home.example"))]))
        warm_caches(knowledge_base, check_stopping)
        warm_named_queries(knowledge_base, check_stopping)
    except CancelledError:
        pass
    except KnowledgeBaseError as error:
        logging.getLogger("kb").warning(str(error))


async def _handle_error(request: Request, error: Any) -> Response:
    if isinstance(error, RequestValidationError):
        name = next(part for part in reversed(error.errors()[0]["loc"]) if isinstance(part, str))
        label = get_translator(request).get_name(name, "filter")
        error = RequestError(422, "invalid_parameter", name=name if label == name else f"{label} ({name})")
    elif isinstance(error, HTTPException):
        error = RequestError(
            error.status_code, "not_found" if error.status_code == 404 else "http", reason=error.detail
        )
    return create_error_response(request, error)
