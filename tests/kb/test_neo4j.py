import shutil
import subprocess
import sys
import threading

import pytest

import kb
from kb import KnowledgeBaseError, ingestion
from loaders.graph import schema, server_writer
from tests.neo4j_server import PASSWORD, find_free_port
from tests.records import dump_graph, make_record, write_shard


@pytest.fixture
def cases(tmp_path, neo4j_uri):
    with kb.open(tmp_path / "cases.kb", neo4j_uri) as opened:
        opened.ingest_documents(map(make_record, range(3)))
        yield opened


def test_other_nodes_are_untouched(cases, neo4j_server):
    neo4j_server.run_cypher(
        "CREATE (:Judgment {id: 'case-1'})-[:HAS_EVENT]->(:Event {judgmentId: 'case-1'}), "
        "(:Charge {name: '盗窃罪'}), (:Feature {key: 'charge:盗窃罪', documentCount: 0})"
    )
    cypher = "MATCH (n) WHERE n.knowledgeBaseId IS NULL RETURN n, COUNT { (n)--() } AS degree ORDER BY labels(n)"
    expected = neo4j_server.run_cypher(cypher)
    cases.remove("case-1")
    cases.ingest_documents([make_record(1), make_record(2, value=5)])
    cases.rebuild()
    assert cases.count() == {"judgments": 3, "events": 3, "parties": 3}
    assert neo4j_server.run_cypher(cypher) == expected


def test_another_knowledge_base_is_refused(cases, tmp_path):
    with kb.open(tmp_path / "other.kb", cases.neo4j_uri, create=True) as other:
        for operation in (other.rebuild, other.count, lambda: other.ingest_documents([make_record(9)])):
            with pytest.raises(KnowledgeBaseError, match="holds another knowledge base"):
                operation()
    assert cases.count()["judgments"] == 3


def test_outdated_copy_does_not_overwrite_the_graph(cases, tmp_path):
    cases.close()
    shutil.copytree(cases.directory, tmp_path / "copy.kb")
    cases.remove("case-1")
    with kb.open(tmp_path / "copy.kb", cases.neo4j_uri) as copy:
        with pytest.raises(KnowledgeBaseError, match="another copy"):
            copy.count()
        assert copy.rebuild() == copy.count()["judgments"] == 3


@pytest.mark.parametrize("pattern", ["(n)", "(n:Judgment {id: 'case-1'})"])
def test_deleted_nodes_are_restored(cases, neo4j_server, pattern):
    expected = dump_graph(cases)
    cases.close()
    neo4j_server.run_cypher(f"MATCH {pattern} DETACH DELETE n")
    assert dump_graph(cases) == expected


@pytest.mark.parametrize(
    ("uri", "environment", "message"),
    [
        ("neo4j://127.0.0.1:{port}", {"NEO4J_PASSWORD": "secret-mistake"}, "refused the user name or password"),
        ("bolt://127.0.0.1:{port}", {"NEO4J_PASSWORD": ""}, "refused the user name or password"),
        ("bolt://127.0.0.1:{port}", {"NEO4J_DATABASE": "missing"}, "missing"),
        ("neo4j://127.0.0.1:{free_port}", {}, "cannot reach Neo4j"),
        ("neo4j+s://127.0.0.1:{port}", {}, "TLS certificate"),
        ("http://127.0.0.1:{port}", {}, "not a Neo4j URI"),
        ("bolt://neo4j:secret-mistake@127.0.0.1:{port}", {}, "contains credentials"),
    ],
)
def test_bad_connection_gives_one_line(run_kb, neo4j_server, tmp_path, monkeypatch, uri, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    shard_path = write_shard(tmp_path / "a.records.jsonl.gz", [make_record()])
    uri = uri.format(port=neo4j_server.port, free_port=find_free_port())
    result = run_kb("ingest", shard_path, "--kb", tmp_path / "cases.kb", "--neo4j", uri)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr and "secret-mistake" not in result.stderr


def test_password_is_not_stored(cases):
    assert not any(PASSWORD.encode() in path.read_bytes() for path in cases.directory.iterdir())


def test_ingest_outlasts_a_server_restart(cases, neo4j_server, monkeypatch):
    monkeypatch.setattr(ingestion, "BATCH_SIZE", 2)
    monkeypatch.setattr(ingestion, "MINIMUM_GRAPH_PAUSE_SECONDS", 0)
    restart = threading.Thread(target=neo4j_server.start)

    def iter_records():
        yield make_record(3)
        neo4j_server.stop()
        restart.start()
        yield from map(make_record, range(4, 9))

    try:
        assert cases.ingest_documents(iter_records()).added == 6
    finally:
        restart.join()
    with kb.open(cases.directory, "") as embedded:
        assert dump_graph(cases) == dump_graph(embedded)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the file size of a running process")
def test_full_disk_on_the_server_loses_nothing(cases, neo4j_server):
    neo4j_server.limit_file_size(1)
    try:
        with pytest.raises(KnowledgeBaseError, match="free disk space"):
            cases.ingest_documents([make_record(1, value=5), make_record(3)])
        with pytest.raises(KnowledgeBaseError, match="restart it"):
            cases.count()
    finally:
        neo4j_server.stop()
        neo4j_server.start()
    with kb.open(cases.directory, "") as embedded:
        assert dump_graph(cases) == dump_graph(embedded)
    assert cases.count()["judgments"] == 4


def test_batch_does_not_commit_after_a_failed_one(cases, monkeypatch):
    monkeypatch.setattr(server_writer, "JUDGMENTS_PER_TRANSACTION", 2)
    expected_revision = cases.graph.get_revision()
    cases.store.write_records([make_record(number) for number in range(3, 9)])
    create_rows, second_batch_started = server_writer._create_rows, threading.Event()

    def fail_first_batch(transaction, knowledge_base_id, rows, element_ids):
        create_rows(transaction, knowledge_base_id, rows, element_ids)
        if "case-3" in element_ids[schema.JUDGMENT]:
            assert second_batch_started.wait(120)
            raise OSError("connection reset")
        second_batch_started.set()

    with monkeypatch.context() as patch, pytest.raises(KnowledgeBaseError, match="cannot reach Neo4j"):
        patch.setattr(server_writer, "_create_rows", fail_first_batch)
        cases.graph.update()
    assert cases.graph.get_revision() == expected_revision
    assert cases.graph.run_query("MATCH (j:Judgment) RETURN count(j) AS n", {}, 60) == [{"n": 3}]
    with kb.open(cases.directory, "") as embedded:
        assert dump_graph(cases) == dump_graph(embedded)


def test_encrypted_connection_checks_the_certificate(create_neo4j_server, tmp_path, monkeypatch):
    key_path, certificate_path = tmp_path / "private.key", tmp_path / "public.crt"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key_path, "-out", certificate_path]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files], check=True)
    server = create_neo4j_server(
        {
            "server.bolt.tls_level": "REQUIRED",
            "dbms.ssl.policy.bolt.enabled": "true",
            "dbms.ssl.policy.bolt.base_directory": tmp_path,
            "dbms.ssl.policy.bolt.client_auth": "NONE",
        }
    )
    server.uri = f"bolt+ssc://127.0.0.1:{server.port}"
    server.start()
    with kb.open(tmp_path / "cases.kb", f"neo4j+s://127.0.0.1:{server.port}", create=True) as encrypted:
        with pytest.raises(KnowledgeBaseError, match="trusted TLS certificate"):
            encrypted.count()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate_path))
        assert encrypted.count()["judgments"] == 0
    server.stop()
