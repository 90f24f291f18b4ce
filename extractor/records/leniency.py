"""The lighter or mitigated punishment that each defendant is granted."""

import re
from collections.abc import Collection, Iterator, Sequence

from extractor.records.clauses import ACCEPTANCE, LOWER_OPINION, PROSECUTORS_OPINION, REJECTION, Clause

_LENIENCY = re.compile(
    "(?<!或)(?<!或者)(?<!从轻、)(?<!从轻)(?:(?P<mitigated>减轻)(?:处罚|判处|刑罚|量刑|(?=、对))|从轻(?!或|、?[减免]))"
)
_DENIAL_BEFORE = re.compile("(?:不|没有|无(?!前科|犯罪))[^，]{0,8}$")
_REQUEST = re.compile("请求|建议|要求|恳请|希望")
_STATUTE = re.compile("犯罪分子|犯罪嫌疑人虽|^对于?[未从自胁预中][^，]{0,3}犯，")
_MITIGATING_FACTOR = re.compile("自首|坦白|如实|认罪|悔罪|立功|从犯|未遂|未成年|退[赃赔缴出还]|赔偿|谅解|初犯")
_CONSEQUENCE = re.compile("从[轻重宽]|减轻|处罚|惩处")


def _iter_beneficiaries(clauses: Sequence[Clause]) -> Iterator[tuple[Clause, set[str]]]:
    """Yield each clause with the defendants whose mitigating factors, earlier in its sentence, await a consequence."""
    pending: set[str] = set()
    for clause in clauses:
        yield clause, pending
        if clause.text.endswith(("；", "。")) or clause.is_argued or _CONSEQUENCE.search(clause.text):
            pending = set()
        elif (factor := _MITIGATING_FACTOR.search(clause.text)) and not _DENIAL_BEFORE.search(
            clause.text, 0, factor.start()
        ):
            pending = pending | set(clause.get_subjects(factor.start()))


def _is_granted(clause: Clause, match: re.Match[str], is_request: bool) -> bool:
    text = clause.sentence.text
    if _DENIAL_BEFORE.search(clause.text, 0, match.start()) or REJECTION.search(clause.text, match.end()):
        return False
    if _STATUTE.search(text) and not re.search("被告|上诉|本院", text):
        return False
    return not is_request or bool(ACCEPTANCE.search(text) and not REJECTION.search(text))


def find_leniencies(clauses: Sequence[Clause], has_lower_court: bool, upheld_names: Collection[str]) -> dict[str, str]:
    """Return each defendant's leniency as the court grants it, else as a request that it accepts or a lower court.

    A lower court's mitigation stands for `upheld_names`, whose sentences this judgment leaves unchanged.
    """
    granted: dict[str, str] = {}
    adopted: dict[str, str] = {}
    is_lower_opinion = False
    for clause, pending in _iter_beneficiaries(clauses):
        section = clause.sentence.section
        if section != "claim" or PROSECUTORS_OPINION.search(clause.text) or re.search("上诉[称提]", clause.text):
            is_lower_opinion = False
        elif has_lower_court and LOWER_OPINION.search(clause.text):
            is_lower_opinion = True
        for match in _LENIENCY.finditer(clause.text) if is_lower_opinion or section == "reasoning" else ():
            before = clause.text[: match.start()]
            is_request = clause.is_argued or bool(_REQUEST.search(before))
            if not _is_granted(clause, match, is_request):
                continue
            names = set(clause.get_subjects(match.start()))
            # A consequence that names no defendant follows from every factor listed before it.
            is_shared = "均" in before or not (match["mitigated"] or "应" in before)
            if is_shared and not is_request and not re.search("对|其|被告|上诉人", before):
                names |= pending
            for name in names:
                is_final = not is_request and (not is_lower_opinion or name in upheld_names)
                leniencies = granted if is_final else adopted
                leniencies[name] = "mitigated" if match["mitigated"] else leniencies.get(name, "lighter")
    return adopted | granted
