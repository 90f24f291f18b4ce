"""Read the ontology's Turtle files, keeping statements in the order in which they are written."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyoxigraph import RdfFormat, Triple, parse

from ontology.errors import KnowledgeBaseError
from ontology.namespaces import RDFS, SKOS, get_local_name


def parse_turtle(path: Path) -> list[Triple]:
    """Return the triples of the Turtle file `path`; raise KnowledgeBaseError if it is unreadable or invalid."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return [quad.triple for quad in parse(text, RdfFormat.TURTLE, rename_blank_nodes=True)]
    except OSError as error:
        raise KnowledgeBaseError(f"{path}: cannot read this ontology ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise KnowledgeBaseError(f"{path}: this Turtle file is not UTF-8. Save it as UTF-8.") from error
    except SyntaxError as error:
        raise KnowledgeBaseError(f"{path}: invalid Turtle. {' '.join(error.msg.split())}. Correct it there.") from error


class Statements:
    """`properties[subject][predicate]` lists the objects.

    `origins[subject]` is the first file that describes a subject, and `sources[subject]` the last.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self.properties: dict[str, dict[str, list[Any]]] = {}
        self.origins: dict[str, Path] = {}
        self.sources: dict[str, Path] = {}
        for path in paths:
            for subject, predicate, value in parse_turtle(path):
                self.properties.setdefault(subject.value, {}).setdefault(predicate.value, []).append(value)
                self.origins.setdefault(subject.value, path)
                self.sources[subject.value] = path

    def get_values(self, subject: str, predicate: str) -> tuple[str, ...]:
        """Return the distinct IRIs or lexical forms of the objects."""
        return tuple(dict.fromkeys(term.value for term in self.properties.get(subject, {}).get(predicate, ())))

    def get_text(self, subject: str, predicate: str, language: str) -> str | None:
        """Return a literal whose language tag is `language` or a regional form of it, else one with no tag."""
        texts = {
            (getattr(term, "language", None) or "").split("-")[0]: term.value
            for term in reversed(self.properties[subject].get(predicate, ()))
        }
        return texts.get(language) or texts.get("")

    def get_term_fields(self, subject: str) -> dict[str, Any]:
        """Return the keyword arguments of the `Term` for `subject`."""
        fields = {"name": get_local_name(subject), "iri": subject}
        for language in ("zh", "en"):
            fields[f"label_{language}"] = self.get_text(subject, f"{RDFS}label", language) or fields["name"]
            fields[f"definition_{language}"] = self.get_text(subject, f"{SKOS}definition", language) or ""
        return fields


def read_prefixes(path: Path) -> dict[str, str]:
    """Return the prefixes that the valid Turtle file `path` declares before its first statement."""
    parser = parse(path.read_text(encoding="utf-8-sig"), RdfFormat.TURTLE)
    next(parser, None)
    return parser.prefixes
