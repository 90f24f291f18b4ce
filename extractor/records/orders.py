"""The sentences that a passage of orders pronounces, read token by token."""

import re
from bisect import bisect_right
from itertools import cycle
from typing import NamedTuple

from extractor.records.charges import CHARGE, CHARGE_LIST, split_charges
from extractor.records.numbers import TERM, Number, parse_money, parse_months, parse_number
from extractor.records.punishments import FINE, TERM_PENALTY, Punishment, Ruling, normalize_penalty
from extractor.records.roster import DEFENDANT_TITLE, Roster

# Each known name is replaced by one private-use character, so that one pattern serves every judgment.
_FIRST_NAME_CODE = 0xF0000
_NAME = "[\U000f0000-\U000fffff]"
_TOKEN = re.compile(
    rf"""(?P<item>(?:^|(?<=[。；：”果]))(?:[一二三四五六七八九十]{{1,3}}|[0-9]{{1,2}})[、.](?![0-9]))
    | (?P<names>(?:{DEFENDANT_TITLE})*{_NAME}(?:[、和及](?:{DEFENDANT_TITLE})*{_NAME})*)
    | (?P<unknown_name>{DEFENDANT_TITLE}(?!犯|的))
    | (?P<prior>(?:与|连同|加上?|和|同|合并)(?:其|{DEFENDANT_TITLE}|{_NAME})*
        (?:原|前|之前|此前|先前|尚未|未执行|余刑|漏罪|[^，。；]{{0,30}}(?:法院|本院|判决))
        |(?<!维持)(?<!核准)(?<!撤销)(?:前罪|原判决?|原犯|前犯|前因|原因犯|原被|曾因))
    | (?P<combination>(?:决定|合并|并罚后?，?|应)(?:对?其|对{_NAME}|合并|实际|应|予以|仍)*
        (?:执行|判处)(?!的(?!刑[期罚][为是])|部分)
        |并罚，?决定|合并为|(?<=[，；])执行(?=有期|无期|死刑))
    | (?P<total>总和?刑期|总合刑期|合并刑期|合计刑期|刑期总和)
    | (?P<revocation>撤[销消]|不予?核准)
    | (?P<approval>维持|核准)
    | (?P<change>改判|减为|改为)
    | (?:(?<![罪侵主从累该])(?P<convicted>犯)|以|构成)(?!{_NAME}|被告|上诉|原审)(?P<charges>{CHARGE_LIST})
    | (?<=[，；\U000f0000-\U000fffff]犯)(?P<unmarked_charge>[^罪，。；]{{2,12}})(?=，判处)
    | (?<=[；\U000f0000-\U000fffff])(?P<bare_charge>(?![因的系]|[^罪]{{0,30}}(?:以|{_NAME})){CHARGE})(?=，?判处)
    | (?P<kind>{TERM_PENALTY})(?:刑期|[为各：，年刑])?(?P<term>{TERM})
    | (?<=[处行\U000f0000-\U000fffff])(?P<leading_term>{TERM})的?(?P<trailing_kind>有期徒刑|拘役|管制)
    | (?:(?<=执行)|(?<=判处))(?:徒刑|刑期为?)?(?P<bare_term>{TERM})(?=[，。；]|$)
    | (?P<fixed_penalty>无期(?:徒刑)?|死刑，?(?:缓期|缓刑)|死刑|免[予于除]?(?:刑事)?(?:处罚|处分|刑罚)|无罪)
    | 缓[刑期](?:考验期限?|执行|为|期|各)*(?P<probation>{TERM})
    | (?P<fine>{FINE})
    | (?P<confiscation>没收(?:其?个人)?的?(?:全部|所有)(?:个人)?财产|没收个人财产全部)
    | (?P<quotation>即|[“”])
    | (?P<stop>[。；])""",
    re.VERBOSE,
)
_IGNORED = re.compile(rf"\s+|{_NAME}|《[^《》]{{1,80}}》")
_REMARK = re.compile(" +|（[^（）]*）")
_NOT_A_CHARGE = re.compile(
    rf"{_NAME}|判处|(?<!执行)判决|^[上前下及]|(?:[原前数两二本新漏该此]|(?<!裁)定)罪$|的[犯罪]|事实"
)
_MAXIMUM_PUBLIC_SURVEILLANCE_MONTHS = 36


class Orders(NamedTuple):
    """`quotation_bounds` are the alternating start and end offsets of earlier sentences that the orders quote."""

    rulings: dict[str, Ruling]
    quotation_bounds: list[int]

    def is_quoted(self, offset: int) -> bool:
        """Return whether `offset` lies in a sentence that is set aside or merged in."""
        return bisect_right(self.quotation_bounds, offset) % 2 == 1


class _OrderReader:
    """State while the tokens of one passage are read."""

    def __init__(self, names: list[str], default_name: str | None) -> None:
        self.rulings: dict[str, Ruling] = {}
        self._names = names
        self._default_names = [default_name] if default_name else []
        self._subjects = self._default_names
        self._charges: list[str] = []
        self._targets: list[Punishment] = []
        # "revoked" and "prior" text quotes a sentence that is not this passage's; "total" is a sum before merging.
        self._scope: str | None = None
        self._is_quoting = False
        self._is_in_quotes = False
        self._item_number = 0
        self._probationers: set[str] = set()

    def read_token(self, token: re.Match[str]) -> None:
        if token["item"]:
            self._read_item(token["item"][:-1])
        elif token["names"] or token["unknown_name"]:
            self._read_names(token)
        elif token["revocation"]:
            self._read_revocation(token)
        elif token["approval"] or token["change"]:
            self._read_approval(token)
        elif token["quotation"]:
            self._is_in_quotes = token[0] == "“" or (self._is_in_quotes and token[0] == "即")
            self._is_quoting = token[0] != "”"
        elif token["stop"]:
            self._read_stop(token)
        elif self._scope == "revoked":
            return
        elif token["combination"]:
            self._scope = None
            self._targets = self._start_combination()
            for name in self._probationers.intersection(self._subjects):
                self.rulings[name].includes_prior_sentence = True
        elif token["prior"]:
            self._mark_prior_sentence(token)
        elif token["total"]:
            self._scope = "total"
        elif token["charges"] or token["bare_charge"] or token["unmarked_charge"]:
            self._read_charges(token)
        elif self._scope is None:
            self._read_punishment(token)

    def is_in_earlier_sentence(self) -> bool:
        return self._scope in ("revoked", "prior")

    def _decode_names(self, text: str) -> list[str]:
        return [self._names[ord(code) - _FIRST_NAME_CODE] for code in re.findall(_NAME, text)]

    def _get_rulings(self) -> list[Ruling]:
        return [self.rulings.setdefault(name, Ruling()) for name in self._subjects]

    def _start_combination(self) -> list[Punishment]:
        combined = Punishment()
        for ruling in self._get_rulings():
            ruling.combined = combined
        return [combined]

    def _mark_prior_sentence(self, token: re.Match[str]) -> None:
        is_merged = re.search("(?:决定|合并)[^，。]{0,6}执行|并罚", token.string[token.end() : token.end() + 300])
        follows_sentence = any(name in self.rulings for name in self._subjects)
        if not is_merged or (token[0].endswith(("法院", "本院", "判决")) and not follows_sentence):
            return
        self._scope = "prior"
        for ruling in self._get_rulings():
            ruling.includes_prior_sentence = True

    def _read_item(self, numeral: str) -> None:
        # The numbers of quoted orders are out of sequence.
        number = parse_number(numeral)
        if not self._is_in_quotes and (number == self._item_number + 1 or (number, self._item_number) == (2, 0)):
            self._item_number = int(number or 0)
            self._scope, self._is_quoting = None, False

    def _read_revocation(self, token: re.Match[str]) -> None:
        clause = re.split("[。；]", token.string[token.end() : token.end() + 250])[0]
        revokes_probation = re.search(
            "(?:缓刑|假释)[^，]{0,12}(?:部分|宣告|决定|裁定)|宣告的?缓刑|^[^，]{0,12}(?:缓刑|假释)", clause
        )
        is_followed_by_merger = re.search("(?:决定|合并)执行|并罚", token.string[token.end() : token.end() + 400])
        if revokes_probation and is_followed_by_merger and "即" not in clause:
            self._scope = "prior"
            self._probationers.update(self._decode_names(clause) or self._subjects)
        else:
            self._scope, self._is_quoting = "revoked", False

    def _read_approval(self, token: re.Match[str]) -> None:
        # 撤销…维持第一审…的裁定 describes the ruling that is revoked.
        if token["change"] or token.string[token.start() - 1 : token.start()] in "，。；、：":
            self._scope = None
        if token["change"]:
            self._targets = []

    def _read_stop(self, token: re.Match[str]) -> None:
        following = token.string[token.end() : token.end() + 6]
        if self._scope == "revoked":
            # 上诉人 and 原审被告人 are this court's words; a quoted order says 被告人.
            is_new_order = following.startswith(("上诉", "原审被告")) or (
                not self._is_quoting and re.match(f"被告|{_NAME}", following)
            )
            if is_new_order and not self._is_in_quotes:
                self._scope = None
        elif self._scope == "prior" and re.match(f"被告|上诉|原审被告|{_NAME}", following):
            self._scope = None

    def _read_names(self, token: re.Match[str]) -> None:
        subjects = self._decode_names(token[0]) or self._default_names
        if self._scope == "prior" and token.string[token.start() - 1 : token.start()] in "，：":
            self._scope = None if token.string.startswith("犯", token.end()) else self._scope
        if self._scope in ("prior", "total") and self._subjects and token.string[token.start() - 1] not in "。；、":
            return
        if subjects != self._subjects:
            self._subjects, self._targets = subjects, []
            self._scope = self._scope if self._scope in ("revoked", "prior") else None

    def _read_charges(self, token: re.Match[str]) -> None:
        text = token["charges"] or token["bare_charge"] or f"{token['unmarked_charge']}罪"
        if self._scope == "prior" and re.search(
            "[，；。](?:现|又|本次|今)$", token.string[max(token.start() - 4, 0) : token.start()]
        ):
            self._scope = None
        if self._scope is not None or _NOT_A_CHARGE.search(text):
            return
        self._charges, self._targets = split_charges(text), []
        # 以盗窃罪判处被告人X names the defendant after the charge.
        for ruling in self._get_rulings() if token["convicted"] else ():
            for charge in self._charges:
                ruling.convictions.setdefault(charge, Punishment())

    def _start_punishment(self) -> list[Punishment]:
        if len(self._charges) != 1:
            for ruling in self._get_rulings():
                for charge in self._charges:
                    ruling.convictions.setdefault(charge, Punishment())
            return self._start_combination()
        punishment = Punishment()
        for ruling in self._get_rulings():
            ruling.item_numbers.add(self._item_number)
            ruling.convictions[self._charges[0]] = punishment
        return [punishment]

    def _infer_penalty(self, months: Number | None) -> str | None:
        """Return the kind of a term that is told without one: that of the parts, or the only one that is so long."""
        kinds = {part.penalty for ruling in self._get_rulings() for part in ruling.convictions.values()} - {None}
        if "有期徒刑" in kinds or (months or 0) > _MAXIMUM_PUBLIC_SURVEILLANCE_MONTHS:
            return "有期徒刑"
        return kinds.pop() if len(kinds) == 1 else None

    def _read_punishment(self, token: re.Match[str]) -> None:
        if token["fixed_penalty"] == "无罪":
            self._charges, self._targets = [], []
            if any(ruling.convictions for ruling in self._get_rulings()):
                return
        self._targets = self._targets or self._start_punishment()
        # The first value stands: a later one tells what was paid or remains.
        for target in self._targets:
            if token["probation"]:
                target.probation_months = target.probation_months or parse_months(token["probation"]).value
            elif token["fine"]:
                target.fine = target.fine or parse_money(token["fine"]).value
            elif token["confiscation"]:
                target.confiscates_all_property = True
            elif token["bare_term"] and not target.penalty:
                target.months = parse_months(token["bare_term"]).value
                target.penalty = self._infer_penalty(target.months)
            elif not target.penalty:
                target.penalty = normalize_penalty(token["kind"] or token["trailing_kind"] or token["fixed_penalty"])
                target.months = parse_months(token["term"] or token["leading_term"] or "").value


def _delete_matches(pattern: re.Pattern[str], text: str, offsets: list[int]) -> tuple[str, list[int]]:
    """Return `text` without the matches of `pattern`, and the `offsets` of the characters that remain."""
    kept: list[int] = []
    position = 0
    for match in pattern.finditer(text):
        kept += offsets[position : match.start()]
        position = match.end()
    return pattern.sub("", text), kept + offsets[position:]


def _encode_names(text: str, roster: Roster) -> tuple[str, list[int], list[str]]:
    """Return `text` without remarks and with each defendant as one character, its offsets, and the names encoded."""
    text, offsets = _delete_matches(_IGNORED, text, list(range(len(text))))
    names: dict[str, int] = {}
    characters = list(text)
    namesakes = {name: cycle(keys) for name, keys in roster.namesakes.items()}
    for start, end, name in roster.find_names(text):
        if name in namesakes and text.startswith("犯", end):
            name = next(namesakes[name])
        if roster.roles[name] in ("defendant", "accomplice"):
            characters[start:end] = chr(_FIRST_NAME_CODE + names.setdefault(name, len(names))) + " " * (end - start - 1)
    text, offsets = _delete_matches(_REMARK, "".join(characters), offsets)
    text, offsets = _delete_matches(_REMARK, text, offsets)
    return text, offsets, list(names)


def parse_orders(text: str, roster: Roster, default_name: str | None) -> Orders:
    """Return the orders in folded `text`. A sentence that names nobody is `default_name`'s."""
    text, offsets, names = _encode_names(text, roster)
    reader = _OrderReader(names, default_name)
    quotation_bounds: list[int] = []
    for token in _TOKEN.finditer(text):
        reader.read_token(token)
        if reader.is_in_earlier_sentence() != len(quotation_bounds) % 2:
            quotation_bounds.append(offsets[token.start()])
    return Orders(reader.rulings, quotation_bounds)
