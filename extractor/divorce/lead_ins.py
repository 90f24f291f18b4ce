"""Correct a judgment's tagged sections where a lead-in (原告诉称, 被告辩称) names the speaker."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from extractor.divorce.cues import get_cue, has_cue
from extractor.sentences import split_sentences
from ontology.trees import Section

_MINIMUM_LINE_COUNT = 4


def correct_sections(text: str, sections: tuple[Section, ...]) -> tuple[Section, ...]:
    """Return `sections` with each side's statement running from its lead-in to the next one."""
    if not sections or has_cue("speaker.appeal", text):
        return sections
    runs = [
        (name, [span for _, span in run]) for name, run in groupby(_iter_names(text, sections), lambda pair: pair[0])
    ]
    return tuple(Section(name, spans[0][0], spans[-1][1]) for name, spans in runs)


def _iter_names(text: str, sections: Sequence[Section]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield each sentence's section name and span."""
    court_opening = get_cue("lead_in.court").search(text)
    statements_end = court_opening.start() if court_opening else len(text)
    # A statement fills its paragraph, unless the paragraphs are lost and the tagger must tell where it ends.
    is_paragraph_kept = text.strip().count("\n") >= _MINIMUM_LINE_COUNT or len(sections) == 1
    announced, paragraph_end = None, 0
    for section in sections:
        for left, right in split_sentences(text[section.start : section.end]):
            start, end, name = section.start + left, section.start + right, section.name
            sentence = text[start:end]
            if end > statements_end:
                announced = None
            elif lead_in := get_cue("lead_in.side").match(sentence):
                announced = name = str(lead_in.lastgroup)
                paragraph_end = f"{text}\n".index("\n", start + lead_in.end()) if is_paragraph_kept else 0
            elif announced and start < paragraph_end:
                name = announced
            elif (announced, name) == ("defence", "claim"):
                name = "claim" if has_cue("lead_in.rejoinder", sentence) else "defence"
                announced = name
            elif (announced, name) == ("claim", "defence") and has_cue(
                "lead_in.later_defence", text[end:statements_end]
            ):
                name = "claim"
            yield name, (start, end)
