"""Masking of identity card, phone and bank numbers. Each digit becomes `*`, so offsets do not change."""

import re
from typing import TypeVar

from msgspec.structs import replace

from ontology.dispute import Position
from ontology.record import Record
from ontology.trees import Node

MASK = "*"

_FULL_WIDTH_TO_ASCII = str.maketrans("０１２３４５６７８９Ｘｘ＋－—–\u3000\xa0（）", "0123456789Xx+---  ()")
# Every number to mask lies inside one such run, so the full pattern reads a small part of a text.
_CANDIDATE = re.compile(r"\d[\d \u3000\xa0\n\-－—–)）]{5,}\d")
_CUE_LENGTH = 16
_SENSITIVE_NUMBER = re.compile(
    r"""
    # A hexadecimal document id can contain any run of digits.
    (?P<identifier>(?<![0-9a-f])(?=\d*[a-f])[0-9a-f]{32})
    | (?<!\d)(?<!\d\.)(?:
        [3-69]\d{3}(?:[ -]\d{4}){3}(?:[ -]?\d{1,3}(?![\d年月日时元]))?  # bank card, in groups
      | \d{6}[ -]\d{10,13}
      | \d{15,}[Xx]?                                        # identity card, bank card or account
      | (?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}            # mobile phone
      | 0(?:10|2\d|[3-9]\d\d)(?:\)[ ]?|[ -]{0,2})[2-9]\d{6,7}  # landline with its area code
    )(?!\d)(?![余多]?[万亿]?元)
    # An identity card number is masked even after a list number ("1.") or before the surname 元.
    | (?<!\d)[1-9]\d{5}[ \n-]?(?:19|20)\d\d[01]\d[0-3]\d[ \n-]?\d{3}[\dXx](?!\d)
    | (?<=[1-9]\.)1[3-9]\d{9}(?!\d)
    """,
    re.VERBOSE,
)
# After these words, a number of any form is masked unless it is a sum or a date.
_CUED_NUMBER = re.compile(
    r"(?:身份证|身份号|证件号|[账帐][号户]|卡号|银行卡|存折|电话|手机号|座机|传真|联系方式)[号码为是系：:( ]{0,6}"
    r"(?!(?:19|20)\d\d-\d\d?-)(?P<number>\d(?:[\n-]?\d){6,}+[Xx]?)(?!\.\d|[余多]?[万亿美港欧日]?元)"
)
_DIGIT = re.compile(r"[\dXx]")

_Span = TypeVar("_Span", Node, Position)


def mask_text(text: str) -> str:
    """Return `text`, at the same length, with its identity card, phone and bank numbers masked."""
    spans = [span for candidate in _CANDIDATE.finditer(text) for span in _find_numbers(text, *candidate.span())]
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = _DIGIT.sub(MASK, text[start:end].translate(_FULL_WIDTH_TO_ASCII))
    return "".join(characters)


def _find_numbers(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Return the spans to mask that overlap the candidate `text[start:end]`."""
    offset = max(0, start - 2 * _CUE_LENGTH)
    context = text[offset : end + 2 * _CUE_LENGTH].translate(_FULL_WIDTH_TO_ASCII)
    spans = [match.span() for match in _SENSITIVE_NUMBER.finditer(context) if not match["identifier"]]
    spans += [match.span("number") for match in _CUED_NUMBER.finditer(context)]
    return [(offset + left, offset + right) for left, right in spans if offset + left < end and offset + right > start]


def mask_record(record: Record) -> Record:
    """Return `record` with its text, spans, names and metadata masked. Its `id` and `source` are unchanged."""
    text = mask_text(record.text)
    metadata = {name: _mask_field(name, value) for name, value in record.metadata.items()}
    if text == record.text:
        return record if metadata == record.metadata else replace(record, metadata=metadata)

    def mask_span(span: _Span) -> _Span:
        if text[span.start : span.end] == record.text[span.start : span.end]:
            return span
        masked = replace(span, text=text[span.start : span.end])
        return replace(masked, value=None) if isinstance(masked, Node) and masked.value else masked

    def mask_tree(node: Node) -> Node:
        return replace(mask_span(node), arguments=tuple(map(mask_tree, node.arguments)))

    def is_masked(fragment: str) -> bool:
        return any(digits in record.text and digits not in text for digits in re.findall(r"\d{7,}", fragment))

    def mask_name(name: str) -> str:
        return re.sub(r"\d", MASK, name) if is_masked(name) else name

    return replace(
        record,
        text=text,
        metadata=metadata,
        events=tuple(map(mask_tree, record.events)),
        mentions=tuple(map(mask_tree, record.mentions)),
        parties=tuple(replace(party, name=mask_name(party.name)) for party in record.parties),
        issues=tuple(
            replace(
                issue,
                positions=tuple(map(mask_span, issue.positions)),
                finding=issue.finding and mask_span(issue.finding),
            )
            for issue in record.issues
        ),
        features=tuple(feature for feature in record.features if not is_masked(feature.key)),
    )


def _mask_field(name: str, value: str) -> str:
    """Mask a metadata `value`, with its column's `name` as the cue."""
    return mask_text(f"{name}:{value}")[len(name) + 1 :]
