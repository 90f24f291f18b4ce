"""`kb similar`."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

import kb
from kb import options
from kb.output import print_json, print_message, print_text
from kb.retrieval.filter_options import add_filter_options, print_exclusions
from kb.retrieval.printing import Language, LanguageOption, ProposedMonthsOption, format_citation, print_sentencing
from kb.retrieval.similar import SimilarCase, find_similar_cases
from kb.retrieval.statistics import compute_query_sentencing
from kb.retrieval.wording import Statement
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure
from queries.filters import Filters

app = typer.Typer()

PASSAGE_LENGTH = 120

_LABELS = {
    "reasons": Statement("相似：", "similar:   "),
    "differences": Statement("不同：", "differs:   "),
    "outcome": Statement("结果：", "outcome:   "),
    "passage": Statement("原文：", "passage:   "),
    "instance": Statement("同案：", "same case: "),
    "copy": Statement("副本：", "copy:      "),
}


@app.command(epilog="Example: kb similar --text 被告人入户盗窃手机一部，价值3000元，后自首 --report 检索报告.docx")
@add_filter_options
def find_similar(
    filters: Filters,
    case: Annotated[str | None, typer.Option("--case", metavar="ID", help="A stored id or case number.")] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The facts of a case.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="PATH", help="Facts or one judgment.")] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="The number of cases.")] = 10,
    among: Annotated[Path | None, typer.Option(metavar="FILE", help="Rank only these ids, one a line.")] = None,
    proposed_months: ProposedMonthsOption = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a search report, .docx or .html.")] = None,
    include: Annotated[list[str] | None, typer.Option(metavar="ID", help="Add this case to the report.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave this case out of the report.")] = None,
    own_court: Annotated[str | None, typer.Option(metavar="NAME", help="Your court, for the report's order.")] = None,
    higher_court: Annotated[str | None, typer.Option(metavar="NAME", help="The next higher court.")] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Who searched, for the report.")] = None,
    language: LanguageOption = Language.EN,
    model: options.ModelOption = None,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find the cases most similar to a stored case or to given facts: why they are, and how they ended."""
    if [case, text, file].count(None) != 2:
        raise typer.BadParameter("give one of --case, --text and --file.")
    if not report and (include or exclude or own_court or higher_court or author):
        raise typer.BadParameter("--include, --exclude, --own-court, --higher-court and --author need --report.")
    with kb.open(directory, neo4j) as knowledge_base:
        text = _read_query(file) if file else text
        references = None if among is None else _read_references(among, knowledge_base)
        search: dict[str, Any] = {"case": case, "top": top, "among": references, "filters": filters, "model": model}
        if report:
            from kb.retrieval.report import write_report

            search |= {"own_court": own_court, "higher_court": higher_court, "proposed_months": proposed_months}
            written = write_report(
                knowledge_base, report, text, include=include or (), exclude=exclude or (), author=author, **search
            )
            hits, sentencing = written.result, written.sentencing
            print_message(f"Wrote {report}, with {len(written.cases)} case{'s' * (len(written.cases) != 1)}.")
        else:
            hits = find_similar_cases(knowledge_base, text, **search)
            sentencing = [] if as_json else compute_query_sentencing(knowledge_base, hits, proposed_months)
    print_exclusions(hits.excluded)
    if not hits:
        print_message("No similar case matches the filters." if filters or among else "No similar case is stored.")
    if as_json:
        print_json([_select_language(msgspec.to_builtins(hit), language) for hit in hits])
        return
    for number, hit in enumerate(hits, 1):
        _print_hit(number, hit, language)
    print_sentencing(sentencing, language)


def _read_query(path: Path) -> str:
    from itertools import islice

    from loaders.readers import Skipped, read_documents

    items = list(islice(read_documents([path]), 2))
    if len(items) != 1:
        raise KnowledgeBaseError(f"{path}: {'several documents' if items else 'no document'} here. Give one case.")
    if isinstance(items[0], Failure | Skipped):
        raise KnowledgeBaseError(f"{path}: {items[0].reason}")
    return items[0].text


def _read_references(path: Path, knowledge_base: kb.KnowledgeBase) -> list[str]:
    from loaders.readers.decoding import detect_encoding

    content = path.read_bytes()
    lines = content.decode(detect_encoding(content), "replace").splitlines()
    references = [line.strip() for line in lines if line.strip()]
    if unknown := [reference for reference in references if not knowledge_base.store.find_ids(reference)]:
        print_message(
            f"{path}: ignored {len(unknown)} of {len(references)} ids that are not stored, such as {unknown[0]}."
        )
    return references


def _select_language(value: Any, language: Language) -> Any:
    """Replace each Statement in the JSON value `value` with its text in `language`."""
    if isinstance(value, dict):
        return value[language] if language in value else {k: _select_language(v, language) for k, v in value.items()}
    return [_select_language(item, language) for item in value] if isinstance(value, list | tuple) else value


def _print_hit(number: int, hit: SimilarCase, language: Language) -> None:
    def print_lines(kind: str, lines: list[str]) -> None:
        label = getattr(_LABELS[kind], language)
        indent = "　" * len(label) if language == Language.ZH else " " * len(label)
        for index, line in enumerate(lines):
            print_text(f"   {indent if index else label}{' '.join(line.split())}")

    if number > 1:
        print_text()
    print_text(f"{number}. {format_citation(hit, language)}  score {hit.score:.2f}  id {hit.id}")
    for kind in ("reasons", "differences", "outcome"):
        print_lines(kind, [getattr(statement, language) for statement in getattr(hit, kind)])
    print_lines("passage", [p.text[:PASSAGE_LENGTH] + "…" * (len(p.text) > PASSAGE_LENGTH) for p in hit.passages])
    for other in hit.related:
        if other.relation == "copy":
            print_lines("copy", [f"id {other.id}"])
        else:
            outcome = [getattr(statement, language) for statement in other.outcome]
            print_lines("instance", [f"{format_citation(other, language)}  id {other.id}", *outcome])
