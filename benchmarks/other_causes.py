"""Ingest judgments of causes that have no model, and count what is stored: there must be no event.

python benchmarks/other_causes.py CORPUS
"""

import sys
import tempfile
from collections import Counter

import kb


def main(corpus_path: str) -> None:
    with tempfile.TemporaryDirectory() as directory, kb.open(directory, "") as cases:
        cases.ingest([corpus_path])
        records = list(cases.store.iter_records())
        print(cases.count(), "causes:", dict(Counter(record.cause for record in records)))
        print("with events or issues:", [record.id for record in records if record.events or record.issues])


if __name__ == "__main__":
    main(sys.argv[1])
