"""Links from the Party nodes of the trees to the parties of the judgment."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from extractor.records.characters import remove_parentheses, remove_whitespace
from extractor.records.layout import Layout
from extractor.records.roster import DEFENDANT_TITLE, MASK, Roster, is_plausible_name
from extractor.records.word_lists import load_word_list
from ontology.trees import Node, iter_nodes

_TITLE = re.compile(f"^(?:{DEFENDANT_TITLE}|被害人|被害单位|受害人|原告|被告)+")
_DEFENDANT_WORD = re.compile(f"(?:上述|以上)?(?P<plural>[二两三四五六七八九十各众]名?)?(?:{DEFENDANT_TITLE})们?")
_VICTIM_WORD = re.compile("(?P<plural>[二两三四五六七八九十各众多]名?)?(?:被害人|受害人|被害单位|失主|事主|死者|伤者)")
_PRONOUN = re.compile("其|他|她|该犯|该人")
_NOT_A_PARTY = re.compile("|".join(load_word_list("parties")["descriptions"]))
_CIVIL_SIDES = {
    "plaintiff": ("原告", "申请人", "具状人", "被答辩人", "起诉人"),
    "defendant": ("被告", "被申请人", "答辩人"),
}
_SPEAKERS = {"claim": "plaintiff", "defence": "defendant"}
_CIVIL_NAME = (
    r"((?![与和及在未又再曾于已不也对向的])\w"
    r"(?:[某×Xx*]{1,3}[甲乙丙丁0-9]?|(?:(?![当书口未])\w){1,2}(?=诉称|辩称|向本院提)))"
)
_ABSENCE = re.compile("[^，。]{0,12}（[^）]{0,8}(?:另案|在逃|已判|另处)")
_COMPLICITY = re.compile("伙同|同[伙伴案]|[共预合]谋|(?:事先|经)商[量议]")
_CRIMINAL_ROLES = {"defendant": "accomplice", "victim": "victim", "guarantor": "guarantor"}


class PartyLinker:
    """Adds the parties that only the trees name to `roster`, and resolves each Party node to one name."""

    def __init__(self, layout: Layout, roster: Roster, roots: Iterable[Node], is_criminal: bool) -> None:
        self._layout = layout
        self._roster = roster
        self._is_criminal = is_criminal
        self._has_list = bool(roster.get_names("defendant"))
        self._listed = set(roster.roles)
        self._names: dict[tuple[int, int], str | None] = {}
        nodes = [node for node in iter_nodes(roots) if node.type == "Party"]
        named = [node for node in nodes if not self._is_reference(self._get_text(node))]
        if nodes and not is_criminal:
            self._add_civil_sides(named)
        # Longer names first, so that 董 finds 董某某; nodes with a role first, so that a root takes that role.
        for node in sorted(named, key=lambda node: (node.start - node.end, node.role is None, node.start)):
            self._names[node.start, node.end] = self._add_named_node(node)
        self._mentions = sorted((start, name) for (start, _), name in self._names.items() if name)
        for node in nodes:
            if (node.start, node.end) not in self._names:
                self._names[node.start, node.end] = self._resolve_reference(node)

    def get_name(self, node: Node) -> str | None:
        """Return the one party that `node` stands for, or None."""
        name = self._names.get((node.start, node.end))
        return None if name in self._roster.namesakes else name

    def get_names(self, node: Node) -> list[str]:
        """Return every party that `node` stands for: 二被告人 is all the defendants."""
        name = self._names.get((node.start, node.end))
        if not name and _DEFENDANT_WORD.fullmatch(self._get_text(node)):
            return self._roster.get_names("defendant")
        return self._roster.namesakes.get(name, [name]) if name else []

    def find_defendants(self, start: int, end: int) -> set[str]:
        """Return the defendants that the text names between the offsets `start` and `end`."""
        mentions = self._roster.find_names(self._layout.text[start:end])
        return {name for _, _, name in mentions if self._roster.roles[name] == "defendant"}

    def _get_text(self, node: Node) -> str:
        return remove_whitespace(self._layout.text[node.start : min(node.end, node.start + 80)])

    def _is_reference(self, text: str) -> bool:
        patterns = (_DEFENDANT_WORD, _VICTIM_WORD, _PRONOUN, _NOT_A_PARTY)
        is_side = text in ("", "我", "本人", "男方", "女方", "上诉人", "被上诉人") or any(
            text in words for words in _CIVIL_SIDES.values()
        )
        return is_side or any(pattern.fullmatch(text) for pattern in patterns)

    def _add_civil_sides(self, named: Sequence[Node]) -> None:
        """Add the plaintiff and the defendant of a text that lists no parties, by name if it gives one."""
        text = self._layout.text
        for role, words in _CIVIL_SIDES.items():
            word = next((word for word in words if word in text), None)
            if not word or self._roster.get_names(role):
                continue
            title = re.compile(f"(?<![被、原]){word}")
            spoken = re.search(title.pattern + _CIVIL_NAME, text)
            names = [spoken[1]] if spoken else []
            names += [
                self._get_text(node)
                for node in named
                if title.fullmatch(text, max(node.start - len(word), 0), node.start)
            ]
            usable = (name for name in names if is_plausible_name(name) and name not in self._roster.aliases)
            self._roster.add_party(next(usable, word), role)

    def _add_named_node(self, node: Node) -> str | None:
        if known := self._names.get((node.start, node.end)):
            return known
        text = self._get_text(node)
        name = _TITLE.sub("", text) or text
        roster = self._roster
        if name in roster.aliases or (name := remove_parentheses(name) or name) in roster.aliases:
            return roster.aliases[name]
        if listed := self._find_overlapping_name(node):
            return listed
        before = self._layout.text[max(node.start - 10, 0) : node.start] + text.removesuffix(name)
        role = self._get_role(node, before)
        if role in ("defendant", "accomplice") and self._has_list and self._is_criminal:
            listed = roster.find_variant(name, roster.get_names("defendant"))
            if listed and (role == "defendant" or not self._is_distinguished(name, listed)):
                roster.add_alias(name, listed)
                return listed
            role = "accomplice"
        if len(name) == 1:
            candidates = [known for known in roster.roles if known.startswith(name)]
            same_role = [known for known in candidates if (roster.roles[known] == "victim") == (role == "victim")]
            matches = candidates if len(candidates) == 1 else same_role
            if candidates:
                return matches[0] if len(matches) == 1 else None
        if not self._is_criminal and role in _CIVIL_SIDES and (side := roster.get_names(role)):
            return side[0] if len(side) == 1 else None
        if re.search("[，。；、（）]|^的", name) or (len(name) == 1 and name in MASK):
            return None
        roster.add_party(name, role)
        return name

    def _find_overlapping_name(self, node: Node) -> str | None:
        """Return the listed party whose name `node` only partly covers, or exceeds by a word."""
        start = max(node.start - 4, 0)
        window = self._layout.text[start : node.end + 4]
        for name_start, name_end, name in self._roster.find_names(window):
            is_cut = start + name_start <= node.start and node.end <= start + name_end
            is_extended = (
                start + name_start == node.start
                and name[-1] not in MASK
                and len(name) > 2
                and node.end <= start + name_end + 3
            )
            if name in self._listed and (is_cut or is_extended):
                return name
        return None

    def _is_distinguished(self, name: str, listed: str) -> bool:
        """Return whether the text treats `name` as another person than the defendant `listed`."""
        text = self._layout.text
        markers = (
            f"{name}（",
            f"{name}、",
            f"、{name}，",
            f"伙同{name}",
            f"与{name}",
            f"同案犯{name}",
            f"被害人{name}",
        )
        return len(name) > 1 and any(marker in text.replace(listed, "") for marker in markers)

    def _get_role(self, node: Node, before: str) -> str:
        if not self._is_criminal:
            side = next((role for role, words in _CIVIL_SIDES.items() if before.endswith(words[0])), None)
            return side or ("child" if node.role == "name" else "other")
        after = self._layout.text[node.end : node.end + 30]
        if re.search("(?:被害人|被害单位|受害人)$", before) or re.match("（系?(?:本案)?被害人[，）]", after):
            return "victim"
        if re.search(f"(?:{DEFENDANT_TITLE})）?$", before) and "同案" not in before[-6:]:
            return "defendant"
        is_absent = _ABSENCE.match(after)
        if node.role == "defendant":
            return "accomplice" if self._has_list or is_absent else "defendant"
        if node.role is None and is_absent and _COMPLICITY.search(self._layout.get_sentence(node.start).text):
            return "accomplice"
        if node.role is None:
            return "victim" if node.get_arguments("disability") else "other" if self._has_list else "defendant"
        return _CRIMINAL_ROLES.get(node.role, "other")

    def _resolve_reference(self, node: Node) -> str | None:
        text = self._get_text(node)
        if not self._is_criminal:
            speaker = _SPEAKERS.get(self._layout.get_section(node.start)) if text in ("我", "本人") else None
            role = speaker or next((role for role, words in _CIVIL_SIDES.items() if text in words), None)
            names = self._roster.get_names(role) if role else []
            return names[0] if len(names) == 1 else None
        word = _DEFENDANT_WORD.fullmatch(text) or _VICTIM_WORD.fullmatch(text)
        if (word and word["plural"]) or not (word or _PRONOUN.fullmatch(text)):
            return None
        is_victim = word.re is _VICTIM_WORD if word else node.role == "victim"
        role = "victim" if is_victim else "defendant"
        names = self._roster.get_names(role)
        if len(names) == 1:
            return names[0]
        if word:
            return None
        index = bisect_left(self._mentions, (node.start, ""))
        earlier = [name for _, name in self._mentions[max(index - 6, 0) : index] if self._roster.roles[name] == role]
        return earlier[-1] if earlier else None
