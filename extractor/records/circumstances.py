"""The sentencing circumstances that the court found or rejected for each defendant."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from extractor.records.clauses import ACCEPTANCE, LOWER_OPINION, PROSECUTORS_OPINION, REJECTION, Clause
from extractor.records.word_lists import load_word_list


class _Wording(NamedTuple):
    pattern: re.Pattern[str]
    exclusion: re.Pattern[str] | None
    other_subject: re.Pattern[str] | None
    ambiguous: re.Pattern[str] | None
    confirmation: re.Pattern[str] | None
    charges: re.Pattern[str] | None
    is_shared: bool
    is_legal: bool
    needs_reasoning: bool


def _compile_wording(entry: dict[str, Any]) -> _Wording:
    def compile_optional(key: str) -> re.Pattern[str] | None:
        return re.compile(entry[key]) if key in entry else None

    return _Wording(
        pattern=re.compile(entry["pattern"]),
        exclusion=compile_optional("exclusion"),
        other_subject=compile_optional("other_subject"),
        ambiguous=compile_optional("ambiguous"),
        confirmation=compile_optional("confirmation"),
        charges=compile_optional("charges"),
        is_shared=entry.get("shared", False),
        is_legal=entry.get("legal", False),
        needs_reasoning=entry.get("needs_reasoning", False),
    )


_WORDINGS = {name: _compile_wording(entry) for name, entry in load_word_list("circumstances").items()}
_DENIAL_BEFORE = re.compile(
    r"(?:不(?!影响|仅|但|满|同|特定|法|慎|当|够|顾|明|足，)|未(?![遂成满取依按确保注经得])|未取得|未得到|没有?|无(?![证牌号视业期异])|并非|而非|非[系属]|难以|拒绝?|否认)"
    r"(?:(?!但|[系属是有]自|且|并|而|后|能够?如实)[^，、]){0,12}$"
)
_DENIAL_WITHIN = re.compile(
    "(?:不|未|没有?|无|并非)(?:存在|具有|有|构成|能认定)?[^，]{0,8}(?:过错|有错|责任)|(?:未|没有)(?:发生|造成)"
)
_DENIAL_AFTER = re.compile(
    "[^，]{0,6}(?:不能?成立|不予认定|不能认定|(?<!无)不当|有误|(?<![无有])错误|尚?未[能获得果]|证据不足)"
)
_CORRECTION = re.compile("[^，。]{0,10}(?<!无)(?<!没有)(?:错误|不当|有误|不妥)")
_DOUBLE_DENIAL = re.compile("未(?:予|能)?(?:认定|考虑|充分)|没有(?:认定|考虑|充分)|不影响")
_RULE_OF_LAW = re.compile("是指|的，(?:是|应当|可以|处)|^对于[^，]{0,8}(?:犯|犯罪分子)，|^[^，]{0,40}规定[：，]?“")
_QUOTED_RULE = re.compile("(?:》|条|规定)[^“”，。]{0,12}[，：]?“([^”]{20,})")
_MASKED_NAME = re.compile("[^某被该其与和向]某")
_ALREADY_CONSIDERED = re.compile(
    "(?:原判|原审|一审)[^。；]{0,60}?(?:已[^。；]{0,40}(?:考虑|认定|体现|从轻|减轻|考量)|(?:充分|综合)考[虑量]|予以(?:了|认定|考虑))|已[^，]{0,12}(?:考虑|体现|考量)|再[次以]"
)
_REQUEST = re.compile("从轻|减轻|缓刑|过重|从宽|免[予除于]|改判")
_BLANKET_REJECTION = re.compile("上诉(?:理由|意见)|辩护(?:意见|理由)|辩解")
_FORMAL_CONFESSION = re.compile("(?<!不)(?:构成|[系属是]|具有)坦白")
_SURRENDER = re.compile("自首|投案|(?:主动|自动|自行|通知|传唤)后?到")
_PLEA = re.compile("认罪、?认罚|具结")
# A ruling answers an argument that was recited at most this many clauses earlier.
_MAXIMUM_RULING_DISTANCE = 60


@dataclass
class Circumstances:
    found: set[str] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)
    plea_procedure: bool = False
    # The court rules on a confession by itself, which it may do for one charge and find 自首 for another.
    has_separate_confession: bool = False


class _Point(NamedTuple):
    """One circumstance of one defendant, as a clause tells or denies it."""

    name: str
    circumstance: str
    is_denied: bool


def _is_denied(clause: Clause, match: re.Match[str]) -> bool:
    text = clause.text
    before = text[: match.start()]
    if _DOUBLE_DENIAL.search(before):
        return False
    if re.search("(?:原判|原审|一审|指控|公诉)", before) and _CORRECTION.match(clause.sentence.text.partition(text)[2]):
        return True
    # 不构成自首、立功 denies each item of the list.
    before = re.sub("(?:自首|立功|坦白|累犯|从犯|退赃|赔偿)(?:情节)?[、和及或]", "", before)
    denial = _DENIAL_AFTER.match(text, match.end())
    # 系从犯的理由不能成立 is the ruling on an argument for the circumstance, and no part of that argument.
    is_ruling = denial and clause.is_argued and re.search("理由|意见|辩解", denial[0])
    return bool(_DENIAL_BEFORE.search(before[-20:]) or _DENIAL_WITHIN.search(match[0]) or (denial and not is_ruling))


def _is_about_other_person(clause: Clause, match: re.Match[str], wording: _Wording, defendants: Sequence[str]) -> bool:
    if not wording.other_subject:
        return False
    # A defendant's name may be masked in the facts only, so the surnames are compared.
    has_other_surname = _MASKED_NAME.match(clause.text) and not any(name[0] in clause.text for name in defendants)
    return bool(has_other_surname or wording.other_subject.search(clause.text, 0, match.start()))


def _is_unconfirmed(clause: Clause, match: re.Match[str], wording: _Wording) -> bool:
    if not wording.ambiguous or not wording.confirmation or not wording.ambiguous.match(clause.text, match.start()):
        return False
    return not wording.confirmation.search(clause.sentence.text)


def _is_hypothetical(clause: Clause) -> bool:
    """Return whether `clause` is a concession (即使) or part of a rule of law in quotation marks."""
    quotations = _QUOTED_RULE.findall(clause.sentence.text) if "“" in clause.sentence.text else ()
    return clause.text.startswith(("即使", "即便")) or any(clause.text[:-1] in quotation for quotation in quotations)


def _find_points(clause: Clause, wordings: dict[str, _Wording], defendants: Sequence[str]) -> Iterator[_Point]:
    for circumstance, wording in wordings.items():
        if not wording.pattern.search(clause.text) or (wording.exclusion and wording.exclusion.search(clause.text)):
            continue
        for match in wording.pattern.finditer(clause.text):
            if (
                _is_about_other_person(clause, match, wording, defendants)
                or _is_unconfirmed(clause, match, wording)
                or _is_hypothetical(clause)
            ):
                continue
            is_denied = _is_denied(clause, match)
            for name in defendants if wording.is_shared else clause.get_subjects(match.start()):
                yield _Point(name, circumstance, is_denied)


class _Deliberation:
    """What was raised, and what the court made of it, as the clauses are read in order."""

    def __init__(self, has_reasoning: bool) -> None:
        self._has_reasoning = has_reasoning
        # Each holds (defendant, circumstance): stated in the reasoning, told in the findings, and so on.
        self.reasoned: set[tuple[str, str]] = set()
        self.told: set[tuple[str, str]] = set()
        self.accepted: set[tuple[str, str]] = set()
        self.adopted: set[tuple[str, str]] = set()
        self.raised: set[tuple[str, str]] = set()
        self.denied: set[tuple[str, str]] = set()
        self.dismissed: set[tuple[str, str]] = set()
        self._defence_points: set[tuple[str, str]] = set()
        self._pending: list[_Point] = []
        self._discussion: list[str] = []
        self._has_request = False

    def read_clause(self, clause: Clause, points: list[_Point], is_claim_adopted: bool) -> None:
        section = clause.sentence.section
        told = {(point.name, point.circumstance) for point in points if not point.is_denied}
        self.raised |= told if clause.is_argued or section == "claim" else set()
        if section == "defence":
            self._defence_points |= told
            return
        if (clause.opens_argument and points) or len(self._discussion) > _MAXIMUM_RULING_DISTANCE:
            self._clear_argument()
        if clause.is_argued:
            self._pending += points
            self._has_request |= bool(self._pending and _REQUEST.search(clause.text))
        elif section == "reasoning":
            self.reasoned |= told
            self.denied |= {(point.name, point.circumstance) for point in points if point.is_denied}
        elif section == "findings":
            self.told |= told
        elif is_claim_adopted or (section == "procedure" and not re.search("指控|起诉|程序", clause.sentence.text)):
            self.adopted |= told
        if self._pending:
            self._discussion.append(clause.text)
        self._read_ruling(clause)

    def _read_ruling(self, clause: Clause) -> None:
        if not self._pending and not (self._defence_points and clause.sentence.section == "reasoning"):
            return
        is_rejection = bool(REJECTION.search(clause.text))
        if not is_rejection and not (self._pending and ACCEPTANCE.search(clause.text)):
            return
        if clause.is_argued and not re.search("意见|理由|辩解|观点|采[纳信]|支持", clause.text):
            return
        if not self._pending:
            self._read_blanket_rejection(clause)
            return
        is_considered = _ALREADY_CONSIDERED.search("".join(self._discussion))
        for point in self._pending:
            key = (point.name, point.circumstance)
            if point.is_denied:
                # The argument was that the circumstance is absent.
                (self.accepted if is_rejection and _WORDINGS[point.circumstance].is_legal else self.denied).add(key)
            elif not is_rejection or is_considered:
                self.accepted.add(key)
            elif _WORDINGS[point.circumstance].is_legal or not self._has_request:
                self.dismissed.add(key)
        self._clear_argument()

    def _clear_argument(self) -> None:
        self._pending, self._discussion, self._has_request = [], [], False

    def _read_blanket_rejection(self, clause: Clause) -> None:
        """Dismiss the points of law in a defendant's grounds when the court dismisses the grounds as a whole."""
        text = clause.sentence.text
        if (
            clause.sentence.section == "reasoning"
            and _BLANKET_REJECTION.search(text)
            and not re.search("关于|[该此这]|部分", text)
        ):
            names = clause.get_subjects(len(clause.text))
            self.dismissed |= {key for key in self._defence_points if key[0] in names and _WORDINGS[key[1]].is_legal}

    def get_found(self) -> set[tuple[str, str]]:
        refused = {key for key in self.denied if _WORDINGS[key[1]].is_legal}
        recited = (self.accepted | self.adopted) - self.denied
        discussed = {circumstance for _, circumstance in self.reasoned}
        unsupported = {key for key in self.told if _WORDINGS[key[1]].needs_reasoning and key[1] not in discussed}
        told = self.told - unsupported if self._has_reasoning else self.told
        return (self.reasoned - (refused & self.dismissed)) | (told - refused) | recited

    def get_rejected(self) -> set[tuple[str, str]]:
        return ((self.denied & self.raised) | self.dismissed) - self.get_found()


def _read_plea_procedure(clause: Clause, results: dict[str, Circumstances]) -> None:
    match = _PLEA.search(clause.text)
    if match and not _is_denied(clause, match):
        for name in clause.get_subjects(match.start()):
            results[name].plea_procedure = True


def _is_separate_confession(clause: Clause, points: Sequence[_Point]) -> bool:
    """Return whether `clause` names 坦白, or tells a confession that earns leniency without a surrender."""
    if _FORMAL_CONFESSION.search(clause.text):
        return True
    if not any(point.circumstance == "confession" and not point.is_denied for point in points):
        return False
    ruling = next((part for part in clause.sentence.text.split("；") if clause.text.rstrip("；") in part), "")
    return "从轻" in ruling and not _SURRENDER.search(ruling)


def find_circumstances(
    clauses: Sequence[Clause], charges: dict[str, str], is_claim_adopted: bool, has_lower_court: bool
) -> dict[str, Circumstances]:
    """Return the circumstances of each defendant in `charges`, which maps a name to its charges as one string."""
    all_charges = "".join(charges.values())
    all_text = "".join(clause.text for clause in clauses)
    wordings = {
        name: wording
        for name, wording in _WORDINGS.items()
        if (not wording.charges or wording.charges.search(all_charges)) and wording.pattern.search(all_text)
    }
    results: dict[str, Circumstances] = defaultdict(Circumstances)
    deliberation = _Deliberation(any(clause.sentence.section == "reasoning" for clause in clauses))
    is_prosecutors_opinion = False
    defendants = list(charges)
    sentence, applicable = None, wordings
    for clause in clauses:
        if clause.sentence is not sentence:
            sentence = clause.sentence
            applicable = {name: wording for name, wording in wordings.items() if wording.pattern.search(sentence.text)}
            applicable = (
                {}
                if applicable
                and _RULE_OF_LAW.search(sentence.text)
                and "被告人" not in sentence.text
                and "上诉人" not in sentence.text
                else applicable
            )
        points = list(_find_points(clause, applicable, defendants)) if applicable else []
        # On appeal the claim holds the lower court's account, which stands, and the prosecutor's opinion of it.
        if sentence.section != "claim" or (is_prosecutors_opinion and LOWER_OPINION.search(clause.text)):
            is_prosecutors_opinion = False
        elif has_lower_court and PROSECUTORS_OPINION.search(clause.text):
            is_prosecutors_opinion = True
        deliberation.read_clause(clause, points, (is_claim_adopted or has_lower_court) and not is_prosecutors_opinion)
        if sentence.section == "reasoning" and not clause.is_argued and _is_separate_confession(clause, points):
            for name in clause.get_subjects(len(clause.text)):
                results[name].has_separate_confession = True
        _read_plea_procedure(clause, results)
    for keys, attribute in ((deliberation.get_found(), "found"), (deliberation.get_rejected(), "rejected")):
        for name, circumstance in keys:
            required = _WORDINGS[circumstance].charges
            if not required or required.search(charges.get(name, "")):
                getattr(results[name], attribute).add(circumstance)
    return {name: results[name] for name in charges}
