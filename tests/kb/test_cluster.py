"""Extraction on a local Ray cluster, which is bound to loopback."""

import ipaddress
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from kb import cluster, extraction
from loaders.readers import create_document, read_documents
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure, Record

if os.environ.get("CI") != "true":
    pytest.importorskip("ray")

PROJECT_DIRECTORY = Path(__file__).parents[2]
CLUSTER_SCRIPT = """
import sys
from kb.cluster import connect_cluster
with connect_cluster("local") as ray:
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""


class KillingExtractor:
    """Kills its process the first time that it reads row 7, and fails row 3."""

    model_version = "test"

    def __init__(self, marker_path):
        self._marker_path = marker_path

    def extract(self, documents):
        for document in documents:
            if document.row == 7 and not self._marker_path.exists():
                self._marker_path.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            record = Record(id=document.id, source=document.source, text=document.text, model_version="test")
            yield Failure(document.source, "row 3") if document.row == 3 else record


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    """The address and the processes of a cluster that another process started."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        # Ray writes a local cluster's access token into the home directory.
        monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        monkeypatch.setenv("PYTHONPATH", str(PROJECT_DIRECTORY))
        command = [sys.executable, "-c", CLUSTER_SCRIPT]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            yield process.stdout.readline().strip(), psutil.Process(process.pid)


def test_cluster_gives_the_records_of_one_process(running_cluster, tmp_path):
    documents = list(read_documents([PROJECT_DIRECTORY / "corpus"]))[::6]
    extractor = cluster.ClusterExtractor(running_cluster[0], tmp_path, device="cpu", shard_size=2)
    expected = list(extraction.load_extractor(device="cpu").extract(documents))
    assert any(record.events for record in expected)
    assert list(extractor.extract(documents)) == expected
    assert list(read_documents([tmp_path])) == expected


def test_run_survives_the_loss_of_a_worker(running_cluster, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "SHARDS_PER_WORKER", 2)
    monkeypatch.setattr(extraction, "read_model_version", lambda model: "test")
    documents = [create_document(f"被告人盗窃{row}次。", row=row) for row in range(1, 11)]
    extractor = cluster.ClusterExtractor(running_cluster[0], tmp_path / "shards", shard_size=2)
    extractor._load_extractor = partial(KillingExtractor, tmp_path / "killed")

    results = list(extractor.extract(documents))

    assert (tmp_path / "killed").exists()
    assert capsys.readouterr().out == ""
    assert results == list(KillingExtractor(tmp_path / "killed").extract(documents))
    assert list(read_documents([tmp_path / "shards"])) == results[:2] + results[3:]

    extractor.model_version = "newer"
    with pytest.raises(KnowledgeBaseError, match="its version is test, not newer"):
        list(extractor.extract(documents[:1]))


def test_local_cluster_is_private(running_cluster):
    connections = []
    for process in running_cluster[1].children(recursive=True):
        # Workers of the earlier tests exit at any moment.
        with suppress(psutil.NoSuchProcess):
            assert "dashboard.py" not in " ".join(process.cmdline())
            connections += process.net_connections()
    hosts = {address.ip for connection in connections for address in (connection.laddr, connection.raddr) if address}
    assert hosts
    assert [host for host in hosts if not ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback] == []


def test_bad_address_gives_one_line():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        expected_messages = {f"127.0.0.1:{unused.getsockname()[1]}": "no Ray cluster", "": "HOST:PORT"}
        for address, expected in expected_messages.items():
            with pytest.raises(KnowledgeBaseError, match=expected), cluster.connect_cluster(address):
                pass
