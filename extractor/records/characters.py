"""Character folding, so that each pattern is written for one form of every digit, letter and punctuation mark."""

import html
import re

_FULL_WIDTH_OFFSET = 0xFEE0
_FOLDED = {
    **{chr(ord(narrow) + _FULL_WIDTH_OFFSET): narrow for narrow in "0123456789./%-*"},
    **{chr(code + _FULL_WIDTH_OFFSET): chr(code) for code in (*range(0x41, 0x5B), *range(0x61, 0x7B))},
    **dict(zip(",;:()[]［］〔〕【】﹝﹞○〇◯﹒", "，；：（）（）（）（）（）（）〇〇〇.", strict=True)),
    **dict.fromkeys("\u3000\xa0\u200b\ufeff", " "),
}
_FOLDABLE = re.compile(f"[{re.escape(''.join(_FOLDED))}]")
_ENTITY = re.compile("&(?:amp;){0,2}(?:#[xX]?[0-9A-Fa-f]{1,6}|[A-Za-z]{2,8})[;；]")
_PARENTHESIS = re.compile(r"（[^（）]*）")
# A comma before three digits is a thousands separator.
CLAUSE_BOUNDARY = re.compile("[，；：](?![0-9]{3})")


def _decode_entity(match: re.Match[str]) -> str:
    return html.unescape(match[0].replace("amp;", "").replace("；", ";")).ljust(len(match[0]))


def fold_characters(text: str) -> str:
    """Return `text` with ASCII digits and letters and Chinese punctuation. Offsets are unchanged.

    An HTML entity that a crawler left in the text becomes its character, padded with spaces.
    """
    return _FOLDABLE.sub(lambda match: _FOLDED[match[0]], _ENTITY.sub(_decode_entity, text))


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


def remove_parentheses(text: str) -> str:
    """Return folded `text` without its parenthesised remarks, nested up to two deep."""
    return _PARENTHESIS.sub("", _PARENTHESIS.sub("", text))
