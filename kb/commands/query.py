"""`kb query`."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
import typer

import kb
from kb import options
from kb.knowledge_base import QUERY_TIMEOUT_SECONDS
from kb.output import print_json, print_message, print_table

app = typer.Typer()

_JSON_VALUE = re.compile(r'-?(0|[1-9]\d{0,14})(\.\d+)?|true|false|null|".*"|\[.*\]|\{.*\}', re.DOTALL)


@app.command(epilog='Example: kb query "MATCH (e:Event) RETURN e.type AS type, count(e) AS n ORDER BY n DESC"')
def run_query(
    cypher: Annotated[str | None, typer.Argument(metavar="CYPHER", help="One read-only statement.")] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Run this ready-made query.")] = None,
    is_listing: Annotated[bool, typer.Option("--list", help="List the ready-made queries.")] = False,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--param", metavar="K=V", help='The value of $K: a number, true, false, ["a list"], or text.'),
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.001, metavar="SECONDS", help="Stop the query after this long.")] = (
        QUERY_TIMEOUT_SECONDS
    ),
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run Cypher or a ready-made query on the graph. Nothing in the knowledge base changes."""
    if (cypher is not None) + (name is not None) + is_listing != 1:
        raise typer.BadParameter("give one of CYPHER, --name and --list.")
    if is_listing:
        _print_catalog(as_json)
        return
    texts = dict(map(_split_assignment, assignments or []))
    with kb.open(directory, neo4j) as knowledge_base, _exit_on_interrupt():
        if cypher is None:
            rows = knowledge_base.run_named_query(str(name), texts, timeout=timeout)
        else:
            parameters = {key: text if key == "id" else _parse_value(text) for key, text in texts.items()}
            rows = knowledge_base.query(cypher, parameters, timeout=timeout)
    _print_rows(rows, as_json)


def _print_catalog(as_json: bool) -> None:
    from queries.catalog import list_queries

    if as_json:
        print_json(list_queries())
        return
    rows = [
        (
            query.name,
            query.description,
            [p.name if p.default is None else f"{p.name}={p.default}" for p in query.parameters],
        )
        for query in list_queries()
    ]
    print_table(("name", "description", "parameters"), rows)


def _split_assignment(assignment: str) -> tuple[str, str]:
    key, separator, text = assignment.partition("=")
    if not key or not separator:
        raise typer.BadParameter(f"{assignment!r} is not of the form K=V.", param_hint="--param")
    return key.removeprefix("$"), text


def _parse_value(text: str) -> Any:
    try:
        return msgspec.json.decode(text) if _JSON_VALUE.fullmatch(text) else text
    except msgspec.DecodeError:
        return text


def _print_rows(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        print_message("No rows.")


@contextmanager
def _exit_on_interrupt() -> Iterator[None]:
    """Let Ctrl-C end the process: Python's own handler would wait until the embedded engine returns."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
