"""Search expressions: phrases with AND, OR, NOT and parentheses. NOT binds tightest and OR loosest."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ontology.errors import KnowledgeBaseError

MAXIMUM_TOKEN_COUNT = 100

# A parenthesis with a phrase on both sides, as in (2019)浙01刑终1号, is part of that phrase.
_TOKEN = re.compile(r'["“](?P<quoted>[^"”]*)["”]|(?P<word>(?:\([^\s()"“]*\)|[^\s()"“])+|[()"“])')
_OPERATORS = ("AND", "OR", "NOT", "(", ")")


@dataclass(frozen=True)
class Operation:
    operator: str
    operands: tuple["Expression", ...]


Expression = str | Operation


def parse_expression(text: str) -> Expression:
    """Parse `text`, in which adjacent phrases mean AND and quotation marks keep a phrase literal."""
    tokens: list[tuple[str, str]] = []
    for match in _TOKEN.finditer(text):
        word = match["word"]
        if word in ('"', "“"):
            raise KnowledgeBaseError("The search has a quotation mark that is never closed.")
        phrase = match["quoted"] if word is None else re.sub(r"^\(([^()]+)\)$", r"\1", word)
        if phrase.strip():
            tokens.append((word if word in _OPERATORS else "phrase", phrase))
    if not tokens:
        raise KnowledgeBaseError("The search is empty. Give a phrase, such as 正当防卫.")
    if len(tokens) > MAXIMUM_TOKEN_COUNT:
        raise KnowledgeBaseError(f"The search has more than {MAXIMUM_TOKEN_COUNT} terms. For facts, use `kb similar`.")
    tokens = [("end", "the end"), *reversed(tokens)]

    def consume_token(kind: str) -> bool:
        return tokens[-1][0] == kind and bool(tokens.pop())

    def parse_disjunction() -> Expression:
        operands = [parse_conjunction()]
        while consume_token("OR"):
            operands.append(parse_conjunction())
        return Operation("OR", tuple(operands)) if operands[1:] else operands[0]

    def parse_conjunction() -> Expression:
        operands = [parse_operand()]
        while consume_token("AND") or tokens[-1][0] in ("phrase", "NOT", "("):
            operands.append(parse_operand())
        return Operation("AND", tuple(operands)) if operands[1:] else operands[0]

    def parse_operand() -> Expression:
        if consume_token("NOT"):
            return Operation("NOT", (parse_operand(),))
        if consume_token("("):
            expression = parse_disjunction()
            if not consume_token(")"):
                raise KnowledgeBaseError("The search has a ( that is never closed.")
            return expression
        if tokens[-1][0] != "phrase":
            raise KnowledgeBaseError(f"The search needs a phrase before {tokens[-1][1]}. Example: 入户 AND NOT 未遂")
        return tokens.pop()[1]

    expression = parse_disjunction()
    if tokens[-1][0] != "end":
        raise KnowledgeBaseError("The search has a ) that was never opened.")
    return expression


def evaluate_expression(
    expression: Expression, find_ids: Callable[[str], set[str]], get_all_ids: Callable[[], set[str]]
) -> set[str]:
    if isinstance(expression, str):
        return find_ids(expression)
    results = [evaluate_expression(operand, find_ids, get_all_ids) for operand in expression.operands]
    if expression.operator == "NOT":
        return get_all_ids() - results[0]
    return set.intersection(*results) if expression.operator == "AND" else set.union(*results)


def list_positive_phrases(expression: Expression, is_negated: bool = False) -> list[str]:
    """Return the phrases that a match may contain: those under no NOT, or under two."""
    if isinstance(expression, str):
        return [] if is_negated else [expression]
    is_negated ^= expression.operator == "NOT"
    return [phrase for operand in expression.operands for phrase in list_positive_phrases(operand, is_negated)]
