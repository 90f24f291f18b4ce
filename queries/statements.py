"""The .cypher files of this package, and the type of the function that runs one."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

CYPHER_DIRECTORY = Path(__file__).parent / "cypher"

Row = dict[str, Any]
# Runs a statement with its parameters, on either engine.
RunQuery = Callable[[str, Mapping[str, Any]], list[Row]]


@cache
def read_statement(name: str) -> str:
    return (CYPHER_DIRECTORY / f"{name}.cypher").read_text(encoding="utf-8")
