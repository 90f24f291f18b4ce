"""The time that each page takes in a large knowledge base, on the synthetic records of `similar_latency`.

python -m benchmarks.pages RECORDS --kb DIR [--count 100000]

RECORDS is the output of `kb extract --format jsonl` on real judgments. The app is called in this process, after the
caches that `kb serve` fills on starting. "first" is a request that has not been made before, and "again" repeats it.
"""

import argparse
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from fastapi.testclient import TestClient

import kb
from benchmarks.similar_latency import fill_knowledge_base, sample_case_ids
from kb.web.app import create_app
from kb.web.collection import compute_overview, warm_caches, warm_named_queries
from kb.web.rendering import build_url
from queries.catalog import list_queries

SAMPLE_COUNT = 5
COMMON_PHRASES = ("自首", "谅解", "如实供述", "累犯", "退赔")
RARE_PHRASES = ("正当防卫", "螺丝刀", "黄金项链", "高速公路", "微信转账")
ARGUMENTS = ("正当防卫", "防卫过当", "紧急避险", "非法证据", "自首")
FILTERS = (
    {"found": "confession"},
    {"date_from": "2018"},
    {"province": "浙江"},
    {"min_amount": 3000, "max_amount": 30_000},
    {"provisions": "67", "instance": "appeal"},
)
QUERY_PARAMETERS = {
    "events-under-type": {"type": "Larceny"},
    "provisions-cited-together": {"article": "67"},
    "sentence-by-amount": {"charge": "诈骗罪"},
    "sentence-by-blood-alcohol": {"width": 20},
    "thefts-with-surrender-and-restitution": {"amount": 5000},
}


def list_requests(ids: Sequence[str], charges: Sequence[str]) -> dict[str, list[str]]:
    """Return the URLs of each kind of page."""
    filtered_cases = [{"id": i, **filters} for i, filters in zip(ids, FILTERS, strict=True)]
    case_queries = [query.name for query in list_queries() if any(p.name == "id" for p in query.parameters)]
    return {
        "pages without a case": ["/", "/ontology", "/queries", "/upload", "/docs"],
        "judgment": [build_url("/judgment", id=i) for i in ids],
        "comparison": [build_url("/compare", first=ids[0], second=i) for i in ids[1:]],
        "similar cases": [build_url("/similar", id=i) for i in ids],
        "similar cases, filtered": [build_url("/similar", **values) for values in filtered_cases],
        "graph": [build_url("/graph", id=i) for i in ids],
        "sentencing": [build_url("/fragments/sentencing", id=ids[0], charges=charge) for charge in charges],
        "sentencing, filtered": [
            build_url("/fragments/sentencing", **values, charges=charges[0]) for values in filtered_cases
        ],
        "collection": [build_url("/judgments", page=10**exponent) for exponent in range(4)],
        "collection, by charge": [build_url("/judgments", charges=charge) for charge in charges],
        "collection, filtered": [build_url("/judgments", **filters, cause="criminal") for filters in FILTERS],
        "search, rare phrase": [build_url("/judgments", q=phrase) for phrase in RARE_PHRASES],
        "search, common phrase": [build_url("/judgments", q=phrase) for phrase in COMMON_PHRASES],
        "search, refused": [build_url("/judgments", q=phrase, refused="true") for phrase in ARGUMENTS],
        "queries, defaults": [f"/queries/{query.name}" for query in list_queries() if query.name not in case_queries],
        "queries, parameters": [build_url(f"/queries/{name}", **values) for name, values in QUERY_PARAMETERS.items()],
        "queries on a case": [build_url(f"/queries/{name}", id=i) for name in case_queries for i in ids],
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
    with kb.open(arguments.kb, "", create=True) as knowledge_base:
        fill_knowledge_base(knowledge_base, arguments.records, arguments.count)
        *ids, warm_up_id = sample_case_ids(knowledge_base, SAMPLE_COUNT + 1)
        start_time = time.process_time()
        warm_caches(knowledge_base)
        warm_named_queries(knowledge_base)
        print(f"filling the caches: {time.process_time() - start_time:.1f} s of CPU")
        charges = list(compute_overview(knowledge_base).charges)[:SAMPLE_COUNT]
        print(knowledge_base.count())
        print(
            f"{'ms: median (maximum)':26}", *(f"{name:>14}" for name in ("first", "first, CPU", "again", "again, CPU"))
        )
        with TestClient(create_app(knowledge_base), base_url="http://127.0.0.1") as client:
            # This compiles the templates.
            for path in ("/", "/judgment", "/similar", "/graph", "/compare"):
                client.get(build_url(path, id=warm_up_id))
            for name, urls in list_requests(ids, charges).items():
                times = [(*time_request(client, url), *time_request(client, url)) for url in urls]
                cells = (f"{statistics.median(column):.0f} ({max(column):.0f})" for column in zip(*times, strict=True))
                print(f"{name:26}", *(f"{cell:>14}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
