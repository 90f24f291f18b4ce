"""Full-text search, with the filters of similar cases and a quotation for each match."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from kb.retrieval.comparison import Passage
from kb.retrieval.refusals import find_first_refusal
from kb.retrieval.selection import create_filters, resolve_name, select_judgments
from loaders.store import StoredJudgment
from loaders.text_index import TextIndex, compile_phrase, fold_text, list_sections
from ontology.errors import KnowledgeBaseError
from ontology.masking import mask_record
from ontology.record import Record
from queries.boolean import evaluate_expression, list_positive_phrases, parse_expression
from queries.filters import Filters

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase

# The number of characters quoted on each side of a match, within its sentence.
CONTEXT_LENGTH = 40

_DATES = "UNWIND $ids AS id MATCH (j:Judgment {id: id}) RETURN id, j.date AS date"


class Quotation(Passage, frozen=True):
    """`highlights` are the (start, end) of the phrases in it, as offsets in the judgment."""

    highlights: list[tuple[int, int]]


class SearchHit(Struct, frozen=True, kw_only=True, rename="camel"):
    """`refusal` is the court's sentence that refuses the argument, in a search with `refused`."""

    id: str
    case_number: str | None
    court: str | None
    date: str | None
    finality: str
    charges: tuple[str, ...]
    matches: list[Quotation]
    refusal: Passage | None


class SearchHits(list[SearchHit]):
    """Hits, newest first, with the `total` before `top` and the counts that null fields `excluded`."""

    def __init__(self, hits: Iterable[SearchHit], total: int, excluded: dict[str, int]) -> None:
        super().__init__(hits)
        self.total = total
        self.excluded = excluded


def open_text_index(knowledge_base: "KnowledgeBase") -> TextIndex:
    return TextIndex(knowledge_base.text_index_path, knowledge_base.store)


def search_text(
    knowledge_base: "KnowledgeBase",
    expression: str,
    *,
    section: str | Iterable[str] = (),
    refused: bool = False,
    top: int | None = None,
    filters: Filters | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    **filter_values: Any,
) -> SearchHits:
    """Return the judgments whose masked text matches `expression`: phrases with AND, OR, NOT and parentheses.

    Only the sections named by `section` are searched. With `refused`, the court must have refused an argument
    that one of the phrases names. `on_progress` follows the indexing of judgments added since the last search.
    """
    parsed = parse_expression(expression)
    phrases = list_positive_phrases(parsed)
    if top is not None and top < 1:
        raise KnowledgeBaseError(f"top={top}: the number of judgments must be at least 1.")
    sections = _resolve_sections([section] if isinstance(section, str) else list(section))
    filters = create_filters(filters, filter_values)
    selection = select_judgments(knowledge_base, filters) if filters else None
    index, store = open_text_index(knowledge_base), knowledge_base.store
    index.update(on_progress)
    matched_ids = evaluate_expression(
        parsed, lambda phrase: index.find_ids(phrase, sections), cache(lambda: set(store.iter_ids()))
    )
    judgment_ids = sorted(matched_ids & selection.judgment_ids if selection else matched_ids)
    total = len(judgment_ids)
    if top and top < total and not refused:
        dates = {row["id"]: row["date"] for row in knowledge_base.query(_DATES, {"ids": judgment_ids})}
        judgment_ids = sorted(judgment_ids, key=lambda i: dates.get(i) or "", reverse=True)[:top]
    hits = [_create_hit(judgment, phrases, sections, refused) for judgment in store.iter_judgments(judgment_ids)]
    if refused:
        hits = [hit for hit in hits if hit.refusal]
        total = len(hits)
    hits.sort(key=lambda hit: hit.date or "", reverse=True)
    return SearchHits(hits[:top], total, selection.excluded if selection else {})


def _resolve_sections(names: Sequence[str]) -> set[str]:
    if not names:
        return set()
    from ontology.schema import load_ontology

    labels = {name: term.label_zh for name, term in load_ontology().sections.items()}
    return {str(resolve_name("section", name, labels)) for name in names}


def _create_hit(judgment: StoredJudgment, phrases: list[str], sections: Collection[str], refused: bool) -> SearchHit:
    record = mask_record(judgment.record)
    return SearchHit(
        id=record.id,
        case_number=record.case_number,
        court=record.court,
        date=record.date,
        finality=judgment.finality,
        charges=record.charges,
        matches=quote_matches(record, phrases, sections),
        refusal=find_first_refusal(record, phrases) if refused else None,
    )


def quote_matches(record: Record, phrases: Iterable[str], sections: Collection[str]) -> list[Quotation]:
    """Return every occurrence of `phrases` in its context. Occurrences whose contexts touch share a quotation."""
    folded_text = fold_text(record.text)
    patterns = [compile_phrase(phrase) for phrase in phrases]
    quotations = []
    for section in list_sections(record):
        if sections and section.name not in sections:
            continue
        spans = {m.span() for pattern in patterns for m in pattern.finditer(folded_text, section.start, section.end)}
        windows: list[tuple[int, int, list[tuple[int, int]]]] = []
        for start, end in sorted(spans):
            before = re.split("[。\n]", record.text[max(section.start, start - CONTEXT_LENGTH) : start])[-1]
            after = re.split("(?<=。)|\n", record.text[end : min(section.end, end + CONTEXT_LENGTH)])[0]
            left, right, highlights = start - len(before.lstrip()), end + len(after.rstrip()), [(start, end)]
            if windows and left < windows[-1][1]:
                left, previous_right, previous_highlights = windows.pop()
                right, highlights = max(right, previous_right), previous_highlights + highlights
            windows.append((left, right, highlights))
        quotations += [
            Quotation(section.name, left, right, record.text[left:right], spans) for left, right, spans in windows
        ]
    return quotations
