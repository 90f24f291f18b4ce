"""Kills an ingest at random moments. The durability tests and benchmarks/kills.py share it."""

import multiprocessing
import os
import random
import shutil
import signal
import time
from itertools import count

import kb
from kb import ingestion
from loaders.graph import server_writer
from ontology.record import ReviewedCase
from tests.records import dump_graph, make_record, write_shard

RECORD_COUNT = 48


def make_version(version):
    """Return the records of version 0 or 1 of a collection. The versions differ in a twelfth of the records."""
    records = [make_record(number) for number in range(RECORD_COUNT)]
    for number in range(0, RECORD_COUNT, 12):
        reviewed = ReviewedCase(case_number=records[number - 13].case_number, outcome=("upheld", "reversed")[version])
        features = make_record(number + version * RECORD_COUNT).features
        records[number] = make_record(number, value=1 + version, reviews=(reviewed,), features=features)
    return records


def ingest_shard(shard_path, directory, neo4j_uri, environment):
    os.environ.update(environment)
    # Several transactions, as in a long run.
    ingestion.BATCH_SIZE = server_writer.JUDGMENTS_PER_TRANSACTION = 10
    with kb.open(directory, neo4j_uri) as knowledge_base:
        knowledge_base.ingest(shard_path)


def run_ingest(shard_path, directory, neo4j_uri, timeout=None):
    """Ingest in a child process. Return its duration, or None if it was killed after `timeout` seconds."""
    # With the imports done before the fork, every kill interrupts work on the store or the graph.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "loaders.graph.embedded_writer", "loaders.graph.server"])
    process = context.Process(target=ingest_shard, args=(shard_path, directory, neo4j_uri, dict(os.environ)))
    process.start()
    start_time = time.monotonic()
    process.join(timeout)
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return None if process.exitcode else time.monotonic() - start_time


def iter_kill_results(directory, neo4j_server=None, seed=0):
    """Kill an ingest, run it again, and yield whether the graph equals that of an unbroken run. Repeat without end.

    Every fourth ingest starts from nothing; the others add, replace and relink judgments in an existing graph.
    """
    generator = random.Random(seed)
    neo4j_uri = neo4j_server.uri if neo4j_server else ""
    shard_paths = [write_shard(directory / f"{version}.records.jsonl.gz", make_version(version)) for version in (0, 1)]
    expected_graphs = []
    for version, shard_path in enumerate(shard_paths):
        initial_duration = run_ingest(shard_path, directory / f"unbroken-{version}.kb", "")
        with kb.open(directory / f"unbroken-{version}.kb", "") as unbroken:
            expected_graphs.append(dump_graph(unbroken))
    # The estimated duration of each kind of run. It grows with each kill, until a run finishes and corrects it.
    durations = dict.fromkeys((True, False), initial_duration)
    killed_directory = directory / "killed.kb"
    for index in count():
        if is_first_run := index % 4 == 0:
            shutil.rmtree(killed_directory, ignore_errors=True)
            if neo4j_server:
                neo4j_server.clear()
        timeout = generator.random() * durations[is_first_run]
        duration = run_ingest(shard_paths[index % 2], killed_directory, neo4j_uri, timeout)
        durations[is_first_run] = duration or 1.1 * durations[is_first_run]
        with kb.open(killed_directory, neo4j_uri) as knowledge_base:
            if duration is None:
                knowledge_base.ingest(shard_paths[index % 2])
                yield dump_graph(knowledge_base) == expected_graphs[index % 2]
            knowledge_base.store.write_records(removed_ids=[f"case-{generator.randrange(RECORD_COUNT)}"])
