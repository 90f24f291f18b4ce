"""The sums of a fraud that is told only as payments, loans or losses, with no verb of taking."""

import re
from collections.abc import Sequence

from extractor.records.characters import CLAUSE_BOUNDARY
from extractor.records.layout import Sentence
from extractor.records.numbers import MONEY_PATTERN
from extractor.records.repayments import AFTER_DISCOVERY

_LOSS_BEFORE = re.compile("(?:造成|致使?)[^，]{0,20}损失[^，]{0,6}$|仍拖?欠[^，]{0,10}$")
_UNPAID_AFTER = re.compile("(?:一直|至今|尚)?未再?[归偿]?还")
_PAYMENT = re.compile("转账|转[给入至]|汇[款入给至]|[支交给赔]付|[付交借]给|打[入给款]")
_LOAN_BEFORE = re.compile("(?:银行|[支分]行|信用社|处)[贷借]款(?:人民币)?$")
_NOT_PAID = re.compile("谎称|称用于|要求?[^，]{0,6}$|催|约定|承诺|[退归返偿]还|退[赔赃缴]|赔偿|利息|好处费|分[得给]")


def _is_payment(before: str, after: str, recipient: re.Pattern[str]) -> bool:
    """Return whether the clause that has `before` and `after` around a sum pays it to a `recipient`, or lends it."""
    predicate = before + after
    if _NOT_PAID.search(predicate):
        return False
    return bool(_LOAN_BEFORE.search(before) or (_PAYMENT.search(predicate) and recipient.search(predicate)))


def find_payments(text: str, sentences: Sequence[Sentence], defendants: Sequence[str]) -> list[re.Match[str]]:
    """Return the victims' net losses in `sentences` or, if none is stated, their payments to `defendants`."""
    recipient = re.compile(f"[向给为到至入](?:{'|'.join(map(re.escape, ('被告人', '上诉人', *defendants)))})")
    losses, payments = [], []
    for sentence in sentences:
        if "元" not in sentence.text or AFTER_DISCOVERY.search(sentence.text):
            continue
        for match in MONEY_PATTERN.finditer(text, sentence.start, sentence.end):
            before = CLAUSE_BOUNDARY.split(text[sentence.start : match.start()])[-1]
            after = CLAUSE_BOUNDARY.split(text[match.end() : sentence.end])[0]
            if _LOSS_BEFORE.search(before) or _UNPAID_AFTER.match(after):
                losses.append(match)
            elif _is_payment(before, after, recipient):
                payments.append(match)
    return losses or payments
