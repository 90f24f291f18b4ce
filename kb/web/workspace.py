"""What the routes share: the knowledge base, the model, and the drafts."""

import secrets
import threading
from typing import TYPE_CHECKING, NamedTuple, cast

from msgspec.structs import replace

from kb import extraction
from kb.knowledge_base import KnowledgeBase
from kb.retrieval.similar import SimilarCases, find_similar_cases
from kb.web.errors import RequestError
from kb.web.settings import Settings
from loaders.readers import create_document
from loaders.readers.patterns import CHINESE_CHARACTER
from ontology.masking import mask_record
from ontology.record import Failure, Record
from queries.filters import Filters

if TYPE_CHECKING:
    from extractor.pipeline import Extractor

DRAFT_PREFIX = "draft-"
MAX_DRAFT_COUNT = 200


class Case(NamedTuple):
    """A masked record. A draft, which is text that a user gave and that is not stored, has no `finality`."""

    record: Record
    finality: str | None

    @property
    def is_draft(self) -> bool:
        return self.finality is None


class Workspace:
    def __init__(self, knowledge_base: KnowledgeBase, settings: Settings) -> None:
        from extractor.model.config import load_model_ontology

        self.knowledge_base = knowledge_base
        self.settings = settings
        self.ontology = load_model_ontology(settings.model)
        # In order of last use.
        self._drafts: dict[str, Record] = {}
        self._draft_lock = threading.Lock()
        self._model_lock = threading.Lock()

    def load_extractor(self) -> "Extractor":
        with self._model_lock:
            return cast("Extractor", extraction.load_extractor(self.settings.model))

    def create_draft(self, text: str, source: str = "") -> Record:
        """Extract `text`, and keep its masked record in memory under an id that cannot be guessed."""
        if len(text) > self.settings.max_draft_characters:
            raise RequestError(413, "draft_too_long", limit=f"{self.settings.max_draft_characters:,}")
        if not CHINESE_CHARACTER.search(text):
            raise RequestError(400, "draft_empty")
        document = create_document(text, source)
        [result] = self.load_extractor().extract([document])
        if isinstance(result, Failure):
            raise RequestError(400, "extraction_failed", reason=result.reason)
        record = replace(mask_record(result), id=DRAFT_PREFIX + secrets.token_urlsafe(16))
        with self._draft_lock:
            self._drafts[record.id] = record
            if len(self._drafts) > MAX_DRAFT_COUNT:
                del self._drafts[next(iter(self._drafts))]
        return record

    def get_case(self, reference: str) -> Case:
        """Return the draft or the stored judgment whose id or case number is `reference`."""
        with self._draft_lock:
            if draft := self._drafts.pop(reference, None):
                self._drafts[reference] = draft
                return Case(draft, None)
        store = self.knowledge_base.store
        if not store.find_ids(reference) and not store.find_ids(reference := reference.strip()):
            key = "draft_expired" if reference.startswith(DRAFT_PREFIX) else "unknown_judgment"
            raise RequestError(404, key, reference=reference)
        judgment = self.knowledge_base.get_judgment(reference)
        return Case(judgment.record, judgment.finality)

    def find_similar_cases(self, case: Case, filters: Filters, top: int) -> SimilarCases:
        if case.is_draft:
            return find_similar_cases(self.knowledge_base, case.record, top=top, filters=filters)
        return find_similar_cases(self.knowledge_base, case=case.record.id, top=top, filters=filters)
