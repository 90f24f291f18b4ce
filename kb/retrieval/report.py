"""The search report (类案检索报告): which cases it holds, and in what order."""

import datetime
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.extraction import PathLike
from kb.output import open_output
from kb.retrieval.authority import Jurisdiction, is_same_court, locate_court
from kb.retrieval.comparison import list_charges
from kb.retrieval.similar import SimilarCase, SimilarCases, describe_hits, find_similar_cases
from kb.retrieval.statistics import compute_query_sentencing
from loaders.store import StoredJudgment
from ontology.errors import KnowledgeBaseError
from ontology.record import Record
from queries.sentencing import SentencingFigures
from queries.statements import Row, read_statement

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase

REPORT_SUFFIXES = (".docx", ".html", ".htm")
# The guidance prefers cases of the last three years, guiding cases apart.
RECENT_YEARS = 3
GUIDING_CASE_COUNT = 3

_GUIDING_CASES = "MATCH (j:Judgment) WHERE j.guidingCase RETURN j.id AS id"
_APPELLATE_COURTS = """
MATCH (appeal:Judgment)-[:REVIEWS]->(j:Judgment) WHERE appeal.instance = 'appeal' AND appeal.court <> j.court
RETURN j.court AS lower, appeal.court AS higher, count(*) AS appeals ORDER BY appeals DESC, higher
"""


@dataclass(frozen=True)
class ReportCase:
    """`tier` is an index in `authority.TIERS`. `is_included` marks a case that the user added."""

    hit: SimilarCase
    record: Record
    tier: int
    is_recent: bool
    is_included: bool


@dataclass(frozen=True)
class Report:
    """`coverage` counts the stored judgments by court, and `cases` are in order of authority."""

    result: SimilarCases
    cases: list[ReportCase]
    excluded_cases: list[Record]
    jurisdiction: Jurisdiction
    author: str | None
    date: datetime.date
    collection_name: str
    coverage: list[Row]
    sentencing: list[SentencingFigures]


def check_report_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in REPORT_SUFFIXES:
        raise KnowledgeBaseError(f"{os.fspath(path)}: a report is Word or HTML. End its name with .docx or .html.")


def write_report(
    knowledge_base: "KnowledgeBase", path: PathLike, text: str | Record | None = None, **options: Any
) -> Report:
    """Write the search report to `path`, a .docx or .html file. The arguments are those of `build_report`."""
    check_report_path(path)
    report = build_report(knowledge_base, text, **options)
    from kb.retrieval.report_formats import render_report

    content = render_report(report, "docx" if Path(path).suffix.lower() == ".docx" else "html")
    with open_output(Path(path)) as stream:
        stream.write(content)
    return report


def build_report(
    knowledge_base: "KnowledgeBase",
    text: str | Record | None = None,
    *,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    own_court: str | None = None,
    higher_court: str | None = None,
    author: str | None = None,
    proposed_months: float | None = None,
    **search_options: Any,
) -> Report:
    """Search as `similar` does with `search_options`, and order the cases by authority from `own_court`.

    The report holds the hits, the guiding cases that share a charge with the query, and the cases in `include`,
    less those in `exclude`. `own_court` defaults to the query's own court.
    """
    store = knowledge_base.store
    included, excluded = (
        list(store.iter_judgments([knowledge_base.resolve_id(reference) for reference in references]))
        for references in (include, exclude)
    )
    excluded_keys = {judgment.case_key for judgment in excluded}
    for judgment in included:
        if judgment.finality == "reversed":
            raise KnowledgeBaseError(f"{judgment.record.id}: this judgment was reversed, so it is no precedent.")
        if judgment.case_key in excluded_keys:
            raise KnowledgeBaseError(f"{judgment.record.id}: this case is both included and excluded. Choose one.")
    result = find_similar_cases(knowledge_base, text, exclude=[j.record.id for j in excluded], **search_options)
    query = result.query
    added_hits, guiding_hits = (
        describe_hits(knowledge_base, query, [(result.scorer.score_record(j.record), j) for j in judgments])
        for judgments in (included, _find_guiding_cases(knowledge_base, result))
    )
    hits = [*added_hits, *result, *guiding_hits]
    coverage = knowledge_base.query(read_statement("internal/coverage"))
    court = own_court or query.court
    province = next((row["province"] for row in coverage if is_same_court(row["court"], court)), None)
    appeals = knowledge_base.query(_APPELLATE_COURTS)
    higher_court = higher_court or next((r["higher"] for r in appeals if is_same_court(r["lower"], court)), None)
    jurisdiction = locate_court(court, province if own_court else query.province, higher_court)
    today = datetime.date.today()
    recent_date = f"{today.year - RECENT_YEARS}{today.isoformat()[4:]}"
    cases: dict[str, ReportCase] = {}
    for index, hit in enumerate(hits):
        judgment = knowledge_base.get_judgment(hit.id)
        if judgment.case_key not in excluded_keys:
            tier, is_recent = jurisdiction.get_tier(judgment.record), (hit.date or "") >= recent_date
            cases.setdefault(
                judgment.case_key, ReportCase(hit, judgment.record, tier, is_recent, index < len(included))
            )
    return Report(
        result=result,
        cases=sorted(cases.values(), key=lambda c: (c.tier, c.tier > 0 and not c.is_recent, -c.hit.score, c.hit.id)),
        excluded_cases=[judgment.record for judgment in excluded],
        jurisdiction=jurisdiction,
        author=author,
        date=today,
        collection_name=knowledge_base.directory.name,
        coverage=coverage,
        sentencing=compute_query_sentencing(knowledge_base, result, proposed_months),
    )


def _find_guiding_cases(knowledge_base: "KnowledgeBase", result: SimilarCases) -> list[StoredJudgment]:
    """A guiding case binds whatever its rank, so these are searched apart, under the same restrictions."""
    guiding_ids = {row["id"] for row in knowledge_base.query(_GUIDING_CASES)} - {result.query.id}
    if result.among_ids is not None:
        guiding_ids &= result.among_ids
    if not guiding_ids:
        return []
    hits = find_similar_cases(knowledge_base, result.query, among=guiding_ids, filters=result.filters)
    charges = set(list_charges(result.query))
    judgments = knowledge_base.store.iter_judgments(hit.id for hit in hits)
    return [j for j in judgments if charges.intersection(list_charges(j.record))][:GUIDING_CASE_COUNT]
