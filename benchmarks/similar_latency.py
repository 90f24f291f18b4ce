"""The time of one push in a large knowledge base, on synthetic records that keep the real spread of features.

python -m benchmarks.similar_latency RECORDS QUERIES --kb DIR [--count 100000] [--neo4j URI] [--recall]

RECORDS is the output of `kb extract --format jsonl` on real judgments, which are repeated under new ids and case
numbers. QUERIES is JSON Lines whose `text` is the facts of a case. With --neo4j, both engines are timed and their top
tens compared. --recall compares the best hit with the best of all of RECORDS.
"""

import argparse
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
from msgspec.structs import replace

import kb
from benchmarks.lecard import read_rows
from kb.retrieval.similar import SimilarCases
from ontology.record import Record

CASE_COUNT = 40


def iter_records(path: Path) -> Iterator[Record]:
    with path.open("rb") as lines:
        yield from (msgspec.json.decode(line, type=Record) for line in lines)


def create_variant(record: Record, number: int) -> Record:
    """Return `record` with an id, a text and case numbers that keep it from being grouped with other variants."""

    def renumber_case(case_number: Any) -> Any:
        return case_number and re.sub(r"(\d+)号", lambda match: f"{number}{int(match[1]):05}号", case_number)

    return replace(
        record,
        id=f"{record.id}-{number}",
        text=f"{record.text}\n副本{number}",
        case_number=renumber_case(record.case_number),
        reviews=tuple(replace(case, case_number=renumber_case(case.case_number)) for case in record.reviews),
    )


def fill_knowledge_base(knowledge_base: kb.KnowledgeBase, records_path: Path, count: int) -> None:
    """Store `count` variants of the records in `records_path`, unless `knowledge_base` has records."""
    if not knowledge_base.store.count_records():
        variants = (create_variant(record, number) for number in range(count) for record in iter_records(records_path))
        knowledge_base.ingest_documents(islice(variants, count))


def sample_case_ids(knowledge_base: kb.KnowledgeBase, count: int) -> list[str]:
    """Return the ids of `count` random judgments that are not commutations."""
    ids = list(knowledge_base.store.iter_ids())
    records = knowledge_base.store.iter_records(random.Random(0).sample(ids, len(ids)))
    return list(islice((record.id for record in records if record.instance != "enforcement"), count))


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
    print(f"{name:34}", *summaries, sep="  ", flush=True)
    return rankings


def measure_engine(knowledge_base: kb.KnowledgeBase, engine: str, texts: Sequence[str]) -> list[list[str]]:
    case_ids = sample_case_ids(knowledge_base, CASE_COUNT)

    def run_cypher(case_id: str) -> list[SimpleNamespace]:
        return [SimpleNamespace(**row) for row in knowledge_base.run_named_query("similar-to-case", {"id": case_id})]

    return [
        *time_pushes(f"{engine}, facts with extraction", knowledge_base.similar, texts),
        *time_pushes(f"{engine}, stored case", lambda case_id: knowledge_base.similar(case=case_id), case_ids),
        *time_pushes(f"{engine}, Cypher alone", run_cypher, case_ids),
    ]


def measure_recall(results: Sequence[SimilarCases], sources: Sequence[Record]) -> None:
    """Print how the best hit of each of `results` compares with the best of `sources`, all of which are scored."""
    ratios = [hits[0].score / max(map(hits.scorer.score_record, sources)) for hits in results]
    print(
        f"the best hit is the best of all for {sum(ratio > 0.995 for ratio in ratios)} of {len(ratios)} "
        f"queries, with {statistics.mean(ratios):.1%} of its score on average and {min(ratios):.1%} at least"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--kb", type=Path, required=True, help="filled if it is empty")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--neo4j")
    parser.add_argument("--recall", action="store_true")
    arguments = parser.parse_args()
    texts = [row["text"] for row in read_rows(arguments.queries)]
    with kb.open(arguments.kb, "", create=True) as embedded:
        fill_knowledge_base(embedded, arguments.records, arguments.count)
        print(embedded.count())
        rankings = measure_engine(embedded, "embedded", texts)
        if arguments.recall:
            sources = [record for record in iter_records(arguments.records) if record.instance != "enforcement"]
            measure_recall(list(map(embedded.similar, texts)), sources)
    if arguments.neo4j:
        with kb.open(arguments.kb, arguments.neo4j) as server:
            same_count = sum(map(list.__eq__, rankings, measure_engine(server, "Neo4j", texts)))
        print(f"the same top ten on both engines: {same_count} of {len(rankings)} queries")


if __name__ == "__main__":
    main()
