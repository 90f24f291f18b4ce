"""The cause of action of a document."""

import re

from extractor.records.characters import fold_characters, remove_whitespace
from extractor.records.word_lists import load_word_list
from ontology.record import Document
from ontology.schema import Ontology

CRIMINAL = "criminal"

_WORDS = load_word_list("causes")
_OPENING_LENGTH = 400
_SAMPLE_LENGTH = 20_000
_DOCUMENT_KIND = re.compile(
    r"(?P<criminal>刑事(?:附带民事)?(?:判决|裁定|调解|决定|起诉)书|（[0-9]{4}）[^。，（]{0,12}刑[^。，]{1,16}号)"
    r"|(?:民事|行政|执行|赔偿)(?:判决|裁定|调解|决定|起诉|答辩|上诉)[书状]|（[0-9]{4}）[^。，（]{0,12}[民行商执][^。，]{1,16}号"
)
_NAMED_DISPUTE = re.compile(r"[^，。；、（）\s]{2,20}(?:纠纷|争议)[^，。；]{0,8}一案|案由：[^，。；\s]{2,20}")


def _count_words(text: str, words: tuple[str, ...] | list[str]) -> int:
    return sum(text.count(word) for word in words)


def _find_best_cause(text: str, cues: dict[str, tuple[str, ...]]) -> str | None:
    """Return the cause with the most occurrences of its cues; of equals, the last defined."""
    counts = {cause: _count_words(text, words) for cause, words in reversed(cues.items())}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def detect_cause(document: Document, ontology: Ontology) -> str | None:
    """Return the name of the document's cause in `ontology`, or None for a cause that it does not define.

    The kind of document decides first, then the dispute that it names, then cue words. Bare facts are criminal.
    """
    text = fold_characters(document.text[:_SAMPLE_LENGTH])
    opening = remove_whitespace(text[:_OPENING_LENGTH]).partition("。")[0]
    kind = _DOCUMENT_KIND.search(opening)
    if kind and re.search("[，：]|作出", opening[: kind.start()]) and "\n" not in text[: kind.end() + 20]:
        kind = None  # a cited document
    kind = kind or _DOCUMENT_KIND.search(remove_whitespace(fold_characters(document.metadata.get("案号", ""))))
    if kind and (kind["criminal"] or re.search("公诉机关|罪犯", opening)):
        return CRIMINAL
    civil_cues = {name: cause.cues for name, cause in ontology.causes.items() if name != CRIMINAL}
    criminal_count = _count_words(text, ontology.causes[CRIMINAL].cues)
    civil_count = _count_words(text, _WORDS["non_criminal"])
    if not kind and ("公诉机关" in text or "检察院指控" in text or criminal_count > civil_count):
        cause = _find_best_cause(
            text, {**civil_cues, CRIMINAL: (*ontology.causes[CRIMINAL].cues, *_WORDS["weak_cues"][CRIMINAL])}
        )
        return CRIMINAL if "公诉机关" in text or "检察院指控" in text else cause
    # The case's own dispute is named before any other, ahead of the parties' statements.
    named_dispute = _NAMED_DISPUTE.search(re.split("诉称|辩称|查明", text)[0])
    if dispute := document.metadata.get("案由") or (named_dispute[0] if named_dispute else ""):
        if cause := _find_best_cause(dispute, civil_cues):
            return cause
        if not re.search("婚姻|罪", dispute) and (kind or civil_count):
            return None
    weak_cues = {name: tuple(words) for name, words in _WORDS["weak_cues"].items()}
    if kind or civil_count:
        del weak_cues[CRIMINAL]
        # A lone mention of marriage in a long commercial judgment is no evidence.
        is_dense = any(_count_words(text, words) * 300 >= len(text) for words in weak_cues.values())
        return _find_best_cause(text, civil_cues) or (_find_best_cause(text, weak_cues) if is_dense else None)
    all_cues = {name: (*cause.cues, *weak_cues.get(name, ())) for name, cause in ontology.causes.items()}
    # Ties go to the criminal cause, which is the default.
    return (
        _find_best_cause(text, {**{name: all_cues[name] for name in civil_cues}, CRIMINAL: all_cues[CRIMINAL]})
        or CRIMINAL
    )
