"""Score records, the output of `kb extract --format jsonl`, against labels or check them without any.

python benchmarks/records.py decisions RECORDS LABELS     sentences, charges, amounts and circumstances
python benchmarks/records.py amounts RECORDS LABELS       LawBench task 3-7: rows of id and amount
python benchmarks/records.py provisions RECORDS LABELS    JuDGE: rows of id and articles
python benchmarks/records.py entities RECORDS LABELS      CAIL 2021 theft entities: rows of id and spans
python benchmarks/records.py coverage RECORDS             judgments that pronounce a sentence and have a penalty
python benchmarks/records.py speed RECORDS                CPU time of rebuilding the records from their trees
"""

import argparse
import json
import lzma
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from extractor.records import build_record, detect_cause
from ontology.record import Document
from ontology.schema import load_ontology
from ontology.trees import EventTrees, iter_nodes

Rows = dict[str, dict[str, Any]]

ENTITY_ROLES = {
    "suspect": "defendant",
    "victim": "victim",
    "stolenItem": "property",
    "stolenMoney": "property",
    "value": "value",
    "time": "time",
    "location": "location",
    "tool": "tool",
}
# Independent of the extractor's own patterns, and so also true of a sentence that is only quoted.
PRONOUNCEMENT = re.compile("判处(?:被告人.{2,8})?(?:有期徒刑|拘役|管制|无期徒刑|死刑|罚金)|免[予于]刑事处罚|单处罚金")


def read_rows(path: Path) -> Rows:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return {row["id"]: row for row in map(json.loads, lines)}


def print_f1(name: str, expected: set[Any], actual: set[Any]) -> None:
    print(f"{name:14} F1 {200 * len(expected & actual) / (len(expected) + len(actual)):5.1f}  n {len(expected)}")


def iter_decisions(row: dict[str, Any]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Yield (measure, item) for everything that a record or a label row says was decided."""

    def round_value(value: Any) -> Any:
        return round(float(value), 1) if isinstance(value, int | float) else value

    yield from ((field, (row[field],)) for field in ("instance", "disposition") if row.get(field))
    for party in (party for party in row["parties"] if party.get("penalty")):
        name = party["name"]
        yield "sentence", (name, *(round_value(party[key]) for key in ("penalty", "months", "probationMonths", "fine")))
        yield from ((key, (name, round_value(party[key]))) for key in ("amount", "bloodAlcohol") if party[key])
        yield from ((key, (name, value)) for key in ("charges", "found", "rejected") for value in party[key])


def score_decisions(records: Rows, labels: Rows) -> None:
    items: dict[str, tuple[set[Any], set[Any]]] = defaultdict(lambda: (set(), set()))
    for row_id, label in labels.items():
        for side, row in enumerate((label, records[row_id])):
            for measure, item in iter_decisions(row):
                items[measure][side].add((row_id, *item))
    for measure, (expected, actual) in sorted(items.items()):
        print_f1(measure, expected, actual)


def score_amounts(records: Rows, labels: Rows) -> None:
    pairs = [(records[row_id]["amount"], label["amount"]) for row_id, label in labels.items()]
    exact_count = sum(actual is not None and abs(actual - expected) < 0.005 for actual, expected in pairs)
    null_count = sum(actual is None for actual, _ in pairs)
    print(f"exact {100 * exact_count / len(pairs):.1f}%  null {null_count}  n {len(pairs)}")


def score_provisions(records: Rows, labels: Rows) -> None:
    expected = {(row_id, article) for row_id, label in labels.items() for article in label["articles"]}
    actual = {
        (row_id, int(provision["article"].partition("-")[0]))
        for row_id in labels
        for provision in records[row_id]["provisions"]
        if provision["law"] == "中华人民共和国刑法"
    }
    print_f1("articles", expected, actual)


def score_entities(records: Rows, labels: Rows) -> None:
    """Print, by role, how many Larceny arguments overlap a labelled span, and how many spans overlap an argument."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row_id, label in labels.items():
        trees = msgspec.convert(records[row_id], EventTrees)
        roots = [root for root in (*trees.events, *trees.mentions) if root.type in ("Larceny", "Item")]
        actual = {
            (node.role.replace("totalValue", "value"), node.start, node.end) for node in iter_nodes(roots) if node.role
        }
        actual = {span for span in actual if span[0] in ENTITY_ROLES.values()}
        expected = {
            (ENTITY_ROLES[span["type"]], span["start"], span["end"])
            for span in label["spans"]
            if span["type"] in ENTITY_ROLES
        }
        for name, spans, others in (("actual", actual, expected), ("expected", expected, actual)):
            for role, start, end in spans:
                overlaps = any(role == other[0] and start < other[2] and other[1] < end for other in others)
                for key in (role, "all"):
                    counts[key].update({name: 1, f"{name} matched": overlaps})
    for role, count in sorted(counts.items()):
        precision, recall = (100 * count[f"{name} matched"] / max(count[name], 1) for name in ("actual", "expected"))
        print(f"{role:10} precision {precision:5.1f}  recall {recall:5.1f}  n {count['expected']}")


def check_coverage(records: Rows) -> None:
    sentencing = [
        row for row in records.values() if PRONOUNCEMENT.search(row["text"]) and row["disposition"] != "remanded"
    ]
    covered_count = sum(any(party["penalty"] for party in row["parties"]) for row in sentencing)
    print(f"with a penalty {100 * covered_count / len(sentencing):.2f}%  n {len(sentencing)}")


def measure_speed(records: Rows) -> None:
    ontology = load_ontology()

    def measure_cpu_seconds(text: str, trees: EventTrees) -> float:
        document = Document(id="benchmark", source="benchmark", text=text)
        start = time.process_time()
        build_record(document, detect_cause(document, ontology), trees, "benchmark", ontology)
        return time.process_time() - start

    seconds = sum(measure_cpu_seconds(row["text"], msgspec.convert(row, EventTrees)) for row in records.values())
    character_count = sum(len(row["text"]) for row in records.values())
    print(f"{2_000_000 * seconds / character_count:.1f} ms for 2,000 characters")
    unbroken = "".join(row["text"] for row in list(records.values())[:500])
    unbroken = re.sub(r"[。\s]", "", unbroken)
    short, long = (measure_cpu_seconds(unbroken[:length], EventTrees()) for length in (20_000, 200_000))
    print(f"200,000 characters with no full stop: {long:.2f} s, {long / short:.0f} times the time for 20,000")


def main() -> None:
    scorers = {
        "decisions": score_decisions,
        "amounts": score_amounts,
        "provisions": score_provisions,
        "entities": score_entities,
    }
    checks = {"coverage": check_coverage, "speed": measure_speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=[*scorers, *checks])
    parser.add_argument("records", type=Path)
    parser.add_argument("labels", type=Path, nargs="?")
    arguments = parser.parse_args()
    records = read_rows(arguments.records)
    if arguments.measure in checks:
        checks[arguments.measure](records)
    elif not arguments.labels:
        parser.error(f"{arguments.measure} needs LABELS")
    elif missing := (labels := read_rows(arguments.labels)).keys() - records.keys():
        parser.error(f"RECORDS lacks {len(missing)} of the labelled ids, such as {min(missing)}")
    else:
        scorers[arguments.measure](records, labels)


if __name__ == "__main__":
    main()
