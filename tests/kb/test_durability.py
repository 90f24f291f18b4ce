import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import kb
from kb import ingestion
from tests.interruptions import iter_kill_results
from tests.records import dump_graph, make_record, write_shard


@pytest.fixture
def cases(embedded_knowledge_base):
    embedded_knowledge_base.ingest_documents(map(make_record, range(10)))
    return embedded_knowledge_base


def test_killed_ingest_resumes(tmp_path, engine_uri, request):
    server = engine_uri and request.getfixturevalue("neo4j_server")
    assert list(islice(iter_kill_results(tmp_path, server), 2)) == [True, True]


@pytest.mark.parametrize(("record_count", "limit_bytes", "message"), [(12, 600_000, "graph"), (400, 400_000, "sqlite")])
def test_full_disk_loses_nothing(cases, tmp_path, record_count, limit_bytes, message):
    resource = pytest.importorskip("resource")
    shard_path = write_shard(tmp_path / "a.records.jsonl.gz", map(make_record, range(record_count)))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes))

    command = [sys.executable, "-m", "kb", "ingest", shard_path, "--kb", cases.directory]
    process = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_file_size)
    [line] = process.stderr.splitlines()
    assert process.returncode == 1 and message in line and "space" in line
    assert cases.count()["judgments"] >= 10
    cases.ingest(shard_path)
    with kb.open(tmp_path / "unbroken.kb") as unbroken:
        unbroken.ingest(shard_path)
        assert dump_graph(cases) == dump_graph(unbroken)


def overwrite_middle(path):
    with path.open("r+b") as stream:
        stream.seek(path.stat().st_size // 2)
        stream.write(b"\xff" * 64)


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("graph", shutil.rmtree),
        ("graph/*.lbug", lambda path: path.unlink()),
        ("graph/*.lbug", lambda path: path.write_bytes(b"")),
        ("graph/*.lbug", overwrite_middle),
        ("graph/manifest.json", overwrite_middle),
    ],
)
def test_damaged_graph_is_rebuilt_by_the_next_query(cases, pattern, damage, caplog):
    expected = dump_graph(cases)
    [path] = cases.directory.glob(pattern)
    damage(path)
    assert dump_graph(cases) == expected
    assert "building it from the records" in caplog.text


def test_copied_directory_needs_no_rebuild(cases, tmp_path, caplog):
    with kb.open(shutil.copytree(cases.directory, tmp_path / "it's [a] 副本*.kb")) as copy:
        assert copy.count()["judgments"] == 10
        assert caplog.text == ""
        copy.remove("case-1")
        assert copy.rebuild() == 9


def test_graph_follows_a_store_restored_from_a_backup(cases, tmp_path):
    cases.close()
    with kb.open(shutil.copytree(cases.directory, tmp_path / "backup.kb")) as backup:
        backup.remove("case-1")
    cases.remove("case-2")
    cases.close()
    shutil.copyfile(tmp_path / "backup.kb/records.sqlite", cases.directory / "records.sqlite")
    assert cases.query("MATCH (j:Judgment) WHERE j.id IN ['case-1', 'case-2'] RETURN j.id AS id") == [{"id": "case-2"}]


def test_queries_run_and_a_second_writer_waits_during_an_ingest(knowledge_base, monkeypatch, caplog):
    monkeypatch.setattr(ingestion, "BATCH_SIZE", 2)
    monkeypatch.setattr(ingestion, "BATCH_SECONDS", 1e6)
    monkeypatch.setattr(ingestion, "MINIMUM_GRAPH_PAUSE_SECONDS", 0)
    monkeypatch.setattr(ingestion, "GRAPH_PAUSE_FACTOR", 1e6)
    paused, resumed = threading.Event(), threading.Event()

    def iter_records():
        yield from map(make_record, range(4))
        paused.set()
        resumed.wait(120)

    with ThreadPoolExecutor() as executor, kb.open(knowledge_base.directory, knowledge_base.neo4j_uri) as other:
        try:
            executor.submit(knowledge_base.ingest_documents, iter_records())
            assert paused.wait(120)
            assert (other.count()["judgments"], other.store.count_records()) == (2, 4)
            second_write = executor.submit(other.remove, "case-0")
            with pytest.raises(TimeoutError):
                second_write.result(0.5)
        finally:
            resumed.set()
        assert second_write.result() == ["case-0"]
    assert "waiting for it" in caplog.text
    assert knowledge_base.count()["judgments"] == 3
