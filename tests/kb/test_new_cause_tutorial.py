import json
import re
import shlex
import shutil
from pathlib import Path

from extractor.brat import read_brat
from ontology.schema import load_ontology

ROOT = Path(__file__).parents[2]
EXTRA_OPTIONS = {"query": ("--json",)}


def test_tutorial_commands_give_lending_events(run_kb, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs" / "new-cause.md").read_text(encoding="utf-8")
    for command in re.findall(r"^kb (.*)", tutorial, re.MULTILINE):
        name, *arguments = shlex.split(command)
        result = run_kb(name, *arguments, *EXTRA_OPTIONS.get(name, ()))
        assert result.exit_code == 0, (command, result.stderr)

    assert ("Borrow", "found") in {(row["type"], row["status"]) for row in json.loads(result.stdout)}
    assert "loanAmount" in Path("lending-labels/annotation.conf").read_text(encoding="utf-8")
    ontology = load_ontology(Path("lending-model/lending.ttl"))
    assert [bool(trees.events) for _, trees in read_brat(Path("lending-labels"), ontology)] == [True, True]
