"""Read the ontology's Turtle files into an index of statements, in the order in which they are written."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rdflib import Graph

from ontology.errors import KnowledgeBaseError


class Statements:
    """`properties[subject][predicate]` lists the objects; `sources[subject]` is the last file that describes it."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.properties: dict[str, dict[str, list[Any]]] = {}
        self.sources: dict[str, Path] = {}
        for path in paths:
            for subject, predicate, value in parse_turtle(path):
                self.properties.setdefault(str(subject), {}).setdefault(str(predicate), []).append(value)
                self.sources[str(subject)] = path

    def get_values(self, subject: str, predicate: str) -> tuple[str, ...]:
        """Return the distinct IRIs or lexical forms of the objects."""
        return tuple(dict.fromkeys(map(str, self.properties.get(subject, {}).get(predicate, ()))))

    def get_text(self, subject: str, predicate: str, language: str) -> str | None:
        """Return the first literal whose language tag is `language` or a regional form of it."""
        for value in self.properties[subject].get(predicate, ()):
            if (getattr(value, "language", None) or "").split("-")[0] == language:
                return str(value)
        return None


def parse_turtle(path: Path) -> Graph:
    try:
        return Graph(store="SimpleMemory").parse(data=path.read_text(encoding="utf-8-sig"), format="turtle")
    except OSError as error:
        raise KnowledgeBaseError(
            f"{path}: cannot read this ontology file ({error.strerror}). Check the path."
        ) from error
    except Exception as error:
        raise KnowledgeBaseError(f"{path}: invalid Turtle ({' '.join(str(error).split())[:200]}).") from error
