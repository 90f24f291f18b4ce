"""Write the examples of docs/queries.md again, from a knowledge base that holds the sample corpus.

kb ingest corpus/ && python -m benchmarks.document_queries
"""

import argparse
import shlex
from pathlib import Path

import kb
from kb.output import format_value
from queries.catalog import ReadyMadeQuery, list_queries

DOCUMENT_PATH = Path(__file__).parents[1] / "docs" / "queries.md"
HEADING = "## The queries\n"
EXAMPLE_CASE_NUMBER = "（2021）某0101刑初112号"
ROW_COUNT = 4
LIST_ITEM_COUNT = 2


def format_cell(value: object) -> str:
    if isinstance(value, list) and len(value) > LIST_ITEM_COUNT:
        return f"{format_value(sorted(value)[:LIST_ITEM_COUNT])}, … ({len(value)})"
    return format_value(value)


def document_query(knowledge_base: kb.KnowledgeBase, query: ReadyMadeQuery) -> str:
    example_id = knowledge_base.resolve_id(EXAMPLE_CASE_NUMBER)
    values = {parameter.name: example_id for parameter in query.parameters if parameter.default is None}
    rows = knowledge_base.run_named_query(query.name, values)
    command = shlex.join(["kb", "query", "--name", query.name, *(f"--param={k}={v}" for k, v in values.items())])
    lines = [f"### {query.name}", "", query.description, ""]
    for parameter in query.parameters:
        default = "required" if parameter.default is None else f"default `{parameter.default}`"
        lines.append(f"- `{parameter.name}` ({default}): {parameter.description}")
    lines += [*[""] * bool(query.parameters), "```sh", command.replace("--param=", "--param "), "```", ""]
    if not rows:
        return "\n".join([*lines, "No rows.", ""])
    table = [list(rows[0]), ["---"] * len(rows[0]), *(map(format_cell, row.values()) for row in rows[:ROW_COUNT])]
    lines += [f"| {' | '.join(cells)} |" for cells in table]
    lines += ["", f"The first {ROW_COUNT} of {len(rows)} rows."] * (len(rows) > ROW_COUNT)
    return "\n".join([*lines, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kb", type=Path)
    with kb.open(parser.parse_args().kb) as knowledge_base:
        sections = [document_query(knowledge_base, query) for query in list_queries()]
    introduction = DOCUMENT_PATH.read_text(encoding="utf-8").partition(HEADING)[0]
    DOCUMENT_PATH.write_text("\n".join([introduction + HEADING, *sections]), encoding="utf-8")


if __name__ == "__main__":
    main()
