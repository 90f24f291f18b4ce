"""Measure the rates that size a cluster run, and scale them to the published judgments.

Usage: OMP_NUM_THREADS=1 KB_PROCESSES=1 python benchmarks/cluster_sizing.py JUDGMENTS.jsonl...
"""

import gzip
import sys
import time

import msgspec

from kb.extraction import load_extractor
from loaders.readers import read_documents
from ontology.record import Document

JUDGMENT_COUNT = 85_000_000
SAMPLE_SIZE = 100


def print_rate(stage: str, seconds: float) -> None:
    print(f"{stage}: {1000 * seconds:.1f} ms each, {JUDGMENT_COUNT * seconds / 3600:,.0f} core-hours in all")


def main() -> None:
    start_time = time.process_time()
    documents = [outcome for outcome in read_documents(sys.argv[1:]) if isinstance(outcome, Document)]
    print_rate("reading", (time.process_time() - start_time) / len(documents))

    sample = documents[:: max(1, len(documents) // SAMPLE_SIZE)]
    extractor = load_extractor(device="cpu")
    # The first document loads the model.
    list(extractor.extract(sample[:1]))
    start_time = time.process_time()
    records = list(extractor.extract(sample))
    print_rate("extraction", (time.process_time() - start_time) / len(sample))

    shard_bytes = len(gzip.compress(msgspec.json.Encoder().encode_lines(records))) / len(sample)
    print(f"shards: {shard_bytes / 1000:.1f} kB each, {JUDGMENT_COUNT * shard_bytes / 1e9:,.0f} GB in all")


if __name__ == "__main__":
    main()
