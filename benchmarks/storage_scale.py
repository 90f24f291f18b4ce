"""CPU time for each judgment and peak memory of `kb ingest` and `kb rebuild`, on synthetic records of real size.

python -m benchmarks.storage_scale 10000 100000
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ontology.record import Feature, Record, ReviewedCase
from tests.records import make_record, write_shard

FEATURE_COUNT = 150
VOCABULARY_SIZE = 200_000
EVENT_COUNT = 10
TEXT_LENGTH = 2_000
APPEAL_INTERVAL = 20


def generate_records(record_count: int) -> Iterator[Record]:
    """Yield records whose features follow Zipf's law. One in APPEAL_INTERVAL reviews an earlier record."""
    generator = random.Random(0)
    characters = "".join(chr(0x4E00 + int(3_000 ** generator.random())) for _ in range(100 * TEXT_LENGTH))
    for number in range(record_count):
        start = generator.randrange(len(characters) - TEXT_LENGTH)
        record = make_record(number, suffix=characters[start : start + TEXT_LENGTH])
        ranks: set[int] = set()
        while len(ranks) < FEATURE_COUNT:
            ranks.add(int(VOCABULARY_SIZE ** generator.random()))
        features = tuple(Feature(f"term:词{rank}", round(generator.random(), 3)) for rank in ranks)
        record = replace(record, events=record.events * EVENT_COUNT, features=features)
        if number and number % APPEAL_INTERVAL == 0:
            case_number = str(make_record(generator.randrange(number)).case_number)
            record = replace(
                record, instance="appeal", reviews=(ReviewedCase(case_number=case_number, outcome="upheld"),)
            )
        yield record


def measure_command(*arguments: object) -> tuple[float, float, int]:
    """Run `kb` with `arguments`, and return its CPU seconds, wall-clock seconds and peak memory in MB."""
    start_time = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "kb", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"kb {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, time.monotonic() - start_time, usage.ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("record_counts", type=int, nargs="+")
    print("judgments  command  CPU ms each  per CPU second  per second  peak MB  disk MB")
    for record_count in parser.parse_args().record_counts:
        with tempfile.TemporaryDirectory() as name:
            shard_path = write_shard(Path(name) / "synthetic.records.jsonl.gz", generate_records(record_count))
            directory = Path(name) / "cases.kb"
            for command in (["ingest", shard_path], ["rebuild"]):
                cpu_seconds, seconds, peak_megabytes = measure_command(*command, "--kb", directory)
                disk_megabytes = sum(path.stat().st_size for path in directory.rglob("*")) >> 20
                print(
                    f"{record_count:9}  {command[0]:7}  {1000 * cpu_seconds / record_count:11.2f}  "
                    f"{record_count / cpu_seconds:14.0f}  {record_count / seconds:10.0f}  "
                    f"{peak_megabytes:7}  {disk_megabytes:7}"
                )


if __name__ == "__main__":
    main()
