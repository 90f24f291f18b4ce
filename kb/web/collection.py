"""Results that depend on the whole collection. Each is computed once for a revision of the knowledge base."""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from msgspec import Struct

from kb.knowledge_base import KnowledgeBase
from kb.retrieval.comparison import Passage
from kb.retrieval.refusals import find_first_refusal
from kb.retrieval.search import Quotation, open_text_index, quote_matches
from kb.retrieval.selection import select_judgments
from kb.retrieval.statistics import compute_charge_sentencing
from kb.retrieval.wording import Statement, describe_outcome
from kb.web.errors import RequestError
from ontology.masking import mask_record
from ontology.schema import load_ontology
from queries.boolean import evaluate_expression, list_positive_phrases, parse_expression
from queries.catalog import ReadyMadeQuery, get_query, list_queries
from queries.filters import Filters
from queries.sentencing import ConvictionTable, SentencingFigures
from queries.statements import Row

PAGE_SIZE = 20
CACHE_SIZE = 128
# A search for refusals reads at least this many judgments, so that a short result has an exact total.
MINIMUM_READ_COUNT = 60
QUERY_TIMEOUT_SECONDS = 30.0

# Another application's Judgment node in the same Neo4j database has no caseKey.
_JUDGMENTS = "MATCH (j:Judgment) WHERE j.caseKey IS NOT NULL"
_NEWEST_FIRST = f"{_JUDGMENTS} RETURN j.id AS id, coalesce(j.date, '') AS date ORDER BY date DESC, id"
_COUNTS = {
    "years": f"{_JUDGMENTS} AND j.date IS NOT NULL RETURN left(j.date, 4) AS name, count(*) AS total ORDER BY name",
    "causes": f"{_JUDGMENTS} RETURN coalesce(j.cause, '') AS name, count(*) AS total ORDER BY total DESC, name",
    "charges": "MATCH (:Judgment)-[:CONVICTS_OF]->(c:Charge) RETURN c.name AS name, count(*) AS total "
    "ORDER BY total DESC, name",
}

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class Overview(Struct, frozen=True):
    """`years`, `causes` and `charges` count judgments. The cause "" is that of judgments with no model."""

    judgments: int
    events: int
    parties: int
    years: dict[str, int]
    causes: dict[str, int]
    charges: dict[str, int]


class ListedJudgment(Struct, frozen=True, kw_only=True, rename="camel"):
    """`matches` and `refusal` are those of a search."""

    id: str
    source: str
    case_number: str | None
    court: str | None
    date: str | None
    finality: str
    cause: str | None
    guiding_case: bool
    charges: tuple[str, ...]
    outcome: list[Statement]
    matches: list[Quotation]
    refusal: Passage | None


class Listing(Struct, frozen=True, rename="camel"):
    """One page of judgments, newest first. `excluded` counts those with a null in a filtered field.

    Without `is_complete`, `total` and `page_count` are lower bounds.
    """

    judgments: list[ListedJudgment]
    total: int
    page: int
    page_count: int
    excluded: dict[str, int]
    is_complete: bool


class Search(NamedTuple):
    """An empty `expression` matches every judgment, and an empty `section` stands for the whole text."""

    filters: Filters
    expression: str
    section: str
    refused: bool


class ReadLimits(NamedTuple):
    """A search for refusals stops after more than `refusal_count` of them, or after `judgment_count` judgments."""

    refusal_count: int
    judgment_count: int | None


def _cache_by_revision(
    function: Callable[Concatenate[KnowledgeBase, _Parameters], _Result],
) -> Callable[Concatenate[KnowledgeBase, _Parameters], _Result]:
    """Cache `function` until the store or the graph changes, in this process or in another."""

    # A new revision evicts the results of the previous one, some of which are as large as the collection.
    @lru_cache(maxsize=1)
    def get_cached_function(revision: Hashable) -> Callable[..., _Result]:
        return lru_cache(maxsize=CACHE_SIZE)(function)

    @wraps(function)
    def call(knowledge_base: KnowledgeBase, /, *arguments: Any, **keywords: Any) -> _Result:
        revision = knowledge_base.store.get_revision(), knowledge_base.graph.get_revision()
        return get_cached_function(revision)(knowledge_base, *arguments, **keywords)

    return call


def warm_caches(knowledge_base: KnowledgeBase, on_progress: Callable[[int, int], None] | None = None) -> None:
    """Compute what the first pages after a start or an ingest would wait for. `on_progress` follows the indexing."""
    # A query brings the graph up to date, and so settles the revision under which the results are cached.
    knowledge_base.count()
    compute_overview(knowledge_base)
    _list_newest_ids(knowledge_base)
    _load_convictions(knowledge_base)
    knowledge_base.get_filter_index().read_all_fields()
    open_text_index(knowledge_base).update(on_progress)


def warm_named_queries(knowledge_base: KnowledgeBase, check_stopping: Callable[[], None] = lambda: None) -> None:
    """Cache the rows of each query for its default parameters, and those that the ontology page links to."""
    requests: list[tuple[ReadyMadeQuery, dict[str, str]]]
    requests = [(query, {}) for query in list_queries() if all(p.default is not None for p in query.parameters)]
    by_type = [(get_query("events-under-type"), {"type": name}) for name in load_ontology().event_types]
    for query, values in (*requests, *by_type):
        check_stopping()
        run_named_query(knowledge_base, query.name, tuple(query.bind_parameters(values).items()))


@_cache_by_revision
def compute_overview(knowledge_base: KnowledgeBase) -> Overview:
    groups: dict[str, Any] = {
        name: {row["name"]: row["total"] for row in knowledge_base.query(cypher)} for name, cypher in _COUNTS.items()
    }
    return Overview(**{**knowledge_base.count(), **groups})


def list_judgments(
    knowledge_base: KnowledgeBase, search: Search, page: int, limits: ReadLimits | None = None
) -> Listing:
    """Return page `page` of the judgments that match `search`.

    A search for refusals reads each matching judgment. `limits` lets it stop earlier.
    """
    filters, expression, section, refused = search
    phrases = list_positive_phrases(parse_expression(expression)) if expression.strip() else None
    sections = (section,) if section else ()
    if section and section not in load_ontology().sections:
        raise RequestError(422, "invalid_parameter", name="section")
    judgment_ids, excluded = _select_ids(knowledge_base, filters)
    refusals: dict[str, Passage] = {}
    is_complete = True
    if phrases is not None:
        judgment_ids = _search_ids(knowledge_base, expression, sections, filters)
        if refused:
            refusals, is_complete = _find_refusals(knowledge_base, judgment_ids, tuple(phrases), limits)
            judgment_ids = list(refusals)
    page_count = max(1, math.ceil(len(judgment_ids) / PAGE_SIZE))
    page = min(page, page_count) if is_complete else page
    judgments = []
    for judgment in knowledge_base.store.iter_judgments(judgment_ids[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]):
        record = mask_record(judgment.record)
        names = ("id", "source", "case_number", "court", "date", "cause", "guiding_case", "charges")
        judgments.append(
            ListedJudgment(
                **{name: getattr(record, name) for name in names},
                finality=judgment.finality,
                outcome=describe_outcome(record),
                matches=quote_matches(record, phrases, sections) if phrases else [],
                refusal=refusals.get(record.id),
            )
        )
    return Listing(judgments, len(judgment_ids), page, page_count, excluded, is_complete)


@_cache_by_revision
def _list_newest_ids(knowledge_base: KnowledgeBase) -> list[str]:
    return [row["id"] for row in knowledge_base.query(_NEWEST_FIRST)]


@_cache_by_revision
def _select_ids(knowledge_base: KnowledgeBase, filters: Filters) -> tuple[list[str], dict[str, int]]:
    if not filters:
        return _list_newest_ids(knowledge_base), {}
    selection = select_judgments(knowledge_base, filters)
    return list(filter(selection.judgment_ids.__contains__, _list_newest_ids(knowledge_base))), selection.excluded


@_cache_by_revision
def _search_ids(
    knowledge_base: KnowledgeBase, expression: str, sections: tuple[str, ...], filters: Filters
) -> list[str]:
    """Return the matches in the cached order of dates. `search_text` would look up the date of each."""
    index, (judgment_ids, _) = open_text_index(knowledge_base), _select_ids(knowledge_base, filters)
    index.update()
    matched_ids = evaluate_expression(
        parse_expression(expression), lambda phrase: index.find_ids(phrase, sections), lambda: set(judgment_ids)
    )
    return list(filter(matched_ids.__contains__, judgment_ids))


def _find_refusals(
    knowledge_base: KnowledgeBase, judgment_ids: list[str], phrases: tuple[str, ...], limits: ReadLimits | None
) -> tuple[dict[str, Passage], bool]:
    """Return the refusals of `phrases` in the order of `judgment_ids`, and whether they are all."""
    cached_refusals = _get_refusal_cache(knowledge_base, phrases)
    refusals: dict[str, Passage] = {}
    for read_count, judgment_id in enumerate(judgment_ids):
        is_full = limits and len(refusals) > limits.refusal_count and read_count >= MINIMUM_READ_COUNT
        if is_full or (limits and read_count == limits.judgment_count):
            return refusals, False
        if judgment_id not in cached_refusals:
            record = knowledge_base.store.get_record(judgment_id)
            cached_refusals[judgment_id] = find_first_refusal(mask_record(record), phrases) if record else None
        if refusal := cached_refusals[judgment_id]:
            refusals[judgment_id] = refusal
    return refusals, True


@_cache_by_revision
def _get_refusal_cache(knowledge_base: KnowledgeBase, phrases: tuple[str, ...]) -> dict[str, Passage | None]:
    """Return the dict that `_find_refusals` fills by judgment id, so that later requests read no judgment again."""
    return {}


@_cache_by_revision
def compute_sentencing(knowledge_base: KnowledgeBase, filters: Filters) -> list[SentencingFigures]:
    """Return the figures for `filters.charges`. They depend on no query, so all cases of a charge share them."""
    return compute_charge_sentencing(knowledge_base, filters, table=_load_convictions(knowledge_base))


@_cache_by_revision
def _load_convictions(knowledge_base: KnowledgeBase) -> ConvictionTable:
    return ConvictionTable(knowledge_base.query)


@_cache_by_revision
def run_named_query(knowledge_base: KnowledgeBase, name: str, parameters: tuple[tuple[str, Any], ...]) -> list[Row]:
    return knowledge_base.run_named_query(name, dict(parameters), timeout=QUERY_TIMEOUT_SECONDS)
