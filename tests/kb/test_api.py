import subprocess
import sys

import pytest

import kb
from tests.records import make_record


def test_import_is_light():
    code = "import sys, kb; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "ladybug", "neo4j", "pyarrow", "rich", "typer", "extractor"}.intersection(modules)


def test_every_method_resolves():
    assert all(callable(getattr(kb.KnowledgeBase, name)) for name in ("ingest", "similar", "search", "stats", "issues"))
    assert all(
        getattr(kb.KnowledgeBase, name).__doc__
        for name in ("compare", "write_report", "export_graph", "export_table", "to_networkx")
    )


def test_removed_judgment_leaves_every_answer(embedded_knowledge_base):
    cases = embedded_knowledge_base
    cases.ingest_documents(map(make_record, range(3)))
    assert len(cases.search("手机")) == 3
    cases.remove("case-1")
    assert (len(cases.search("手机")), cases.stats()["judgments"]) == (2, 2)
    assert [hit.id for hit in cases.similar(case="case-0")] == ["case-2"]


def test_empty_text_is_refused_before_the_model_loads(stub_extractor):
    with pytest.raises(kb.KnowledgeBaseError, match="empty"):
        kb.extract(" ")
    assert stub_extractor.load_count == 0
