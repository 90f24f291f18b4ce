"""Recognise columns by name, from the lists in columns.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from loaders.readers.dates import normalise_date
from ontology.errors import KnowledgeBaseError

_NAMES = tomllib.loads(Path(__file__).with_name("columns.toml").read_text(encoding="utf-8"))
_TEXT_RANKS = {name: rank for rank, group in enumerate(_NAMES["text"]) for name in group}
_HEADER_FIELDS = {alias: field for field, aliases in _NAMES["aliases"].items() for alias in aliases}
_MAX_NAME_LENGTH = 200

TEXT_PART_KEYS = frozenset(_NAMES["parts"])
NULL_VALUES = frozenset(_NAMES["nulls"])
WITHHELD_KEY: str = _NAMES["withheld"]


@lru_cache(maxsize=1024)
def _normalise_short_name(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]", "", unicodedata.normalize("NFKC", name)).casefold()


def normalise_name(name: str) -> str:
    return _normalise_short_name(name[:_MAX_NAME_LENGTH])


@dataclass(frozen=True)
class ColumnOptions:
    """The values of --text-column and --id-column."""

    text_column: str | None = None
    id_column: str | None = None

    def list_text_columns(self, names: Iterable[str]) -> list[str]:
        """Return the best candidates among `names` for the text column."""
        if self.text_column:
            return _match_names(self.text_column, list(names))
        ranks = [(_TEXT_RANKS[key], name) for name in names if (key := normalise_name(name)) in _TEXT_RANKS]
        return [name for rank, name in ranks if rank == min(ranks)[0]]

    def find_text_column(self, names: Iterable[str]) -> str | None:
        candidates = self.list_text_columns(names)
        if len(candidates) > 1:
            raise KnowledgeBaseError(
                f"several columns could hold the text: {format_names(candidates)}. Choose one with --text-column."
            )
        return candidates[0] if candidates else None

    def find_id_column(self, names: Iterable[str]) -> str | None:
        return next(iter(_match_names(self.id_column or "id", list(names))), None)

    def create_text_column_error(self, names: Iterable[str]) -> KnowledgeBaseError:
        problem = f"no column is named {self.text_column!r}" if self.text_column else "no text column was recognised"
        return KnowledgeBaseError(f"{problem} among: {format_names(names)}. Name it with --text-column.")


def _match_names(expected: str, names: list[str]) -> list[str]:
    if expected in names:
        return [expected]
    return [name for name in names if normalise_name(name) == normalise_name(expected)]


def format_names(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:20]) for name in [name for name in names if name][:20]) or "(no columns)"


def add_header_fields(metadata: dict[str, str]) -> dict[str, str]:
    """Return `metadata` with 案号, 法院, 裁判日期, 案由 and 审理程序 added where it has them under other names."""
    completed = dict(metadata)
    for key, value in metadata.items():
        if field := _HEADER_FIELDS.get(normalise_name(key)):
            completed.setdefault(field, value)
    if "裁判日期" in completed:
        completed["裁判日期"] = normalise_date(completed["裁判日期"])
    return completed
