"""A document as it is read, and the record that is extracted from it."""

from typing import Any

import msgspec
from msgspec import Struct

from ontology.dispute import Issue
from ontology.party import Party
from ontology.trees import EventTrees


class Document(Struct, frozen=True, kw_only=True):
    """One judgment's text. `row` is its position in a `source` that holds several, else None."""

    id: str
    source: str
    text: str
    row: int | None = None
    metadata: dict[str, str] = {}


class Failure(Struct, frozen=True):
    """An input that could not be read or extracted. `reason` gives the cause and the remedy."""

    source: str
    reason: str


class Provision(Struct, frozen=True, kw_only=True):
    law: str
    article: str
    paragraphs: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        """The key of its node in the graph, such as "中华人民共和国刑法 133-1"."""
        return f"{self.law} {self.article}"


class Feature(Struct, frozen=True, array_like=True):
    """A retrieval feature. `key` is "kind:value"; `weight` depends on this judgment alone."""

    key: str
    weight: float


class ReviewedCase(Struct, frozen=True, kw_only=True, rename="camel"):
    """A lower court's judgment that this one reviews. `outcome` is "upheld", "reversed" or "partlyReversed"."""

    case_number: str
    court: str | None = None
    outcome: str | None = None


class Record(EventTrees, frozen=True, kw_only=True, rename="camel"):
    id: str
    source: str
    text: str
    row: int | None = None
    metadata: dict[str, str] = {}
    model_version: str
    case_number: str | None = None
    court: str | None = None
    # "basic", "intermediate", "high" or "supreme".
    court_level: str | None = None
    province: str | None = None
    date: str | None = None
    # The earliest time of a crime that the court found, in ISO 8601.
    offence_date: str | None = None
    cause: str | None = None
    instance: str | None = None
    disposition: str | None = None
    reviews: tuple[ReviewedCase, ...] = ()
    guiding_case: bool = False
    charges: tuple[str, ...] = ()
    amount: int | float | None = None
    divorce_granted: bool | None = None
    provisions: tuple[Provision, ...] = ()
    parties: tuple[Party, ...] = ()
    issues: tuple[Issue, ...] = ()
    features: tuple[Feature, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the record as `kb extract --format jsonl` prints it."""
        fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return fields
