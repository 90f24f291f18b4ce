"""Who speaks in each part of a judgment, a pleading or a court record."""

import re
from collections.abc import Iterator, Sequence

from extractor.divorce.cues import get_cue, has_cue
from extractor.records.times import FULL_DATE, parse_time
from ontology.record import Record
from ontology.trees import Section

PLAINTIFF, DEFENDANT, COURT = "plaintiff", "defendant", "court"
OPPONENTS = {PLAINTIFF: DEFENDANT, DEFENDANT: PLAINTIFF}
SECTION_SPEAKERS = {"claim": PLAINTIFF, "defence": DEFENDANT, "findings": COURT, "reasoning": COURT, "verdict": COURT}

_TITLE_LENGTH = 60
_TURN_SECTIONS = {"plaintiff": "claim", "defendant": "defence", "witness": "evidence"}


def detect_document_kind(text: str) -> str:
    """Return "complaint", "answer", "courtRecord" or "judgment". An excerpt counts as a judgment."""
    opening = text.lstrip()[:_TITLE_LENGTH]
    turns = [match.lastgroup for match in get_cue("document.turn").finditer(text)]
    has_dialogue = {"plaintiff", "defendant"} & set(turns) and "judge" in turns
    if has_dialogue and (has_cue("document.court_record", opening) or turns.count("judge") > 2):
        return "courtRecord"
    titles = [
        (match.start(), kind)
        for kind in ("judgment", "complaint", "answer")
        if (match := get_cue(f"document.{kind}").search(opening))
    ]
    if titles:
        return min(titles)[1]
    if not has_cue("document.judgment", text):
        for kind in ("answer", "complaint"):
            if has_cue(f"document.{kind}_form", text):
                return kind
    return "judgment"


def find_party_sections(text: str) -> tuple[Section, ...] | None:
    """Return the sections of a complaint, an answer or a court record, and None for a judgment.

    The form of these documents determines the speaker, so they need no section tagger.
    """
    kind = detect_document_kind(text)
    if kind == "judgment":
        return None
    starts = list(_iter_turn_starts(text) if kind == "courtRecord" else _iter_pleading_starts(text, kind))
    ends = [start for _, start in starts[1:]] + [len(text)]
    return tuple(Section(name, start, end) for (name, start), end in zip(starts, ends, strict=True) if start < end)


def find_own_date(text: str, sections: Sequence[Section]) -> str | None:
    """Return the date under a pleading's signature, or in a court record's header."""
    dates = (
        match[0]
        for section in sections
        if section.name in ("header", "footer")
        for match in re.finditer(rf"{FULL_DATE}(?!\s*出?生)", text[section.start : section.end])
    )
    return next((parse_time(date).value for date in dates), None)


def _iter_pleading_starts(text: str, kind: str) -> Iterator[tuple[str, int]]:
    title = get_cue(f"document.{kind}").search(text, 0, len(text) - len(text.lstrip()) + _TITLE_LENGTH)
    body_start = title.end() if title else 0
    yield "header", 0
    yield "parties", body_start
    while line := get_cue("document.party_line").match(text, body_start):
        # A pleading saved as one line has its body on the line of its parties.
        sentence_end = line[0].find("。") + 1
        body_start = line.start() + sentence_end if sentence_end and line.end() == len(text.rstrip()) else line.end()
    if preamble := get_cue("document.preamble").match(text, body_start):
        yield "procedure", body_start
        body_start = preamble.end()
    yield ("claim" if kind == "complaint" else "defence"), body_start
    if closing := get_cue("document.closing").search(text, body_start):
        yield "footer", closing.start()


def _iter_turn_starts(text: str) -> Iterator[tuple[str, int]]:
    yield "header", 0
    has_opened = False
    for turn in get_cue("document.turn").finditer(text):
        has_opened = has_opened or turn.lastgroup == "judge"
        if has_opened:
            yield _TURN_SECTIONS.get(str(turn.lastgroup), "procedure"), turn.start()


def resolve_side(name: str, speaker: str | None, record: Record) -> str | None:
    """Return the side that `name` refers to when `speaker` says it, or None if it is neither spouse."""
    if not name:
        return None
    if has_cue("speaker.first_person", name):
        return speaker if speaker in OPPONENTS else None
    if has_cue("speaker.second_person", name):
        return OPPONENTS.get(speaker or "")
    for side in OPPONENTS:
        if has_cue(f"speaker.{side}", name):
            return side
    escaped = re.escape(re.sub("^被?上诉人", "", name)) or re.escape(name) + r"(?=[（(])"
    introduction = re.search(
        rf"(原告|被告|被?答辩人)[）)：:\s]*{escaped}|(?<!被){escaped}[（(][原一]审(原告|被告)", record.text
    )
    if introduction:
        return resolve_side(introduction[1] or introduction[2], speaker, record)
    lead_in = re.search(rf"{escaped}(?:(诉称)|答?辩称)", record.text)
    return None if lead_in is None else PLAINTIFF if lead_in[1] else DEFENDANT
