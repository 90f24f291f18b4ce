"""What the sides of a civil case say about each topic, and what the court found."""

from msgspec import Struct


class Position(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A quoted statement. `speaker` is "plaintiff", "defendant" or "court"."""

    speaker: str
    start: int
    end: int
    text: str
    # "asserts", "denies" or "admits" for a fact; "requests", "opposes" or "consents" for a request;
    # "finds", "rejects" or "orders" for the court.
    stance: str | None = None
    # The file that the offsets refer to. Set only where a case has several.
    source: str | None = None


class Issue(Struct, frozen=True, kw_only=True):
    """`topic` is an event type or a request; `state` is "disputed", "agreed" or "unanswered"."""

    topic: str
    state: str
    positions: tuple[Position, ...] = ()
    finding: Position | None = None
