"""A record as it is read: its text in marked segments, its timeline and its issues."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from extractor.divorce import CAUSE, analyse_dispute
from extractor.features.facts import select_fact_sections
from kb.retrieval.comparison import describe_issues
from kb.retrieval.wording import Statement
from ontology.dispute import LegalTest, Position, TimelineEntry
from ontology.record import Record
from ontology.schema import Ontology
from ontology.trees import Node, Section, iter_nodes

Span = tuple[int, int]


class Segment(NamedTuple):
    """Text that no span starts or ends in. `node` is its trigger, or else the shortest argument that covers it."""

    start: int
    end: int
    text: str
    node: Node | None = None
    is_highlighted: bool = False


class Paragraph(NamedTuple):
    section: str | None
    segments: list[Segment]


@dataclass(frozen=True)
class Reading:
    """`argued_points` are the rejected circumstances of a case that has no `record.issues`."""

    record: Record
    paragraphs: list[Paragraph]
    timeline: Sequence[TimelineEntry]
    legal_tests: Sequence[LegalTest]
    argued_points: list[Statement]


def build_reading(record: Record, ontology: Ontology, highlights: Iterable[Span] = ()) -> Reading:
    """Return the reading of `record`, which the caller has masked."""
    dispute = analyse_dispute([record]) if record.cause == CAUSE else None
    timeline = dispute.timeline if dispute else _list_dated_events(record, ontology)
    legal_tests = dispute.legal_tests if dispute else ()
    positions = [
        *(position for issue in record.issues for position in (*issue.positions, issue.finding) if position),
        *(position for entry in timeline for position in entry.positions),
        *(assessment.position for test in legal_tests for assessment in test.assessments),
    ]
    nodes = list(iter_nodes((*record.events, *record.mentions)))
    boundaries = {offset for position in positions for offset in (position.start, position.end)}
    segments = mark_text(record.text, highlights, nodes=nodes, boundaries=boundaries, sections=record.sections)
    argued_points = [] if record.issues else describe_issues(record, ontology)
    return Reading(record, _group_paragraphs(segments, record.sections), timeline, legal_tests, argued_points)


def select_facts(reading: Reading) -> Reading:
    """Return `reading` with only the paragraphs and trees of the sections by which cases are compared."""
    record, sections = reading.record, select_fact_sections(reading.record)

    def is_fact(offset: int) -> bool:
        return any(section.start <= offset < section.end for section in sections)

    events, mentions = (tuple(n for n in roots if is_fact(n.start)) for roots in (record.events, record.mentions))
    return replace(
        reading,
        record=structs.replace(record, events=events, mentions=mentions),
        paragraphs=[paragraph for paragraph in reading.paragraphs if is_fact(paragraph.segments[0].start)],
    )


def mark_text(
    text: str,
    highlights: Iterable[Span] = (),
    *,
    offset: int = 0,
    nodes: Sequence[Node] = (),
    boundaries: Iterable[int] = (),
    sections: Sequence[Section] = (),
) -> list[Segment]:
    """Split `text`, which starts at `offset`, at every span's ends and around every line feed."""
    spans, end = list(highlights), offset + len(text)
    cuts = {offset, end, *boundaries, *(cut for span in spans for cut in span)}
    cuts.update(cut for node in nodes for cut in (node.start, node.end))
    cuts.update(section.start for section in sections)
    cuts.update(offset + cut for match in re.finditer("\n", text) for cut in match.span())
    starts = sorted(cut for cut in cuts if offset <= cut <= end)

    def get_indices(start: int, stop: int) -> range:
        return range(bisect_right(starts, start - 1), bisect_right(starts, stop - 1))

    # Later entries win: triggers over arguments, and short spans over long ones.
    ordered_nodes = sorted(nodes, key=lambda node: (is_trigger(node), node.start - node.end, bool(node.role)))
    covering_nodes = {index: node for node in ordered_nodes for index in get_indices(node.start, node.end)}
    highlighted = {index for span in spans for index in get_indices(*span)}
    return [
        Segment(start, stop, text[start - offset : stop - offset], covering_nodes.get(index), index in highlighted)
        for index, (start, stop) in enumerate(pairwise(starts))
    ]


def is_trigger(node: Node) -> bool:
    """A Party or an Item that roots a tree has no `status`."""
    return node.role is None and node.status is not None


def is_judgment(record: Record) -> bool:
    return bool(record.case_number or record.court) or any(section.name == "verdict" for section in record.sections)


def _group_paragraphs(segments: Sequence[Segment], sections: Sequence[Section]) -> list[Paragraph]:
    names = {section.start: section.name for section in sections}
    paragraphs = [Paragraph(None, [])]
    for segment in segments:
        if segment.start in names or segment.text == "\n":
            paragraphs.append(Paragraph(names.get(segment.start, paragraphs[-1].section), []))
        if segment.text != "\n":
            paragraphs[-1].segments.append(segment)
    return [paragraph for paragraph in paragraphs if any(segment.text.strip() for segment in paragraph.segments)]


def _list_dated_events(record: Record, ontology: Ontology) -> list[TimelineEntry]:
    """Return the events that have a time. An allegation of what the court also found has no entry of its own."""
    entries: dict[tuple[str, str], list[Node]] = {}
    for event in record.events:
        for argument in event.arguments:
            role = ontology.roles.get(argument.role or "")
            if role and role.value_kind == "time" and isinstance(argument.value, str) and not event.negated:
                entries.setdefault((argument.value, event.type), []).append(event)
                break
    timeline = []
    for (time, event_type), events in sorted(entries.items(), key=lambda item: item[0]):
        event = min(events, key=lambda event: event.status == "alleged")
        position = Position(speaker="", start=event.start, end=event.end, text=event.text)
        timeline.append(TimelineEntry(date=time, type=event_type, status=event.status or "", positions=(position,)))
    return timeline
