"""The time that each page takes in a large knowledge base, on the synthetic records of `similar_latency`.

python -m benchmarks.pages RECORDS --kb DIR [--count 100000]

RECORDS is the output of `kb extract --format jsonl` on real judgments. The app is called in this process, after the
caches that `kb serve` fills on starting. "first" is a request that has not been made before, and "again" repeats
it. The synthetic records have no event trees, so the sample of real records that the case pages show is stored too.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec
from fastapi.testclient import TestClient

import kb
from benchmarks.similar_latency import generate_records
from kb.web.app import create_app
from kb.web.collection import warm_caches
from kb.web.rendering import build_url
from ontology.record import Record
from queries.catalog import list_queries

SAMPLE_COUNT = 5
COMMON_PHRASES = ("自首", "谅解", "如实供述", "累犯", "退赔")
RARE_PHRASES = ("正当防卫", "螺丝刀", "黄金项链", "高速公路", "微信转账")


def list_requests(samples: Sequence[Record], charges: Sequence[str]) -> dict[str, list[str]]:
    """Return the URLs of each kind of page."""
    ids = [sample.id for sample in samples]
    return {
        "start": ["/"],
        "ontology": ["/ontology"],
        "collection": [build_url("/judgments", page=10**exponent) for exponent in range(4)],
        "collection, by charge": [build_url("/judgments", charges=charge) for charge in charges],
        "search, rare phrase": [build_url("/judgments", q=phrase) for phrase in RARE_PHRASES],
        "search, common phrase": [build_url("/judgments", q=phrase) for phrase in COMMON_PHRASES],
        "judgment": [build_url("/judgment", id=i) for i in ids],
        "comparison": [build_url("/compare", first=ids[0], second=i) for i in ids[1:]],
        "similar cases": [build_url("/similar", id=i) for i in ids],
        "similar cases, filtered": [build_url("/similar", id=i, found="confession") for i in ids],
        "graph": [build_url("/graph", id=i) for i in ids],
        "sentencing fragment": [build_url("/fragments/sentencing", id=ids[0], charges=charge) for charge in charges],
        "ready-made queries": [
            build_url(f"/queries/{query.name}", **{p.name: ids[0] for p in query.parameters if p.name == "id"})
            for query in list_queries()
        ],
    }


def time_request(client: TestClient, url: str) -> tuple[float, float]:
    """Return the wall-clock and CPU milliseconds of one request."""
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    client.get(url).raise_for_status()
    return 1000 * (time.perf_counter() - wall_start), 1000 * (time.process_time() - cpu_start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("--kb", type=Path, required=True, help="filled if it is empty")
    parser.add_argument("--count", type=int, default=100_000)
    arguments = parser.parse_args()
    with arguments.records.open("rb") as lines:
        records = [msgspec.json.decode(line, type=Record) for line in lines]
    records = [record for record in records if record.instance != "enforcement"]
    *samples, warm_up = random.Random(0).sample(records, SAMPLE_COUNT + 1)
    charges = [name for name, _ in Counter(c for r in records for c in r.charges).most_common(SAMPLE_COUNT)]
    with kb.open(arguments.kb, "", create=True) as knowledge_base:
        if not knowledge_base.store.count_records():
            synthetic = generate_records(records, arguments.count)
            while batch := list(islice(synthetic, 2000)):
                knowledge_base.store.write_records(batch)
        knowledge_base.ingest_documents([*samples, warm_up])
        del records
        warm_caches(knowledge_base)
        print(knowledge_base.count())
        print(
            f"{'ms: median (maximum)':26}", *(f"{name:>14}" for name in ("first", "first, CPU", "again", "again, CPU"))
        )
        with TestClient(create_app(knowledge_base), base_url="http://127.0.0.1") as client:
            # This compiles the templates.
            for path in ("/", "/judgment", "/similar", "/graph", "/compare"):
                client.get(build_url(path, id=warm_up.id))
            for name, urls in list_requests(samples, charges).items():
                times = [(*time_request(client, url), *time_request(client, url)) for url in urls]
                cells = (f"{statistics.median(column):.0f} ({max(column):.0f})" for column in zip(*times, strict=True))
                print(f"{name:26}", *(f"{cell:>14}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
