"""What the sides of a civil case say about each topic, and what the court found."""

from msgspec import Struct


class Position(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A quoted statement. `speaker` is "plaintiff", "defendant" or "court"."""

    speaker: str
    start: int
    end: int
    text: str
    # "asserts", "denies" or "admits" for a fact; "requests", "opposes" or "consents" for a request;
    # "finds", "rejects" (an allegation), "excludes" (finds that there is none) or "orders" for the court.
    stance: str | None = None
    # The file that the offsets refer to. Set only where a case has several.
    source: str | None = None


class Issue(Struct, frozen=True, kw_only=True):
    """`topic` is an event type or a request; `state` is "disputed", "agreed" or "unanswered"."""

    topic: str
    state: str
    positions: tuple[Position, ...] = ()
    finding: Position | None = None


class Assessment(Struct, frozen=True, kw_only=True):
    """What one statement says about a legal test. `result` is "supports", "contradicts" or "undetermined"."""

    result: str
    reason: str
    position: Position


class LegalTest(Struct, frozen=True, kw_only=True):
    """A statutory condition with the statements that bear on it. It is no ruling on the condition."""

    name: str
    title: str
    provision: str
    assessments: tuple[Assessment, ...]


class TimelineEntry(Struct, frozen=True, kw_only=True):
    """A dated event. `status` is "found", "agreed", "alleged", "disputed", "rejected" or "ordered"."""

    date: str
    type: str
    status: str
    positions: tuple[Position, ...]


class Dispute(Struct, frozen=True, kw_only=True, rename="camel"):
    """One divorce case as `kb issues` reports it. `documents` maps each document's source to its kind."""

    documents: dict[str, str]
    divorce_granted: bool | None
    issues: tuple[Issue, ...]
    legal_tests: tuple[LegalTest, ...]
    timeline: tuple[TimelineEntry, ...]
