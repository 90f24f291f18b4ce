"""Kills `kb ingest` at random moments. The durability tests and benchmarks/kills.py share it."""

import random
import shutil
import subprocess
import sys
import time

import kb
from ontology.record import ReviewedCase
from tests.records import dump_graph, make_record, write_shard

RECORD_COUNT = 240


def make_version(version):
    """Return the records of version 0 or 1 of a collection. The versions differ in a twelfth of the records."""
    records = [make_record(number) for number in range(RECORD_COUNT)]
    for number in range(0, RECORD_COUNT, 12):
        reviewed = ReviewedCase(case_number=records[number - 13].case_number, outcome=("upheld", "reversed")[version])
        features = make_record(number + version * RECORD_COUNT).features
        records[number] = make_record(number, value=1 + version, reviews=(reviewed,), features=features)
    return records


def start_ingest(shard_path, directory, neo4j_uri=None, **popen_options):
    command = [sys.executable, "-m", "kb", "ingest", shard_path, "--kb", directory]
    command += ["--neo4j", neo4j_uri] if neo4j_uri else []
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **popen_options)


def iter_kill_results(directory, neo4j_server=None, seed=0):
    """Kill an ingest, run it again, and yield whether the graph equals that of an unbroken run. Repeat without end.

    Every fourth ingest starts from nothing; the others add, replace and relink judgments in an existing graph.
    """
    generator = random.Random(seed)
    neo4j_uri = neo4j_server and neo4j_server.uri
    shard_paths = [write_shard(directory / f"{version}.records.jsonl.gz", make_version(version)) for version in (0, 1)]
    expected_graphs = []
    for version, shard_path in enumerate(shard_paths):
        start_time = time.monotonic()
        with start_ingest(shard_path, directory / f"unbroken-{version}.kb") as process:
            assert process.wait() == 0, process.stderr.read()
        duration = time.monotonic() - start_time
        with kb.open(directory / f"unbroken-{version}.kb", "") as unbroken:
            expected_graphs.append(dump_graph(unbroken))
    killed_directory = directory / "killed.kb"
    for index in range(sys.maxsize):
        if index % 4 == 0:
            shutil.rmtree(killed_directory, ignore_errors=True)
            if neo4j_server:
                neo4j_server.clear()
        # The first fifth of a run is spent on imports.
        delay = generator.uniform(0.2, 1) * duration * (2 if neo4j_server else 1)
        with start_ingest(shard_paths[index % 2], killed_directory, neo4j_uri) as process:
            try:
                assert process.wait(delay) == 0, process.stderr.read()
                is_killed = False
            except subprocess.TimeoutExpired:
                process.kill()
                is_killed = True
        with kb.open(killed_directory, neo4j_uri or "") as knowledge_base:
            knowledge_base.ingest(shard_paths[index % 2])
            if is_killed:
                yield dump_graph(knowledge_base) == expected_graphs[index % 2]
            knowledge_base.store.write_records(removed_ids=[f"case-{generator.randrange(RECORD_COUNT)}"])
