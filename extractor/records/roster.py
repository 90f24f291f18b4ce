"""The people and organisations of one judgment, and the names by which its text refers to them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import takewhile

from extractor.records.characters import remove_parentheses
from extractor.records.layout import Layout, Sentence
from extractor.records.word_lists import load_word_list

MASK = "某×Xx*"
DEFENDANT_TITLE = "(?:原审|一审|同案)?(?:被告人|被告单位|上诉人|上诉单位|罪犯|犯罪嫌疑人)"
# A judgment with more names than this is searched for the first ones only.
_MAXIMUM_NAME_COUNT = 400

_WORDS = load_word_list("parties")
_TITLE_ROLES: dict[str, str] = {title: role for role, titles in _WORDS["titles"].items() for title in titles}
_TITLE = "|".join(sorted(_TITLE_ROLES, key=len, reverse=True))
_STAGE = "(?:原审|[一二再]审|原)?"
_INTRODUCTION = re.compile(
    rf"(?:^|(?<=[号书；])|(?<=当事人)|(?<=信息))(?P<titles>(?:{_STAGE}(?:{_TITLE})(?:（[^（）]{{1,40}}）)?[暨、]?){{1,3}})"
    r"(?:（?自报）?|姓名)?：?(?P<name>[^，。；：、（）]{1,40}(?:（[^（）]{1,8}）[^，。；：、（）]{0,20}(?:公司|厂))?)"
)
_NAME_ROW = re.compile(r"被告人\s{0,4}(?:基本)?(?:情况|信息)?\s{1,4}姓\s?名[\s：]{1,4}(\S{2,20})\s")
_MAXIMUM_TABLE_OFFSET = 2000
_DOCUMENT_TITLE = re.compile("[^。]*(?:判决|裁定|决定)书")
_TITLE_PATTERN = re.compile(_TITLE)
_NAME_END = re.compile(
    "(?<=..)(?:[男女]$|曾?因|曾用名|又名|别名|绰号|外号|化名|于[0-9]|[12][0-9]{3}年|系|出?生于|涉嫌|犯.+罪|现[羁押在住]|住)"
)
_NOT_A_NAME = re.compile("|".join(_WORDS["not_in_names"]))
_ORGANIZATION = re.compile(f"(?:{'|'.join(_WORDS['organization_endings'])})$")
_SENTENCED_NAME = re.compile(
    rf"(?:{DEFENDANT_TITLE})+：?((?:(?!被告|上诉)[^，。；：“”犯]){{2,40}}?)，?(?:因本案|因|所|系|(?<=、..)均|(?<=、...)均)?(?:犯(?!罪)[^，。；]{{2,32}}罪|无罪)"
)
_NAME_PREFIX = re.compile(f"{DEFENDANT_TITLE}|、")
_MASKED_NAME = re.compile(f".[{MASK}]{{1,2}}(?![{MASK}甲乙丙丁0-9])")
_SHORT_NAME = re.compile("（(?:以下|下)?(?:均?简?称为?)：?“?([^（）“”]{2,16})”?）")


def is_organization(name: str) -> bool:
    return len(name) > 3 and bool(_ORGANIZATION.search(name))


def is_plausible_name(name: str) -> bool:
    if is_organization(name):
        return not name.startswith(("的", "及", "对", "在"))
    return 2 <= len(name) <= (20 if re.search("[·•.A-Za-z]", name) else 6) and not _NOT_A_NAME.search(name)


def is_same_name(short: str, full: str) -> bool:
    """Return whether `short` can be a shortened or differently masked form of `full`: 董 or 董某 for 董某某."""
    if is_organization(full):
        characters = iter(full)
        return len(short) > 3 and all(character in characters for character in short)
    if short[:1] != full[:1]:
        return False
    if not short[1:].strip(MASK) and not re.search("[甲乙丙丁戊己庚辛0-9]$", full):
        return True
    return len(short) == len(full) and all(a == b or a in MASK or b in MASK for a, b in zip(short, full, strict=True))


def _is_misspelling(name: str, listed: str) -> bool:
    """Return whether two unmasked names of three or more characters differ in just one."""
    is_comparable = len(name) == len(listed) > 2 and not set(name + listed) & set(MASK)
    return is_comparable and sum(a != b for a, b in zip(name, listed, strict=True)) == 1


def _is_partly_masked(variant: str, name: str) -> bool:
    """Return whether `variant` is `name` with some, but not all, of the characters after the first masked."""
    is_comparable = len(variant) == len(name) and variant[1:].strip(MASK)
    return bool(is_comparable) and all(a == b or a in MASK for a, b in zip(variant, name, strict=True))


class Roster:
    """`roles` maps each party's name to its role, in order of introduction."""

    def __init__(self) -> None:
        self.roles: dict[str, str] = {}
        self.aliases: dict[str, str] = {}
        # Offset of the sentence that introduces each party.
        self.introductions: dict[str, int] = {}
        # For a name that several defendants share, the key of each in `roles`. The first key is the name.
        self.namesakes: dict[str, list[str]] = {}

    def add_party(self, name: str, role: str) -> None:
        if name not in self.aliases:
            self.roles[name] = role
            self.add_alias(name, name)

    def add_alias(self, alias: str, name: str) -> None:
        self.aliases.setdefault(alias, name)
        self.__dict__.pop("_aliases_by_initial", None)

    def get_shared_name(self, key: str) -> str | None:
        """Return the name of the party `key` if another defendant has that name too, else None."""
        return next((name for name, keys in self.namesakes.items() if key in keys), None)

    def get_names(self, *roles: str) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    @cached_property
    def _aliases_by_initial(self) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for alias in sorted(list(self.aliases)[:_MAXIMUM_NAME_COUNT], key=len, reverse=True):
            if len(alias) > 1:
                grouped.setdefault(alias[0], []).append(alias)
        return grouped

    def find_names(self, text: str) -> list[tuple[int, int, str]]:
        """Return (start, end, name) for each mention of a party in `text`, in order."""
        # String search, because compiling a pattern for each judgment costs more than the searches do.
        candidates = []
        for initial, aliases in self._aliases_by_initial.items():
            start = text.find(initial)
            while start >= 0:
                alias = next((alias for alias in aliases if text.startswith(alias, start)), None)
                if alias and not _continues_name(text, start + len(alias)):
                    candidates.append((start, start + len(alias), self.aliases[alias]))
                start = text.find(initial, start + 1)
        mentions: list[tuple[int, int, str]] = []
        for candidate in sorted(candidates):
            if not mentions or candidate[0] >= mentions[-1][1]:
                mentions.append(candidate)
        return mentions

    def find_names_with_variants(self, text: str) -> list[tuple[int, int, str]]:
        """Return `find_names(text)` plus the defendants whose name is misspelt or masked differently after a title."""
        mentions = self.find_names(text)
        for title in _NAME_PREFIX.finditer(text):
            start = title.end()
            if any(begin <= start < end for begin, end, _ in mentions):
                continue
            masked = _MASKED_NAME.match(text, start) if title[0] != "、" else None
            variants = [
                (start, start + len(variant), name)
                for name in self.get_names("defendant")
                if _is_misspelling(variant := text[start : start + len(name)], name)
                or (title[0] != "、" and _is_partly_masked(variant, name))
                or (masked and is_same_name(variant := masked[0], name))
            ]
            mentions += variants if len(variants) == 1 else []
        return sorted(mentions)

    def find_variant(self, name: str, candidates: Iterable[str]) -> str | None:
        """Return the only one of `candidates` that `name` can stand for."""
        matches = [candidate for candidate in candidates if is_same_name(name, candidate)]
        return matches[0] if len(matches) == 1 else None


def _continues_name(text: str, end: int) -> bool:
    """Return whether the masked name that ends at `end` is the start of a longer one: 张某 in 张某某 or 张某甲."""
    return text[end - 1] in MASK and end < len(text) and text[end] in MASK + "甲乙丙丁戊己庚辛"


def _get_introduced_role(titles: str, is_criminal: bool) -> str | None:
    roles = [_TITLE_ROLES[title] for title in _TITLE_PATTERN.findall(titles)]
    if is_criminal and "accused" in roles:
        return "defendant"
    # The most specific title is the last: 上诉人（原审原告）.
    role = next((role for role in reversed(roles) if role not in ("appellant", "applicant")), roles[0])
    if role == "appellant" and is_criminal:
        return "defendant"
    return "civilDefendant" if role == "defendant" and is_criminal else role.replace("accused", "defendant")


def _get_opening_sentences(layout: Layout) -> list[Sentence]:
    """Return the sentences that may introduce parties. An untagged list runs from the title to the procedure."""
    if "parties" in layout.section_names:
        return layout.get_sentences("header", "parties", "procedure")
    if not any(_DOCUMENT_TITLE.match(sentence.text) for sentence in layout.sentences[:4]):
        return []
    listed = takewhile(lambda sentence: not re.search("一案|起诉|指控|诉称|查明", sentence.text), layout.sentences)
    return [sentence._replace(section="parties") for sentence in listed]


def _add_introduced_parties(roster: Roster, layout: Layout, is_criminal: bool) -> None:
    # A judgment in table form has the name in a row of its own.
    for row in _NAME_ROW.finditer(layout.text, 0, _MAXIMUM_TABLE_OFFSET) if is_criminal else ():
        if is_plausible_name(row[1]):
            roster.add_party(row[1], "defendant")
            roster.introductions.setdefault(row[1], row.start())
    for sentence in _get_opening_sentences(layout):
        if _DOCUMENT_TITLE.fullmatch(sentence.text):
            continue
        # 丁某（心）德 gives another spelling inside the name.
        for match in _INTRODUCTION.finditer(re.sub("（.）", "", sentence.text)):
            name = match["name"] if is_organization(match["name"]) else _NAME_END.split(match["name"])[0]
            role = _get_introduced_role(match["titles"], is_criminal)
            # Outside the list of parties, only a name with personal details is an introduction.
            is_listed = sentence.section == "parties" or re.match("，[男女]", match.string[match.end() :])
            if not (role and is_listed and is_plausible_name(name)):
                continue
            # A later sentence about a listed party (被告人张某到庭) introduces no one.
            is_clean = name == match["name"] and re.match(
                "[，。（]", match.string[match.end() : match.end() + 1] or "。"
            )
            if any(name.startswith(known) for known in roster.roles) and not (is_clean and len(name) <= 4):
                continue
            if role == "defendant" and roster.roles.get(name, role) != role:
                roster.roles[name] = role
            roster.add_party(name, role)
            roster.introductions.setdefault(name, sentence.start)
            if is_organization(name) and (short_name := _SHORT_NAME.match(match.string, match.end())):
                roster.add_alias(short_name[1], name)
            if len(roster.roles) >= _MAXIMUM_NAME_COUNT:
                return


def find_sentenced_names(text: str) -> list[str]:
    """Return the names that `text` convicts or acquits: X in 被告人X犯…罪."""
    groups = _SENTENCED_NAME.findall(remove_parentheses(text))[:_MAXIMUM_NAME_COUNT]
    return list(dict.fromkeys(name for group in groups for name in group.split("、") if is_plausible_name(name)))


def _correct_name_end(name: str, roster: Roster) -> str:
    """Return the listed name for one that took or lost a character before 犯: 张某原犯, 李长所犯."""
    if name in roster.aliases:
        return name
    if name[-1] in "原前曾又现还均" and name[:-1] in roster.aliases:
        return name[:-1]
    return f"{name}所" if f"{name}所" in roster.aliases else name


def add_sentenced_parties(roster: Roster, text: str, role: str) -> None:
    """Add each name that `text` convicts, as an alias where it is a listed defendant's name masked differently."""
    names = [_correct_name_end(name, roster) for name in find_sentenced_names(text)]
    # 张某某 is not mentioned by the conviction of 张某某1.
    unknown = [name for name in names if name not in roster.aliases]
    remainder = reduce(lambda rest, name: rest.replace(f"{name}犯", ""), unknown, text)
    mentioned = {name for _, _, name in roster.find_names(remainder)}
    unmentioned = [name for name in roster.get_names("defendant") if name not in mentioned]
    for name in names:
        if name in roster.aliases:
            if role == "defendant":
                roster.roles[roster.aliases[name]] = role
            continue
        listed = roster.find_variant(name, unmentioned) or next(
            (candidate for candidate in unmentioned if is_same_name(candidate, name)), None
        )
        listed = listed or next((candidate for candidate in unmentioned if _is_misspelling(name, candidate)), None)
        if not listed and len(names) == 1 and unmentioned == roster.get_names("defendant") and len(unmentioned) == 1:
            listed = unmentioned[0]
        if listed:
            roster.add_alias(name, listed)
            unmentioned.remove(listed)
        elif not any(name.startswith(known) and len(name) > len(known) + 1 for known in roster.aliases):
            roster.add_party(name, role)


def _remove_misspelt_defendants(roster: Roster, layout: Layout) -> None:
    """Make an alias of a listed name that the text never repeats, when another defendant's name starts like it."""
    defendants = roster.get_names("defendant")
    orders = layout.get_orders_text()
    for name in defendants if len(defendants) > 1 else ():
        others = [other for other in roster.get_names("defendant") if other != name and other[0] == name[0]]
        if (
            len(others) == 1
            and name not in orders.replace(others[0], "")
            and layout.text.count(name) - (layout.text.count(others[0]) if name in others[0] else 0) <= 1
        ):
            del roster.roles[name]
            roster.aliases[name] = others[0]
            if name in roster.introductions:
                start = roster.introductions.pop(name)
                roster.introductions[others[0]] = min(start, roster.introductions.get(others[0], start))


def _add_namesakes(roster: Roster, layout: Layout) -> None:
    """Add a defendant for each repetition of a masked name that is both introduced and sentenced several times."""
    introduced = Counter(
        match["name"]
        for sentence in layout.get_sentences("parties")
        if (match := _INTRODUCTION.match(sentence.text)) and re.match("[，。（](?!曾?因)", sentence.text[match.end() :])
    )
    for name, count in introduced.items():
        if count > 1 and roster.roles.get(name) == "defendant":
            text = remove_parentheses(layout.get_text("procedure", "claim", "verdict"))
            if len(re.findall(f"{re.escape(name)}犯[^，。；]{{2,32}}，?[判单]处", text)) >= count:
                roster.namesakes[name] = [name, *(f"{name}#{number}" for number in range(2, count + 1))]
                roster.roles.update(dict.fromkeys(roster.namesakes[name], "defendant"))


def build_roster(layout: Layout, is_criminal: bool) -> Roster:
    """Return the parties that the judgment lists, and the defendants that its orders name."""
    roster = Roster()
    _add_introduced_parties(roster, layout, is_criminal)
    if is_criminal:
        add_sentenced_parties(roster, layout.get_orders_text(), "defendant")
        _remove_misspelt_defendants(roster, layout)
        _add_namesakes(roster, layout)
    return roster
