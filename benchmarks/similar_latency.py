"""The time of one push in a large knowledge base, on synthetic records that keep the real spread of features.

python -m benchmarks.similar_latency RECORDS --kb DIR [--count 100000] [--neo4j URI]

RECORDS is the output of `kb extract --format jsonl` on real judgments. A synthetic record is a real one in which
part of each kind of feature comes from another judgment of the same charges. It has no event trees, which a push
does not read from the graph. With --neo4j, both engines are timed and their top tens compared.
"""

import argparse
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import msgspec
from msgspec.structs import replace

import kb
from kb.retrieval.similar import find_similar_cases
from ontology.record import Record

BORROWED_SHARE = 0.4
QUERY_COUNT = 40


def generate_records(sources: Sequence[Record], count: int) -> Iterator[Record]:
    generator = random.Random(0)
    by_charges = defaultdict(list)
    for source in sources:
        by_charges[source.charges].append(source)
    for number in range(count):
        source = sources[number % len(sources)]
        donor = generator.choice(by_charges[source.charges])
        features = {f.key: f for f in source.features if generator.random() > BORROWED_SHARE}
        features |= {f.key: f for f in donor.features if generator.random() < BORROWED_SHARE}
        features |= {f.key: f for f in source.features if f.key.startswith("charge:")}
        # A distinct text and no case number keep the records from being grouped as copies.
        distinct = {"id": f"synthetic-{number}", "text": f"{source.text}{number}", "case_number": None, "reviews": ()}
        yield replace(source, **distinct, events=(), mentions=(), features=tuple(features.values()))


def time_pushes(name: str, push: Callable[[Any], Sequence[Any]], queries: Sequence[Any]) -> list[list[str]]:
    """Print the times of `push` over `queries` after one call to warm it, and return the ids of its hits."""
    push(queries[0])
    rankings, wall_times, cpu_times = [], [], []
    for query in queries:
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        rankings.append([hit.id for hit in push(query)])
        wall_times.append(1000 * (time.perf_counter() - wall_start))
        cpu_times.append(1000 * (time.process_time() - cpu_start))
    summaries = (
        f"{clock}: median {statistics.median(times):.0f} ms, 95th {statistics.quantiles(times, n=20)[-1]:.0f} ms"
        for clock, times in (("wall clock", wall_times), ("CPU of this process", cpu_times))
    )
    print(f"{name:24}", *summaries, sep="  ", flush=True)
    return rankings


def measure_engine(knowledge_base: kb.KnowledgeBase, engine: str, queries: Sequence[Record]) -> list[list[str]]:
    count = knowledge_base.store.count_records()
    case_ids = [f"synthetic-{number}" for number in random.Random(0).sample(range(count), len(queries))]

    def run_cypher(case_id: str) -> list[SimpleNamespace]:
        return [SimpleNamespace(**row) for row in knowledge_base.run_named_query("similar-to-case", {"id": case_id})]

    return [
        *time_pushes(f"{engine}, facts", lambda query: find_similar_cases(knowledge_base, query), queries),
        *time_pushes(f"{engine}, stored case", lambda case: find_similar_cases(knowledge_base, case=case), case_ids),
        *time_pushes(f"{engine}, Cypher alone", run_cypher, case_ids),
    ]


def measure_recall(knowledge_base: kb.KnowledgeBase, queries: Sequence[Record], rankings: list[list[str]]) -> None:
    """Print how much of the top ten stays the same when every feature is followed."""
    with mock.patch("queries.ranking.EXPANSION_FLOOR", knowledge_base.store.count_records()):
        exact = [[hit.id for hit in find_similar_cases(knowledge_base, query)] for query in queries]
    recall = statistics.mean(len(set(ids) & set(ranking)) / 10 for ids, ranking in zip(exact, rankings, strict=False))
    print(f"share of the exhaustive top ten found: {recall:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("--kb", type=Path, required=True, help="filled if it is empty")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--neo4j")
    arguments = parser.parse_args()
    with arguments.records.open("rb") as lines:
        records = [msgspec.json.decode(line, type=Record) for line in lines]
    records = [record for record in records if record.instance != "enforcement"]
    random.Random(0).shuffle(records)
    queries, sources = records[:QUERY_COUNT], records[QUERY_COUNT:]
    with kb.open(arguments.kb, "", create=True) as embedded:
        if not embedded.store.count_records():
            synthetic = generate_records(sources, arguments.count)
            while batch := list(islice(synthetic, 2000)):
                embedded.store.write_records(batch)
        del records, sources
        print(embedded.count())
        rankings = measure_engine(embedded, "embedded", queries)
        measure_recall(embedded, queries, rankings)
    if arguments.neo4j:
        with kb.open(arguments.kb, arguments.neo4j) as server:
            same_count = sum(map(list.__eq__, rankings, measure_engine(server, "Neo4j", queries)))
        print(f"the same top ten on both engines: {same_count} of {len(rankings)} queries")


if __name__ == "__main__":
    main()
