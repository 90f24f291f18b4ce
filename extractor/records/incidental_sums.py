"""The sums in the account of a crime that are not the value of what was taken."""

import re

from extractor.records.numbers import FOREIGN_CURRENCY, MONEY, Number, parse_money, simplify_number

_FILLER = "(?:[为计：]|[共合总]计|人民币)*$"
_SHARE_OR_DAMAGE = re.compile(
    "(?:分得|退[赔缴]|销赃|变卖|[被损]毁|损坏|毁坏|被砸|修复|(?:车辆|玻璃|其他)损失)[^，；。、内盗窃偷抢劫骗]*$"
)
_UNIT = "[盒包只个条斤瓶件吨台部根米]"
_BEFORE = re.compile(
    f"(?:每{_UNIT}价[值格]|单价|{FOREIGN_CURRENCY}"
    # The balance of a card or a passbook is taken only when it is withdrawn.
    f"|(?:存折|银行卡|借记卡|储蓄卡)[^，（]{{0,4}}（(?:卡内|内有)?(?:余额|存款)){_FILLER}"
)
_TOTAL_WITH_INTEREST = re.compile(f"本金[^；。]*(?:利息|滞纳金)[^；。]*[共合总]计{_FILLER}")
_AFTER = re.compile(
    "[^，；。]{0,2}(?:价格|低价)[^，；。]{0,20}(?:[卖售]|销赃|抵押|典当)|变卖|[卖售]给|出售|销赃"
    f"|{FOREIGN_CURRENCY}|/|一{_UNIT}[，；。]|的[^，；。]{{0,10}}(?:砸[烂碎坏破毁]|撬坏)(?![后并盗])"
)
_ATTEMPTED_PART = re.compile(
    f"[，（](?:其中|含)(?:[^，；。元]{{0,6}}未遂[^，；。元]{{0,10}}?({MONEY})|[^，；。元]{{0,8}}?({MONEY})[系为属是](?:犯罪)?未遂)"
)
_PLEDGE_PROCEEDS = re.compile(f"(?:[质抵]押|典当)[^；。]{{0,24}}(?:借[款得]|得[款到]|获[款得利]){_FILLER}")


def deduct_attempt(total: Number, rest: str) -> Number:
    """Return `total` less the attempted part that `rest`, the text after it, states: （其中未遂900元）."""
    part = _ATTEMPTED_PART.match(rest)
    attempted = (parse_money(part[1] or part[2]).value or 0) if part else 0
    return simplify_number(total - attempted) if 0 < attempted < total else total


def is_pledge_proceeds(before: str) -> bool:
    """Return whether the sum after `before` is a loan for which goods were pledged."""
    return bool(_PLEDGE_PROCEEDS.search(before))


def is_incidental(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is a share, damage, a resale or unit price, a balance or includes interest."""
    before = text[max(start - 20, 0) : start]
    return bool(
        _AFTER.match(text, end)
        or _SHARE_OR_DAMAGE.search(before)
        or _BEFORE.search(before)
        or _TOTAL_WITH_INTEREST.search(text, max(start - 100, 0), start)
    )
