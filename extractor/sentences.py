"""Sentence boundaries."""

import re

_SENTENCE_END = re.compile(
    r"""
    [。！？] [”’）)]* \s*                                   # a full stop, with the quotes and brackets that it closes
    | \n \s*                                               # a line break
    | (?<=[：；;:号书院）)]) [ \u3000]+ (?=[^\x00-\x7f])      # spaces that replace the line break after a heading
    """,
    re.VERBOSE,
)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Return each sentence's (start, end). The sentences cover `text`; whitespace belongs to the preceding one."""
    first_character = len(text) - len(text.lstrip())
    ends = [match.end() for match in _SENTENCE_END.finditer(text, first_character) if match.end() < len(text)]
    return list(zip([0, *ends], [*ends, len(text)], strict=True))
