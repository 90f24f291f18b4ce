"""Whether a court refused an argument that is named by a phrase, such as 正当防卫."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from kb.retrieval.comparison import Passage, split_passages
from loaders.text_index import compile_phrase, fold_text, list_sections
from ontology.record import Record

# A court's answer may come this many sentences after its summary of the argument.
ANSWER_SENTENCE_COUNT = 8


@cache
def _compile_cue(name: str, phrase: str = "") -> re.Pattern[str]:
    cues = tomllib.loads(Path(__file__).with_name("refusals.toml").read_text(encoding="utf-8"))
    return re.compile(cues[name].replace("\n", "").replace("{}", compile_phrase(phrase).pattern))


def find_first_refusal(record: Record, phrases: Iterable[str]) -> Passage | None:
    """Return the refusal of the first of `phrases` that the court refuses."""
    return next(filter(None, (find_refusal(record, phrase) for phrase in phrases)), None)


def find_refusal(record: Record, phrase: str) -> Passage | None:
    """Return the sentence in which the court refuses the argument `phrase`, or None if it accepts or ignores it.

    Where the court's reasons never use the phrase, a refusal of the defence's arguments in general counts.
    """
    pattern, folded_text = compile_phrase(phrase), fold_text(record.text)
    # Most judgments that have a common phrase refuse nothing, and need not be split into sentences.
    if not _compile_cue("refusal").search(record.text) and not _compile_cue("denial", phrase).search(folded_text):
        return None
    sentences = [
        passage
        for section in list_sections(record)
        if section.name != "footer"
        for passage in split_passages(record, section.name, section.start, section.end)
    ]
    indices = [i for i, sentence in enumerate(sentences) if pattern.search(folded_text, sentence.start, sentence.end)]
    answers = [_find_answer(sentences[index : index + ANSWER_SENTENCE_COUNT], phrase) for index in indices]
    if decided := [answer for answer in answers if answer]:
        return next((passage for passage, is_refusal in reversed(decided) if is_refusal), None)
    is_argued = any(sentences[index].section == "defence" for index in indices)
    if is_argued and all(sentences[index].section != "reasoning" for index in indices):
        reasoning = [sentence for sentence in sentences if sentence.section == "reasoning"]
        cues = (_compile_cue("refusal"), _compile_cue("defence"))
        return next((sentence for sentence in reasoning if all(cue.search(sentence.text) for cue in cues)), None)
    return None


def _find_answer(sentences: list[Passage], phrase: str) -> tuple[Passage, bool] | None:
    """Return the first ruling on the point that `sentences[0]` mentions, and whether it is a refusal."""
    first = sentences[0]
    text = fold_text(first.text)
    # A court also rules before 本院认为, where only the words of a refusal tell its voice from a side's.
    is_answer = first.section == "reasoning" or _compile_cue("next_point").search(first.text)
    is_court = (
        is_answer
        or first.section == "findings"
        or any(_compile_cue("refusal").search(sentence.text) for sentence in sentences[:2])
    )
    for name in ("denial", "affirmation") if is_court else ():
        if ruling := _compile_cue(name, phrase).search(text):
            clause = re.split("[；。]", text[: ruling.start()])[-1].rpartition("经查")[2]
            # Otherwise the statement is a side's own argument, which the court has yet to answer.
            if not _compile_cue("argument").search(clause):
                return first, name == "denial"
    if not _compile_cue("argument").search(text) and "是否" not in text:
        return None
    mention = compile_phrase(phrase).search(text)
    for sentence in sentences:
        if sentence is not first and _compile_cue("next_point").search(sentence.text):
            break
        if sentence is not first and not is_answer and sentence.section != first.section:
            break
        if _compile_cue("other_side").search(sentence.text) and not _compile_cue("defence").search(sentence.text):
            continue
        start = mention.end() if mention and sentence is first else 0
        rulings = [
            (match.start(), name == "refusal")
            for name in ("refusal", "acceptance")
            if (match := _compile_cue(name).search(sentence.text, start))
        ]
        if rulings:
            return sentence, min(rulings)[1]
    return None
