"""The values of what was taken in the property crimes that the trees tell."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractor.records.bait import is_bait
from extractor.records.characters import CLAUSE_BOUNDARY, remove_parentheses
from extractor.records.episodes import EpisodeIndex
from extractor.records.incidental_sums import deduct_attempt, is_incidental, is_pledge_proceeds
from extractor.records.layout import Layout, Sentence
from extractor.records.linking import PartyLinker
from extractor.records.numbers import MONEY, MONEY_PATTERN, Number, parse_money
from extractor.records.payments import find_payments
from extractor.records.repayments import find_outstanding_sum, is_repaid_before_discovery, sum_repayments
from extractor.records.stated_amounts import NOT_TAKEN, SUMMARY, find_numbered_names
from extractor.records.totals import Figure, reconcile_summaries, sum_figures
from ontology.trees import Node, iter_nodes

_FILLER = "(?:分别|认定|鉴定|共计|合计|总计|[为计共约近达是：了]|折合|人民币| )*$"
_APPRAISAL = re.compile(f"(?:价值|价格|估价|作价|鉴定价|总值|案值){_FILLER}")
_APPRAISAL_LIST = re.compile(f"(?:价值分别|分别价值)为?(?:(?:人民币)?{MONEY}[、和及])+(?:人民币)?$")
_CASH_TAKEN = re.compile(
    "(?:[内装放中面]共?有(?:[^，]{0,30}[、和及])?(?:现金|人民币)|[内装]有$|内?装(?:现金|人民币)|被[盗骗抢]走?|本金|(?:翻找?|找)[到出](?:现金|人民币)"
    f"|[盗窃骗劫抢搜偷拿][得取走出](?:[^，以]{{0,14}}(?:现金|人民币))?)(?:现金)?{_FILLER}"
)
_TAKING_VERB = re.compile(
    "(?<![所被])(?:[盗窃骗劫抢搜偷扒][得取走出窃刷]|[拿取]走|收取|透支|诈骗|抢劫|犯罪数额)(?![的来后]|所得|行为)(?:(?![以用花]|面[值额])[^，])*$"
)
_TAKEN_AFTER = re.compile("(?:[^，；。元]{0,30}|.{0,2}[、及和][^，；。]{0,150})[盗窃抢劫偷骗拿取]走|钱?交[给出]")
_NOT_TAKEN_AFTER = re.compile("的?(?:价格|低价)|[^，；。]{0,4}(?:用于|/|每|未被|借条|欠条)")
_TRANSFER_SOURCE = re.compile("[将把](?!.*(?:赃|[盗窃劫抢所]得|其中)).*(?:微信|支付宝|卡|账户|钱包)[^，]{0,6}$")
_TRANSFER = re.compile("[^，；。]{0,16}(?:转账?[至入到出走]|汇入|装入)")
_LIST_CONTINUATION = re.compile(
    "(?:人民币|现金)?）?[、及和](?:(?:被害人)?.[某×]{1,2}[甲乙丙丁0-9]?(?:现金|人民币)*|(?:现金|人民币)+)"
)
_WITHDRAWAL = re.compile(
    f"(?:取款|取现|取[出走]|支[取领]|(?:卡|柜员机|ATM)[^，]{{0,8}}提取(?:卡[内中上]的?)?|盗刷[^，]{{0,8}}|(?:刷卡|(?:支付宝|微信|花呗)[^，]{{0,12}})消费|套现)(?:现金)?{_FILLER}"
)
_INJURY_COSTS = re.compile("(?:医[疗药]|误工|护理|丧葬)费")
_OPINION_OPENING = re.compile("(?:[^，]{0,8}，)?[^，]{0,12}(?:院|机关|原[判审]|一审|判决|据此)认为")
_OPINION = re.compile("^[^，]{0,12}认为|建议|因犯|^[案破][发案]后(?!.*(?:鉴定|认[定证]|估价))")
_TOTAL_CUE = re.compile("(?:[共合总累]计|总价|总值|总金额|共价值|价值共|共值|共(?=[骗盗窃抢]))[^元]{0,14}$")
_ALL_CRIMES = re.compile("综上|综前|(?:上述|以上)[^，]{0,6}[0-9二两三四五六七八九十几数][次起笔宗]")
_OUTLINE = re.compile("元：|如下|分述|具体(?:犯罪)?事实|其中：|其中，?$|分别[是为]：")
_CORRECTION = re.compile("(?:实际?(?:[骗取得]|诈骗)|^认定被告人|其中[^，]{0,4}本金)[^，]*$")
_REPETITION = re.compile("又|再|分别|各|另|先后|同样|第[二三]|[0-9][月日]|[次同当]日")
_DEMAND = re.compile("索要(?:现金|人民币)*$")
_PORTION = re.compile("将(?:其中的?)?部分赃款$")
_DATED = re.compile("[0-9一二三四五六七八九十同]月|[次同当]日")


class _Sum(NamedTuple):
    end: int
    value: Number
    role: str | None
    episode: int | None
    net_value: Number | None = None


class _Entry(NamedTuple):
    """`summary` identifies the summary that the figure is part of, and is None for a crime's own figure."""

    figure: Figure
    episode: int
    sentence_start: int
    summary: tuple[int, int] | None
    is_demand: bool = False


def _iter_sum_nodes(roots: Sequence[Node]) -> Iterator[Node]:
    """Yield the nodes that give the worth of what was taken: not a tool's value, nor a sum paid back."""
    for root in roots:
        for holder in (root,) if root.type == "Item" else root.get_arguments("property", "totalValue"):
            yield from (node for node in iter_nodes([holder]) if isinstance(node.value, int | float))


class Ledger:
    """The figures of the given (event, offence kind) pairs, each assigned to its crime and counted once."""

    def __init__(
        self,
        layout: Layout,
        linker: PartyLinker,
        events: Sequence[tuple[Node, str]],
        mentions: Sequence[Node],
        has_other_takings: bool,
    ) -> None:
        self._layout = layout
        self._numbered_names = find_numbered_names(layout)
        self._sums: dict[int, _Sum] = {}
        events = sorted(events, key=lambda pair: pair[0].start)
        self._index = EpisodeIndex(layout, linker, events)
        self._episodes, self._starts = self._index.episodes, self._index.starts
        for episode, (event, _) in enumerate(events):
            self._add_nodes([event], episode)
        self._valued_episodes = {found.episode for found in self._sums.values()}
        self._add_nodes([mention for mention in mentions if mention.type == "Item"], None)
        opinion = None
        sentences = layout.get_sentences(*{layout.get_section(start) for start in self._starts})
        for sentence in sentences:
            # A prosecutor's or lower court's opinion retells the sums, up to the next crime or section.
            passage = (sentence.section, bisect_right(self._starts, sentence.end))
            opinion = passage if _OPINION_OPENING.match(sentence.text) else opinion
            if passage != opinion:
                self._add_unattached_sums(sentence, has_other_takings)
            self._add_outstanding_sum(sentence)
        if not self._sums and not has_other_takings and {episode.kind for episode in self._episodes} == {"fraud"}:
            self._add_payments(sentences, linker)
        self._entries = self._build_entries()

    def _add_nodes(self, roots: Sequence[Node], episode: int | None) -> None:
        for node in _iter_sum_nodes(roots):
            assert isinstance(node.value, int | float)
            if is_incidental(self._layout.text, node.start, node.end):
                continue
            # Keyed by where the number starts, so that 现金200元 and 200元 are one figure.
            number = MONEY_PATTERN.search(self._layout.text, node.start, node.end + 1)
            self._sums.setdefault(
                number.start() if number else node.start, _Sum(node.end, node.value, node.role, episode)
            )

    def _get_unattached_role(self, match: re.Match[str], before: str, episode: int) -> str | None:
        """Return "value" if the sum at `match` is an appraisal, "property" if it is cash taken, else None."""
        text, clause = self._layout.text, CLAUSE_BOUNDARY.split(before)[-1]
        # The start of the sum is unknown after a name that ends in a digit (岑某130000元), or in 769、30元.
        if (
            before[-2:] + match[0][0] in self._numbered_names
            or re.search("[0-9]、$", before)
            or NOT_TAKEN.search(clause[-30:])
            or is_incidental(text, match.start(), match.end())
        ):
            return None
        if _APPRAISAL.search(clause) or _APPRAISAL_LIST.search(clause):
            return "value"
        if _NOT_TAKEN_AFTER.match(text, match.end()):
            return None
        # Withdrawing what was swindled takes nothing more.
        is_fraud = self._episodes[episode].kind == "fraud"
        is_withdrawn = _WITHDRAWAL.search(clause) and ("刷" in clause or not is_fraud)
        is_transferred = not is_fraud and _TRANSFER_SOURCE.search(clause) and _TRANSFER.match(text, match.end())
        is_extorted = self._episodes[episode].kind == "robbery" and re.search("转账(?:人民币)?$", clause)
        if is_withdrawn or is_transferred or is_extorted or self._continues_list(match.start()):
            return "property"
        is_object = re.search("[将把]", clause) and _TAKEN_AFTER.match(text, match.end())
        # Looser wording counts only for a crime whose tree has no sum, or that has no tree.
        if episode in self._valued_episodes:
            is_own_story = self._index.get_story(match.start()) == self._index.get_story(self._starts[episode])
            is_exact_total = re.search("上述|以上", clause) and not parse_money(match[0])[1]
            is_new = is_exact_total if _TOTAL_CUE.search(clause) else not is_own_story
            is_implied = bool(is_new and _TAKING_VERB.search(clause))
        else:
            is_implied = bool(_TAKING_VERB.search(clause) or _TOTAL_CUE.search(clause))
        return "property" if _CASH_TAKEN.search(clause) or is_object or is_implied else None

    def _continues_list(self, offset: int) -> bool:
        """Return whether the sum at `offset` is the next item of cash in a list of what was taken."""
        previous = next(
            (self._sums[start] for start in range(offset - 1, offset - 30, -1) if start in self._sums), None
        )
        return bool(previous and _LIST_CONTINUATION.fullmatch(self._layout.text, previous.end, offset))

    def _add_unattached_sums(self, sentence: Sentence, has_other_takings: bool) -> None:
        """Add the appraised values, the cash taken and the withdrawals that no tree holds."""
        if "元" not in sentence.text or _OPINION.search(sentence.text):
            return
        text = self._layout.text
        for match in MONEY_PATTERN.finditer(text, sentence.start, sentence.end):
            episode = self._index.find_episode(match.start())
            if episode is None or any(start in self._sums for start in range(match.start(), match.end())):
                continue
            if self._episodes[episode].kind == "robbery" and _INJURY_COSTS.search(text, sentence.start, match.start()):
                continue
            # A sum in another story than the crime's may belong to an offence for which there is no event type.
            if has_other_takings and self._index.get_story(match.start()) != self._index.get_story(
                self._starts[episode]
            ):
                continue
            before = remove_parentheses(text[max(match.start() - 80, sentence.start) : match.start()])
            if (role := self._get_unattached_role(match, before, episode)) and (value := parse_money(match[0]).value):
                self._sums[match.start()] = _Sum(match.end(), value, role, episode)

    def _add_outstanding_sum(self, sentence: Sentence) -> None:
        """Add the remainder of a fraud that `sentence` states, as a correction of the gross sum."""
        text = self._layout.text
        outstanding = find_outstanding_sum(text, sentence)
        episode = self._index.find_episode(outstanding.start()) if outstanding else None
        if not outstanding or episode is None or self._episodes[episode].kind != "fraud":
            return
        net_value, offset = parse_money(outstanding[1]).value, outstanding.start(1)
        earlier = [found for start, found in self._sums.items() if start < offset and found.episode == episode]
        # The repayments of a single loan may include interest, and so need not add up.
        if len(earlier) == 1 and is_repaid_before_discovery(text, earlier[0].end, offset):
            gross_value = earlier[0].value
        else:
            gross_value = (net_value or 0) + sum_repayments(text, sentence.start, offset)
        if net_value and gross_value > net_value and any(start < offset for start in self._sums):
            self._sums[offset] = _Sum(outstanding.end(), gross_value, None, episode, net_value)

    def _add_payments(self, sentences: Sequence[Sentence], linker: PartyLinker) -> None:
        text = self._layout.text
        defendants = sorted(linker.find_defendants(0, len(text)))
        for match in find_payments(text, sentences, defendants):
            if value := parse_money(match[0]).value:
                self._sums[match.start()] = _Sum(match.end(), value, "property", None)

    def _is_summary(self, sentence: Sentence, offset: int) -> bool:
        """Return whether the sum at `offset` summarises crimes that are also told one by one."""
        if _ALL_CRIMES.search(self._layout.text, max(sentence.start, offset - 80), offset):
            return True
        is_first = self._starts[0] >= sentence.start or self._index.get_story(offset) == self._index.get_story(
            self._starts[0]
        )
        has_details = self._starts[-1] >= sentence.end
        if is_first and has_details and _OUTLINE.search(self._layout.text, offset, sentence.end + 16):
            return True
        is_share = (re.match("其中，?(?:被告人|上诉人)", sentence.text) and "参与" in sentence.text) or SUMMARY.search(
            sentence.text
        )
        return bool(is_share) and len(self._starts) > 1 and not _DATED.search(sentence.text)

    def _get_scope(self, sentence: Sentence, start: int, found: _Sum) -> str:
        text = self._layout.text
        before = text[max(sentence.start, start - 60) : start]
        clause = CLAUSE_BOUNDARY.split(before)[-1]
        if found.role != "totalValue" and not _TOTAL_CUE.search(clause):
            return "item"
        if before.count("（") > before.count("）") or text[found.end : found.end + 1] == "的":
            return "group"
        includes_cash = re.search("财物(?!中)|款物|现金|赃款|钱", clause)
        if not includes_cash and (
            re.search("鉴定|认[定证]|评估|估价", before)
            or re.search("物品|赃物|手机|车|[被所][盗抢]的?[^共合总价]", clause)
        ):
            return "goods"
        if not _DATED.search(sentence.text) and re.search("财物|款物|上述|以上|涉案金额", before):
            return "preceding"
        return (
            "group" if found.role == "property" and not re.search("前后|先后|累计|总共|共计被", clause) else "episode"
        )

    def _is_retold_fraud(self, last: _Entry, found: _Sum, episode: int) -> bool:
        """Return whether `found` repeats the sum of `last` at a later step of one fraud: asked for, then received."""
        earlier, later = self._episodes[last.episode], self._episodes[episode]
        return (
            later.kind == "fraud"
            and last.episode != episode
            and last.figure.value == found.value
            and last.figure.episode == self._index.get_story(found.end)
            and (earlier.victims <= later.victims or later.victims <= earlier.victims)
            and not _REPETITION.search(self._layout.text, earlier.start, found.end)
        )

    def _build_entries(self) -> list[_Entry]:
        entries: list[_Entry] = []
        first_tellings: dict[tuple[int, Number], int] = {}
        appraised_stories = {
            self._index.get_story(start) for start, found in self._sums.items() if found.role == "value"
        }
        for start, found in sorted(self._sums.items()):
            episode = self._index.find_episode(start) if found.episode is None else found.episode
            if episode is None or not found.value:
                continue
            sentence = self._layout.get_sentence(start)
            if found.net_value:
                figure = Figure(found.value, self._index.get_story(start), "group", net_value=found.net_value)
                entries.append(_Entry(figure, episode, sentence.start, None))
                continue
            before = self._layout.text[max(sentence.start, start - 120) : start]
            after = self._layout.text[found.end : sentence.end]
            if is_bait(before, after) or _PORTION.search(before):
                continue
            # Pledging goods that have their own appraisal disposes of the proceeds.
            if self._index.get_story(start) in appraised_stories and is_pledge_proceeds(before):
                continue
            is_summary = self._is_summary(sentence, start)
            last = entries[-1] if entries else None
            if "其中" in before and last and last.figure.scope != "item" and last.episode == episode and not is_summary:
                continue
            # A later sentence that repeats a figure of the crime tells the same property again.
            if first_tellings.setdefault((episode, found.value), sentence.start) != sentence.start and not is_summary:
                continue
            if last and not is_summary and self._is_retold_fraud(last, found, episode):
                continue
            if last and last.figure.episode == self._index.get_story(start) and _CORRECTION.search(before[-30:]):
                entries.pop()
            scope = self._get_scope(sentence, start, found)
            figure = Figure(
                deduct_attempt(found.value, after), self._index.get_story(start), scope, found.role == "property"
            )
            # Each defendant's share in a summary is a summary of its own.
            summary = (
                (sentence.start, len(re.findall("被告人|上诉人|参与", self._layout.text[sentence.start : start])))
                if is_summary
                else None
            )
            is_demand = self._episodes[episode].kind == "robbery" and bool(_DEMAND.search(before))
            entries.append(_Entry(figure, episode, sentence.start, summary, is_demand))
        return entries

    def get_values(self) -> list[Number]:
        return [entry.figure.value for entry in self._entries]

    def is_in_every_offence(self, kind: str, name: str) -> bool:
        """Return whether `name` is a participant in every crime of `kind` that has a figure and named participants."""
        episodes = [self._episodes[entry.episode] for entry in self._entries]
        participants = [episode.names for episode in episodes if episode.kind == kind and episode.names]
        return bool(participants) and all(name in names for names in participants)

    def sum_offences(self, kind: str, name: str | None = None) -> Number | None:
        """Return the sum for `kind`, of the crimes in which `name` took part if it is given."""
        own = [index for index, episode in enumerate(self._episodes) if episode.kind == kind]
        joined = {
            index for index in own if not name or not self._episodes[index].names or name in self._episodes[index].names
        }
        entries = [entry for entry in self._entries if entry.episode in joined]
        if len(joined) < len(own):
            # A summary of everyone's crimes is not the sum of one who took part in only some.
            entries = [entry for entry in entries if not entry.summary and entry.figure.scope != "preceding"] or entries
        completed = [entry for entry in entries if not (self._episodes[entry.episode].is_attempt or entry.is_demand)]
        total = _sum_entries(completed) or _sum_entries(entries)
        # A part that exceeds the whole has counted a total of other defendants' crimes.
        is_excessive = total and len(joined) < len(own) and total > (self.sum_offences(kind) or total)
        return None if is_excessive else total


def _sum_entries(entries: Sequence[_Entry]) -> Number | None:
    groups: dict[tuple[int, int] | None, list[Figure]] = {}
    for entry in entries:
        groups.setdefault(entry.summary, []).append(entry.figure)
    details = sum_figures(groups.pop(None, []))
    return reconcile_summaries([total for figures in groups.values() if (total := sum_figures(figures))], details)
