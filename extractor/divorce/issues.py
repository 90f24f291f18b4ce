"""The disputed issues of a divorce case."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from extractor.divorce.facts import find_fact_issues
from extractor.divorce.requests import find_request_issues
from extractor.divorce.speakers import PLAINTIFF
from extractor.divorce.statements import Statement
from extractor.divorce.verdict import find_orders
from ontology.dispute import Issue, Position


def find_issues(statements: Sequence[Statement]) -> tuple[Issue, ...]:
    """Return the requests, then the facts, each with the plaintiff's positions before the defendant's."""
    issues = [*find_request_issues(statements, find_orders(statements)), *find_fact_issues(statements)]
    return tuple(replace(issue, positions=_drop_overlaps(issue.positions)) for issue in issues)


def _drop_overlaps(positions: Iterable[Position]) -> tuple[Position, ...]:
    """Of positions that quote the same words, keep the first."""
    kept: list[Position] = []
    for position in positions:
        if not any(
            other.source == position.source and other.start <= position.start and position.end <= other.end
            for other in kept
        ):
            kept.append(position)
    return tuple(
        sorted(kept, key=lambda position: (position.speaker != PLAINTIFF, position.source or "", position.start))
    )
