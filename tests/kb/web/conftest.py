import os
import time

import pytest
from fastapi.testclient import TestClient

import kb
from kb.web.app import create_app
from kb.web.settings import Settings
from tests.kb.web.browser import find_chromium, launch_chromium
from tests.kb.web.cases import LarcenyExtractor, make_records

TIMEOUT_SECONDS = 60


def create_client(knowledge_base, **settings):
    return TestClient(create_app(knowledge_base, Settings(**settings)), base_url="http://127.0.0.1:8000")


def upload_files(client, files):
    """Upload `files`, a list of (name, text), and return the finished job."""
    job = client.post("/api/uploads", files=[("files", (name, text.encode())) for name, text in files]).json()
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while job["stage"] not in ("done", "failed") and time.monotonic() < deadline:
        time.sleep(0.02)
        job = client.get(f"/api/uploads/{job['id']}").json()
    return job


@pytest.fixture
def larceny_extractor(monkeypatch):
    extractor = LarcenyExtractor()
    monkeypatch.setattr("kb.extraction.load_extractor", lambda *arguments: extractor)
    monkeypatch.setattr("kb.extraction.read_model_version", lambda model=None: extractor.model_version)
    return extractor


@pytest.fixture(scope="package")
def collection(tmp_path_factory):
    """The knowledge base of `make_records`. Tests do not change it."""
    with kb.open(tmp_path_factory.mktemp("web") / "cases.kb", "", create=True) as knowledge_base:
        knowledge_base.ingest_documents(make_records())
        yield knowledge_base


@pytest.fixture
def client(collection, larceny_extractor):
    with create_client(collection) as test_client:
        yield test_client


# Playwright keeps an event loop running in this thread, so it stops with the module.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH.")
    with launch_chromium() as chromium:
        yield chromium
