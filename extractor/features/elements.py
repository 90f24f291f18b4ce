"""Elements of the facts: the weapon, the property, the kind of location, the harm."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from extractor.features.facts import is_bare_facts, select_fact_events
from ontology.record import Record
from ontology.trees import iter_nodes


class Element(NamedTuple):
    """`pattern` applies to the arguments that have `role`, or to the text of the facts if `role` is None."""

    role: str | None
    label_zh: str
    label_en: str
    pattern: str


_NEGATION = re.compile("(?:[不未无非]|没有)(?:构成|属于|是|系|能|予|取得|获得|得到|犯罪|被害人)*$")


@cache
def load_tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("elements.toml").read_text(encoding="utf-8"))


@cache
def load_elements() -> dict[str, Element]:
    tables = load_tables()
    return {
        name: Element(role, *fields)
        for role, table in (*tables["roles"].items(), (None, tables["facts"]))
        for name, fields in table.items()
    }


def find_elements(record: Record, facts: str) -> list[str]:
    """Return the names of the elements in the event trees of `record` and in its text `facts`."""
    texts: dict[str | None, set[str]] = {}
    for node in iter_nodes((*select_fact_events(record), *record.mentions)):
        texts.setdefault(node.role, set()).add(node.text)
    texts[None] = {facts} if record.cause == "criminal" else set()
    return [
        name
        for name, element in load_elements().items()
        if any(re.search(element.pattern, text) for text in texts.get(element.role, ()))
    ]


def list_circumstances(record: Record) -> list[str]:
    """Return the circumstances found for any party, and those that bare facts tell without denying them."""
    names = [name for party in record.parties for name in party.found]
    if record.cause == "criminal" and is_bare_facts(record):
        names += [
            name
            for name, pattern in load_tables()["circumstances"].items()
            for match in re.finditer(pattern, record.text)
            if not _NEGATION.search(record.text, max(0, match.start() - 10), match.start())
        ]
    return list(dict.fromkeys(names))
