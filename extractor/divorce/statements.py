"""A case's sentences with their speakers and events: the input of issues, legal tests and the timeline."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from extractor.divorce.cues import get_cue, has_cue
from extractor.divorce.speakers import COURT, SECTION_SPEAKERS, detect_document_kind, resolve_side
from extractor.sentences import split_sentences
from ontology.dispute import Position
from ontology.record import Record
from ontology.trees import Node, Section

_CLAUSE = re.compile(r"(?:[^，,。；;！？\n]|(?<=\d),(?=\d{3}))+")


@dataclass(frozen=True, eq=False)
class Statement:
    """One sentence. `question` is the judge's question that it replies to in a court record."""

    record: Record
    section: str
    speaker: str
    start: int
    end: int
    events: tuple[Node, ...]
    question: str = ""
    source: str | None = None

    @property
    def text(self) -> str:
        return self.record.text[self.start : self.end]

    def iter_clauses(self) -> Iterator[re.Match[str]]:
        return _CLAUSE.finditer(self.record.text, self.start, self.end)

    def get_clause(self, event: Node) -> str:
        return self.quote("", event.start, event.end).text

    def quote(self, stance: str, start: int | None = None, end: int | None = None) -> Position:
        """Quote the clauses that overlap `start`..`end`, by default all."""
        start, end = self.start if start is None else start, self.end if end is None else end
        clauses = [clause for clause in self.iter_clauses() if clause.start() < end and start < clause.end()]
        if clauses:
            start, end = clauses[0].start(), clauses[-1].end()
        text = self.record.text[start:end]
        start += len(text) - len(text.lstrip())
        text = text.strip()
        return Position(
            speaker=self.speaker, start=start, end=start + len(text), text=text, stance=stance, source=self.source
        )

    def quote_event(self, event: Node) -> Position:
        """Quote `event` with its arguments, except a party that is only named in another clause."""
        stances = ("finds", "excludes") if self.speaker == COURT else ("asserts", "denies")
        if self.speaker == COURT and event.negated and has_cue("denial.of_allegation", self.text):
            return self.quote("rejects")
        nodes = [event, *(argument for argument in event.arguments if argument.type != "Party")]
        return self.quote(stances[event.negated], min(node.start for node in nodes), max(node.end for node in nodes))


@dataclass(frozen=True)
class Clause:
    """A part of a sentence."""

    statement: Statement
    start: int
    end: int
    text: str

    def quote(self, stance: str) -> Position:
        return self.statement.quote(stance, self.start, self.end)


def iter_clauses(statements: Iterable[Statement], start: int = 0) -> Iterator[Clause]:
    for statement in statements:
        for match in statement.iter_clauses():
            if match.end() > start:
                yield Clause(statement, match.start(), match.end(), match[0])


def read_short_reply(statement: Statement) -> bool | None:
    """Whether `statement` affirms what the judge asked about; None if it does not start with a yes or a no."""
    is_yes, is_no = has_cue("answer.yes", statement.text), has_cue("answer.no", statement.text)
    if is_yes == is_no:
        return None
    is_inverted = has_cue("answer.asks_objection", statement.question) and has_cue("answer.bare", statement.text)
    return is_yes != is_inverted


def collect_statements(records: Sequence[Record]) -> list[Statement]:
    """Return the sentences that a side or the court speaks in `records`, the documents of one case."""
    return [
        statement
        for record in records
        for statement in _iter_statements(record, record.source if len(records) > 1 else None)
    ]


def iter_events(statements: Iterable[Statement], event_type: str) -> Iterator[tuple[Statement, Node]]:
    return ((statement, event) for statement in statements for event in statement.events if event.type == event_type)


def _iter_statements(record: Record, source: str | None) -> Iterator[Statement]:
    kind = detect_document_kind(record.text)
    events = sorted(record.events, key=lambda event: event.start)
    event_starts = [event.start for event in events]
    question = ""
    for section in record.sections:
        speaker = SECTION_SPEAKERS.get(section.name)
        if speaker is None:
            question = record.text[section.start : section.end] if kind == "courtRecord" else ""
            continue
        for index, (start, end) in enumerate(_iter_sentences(record.text, section, kind)):
            if kind == "judgment" and section.name in ("claim", "defence"):
                speaker = _find_new_speaker(record, record.text[start:end]) or speaker
            own_events = tuple(events[bisect_left(event_starts, start) : bisect_left(event_starts, end)])
            yield Statement(record, section.name, speaker, start, end, own_events, "" if index else question, source)


def _iter_sentences(text: str, section: Section, kind: str) -> Iterator[tuple[int, int]]:
    label = get_cue("document.turn").match(text, section.start) if kind == "courtRecord" else None
    offset = label.end() if label else section.start
    for start, end in split_sentences(text[offset : section.end]):
        if text[offset + start : offset + end].strip():
            yield offset + start, offset + end


def _find_new_speaker(record: Record, sentence: str) -> str | None:
    """In an appeal, `claim` also holds the lower court's account, and `defence` either side's grounds."""
    if has_cue("speaker.lower_court", sentence):
        return COURT
    lead_in = get_cue("speaker.lead_in").match(sentence)
    if lead_in is None or not has_cue("speaker.appeal", record.text):
        return None
    return resolve_side(re.sub("^(?:宣判后|[原一]审)", "", lead_in["name"]), None, record)
