"""The clauses of a criminal judgment, each with the defendants that it is about and whose words it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractor.records.layout import Layout, Sentence
from extractor.records.numbers import parse_number
from extractor.records.roster import DEFENDANT_TITLE, Roster, is_organization

_CLAUSE = re.compile(r"(?:[^，；。：]|(?<=[0-9])，(?=[0-9]{3}))+[，；。：]?")
_NAME_SEPARATOR = re.compile(
    rf"(?:（[^（）]{{0,20}}）)?(?:[、和及与]|以及|伙同|及其辩护人[、和及]?)(?:{DEFENDANT_TITLE}|（原审被告人）|同案[犯人])*"
)
_OBJECT_MARKER = re.compile(
    rf"(?:抓获|抓捕|检举|揭发|规劝|劝说|指使|安排|被|受|向|从|给|比|较|于|帮助|协助|通过|邀约?|雇佣|明知[系是]?)了?(?:{DEFENDANT_TITLE}|同案[犯人]?)*$"
)
_COMPANION_MARKER = re.compile(f"(?:伙同|与)(?:{DEFENDANT_TITLE})*$")
_UNNAMED_ORGANIZATION = re.compile("被告单位[、和及与]被告人$")
_UNNAMED_DEFENDANT = re.compile("(?:鉴于|且|案发后)?被告人(?:[与均在已自能积系到归的及家]|如实|认罪|当庭)")
_DISTRIBUTIVE = re.compile("(?:依法)?均[可应予]")
_TITLE_ONLY = re.compile(rf"(?:其中|且|但|而|另)?(?:{DEFENDANT_TITLE}|同案[犯人]?)*")
_GROUP = re.compile(
    r"(?:(?P<count>(?<![0-9第十之])[二两三四五六七八九十2-9])[名位个]?|各|众|(?P<others>其[余他][^，被上原]{0,3})|上述|上列)"
    r"(?:原审)?(?:被告人?|上诉人)|(?:^(?:鉴于|且|但|案发后|归案后)?|对)[其该]?(?P<people>[二两三四五六七八九])人(?!轻|重|死|受伤)"
)
_SPEAKER = "辩护人|律师|上诉人|被告人|公诉机关|公诉人|检察[院员]|检察机关|抗诉机关|代理人|原告人|申诉人|控、?辩双方"
_ARGUMENT_NOUN = "(?:意见|理由|辩解|辩护(?!人)|观点|主张|辩称|诉称|诉求|请求|诉辩)"
_ARGUMENT_OPENING = re.compile(
    rf"所提|提出其|^[但另又还]提出|辩称|诉称|所持|所称|辩解(?:称|其|自己|认为)|上诉(?:称|提出|认为)|(?:{_SPEAKER})(?:(?!本院)[^，]){{0,24}}(?:提出(?!犯意|上诉)|认为|主张|关于|以.*为由)"
    rf"|及其?(?:指定)?辩护人(?!的?{_ARGUMENT_NOUN}[^，]*[纳立])|辩护人[^，]{{0,8}}称|(?:上诉理由|辩护意见)(?:是|为|：)"
)
_TOPIC_OPENING = re.compile("^[^，]{0,6}?(?<![法律释》])(?:关于|对于|针对|至于)")
_ARGUMENT_CLOSING = re.compile(
    rf"[的之等][^，的]{{0,10}}{_ARGUMENT_NOUN}(?!意见|理由)(?![称是为：]|认为|提出)(?<!辩称)(?<!诉称)|[的之等](?:辩称|辩解意见|辩解理由)，|(?:上诉|辩护|辩解){_ARGUMENT_NOUN}[，。；]|的问题|是否|为由|一节(?!犯罪|事实中|中)"
)
_COURT_OPENING = re.compile(
    "^(?:[现但]?经(?:本院|庭审|二审)?(?:审理|审|核|调)?(?:查|核实|认为)|本院|对此|综上|根据|鉴于|故|因此|据此|审理认为|合议庭)"
)
REJECTION = re.compile(
    "不予?(?:以)?(?:采[纳信]|支持|认定|确认|认可)|不能(?:成立|采[纳信]|支持)|不成立|与[^，]{0,20}不相?符|于法无据|(?:理据|依据|理由|证据|据理)不(?:足|充分)"
    "|(?:无|没有|缺乏|缺少)[^，]{0,8}(?:[依根]据|理据|证据)|难以(?:采|支持|成立)|予以驳回|无法(?:采|支持)"
)
ACCEPTANCE = re.compile(
    "采[纳信]|予以(?:支持|认定|确认|认可)|应予(?:支持|认定)|(?<!未查证)(?<!未经查证)(?<!不)属实(?!的)|(?:意见|理由|辩解)[^，]{0,2}成立|相符(?!的(?!部分|[^，]{0,4}(?:意见|理由)))|符合[^，]{0,8}事实|是事实|于法有据|有理"
)
LOWER_OPINION = re.compile("(?:原判|原审|一审|法院)[^，]{0,6}认为")
PROSECUTORS_OPINION = re.compile("(?:检察|抗诉)[^，]{0,24}(?:认为|意见|提出|建议|称)")
_ENUMERATION = re.compile("（?[0-9一二三四五六七八九]{1,2}[、.）]")


class Clause(NamedTuple):
    """`groups` holds (offset, defendants) for the subject at the start of `text` and for each later change.

    `is_argued` marks a party's argument that the court recites; `opens_argument` its first clause.
    """

    sentence: Sentence
    text: str
    groups: tuple[tuple[int, tuple[str, ...]], ...]
    is_argued: bool
    opens_argument: bool

    def get_subjects(self, offset: int) -> tuple[str, ...]:
        return next(names for start, names in reversed(self.groups) if start <= offset)


class _SubjectTracker:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.defendants = tuple(roster.get_names("defendant"))
        self.subjects = self.defendants
        self._last_named = self.defendants
        # Everyone named since the last semicolon or full stop.
        self._parallel_subjects: tuple[str, ...] = ()
        self._groups_by_size: dict[int, tuple[str, ...]] = {}
        self._needs_names = len(self.defendants) > 1 or bool(roster.get_names("accomplice"))

    def start_sentence(self, is_new_section: bool) -> None:
        if is_new_section:
            self._last_named = self.defendants
        self.subjects = self._last_named
        self._parallel_subjects = ()

    def _find_named_groups(self, text: str) -> Iterator[tuple[int, list[str]]]:
        start, end = 0, 0
        names: list[str] = []
        for name_start, name_end, name in self._roster.find_names_with_variants(text):
            if self._roster.roles[name] not in ("defendant", "accomplice"):
                continue
            if names and not _NAME_SEPARATOR.fullmatch(text, end, name_start):
                yield start, names
                names = []
            start = start if names else name_start
            # A list that repeats a shared name is about all who bear it.
            names += self._roster.namesakes.get(name, []) if name in names else [name]
            end = name_end
            # 裴某等三被告人 names one defendant for the whole group.
            if text.startswith("等", end) and (word := _GROUP.match(text, end + 1)) and word["count"]:
                names += self.defendants if parse_number(word["count"]) == len(self.defendants) else ()
        if names:
            yield start, names

    def _resolve_group_word(self, word: re.Match[str]) -> tuple[str, ...]:
        size = parse_number(word["count"] or word["people"] or "")
        if word["others"]:
            return tuple(name for name in self.defendants if name not in self._last_named)
        if size and size < len(self.defendants):
            return self._groups_by_size.get(int(size), self.subjects)
        return self.defendants

    def read_clause(self, text: str) -> tuple[tuple[int, tuple[str, ...]], ...]:
        groups = [(0, self.subjects)]
        if not self._needs_names:
            return tuple(groups)
        named = list(self._find_named_groups(text))
        word = _GROUP.search(text, 0, named[0][0] if named else len(text))
        if word and not (named and named[0][0] - word.end() < 2):
            groups.append((0, self._resolve_group_word(word)))
        elif not named and len(self.subjects) == 1 and self._parallel_subjects and _DISTRIBUTIVE.match(text):
            groups.append((0, self._parallel_subjects))
        elif not named and "被告单位" in text:
            entities = tuple(name for name in self.defendants if is_organization(name) or "被告人" in text)
            groups.append((0, entities))
        elif not named and _UNNAMED_DEFENDANT.match(text):
            groups.append((0, self.subjects if _ARGUMENT_CLOSING.search(text) else self.defendants))
        for start, names in named:
            before = text[max(start - 12, 0) : start]
            defendants = tuple(dict.fromkeys(name for name in names if name in self.defendants))
            if _OBJECT_MARKER.search(before) and not re.search("[鉴由对关]于[^于]*$", before):
                continue
            if _UNNAMED_ORGANIZATION.search(before):
                defendants = tuple(name for name in self.defendants if is_organization(name) or name in defendants)
            if _COMPANION_MARKER.search(before):
                defendants = tuple(dict.fromkeys((*groups[-1][1], *defendants)))
            if defendants or _TITLE_ONLY.fullmatch(text, 0, start):
                # The first name is the whole clause's subject, unless something is said of another before it.
                is_whole = len(groups) == 1 and not re.search("[系是”]", text[:start])
                groups.append((0 if is_whole else start, defendants))
                self._groups_by_size[len(defendants)] = defendants
        self.subjects = groups[-1][1]
        self._last_named = self.subjects or self._last_named
        parallel = (*self._parallel_subjects, *(self.subjects if named else ()))
        self._parallel_subjects = () if text.endswith("；") else tuple(dict.fromkeys(parallel))
        return tuple(groups)


def split_clauses(layout: Layout, roster: Roster) -> list[Clause]:
    """Return the clauses of the procedure, claim, defence, findings and reasoning."""
    tracker = _SubjectTracker(roster)
    clauses: list[Clause] = []
    section, is_argued, is_order = "", False, False
    for sentence in layout.get_sentences("procedure", "claim", "defence", "findings", "reasoning"):
        tracker.start_sentence(is_new_section=sentence.section != section)
        # A numbered list of arguments runs over several sentences.
        is_argued = is_argued and sentence.section == section and bool(_ENUMERATION.match(sentence.text))
        # A lower court's orders tell what must be done, such as restitution, and not what was done.
        is_order = is_order and sentence.section == section and bool(_ENUMERATION.match(sentence.text))
        section = sentence.section
        has_argument = section in ("reasoning", "findings", "claim") and bool(
            re.search("辩|上诉|意见|提出|认为|问题", sentence.text)
        )
        for text in _CLAUSE.findall(sentence.text):
            is_order = is_order or (section == "claim" and text.endswith(("判决：", "判决如下：")))
            if is_order:
                break
            is_argued = is_argued and not _COURT_OPENING.match(text)
            opens = has_argument and not is_argued and _opens_argument(text, sentence)
            is_argued = is_argued or opens
            clauses.append(Clause(sentence, text, tracker.read_clause(text), is_argued or section == "defence", opens))
            is_argued = is_argued and not _ARGUMENT_CLOSING.search(text)
    return clauses


def _opens_argument(text: str, sentence: Sentence) -> bool:
    if sentence.section != "reasoning":
        return bool(re.search("辩护人|辩称|上诉(?:称|提出)", text) and _ARGUMENT_OPENING.search(text))
    if _ARGUMENT_OPENING.search(text) or re.search(
        "的(?:(?:辩护|上诉|公诉|抗诉|辩解)?(?:意见|观点)|辩解|(?:上诉|辩护|抗诉)理由)(?![书》])", text
    ):
        return True
    return bool(
        _TOPIC_OPENING.match(text) and "《" not in text and re.search(f"{_ARGUMENT_NOUN}|问题|是否", sentence.text)
    )
