"""Fixtures for knowledge bases on each graph engine. `-k "not neo4j"` leaves out the tests that need a server."""

import os
from typing import NamedTuple

import pytest

import kb
from kb.cli import main
from tests.records import StubExtractor


class CommandResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture(autouse=True, scope="session")
def isolate_environment():
    """Keep the developer's own knowledge base and server out of the tests."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in ("KB_DIR", "NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            monkeypatch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def create_neo4j_server(tmp_path_factory):
    """A function that returns a new Neo4jServer that is not started, for example to run the bulk importer first."""
    from tests.neo4j_server import PASSWORD, Neo4jServer, Neo4jUnavailableError

    servers = []

    def create_server(settings=None):
        try:
            servers.append(Neo4jServer(tmp_path_factory.mktemp("neo4j"), settings))
        except Neo4jUnavailableError as error:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
        return servers[-1]

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
        yield create_server
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def neo4j_server(create_neo4j_server):
    """The running server that tests share."""
    server = create_neo4j_server()
    server.start()
    return server


@pytest.fixture
def neo4j_uri(neo4j_server):
    """The URI of an empty Neo4j database. NEO4J_PASSWORD is set."""
    neo4j_server.clear()
    return neo4j_server.uri


@pytest.fixture(params=["embedded", "neo4j"])
def engine_uri(request):
    """The `neo4j` argument of `kb.open` for each engine in turn."""
    return request.getfixturevalue("neo4j_uri") if request.param == "neo4j" else None


@pytest.fixture
def knowledge_base(tmp_path, engine_uri):
    """An empty knowledge base on each engine. Fill it with `knowledge_base.ingest_documents(records)`."""
    with kb.open(tmp_path / "cases.kb", engine_uri, create=True) as opened:
        yield opened


@pytest.fixture
def embedded_knowledge_base(tmp_path):
    """An empty knowledge base on the embedded engine alone."""
    with kb.open(tmp_path / "embedded.kb", create=True) as opened:
        yield opened


@pytest.fixture
def run_kb(capsys):
    """A function that runs `kb` with its arguments in this process, on `knowledge_base` if that is given."""

    def run_command(*arguments, knowledge_base=None):
        if knowledge_base:
            arguments += ("--kb", knowledge_base.directory)
            arguments += ("--neo4j", knowledge_base.neo4j_uri) if knowledge_base.neo4j_uri else ()
        capsys.readouterr()
        exit_code = main([str(argument) for argument in arguments])
        return CommandResult(exit_code, *capsys.readouterr())

    return run_command


@pytest.fixture
def stub_extractor(monkeypatch):
    """A StubExtractor in place of the model."""
    extractor = StubExtractor()
    monkeypatch.setattr("kb.extraction.load_extractor", extractor.load)
    monkeypatch.setattr("kb.extraction.read_model_version", lambda model=None: extractor.model_version)
    return extractor
