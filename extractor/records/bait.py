"""The goods and money that an offender hands over to deceive a victim, which are no part of the sum taken."""

import re

from extractor.records.characters import CLAUSE_BOUNDARY

_TAKING = re.compile(
    "[骗盗窃劫抢](?![取得][^，]{0,10}信任)[取得来走到]|诈骗(?![的用])|[被所][骗盗]|租[赁来得用]|购[买得]|收[取到]"
)
_TRUST = "(?:骗[取得]|[取获博赢]得|[获博]取)[^，；。元]{0,10}信任"
_BAIT_BEFORE = re.compile(
    "(?:[借付送赠返]给|赠送)了?被害人[^，]*$|[向给]被害人[^，]{0,8}(?:支付|出借|返|赠送|发放)[^，]*$|返[利现][^，]{0,6}$"
    "|(?:仅价?值|价值仅|^(?:该|上述|涉案|其中)?的?(?:假|仿|用于(?:诈骗|行骗|[调掉]包)的)[^，]{0,10}价值)[^，]{0,6}$"
)
_PURPOSE_BEFORE = re.compile(f"为了?{_TRUST}，?(?:(?!被害人)[^，]{{0,16}})(?:支付|交付|给付|[付送赠返]给|赠送)[^，]*$")
_INSTRUMENT = re.compile("[将把用以持拿][^，]*$")
_USE_AFTER = re.compile("(?:(?![骗后])[^，；。元]){0,30}(?:冒充|假冒|充当|谎称[是为系]|诱饵|为饵|[送赠]给被害人)")
_PURPOSE_AFTER = re.compile(f"[^，；。元]{{0,10}}，?(?:以此?|借此|从而)?{_TRUST}")


def is_bait(before: str, after: str) -> bool:
    """Return whether a sum is bait, given the text of its sentence `before` and `after` it."""
    clause = CLAUSE_BOUNDARY.split(before)[-1]
    if _TAKING.search(clause):
        return False
    is_used = _INSTRUMENT.search(clause) and _USE_AFTER.match(after)
    return bool(is_used or _BAIT_BEFORE.search(clause) or _PURPOSE_BEFORE.search(before) or _PURPOSE_AFTER.match(after))
