"""What a swindler still owes after repayments made before discovery, which is the sum swindled."""

import re

from extractor.records.layout import Sentence
from extractor.records.numbers import MONEY, Number, parse_money

AFTER_DISCOVERY = re.compile("案发后|[归到破立]案后|审理(?!查明)|侦查|公安")
_REPAYMENT = re.compile(f"(?<!用于)(?:[退归返偿]还(?![个其债赌])|还款)[^，；0-9]{{0,16}}({MONEY})")
_REPAYMENT_VERB = re.compile(f"(?<!用于)(?<![未不再力法])(?:[退归返偿]还|还款)(?![个其债赌])[^，；。]{{0,20}}?{MONEY}")
_OUTSTANDING = re.compile(
    "(?:尚有|尚欠|尚余|仍有|仍拖?欠|剩余|余款|实际骗[取得]|造成[^，]{0,8}损失|欠[^，；0-9]{0,6}(?=本金)"
    f"|造成(?=[^，]{{0,24}}元[^，]{{0,2}}无法收回))[^，；0-9]{{0,12}}({MONEY})"
)


def find_outstanding_sum(text: str, sentence: Sentence) -> re.Match[str] | None:
    """Return the remainder that `sentence` states before discovery. Group 1 is the money."""
    if not re.search("[还欠]", sentence.text) or AFTER_DISCOVERY.search(sentence.text):
        return None
    return _OUTSTANDING.search(text, sentence.start, sentence.end)


def sum_repayments(text: str, start: int, end: int) -> Number:
    return sum(parse_money(money).value or 0 for money in _REPAYMENT.findall(text, start, end))


def is_repaid_before_discovery(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` tells a repayment, and none after the discovery of the crime."""
    repayments = list(_REPAYMENT_VERB.finditer(text, start, end))
    return bool(repayments) and not AFTER_DISCOVERY.search(text, start, repayments[-1].start())
