"""The ready-made queries: each file in cypher/ is one.

A file opens with comment lines. The first describes the query, and `// $name: type = default; help` declares a
parameter. A parameter without a default is required.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from ontology.errors import KnowledgeBaseError
from queries.statements import CYPHER_DIRECTORY, read_statement

_DECLARATION = re.compile(r"^// \$(\w+): (text|number|count)(?: = ([^;]*))?; (.*)$", re.MULTILINE)
_EXPECTED_VALUES = {"number": "a number", "count": "a whole number from 1 to 1,000,000,000"}


@dataclass(frozen=True)
class Parameter:
    """`type` is "text", "number" or "count". `default` is None for a required parameter."""

    name: str
    type: str
    default: str | None
    description: str

    def parse_value(self, value: Any) -> str | int | float:
        if self.type == "text":
            return str(value)
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        if self.type == "number" and math.isfinite(number):
            return number
        if number.is_integer() and 1 <= number <= 1e9:
            return int(number)
        raise KnowledgeBaseError(f"{self.name}={value}: this parameter takes {_EXPECTED_VALUES[self.type]}.")


@dataclass(frozen=True)
class ReadyMadeQuery:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    cypher: str

    def bind_parameters(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return a typed value for every parameter, from `values` (text or typed) and the defaults."""
        names = [parameter.name for parameter in self.parameters]
        for name in values:
            if name not in names:
                raise KnowledgeBaseError(
                    f"{name}: not a parameter of {self.name}, which takes {', '.join(names) or 'none'}."
                )
        for parameter in self.parameters:
            if parameter.default is None and parameter.name not in values:
                raise KnowledgeBaseError(f"{self.name} needs --param {parameter.name}=VALUE. {parameter.description}")
        return {p.name: p.parse_value(values.get(p.name, p.default)) for p in self.parameters}


def list_query_names() -> list[str]:
    return sorted(path.stem for path in CYPHER_DIRECTORY.glob("*.cypher"))


def list_queries() -> list[ReadyMadeQuery]:
    return [get_query(name) for name in list_query_names()]


def get_query(name: str) -> ReadyMadeQuery:
    names = list_query_names()
    if name not in names:
        suggestion = "".join(f"Did you mean {match}? " for match in get_close_matches(name, names, 1))
        raise KnowledgeBaseError(f"{name}: no ready-made query has this name. {suggestion}See `kb query --list`.")
    cypher = read_statement(name)
    parameters = tuple(Parameter(match[1], match[2], match[3], match[4]) for match in _DECLARATION.finditer(cypher))
    return ReadyMadeQuery(name, cypher.partition("\n")[0].removeprefix("// "), parameters, cypher)
