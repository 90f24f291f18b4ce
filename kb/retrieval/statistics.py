"""Counts and sentencing figures under filters."""

from typing import TYPE_CHECKING, Any

from extractor.features.charges import get_statutory_charge
from kb.retrieval.comparison import list_charges
from kb.retrieval.selection import create_filters, resolve_filters
from ontology.errors import KnowledgeBaseError
from queries.filters import Filters
from queries.sentencing import ConvictionTable, SentencingFigures, compute_sentencing

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase
    from kb.retrieval.similar import SimilarCases

_PART_COUNTS = "MATCH (n:{label}) RETURN n.judgmentId AS id, count(*) AS total"


def compute_statistics(
    knowledge_base: "KnowledgeBase",
    *,
    filters: Filters | None = None,
    proposed_months: float | None = None,
    **filter_values: Any,
) -> dict[str, Any]:
    """Return the numbers of `judgments`, `events` and `parties`, and the counts that null fields `excluded`.

    With a filter, the numbers are those of the matching judgments, and `sentencing` has SentencingFigures for
    each charge of the matching defendants. `proposed_months` is a term to compare with theirs.
    """
    filters = create_filters(filters, filter_values)
    if proposed_months is not None and not (filters and proposed_months > 0):
        raise KnowledgeBaseError("A proposed term needs a positive number of months, and a filter such as --charge.")
    if not filters:
        return {**knowledge_base.count(), "excluded": {}, "sentencing": []}
    filters = resolve_filters(knowledge_base, filters)
    match_filters = knowledge_base.get_filter_index().match_filters
    selection = match_filters(filters)
    counts = {"judgments": len(selection.judgment_ids)}
    for name, label in (("events", "Event"), ("parties", "Party")):
        rows = knowledge_base.query(_PART_COUNTS.format(label=label))
        counts[name] = sum(row["total"] for row in rows if row["id"] in selection.judgment_ids)
    table = ConvictionTable(knowledge_base.query, filters.charges)
    sentencing = compute_sentencing(match_filters, table, filters, selection, get_statutory_charge, proposed_months)
    return {**counts, "excluded": selection.excluded, "sentencing": sentencing}


def compute_query_sentencing(
    knowledge_base: "KnowledgeBase", result: "SimilarCases", proposed_months: float | None = None
) -> list[SentencingFigures]:
    """Return the figures under the restrictions of `result`, for its filter's charges or else for its query's."""
    filters = create_filters(result.filters, {"charges": result.filters.charges or list_charges(result.query)})
    return compute_charge_sentencing(knowledge_base, filters, result.among_ids, proposed_months=proposed_months)


def compute_charge_sentencing(
    knowledge_base: "KnowledgeBase",
    filters: Filters,
    among_ids: set[str] | None = None,
    *,
    table: ConvictionTable | None = None,
    proposed_months: float | None = None,
) -> list[SentencingFigures]:
    """Return the figures for `filters.charges`, within the judgments `among_ids` if they are given.

    `table` saves reading the convictions from the graph.
    """
    if not filters.charges:
        return []
    filters = resolve_filters(knowledge_base, filters)
    match_filters, selection = knowledge_base.get_filter_index().match_filters, None
    if among_ids is not None or filters != Filters(charges=filters.charges):
        selection = match_filters(filters)
        if among_ids is not None:
            selection.judgment_ids.intersection_update(among_ids)
    table = table or ConvictionTable(knowledge_base.query, filters.charges)
    return compute_sentencing(match_filters, table, filters, selection, get_statutory_charge, proposed_months)
