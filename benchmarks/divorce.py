"""Score the divorce rules on event trees: disputed issues, negation, and agreement with CAIL 2019's sentence tags.

python benchmarks/divorce.py CORPUS TREES --labels DEV [--tags TAGS --train TRAIN]

TREES is the output of `kb extract --format jsonl`, or a label file to score the rules alone.
"""

import argparse
import json
import lzma
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import msgspec

from extractor.divorce import CAUSE, complete_record
from extractor.divorce.cues import load_table
from extractor.records import build_record
from extractor.training.scoring import Counts
from ontology.record import Document, Record
from ontology.schema import load_ontology
from ontology.trees import EventTrees

EVENT_TAGS = {"Separation": {6, 18}, "Bear": {1}, "DivorceLawsuit": {7}, "Wealth": {3}, "Debt": {10}}


def read_rows(path: Path) -> dict[str, dict[str, Any]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return {row["id"]: row for row in map(json.loads, lines)}


def create_record(text: str, row: dict[str, Any]) -> Record:
    document, trees = Document(id=row["id"], source="", text=text), msgspec.convert(row, EventTrees)
    return complete_record(build_record(document, CAUSE, trees, "", load_ontology()))


def score_labels(records: dict[str, Record], labels: dict[str, dict[str, Any]]) -> None:
    topics, issues = load_table("events")["topics"], Counts()
    # Events that the trees and the labels share, by whether the labels deny them and by how they are stored.
    outcomes: Counter[tuple[bool, str | None]] = Counter()
    for identifier, row in labels.items():
        record = records[identifier]
        expected = {(issue["topic"], issue["state"]) for issue in row["issues"]}
        issues.add_sets(
            {pair for pair in expected if pair[1] == "disputed" or not topics.get(pair[0], {}).get("background")},
            {(issue.topic, issue.state) for issue in record.issues},
        )
        predicted = {(event.type, event.start, event.end): event for event in record.events}
        reference = msgspec.convert(row, EventTrees).events
        for key, is_denied in {(e.type, e.start, e.end): bool(e.get_arguments("negation")) for e in reference}.items():
            if event := predicted.get(key):
                outcomes[is_denied, "negated" if event.negated else event.status] += 1
    print("issues", issues.summarize())
    for is_denied in (True, False):
        counts = {status: count for (denied, status), count in outcomes.items() if denied == is_denied}
        share = counts.get("negated", 0) / max(sum(counts.values()), 1)
        print(f"{'denied' if is_denied else 'affirmed'} in the labels: {share:.1%} negated, stored as {counts}")


def score_tags(records: dict[str, Record], rows: dict[str, dict[str, Any]], train_ids: set[str]) -> None:
    """A sentence is positive if it holds a trigger of the type."""
    tables: dict[tuple[str, str], Counts] = defaultdict(Counts)
    for identifier, row in rows.items():
        for event_type, numbers in EVENT_TAGS.items():
            events = [event for event in records[identifier].events if event.type == event_type]
            tags = {f"DV{number}" for number in numbers}
            tables["train" if identifier in train_ids else "other", event_type].add_sets(
                {s["start"] for s in row["sentences"] if tags & set(s["tags"])},
                {s["start"] for s in row["sentences"] if any(s["start"] <= e.start < s["end"] for e in events)},
            )
    print(f"{len(rows.keys() & train_ids)} train texts, {len(rows.keys() - train_ids)} other texts")
    for (group, name), counts in sorted(tables.items()):
        print(group, name, counts.summarize())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "trees", "--labels", "--tags", "--train"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    corpus, trees = read_rows(arguments.corpus), read_rows(arguments.trees)
    labels, tags = (read_rows(path) if path else {} for path in (arguments.labels, arguments.tags))
    tags = {key: row for key, row in tags.items() if key in trees}
    records = {key: create_record(corpus[key]["text"], trees[key]) for key in labels | tags}
    if labels:
        score_labels(records, labels)
    if tags:
        score_tags(records, tags, set(read_rows(arguments.train)) if arguments.train else set())


if __name__ == "__main__":
    main()
