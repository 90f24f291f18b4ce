"""`kb stats`."""

import typer

import kb
from kb import options
from kb.output import print_json, print_message, print_text
from kb.retrieval.filter_options import add_filter_options, print_exclusions
from kb.retrieval.printing import Language, LanguageOption, ProposedMonthsOption, print_sentencing
from kb.retrieval.statistics import compute_statistics
from queries.filters import Filters

app = typer.Typer()

_LABELS_ZH = {"judgments": "裁判文书", "events": "事件", "parties": "当事人"}


@app.command(epilog="Example: kb stats --charge 盗窃 --min-amount 3000 --found surrender --proposed-months 8")
@add_filter_options
def print_statistics(
    filters: Filters,
    proposed_months: ProposedMonthsOption = None,
    language: LanguageOption = Language.EN,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Print the numbers of judgments, events and parties. With filters, add the defendants' sentencing figures."""
    with kb.open(directory, neo4j) as knowledge_base:
        statistics = compute_statistics(knowledge_base, filters=filters, proposed_months=proposed_months)
    print_exclusions(statistics["excluded"])
    if filters and not statistics["judgments"]:
        print_message("No judgment matches the filters.")
    if as_json:
        print_json(statistics)
        return
    for name, label_zh in _LABELS_ZH.items():
        print_text(
            f"{label_zh}：{statistics[name]:,}" if language == Language.ZH else f"{name:10}{statistics[name]:>10,}"
        )
    print_sentencing(statistics["sentencing"], language)
    if not filters:
        print_message("For sentencing figures, add a filter such as --charge 盗窃 or --cause criminal.")
