"""The earlier convictions that the list of parties tells."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from extractor.records.layout import Layout
from extractor.records.roster import Roster

_CONVICTION = re.compile("判处|判刑|刑满释放|免[予于]刑事|因犯[^，。]{2,20}罪[^。]{0,40}(?:有期徒刑|拘役)")
_THIS_CASE = re.compile("因本案[^。；]*判处|一案|不服")
_PROSECUTION = re.compile("涉嫌|本案")
_CHARGE = re.compile("因犯([^，。；]{2,25}?罪)")


def find_convicted_before(
    layout: Layout, roster: Roster, charges: Mapping[str, Sequence[str]], instance: str | None
) -> set[str]:
    """Return the defendants whose entry in the list of parties tells an earlier conviction."""
    introductions = sorted((start, name) for name, start in roster.introductions.items())
    sentences, names = layout.get_sentences("parties"), set()
    for (start, name), (end, _) in pairwise([*introductions, (len(layout.text), "")]):
        entry = [sentence.text for sentence in sentences if start <= sentence.start < end]
        indices = [index for index, text in enumerate(entry) if _CONVICTION.search(text)]
        if indices and instance == "retrial" and _is_retried_conviction(entry[indices[-1] :], charges.get(name, ())):
            indices.pop()
        if any(not _THIS_CASE.search(entry[index]) for index in indices):
            names.add(name)
    return names


def _is_retried_conviction(sentences: Sequence[str], charges: Sequence[str]) -> bool:
    """Return whether the conviction in the first of `sentences` is for one of `charges`, and no prosecution follows."""
    _, after = _CONVICTION.split(sentences[0], maxsplit=1)
    return (
        "曾因" not in sentences[0]
        and not _PROSECUTION.search("".join([after, *sentences[1:]]))
        and all(told in "".join(charges) for told in _CHARGE.findall(sentences[0]))
    )
