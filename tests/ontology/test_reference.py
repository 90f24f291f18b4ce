from pathlib import Path

from ontology.reference import render_reference
from ontology.schema import load_ontology


def test_reference_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "ontology.md").read_text(encoding="utf-8")
    assert page == render_reference(load_ontology()), "Run: python -m ontology.reference > docs/ontology.md"
