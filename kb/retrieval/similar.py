"""Similar cases: candidates from the graph, final scores from their records, one hit for each case."""

import math
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from extractor.features.facts import is_bare_facts
from kb.extraction import PathLike
from kb.retrieval.comparison import Comparison, Passage, compare_records
from kb.retrieval.scoring import Scorer
from kb.retrieval.selection import create_filters, select_judgments
from kb.retrieval.wording import Statement, describe_outcome
from loaders.store import StoredJudgment
from ontology.errors import KnowledgeBaseError
from ontology.masking import mask_record
from ontology.record import Feature, Record
from ontology.schema import load_ontology
from queries.filters import Filters

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase

# The number of candidates that are re-ranked. If at most twice as many pass the filters, all of them are.
CANDIDATE_COUNT = 200
# The first stage predicts the final order better for bare facts, whose extraction takes part of the time.
BARE_FACTS_CANDIDATE_COUNT = 150

# The record store has an index on the case key; the graph would scan every judgment.
_CASE_MEMBERS = "SELECT id FROM judgments WHERE case_key = ? AND id <> ? ORDER BY date, id"


class RelatedJudgment(Struct, frozen=True, kw_only=True, rename="camel"):
    """Another judgment of a hit's case. `relation` is "copy" or "instance"."""

    id: str
    relation: str
    case_number: str | None
    court: str | None
    date: str | None
    finality: str
    outcome: list[Statement]


class SimilarCase(Struct, frozen=True, kw_only=True, rename="camel"):
    """`score` is 0 for nothing in common, and 1 for the query's similarity to itself."""

    id: str
    score: float
    case_number: str | None
    court: str | None
    date: str | None
    finality: str
    guiding_case: bool
    charges: tuple[str, ...]
    reasons: list[Statement]
    differences: list[Statement]
    passages: list[Passage]
    outcome: list[Statement]
    related: list[RelatedJudgment]


class SimilarCases(list[SimilarCase]):
    """Hits, best first, with the masked record of the `query` and the counts that null fields `excluded`.

    `scorer` scores another judgment on the scale of the hits.
    """

    def __init__(
        self,
        hits: Iterable[SimilarCase],
        query: Record,
        filters: Filters,
        among_ids: set[str] | None,
        excluded: dict[str, int],
        scorer: Scorer,
    ) -> None:
        super().__init__(hits)
        self.query = query
        self.filters = filters
        self.among_ids = among_ids
        self.excluded = excluded
        self.scorer = scorer


def find_similar_cases(
    knowledge_base: "KnowledgeBase",
    text: str | Record | None = None,
    *,
    case: str | None = None,
    top: int = 10,
    among: Iterable[str] | None = None,
    filters: Filters | None = None,
    exclude: Iterable[str] = (),
    model: PathLike | None = None,
    **filter_values: Any,
) -> SimilarCases:
    """Return the `top` cases most similar to `text` (facts, a judgment or a Record) or to the stored `case`.

    `among` ranks each of those ids or case numbers and nothing else; `exclude` leaves their whole cases out.
    Filters are `filters`, or its fields as keywords.
    A reversed judgment is never a hit, nor is any judgment of `case` itself. Only a string `text` loads the model.
    """
    if (text is None) == (case is None):
        raise KnowledgeBaseError("Give either the text of the facts or a stored case.")
    if top < 1:
        raise KnowledgeBaseError(f"top={top}: the number of cases must be at least 1.")
    judgment_count = knowledge_base.store.count_records()
    filters = create_filters(filters, filter_values)
    selection = select_judgments(knowledge_base, filters) if filters else None
    allowed_ids = selection.judgment_ids if selection else None
    among_ids = None
    if among is not None:
        among_ids = {judgment_id for reference in among for judgment_id in knowledge_base.store.find_ids(reference)}
        allowed_ids = among_ids if allowed_ids is None else among_ids & allowed_ids
    stored = None if case is None else next(knowledge_base.store.iter_judgments([knowledge_base.resolve_id(case)]))
    query = mask_record(stored.record if stored else _extract_query(text, model))
    ranker = _Ranker(knowledge_base, query, judgment_count)
    # A commutation has a charge but decides nothing about the facts.
    ranker.allows_enforcement |= bool(filters.instance) or among is not None
    excluded = knowledge_base.store.iter_judgments(map(knowledge_base.resolve_id, exclude))
    ranker.excluded_case_keys.update(judgment.case_key for judgment in (*excluded, stored) if judgment)
    ranker.ranks_every_id = among is not None
    hits = describe_hits(knowledge_base, query, ranker.rank_cases(top, allowed_ids))
    return SimilarCases(hits, query, filters, among_ids, selection.excluded if selection else {}, ranker.scorer)


def compare_judgments(knowledge_base: "KnowledgeBase", first: str | Record, second: str | Record) -> Comparison:
    """Return what two judgments share and where they differ. Each is an id, a case number or a Record."""
    query, other = (knowledge_base.get_record(r) if isinstance(r, str) else mask_record(r) for r in (first, second))
    return compare_records(query, other, load_ontology())


def _extract_query(text: str | Record | None, model: PathLike | None) -> Record:
    if isinstance(text, Record):
        return text
    if not text or not text.strip():
        raise KnowledgeBaseError("The query is empty. Describe the facts of the case.")
    if not any("\u4e00" <= character <= "\u9fff" for character in text):
        raise KnowledgeBaseError("The query has no Chinese text. Describe the facts of the case in Chinese.")
    from kb.extraction import extract_text

    return extract_text(text, model=model)


class _Candidate(NamedTuple):
    """What ranking needs of a judgment. Hundreds of whole records would cost more in garbage collection."""

    id: str
    case_key: str
    is_partly_reversed: bool
    features: tuple[Feature, ...]
    wording_factor: float


class _Ranker:
    """Ranks the stored cases for `query`."""

    def __init__(self, knowledge_base: "KnowledgeBase", query: Record, judgment_count: int) -> None:
        self._store = knowledge_base.store
        self._judgment_count = judgment_count
        self._candidate_count = BARE_FACTS_CANDIDATE_COUNT if is_bare_facts(query) else CANDIDATE_COUNT
        self.scorer = Scorer(knowledge_base.create_query_runner(), query, judgment_count)
        self.allows_enforcement = query.instance == "enforcement"
        self.excluded_case_keys: set[str] = set()
        self.ranks_every_id = False

    def rank_cases(self, top: int, allowed_ids: Collection[str] | None) -> list[tuple[float, StoredJudgment]]:
        scored = self._score_candidates(min(top, self._judgment_count), allowed_ids)
        cases = self._group_cases(scored)
        if self.scorer.apply_feedback([(score, candidate.features) for score, candidate in cases]):
            cases = self._group_cases(
                (self.scorer.score_candidate(candidate.features, candidate.wording_factor), candidate)
                for _, candidate in scored
            )
        scores = {candidate.id: score for score, candidate in cases[:top]}
        return [(scores[judgment.record.id], judgment) for judgment in self._store.iter_judgments(scores)]

    def _score_candidates(self, top: int, allowed_ids: Collection[str] | None) -> list[tuple[float, _Candidate]]:
        """Return the scored candidates, which are of at least `top` cases if the knowledge base has as many."""
        count = max(self._candidate_count, 2 * top)
        if allowed_ids is not None and len(allowed_ids) <= 2 * count:
            return self._score_judgments(allowed_ids)
        # A filter is applied after the graph has ranked, so the graph returns more in proportion.
        row_count = math.ceil(count * self._judgment_count / len(allowed_ids)) if allowed_ids else count
        exhaustive, scored, read_ids = False, [], set[str]()
        while True:
            ranked_ids = self.scorer.find_candidates(row_count, exhaustive=exhaustive)
            candidate_ids = [i for i in ranked_ids if allowed_ids is None or i in allowed_ids]
            scored += self._score_judgments(i for i in candidate_ids[:count] if i not in read_ids)
            read_ids.update(candidate_ids[:count])
            is_complete = exhaustive and len(ranked_ids) < row_count and len(candidate_ids) <= count
            if len(self._group_cases(scored)) >= top or is_complete:
                return scored
            exhaustive = exhaustive or len(ranked_ids) < row_count
            # Too few candidates need more rows; enough candidates of too few cases need a higher count too.
            count, row_count = count * (2 if len(candidate_ids) >= count else 1), 8 * row_count

    def _score_judgments(self, judgment_ids: Iterable[str]) -> list[tuple[float, _Candidate]]:
        """Return those of `judgment_ids` that can be hits, with their scores."""
        scored = []
        for record, finality, case_key, _ in self._store.iter_judgments(judgment_ids):
            is_excluded = finality == "reversed" or case_key in self.excluded_case_keys
            if is_excluded or (record.instance == "enforcement" and not self.allows_enforcement):
                continue
            wording_factor = self.scorer.score_wording(record)
            if (score := self.scorer.score_candidate(record.features, wording_factor)) > 0 or self.ranks_every_id:
                is_partly_reversed = finality == "partlyReversed"
                scored.append(
                    (score, _Candidate(record.id, case_key, is_partly_reversed, record.features, wording_factor))
                )
        return scored

    def _group_cases(self, scored: Iterable[tuple[float, _Candidate]]) -> list[tuple[float, _Candidate]]:
        """Return the best judgment of each case, best first. One that stands in full is preferred."""
        ordered = sorted(scored, key=lambda item: (item[1].is_partly_reversed, -item[0], item[1].id), reverse=True)
        cases = {c.id if self.ranks_every_id else c.case_key: (score, c) for score, c in ordered}
        return sorted(cases.values(), key=lambda item: (-item[0], item[1].id))


def describe_hits(
    knowledge_base: "KnowledgeBase", query: Record, ranking: list[tuple[float, StoredJudgment]]
) -> list[SimilarCase]:
    store = knowledge_base.store
    hits = []
    for score, judgment in ranking:
        record = mask_record(judgment.record)
        comparison = compare_records(query, record, load_ontology())
        member_ids = [row[0] for row in store.database.execute(_CASE_MEMBERS, [judgment.case_key, record.id])]
        hits.append(
            SimilarCase(
                id=record.id,
                score=score,
                case_number=record.case_number,
                court=record.court,
                date=record.date,
                finality=judgment.finality,
                guiding_case=record.guiding_case,
                charges=record.charges,
                reasons=comparison.reasons,
                differences=comparison.differences,
                passages=comparison.passages,
                outcome=describe_outcome(record),
                related=[_describe_member(member, judgment) for member in store.iter_judgments(member_ids)],
            )
        )
    return hits


def _describe_member(member: StoredJudgment, hit: StoredJudgment) -> RelatedJudgment:
    record = mask_record(member.record)
    return RelatedJudgment(
        id=record.id,
        relation="copy" if member.copy_key == hit.copy_key else "instance",
        case_number=record.case_number,
        court=record.court,
        date=record.date,
        finality=member.finality,
        outcome=describe_outcome(record),
    )
