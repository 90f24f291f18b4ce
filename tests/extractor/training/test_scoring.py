import json
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from extractor.training.scoring import Scorer
from ontology.trees import Node
from tests.extractor.training.samples import DOCUMENTS

# The reference scorer and its labels, where they lie beside the checkout.
SHARED = Path(__file__).parents[4] / "shared"


def test_wrong_role_is_identified_but_not_classified_and_evidence_is_not_scored():
    reference, scorer = DOCUMENTS[0], Scorer()
    [event] = reference.events
    party, item = event.arguments
    in_evidence = Node(type="Fraud", start=len(reference.text) - 3, end=len(reference.text) - 1, arguments=())
    mislabelled = replace(event, arguments=(replace(party, role="victim", confidence=0.95), item))

    scorer.add_document(reference, replace(reference, events=(mislabelled, in_evidence)))

    tables = scorer.summarize()
    assert {name: row["f1"] for name, row in tables["sentence level"].items()} == {
        **{"trigger identification": 100, "trigger classification": 100},
        **{"event argument identification": 100, "event argument classification": 50},
        **{"child argument identification": 100, "child argument classification": 100},
    }
    assert tables["edges by confidence"]["from 0.90"]["precision"] == 0
    assert [error.split()[1:3] for error in sorted(scorer.errors)] == [
        ["extra", "Larceny.victim"],
        ["missed", "Larceny.defendant"],
    ]


@pytest.mark.skipif(not (SHARED / "labels/score.py").exists(), reason="the reference scorer is not here")
def test_evaluate_agrees_with_the_reference_scorer(tmp_path, run_kb):
    from kb.training import read_corpus

    lines = (SHARED / "labels/criminal.dev.jsonl").read_text(encoding="utf-8").splitlines()[:20]
    texts = {document.id: document.text for document in read_corpus([SHARED / "corpus/criminal.jsonl.xz"])}
    rows = [json.dumps({"id": (key := json.loads(line)["id"]), "text": texts[key]}) for line in lines]
    corpus, labels, records = (tmp_path / f"{name}.jsonl" for name in ("corpus", "labels", "records"))
    corpus.write_text("\n".join(rows))
    labels.write_text("\n".join(lines), encoding="utf-8")
    records.write_text(run_kb("extract", corpus, "--format", "jsonl").stdout, encoding="utf-8")

    tables = json.loads(run_kb("evaluate", labels, "--corpus", corpus, "--json").stdout)["criminal"]

    command = [sys.executable, "-B", SHARED / "labels/score.py", corpus, labels, records]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    expected = {line[:28].strip(): float(line.split()[-3]) for line in output.splitlines()}
    assert expected == {
        "trigger": tables["document level"]["trigger classification"]["f1"],
        "chunks": tables["document level"]["chunks"]["f1"],
        **{
            f"{level} argument ({scope})": tables[f"{scope} level"][f"{level} argument classification"]["f1"]
            for level in ("event", "child")
            for scope in ("sentence", "document")
        },
    }
