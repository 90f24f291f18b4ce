"""A knowledge base of Chinese court judgments.

import kb
record = kb.extract(text)
with kb.open("cases.kb") as cases:
    cases.ingest(["corpus/"])
    cases.query("MATCH (j:Judgment) RETURN count(j) AS n")
"""

import os

from kb.extraction import extract_text as extract
from kb.knowledge_base import KnowledgeBase
from kb.knowledge_base import open_knowledge_base as open
from ontology.errors import KnowledgeBaseError
from ontology.record import Record

__all__ = ["KnowledgeBase", "KnowledgeBaseError", "Record", "extract", "open"]

# Hugging Face's libraries read this when they are imported, which happens only when a model loads.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
