"""The app is configured as for other addresses, but no test binds one."""

import re
import signal
import subprocess
import sys
import urllib.request
from functools import partial

import pytest

from kb import KnowledgeBaseError
from kb.commands import serve
from kb.web.settings import Settings
from tests.kb.web.cases import FACTS
from tests.kb.web.conftest import create_client

TOKEN = "a-token-for-these-tests"
BEARER = {"authorization": f"Bearer {TOKEN}"}


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "localhost:8000", "LOCALHOST", "[::1]:8000"])
def test_loopback_hosts_are_accepted(client, host):
    assert client.get("/api/overview", headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["other.example", "127.0.0.1.other.example", "localhost@other.example", "localhost:80/x", "[", ""]
)
@pytest.mark.parametrize("accept", ["text/html", "*/*"])
def test_foreign_hosts_are_refused(client, host, accept):
    for path in ("/api/overview", "/", "/static/style.css", "/openapi.json"):
        assert client.get(path, headers={"host": host, "accept": accept}).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status_code"),
    [
        ({"origin": "http://127.0.0.1:8000"}, 201),
        ({"origin": "http://127.0.0.1:8001"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
    ],
)
def test_only_the_servers_own_pages_may_post(client, headers, status_code):
    assert client.post("/api/drafts", json={"text": FACTS}, headers=headers).status_code == status_code


@pytest.mark.parametrize(("destination", "status_code"), [("document", 200), ("image", 403), ("iframe", 403)])
def test_another_site_may_link_but_not_embed(client, destination, status_code):
    headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": destination}
    assert client.get("/", headers=headers).status_code == status_code


@pytest.mark.parametrize("path", ["/", "/api/overview", "/missing", "/static/pages.js"])
def test_every_response_has_the_strict_policy(client, path):
    headers = client.get(path).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize(
    "settings",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"allowed_hosts": ("kb.example",)}, {"token": "short"}],
)
def test_settings_that_expose_the_server_need_a_long_token(settings):
    with pytest.raises(KnowledgeBaseError, match="token"):
        Settings(**settings)


def test_every_route_needs_the_token(collection):
    with create_client(collection, host="0.0.0.0", allowed_hosts=("kb.example",), token=TOKEN) as client:
        api_paths = client.get("/openapi.json", headers=BEARER).json()["paths"]
        for path in (*api_paths, "/", "/judgments", "/openapi.json", "/fragments/sentencing"):
            assert client.get(path).status_code == client.post(path).status_code == 401, path
        assert client.get("/", headers={"authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/", headers=BEARER | {"host": "kb.example:8000"}).status_code == 200
        assert client.get("/", headers=BEARER | {"host": "other.example"}).status_code == 403
        assert client.post("/login", data={"token": "错误"}).status_code == 401
        cookie = client.post("/login", data={"token": TOKEN}, follow_redirects=False).headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=strict" in cookie
        assert client.get("/api/overview").status_code == 200


def test_a_body_over_its_limit_is_refused(collection):
    with create_client(collection, max_upload_bytes=2000, max_request_bytes=1000) as client:
        assert client.post("/api/uploads", files={"files": ("a.txt", b"x" * 2000)}).status_code == 413
        assert client.post("/api/drafts", json={"text": "x" * 1000}).status_code == 413
        assert client.post("/api/uploads", content=iter([b"x"])).status_code == 411


def test_a_request_cannot_supply_cypher(client, collection):
    statement = "x' DETACH DELETE j //"
    assert client.get("/api/queries/events-under-type", params={"type": statement}).json() == []
    assert client.get("/api/judgments", params={"court": statement}).json()["total"] == 0
    assert client.get("/api/queries/tools-by-crime", params={"cypher": statement}).status_code == 400
    assert client.get("/api/queries/internal%2Fcoverage").status_code == 404
    assert collection.count()["judgments"] == 33


def test_the_command_prints_a_random_token_for_another_address(run_kb, collection, monkeypatch):
    apps, open_listener = [], serve.open_listener
    monkeypatch.delenv("KB_TOKEN", raising=False)
    monkeypatch.setattr(serve, "open_listener", lambda host, port: open_listener("127.0.0.1", 0))
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: apps.append(server.config.app))
    result = run_kb("serve", "--host", "0.0.0.0", knowledge_base=collection)
    assert f"Token: {apps[0].state.workspace.settings.token}\n" in result.stderr


def test_a_port_in_use_is_a_one_line_error(run_kb, collection):
    with serve.open_listener("127.0.0.1", 0) as listener:
        result = run_kb("serve", "--port", listener.getsockname()[1], knowledge_base=collection)
    assert result.exit_code == 1
    assert "Choose another --port" in result.stderr and result.stderr.count("\n") == 1


def test_the_command_serves_on_loopback_and_stops_on_interrupt(collection):
    arguments = [sys.executable, "-m", "kb", "serve", "--port", "0", "--kb", collection.directory]
    # A test run in a shell's background ignores SIGINT, and its children would inherit that.
    reset_signal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, preexec_fn=reset_signal) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert "类案检索" in opener.open(url).read().decode()
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[1] == ""
            assert process.returncode == 130
        finally:
            process.kill()
