"""New training examples from labelled ones: swapped spans, new names, excerpts and recombined sentences."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from random import Random

import cn2an

from extractor.sentences import split_sentences
from extractor.training.examples import Edge, Example, Mention
from ontology.schema import Ontology
from ontology.trees import Section

Replacement = tuple[int, int, str]
MAX_EXAMPLE_LENGTH = 6000
# A kind of span is swapped when at least this share of its texts are distinct: dates are, kinds of penalty are not.
OPEN_CLASS_RATIO = 0.2
MINIMUM_POOL_SIZE = 25
# A name changes throughout a document, and the charge decides an event's type.
_FIXED_TYPES = ("Party", "CriminalCharge")
_NAME = re.compile(r"(?![我其他她双男女家父母])[^\W被原告]{2,4}(?<![行司店社市厂方人])")
_CLAUSE = re.compile(r"[^，；。]+[，；。]?")


class Augmenter:
    def __init__(self, examples: Sequence[Example], ontology: Ontology) -> None:
        self.ontology = ontology
        texts = defaultdict(list)
        for example in examples:
            for mention, kind in _classify_mentions(example):
                texts[kind].append(example.text[mention.start : mention.end])
        self.pools = {
            kind: sorted(set(pool))
            for kind, pool in texts.items()
            if len(set(pool)) >= max(OPEN_CLASS_RATIO * len(pool), MINIMUM_POOL_SIZE)
        }
        self.names = sorted({name for example in examples for name in _list_names(example)})

    def augment_example(self, example: Example, random: Random) -> Example:
        if random.random() < 0.7:
            example = self.swap_spans(example, random)
        if random.random() < 0.15:
            example = self.cut_excerpt(example, random)
        return example

    def swap_spans(self, example: Example, random: Random) -> Example:
        """Rename people throughout, and replace some spans with others of their kind."""
        replacements = [
            (mention.start, mention.end, self._respell_numbers(random.choice(self.pools[kind]), kind[1], random))
            for mention, kind in _classify_mentions(example)
            if kind in self.pools and mention.type not in _FIXED_TYPES and random.random() < 0.3
        ]
        names = {name: self._draw_name(random) for name in _list_names(example)}
        if names:
            pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
            replacements += [(*match.span(), names[match[0]]) for match in re.finditer(pattern, example.text)]
        return replace_spans(example, replacements)

    def _draw_name(self, random: Random) -> str:
        name = random.choice(self.names)
        # A surname outside the vocabulary.
        return "\U00020000" + name[1:] if random.random() < 0.03 else name

    def _respell_numbers(self, text: str, role: str, random: Random) -> str:
        """Now and then write a date or a sum in Chinese numerals."""
        if role not in self.ontology.roles or random.random() > 0.08:
            return text
        if self.ontology.roles[role].value_kind == "time":
            zero = random.choice("〇○O零")
            text = re.sub(r"\d{4}(?=年)", lambda year: cn2an.an2cn(int(year[0]), "direct").replace("零", zero), text)
        style = "up" if self.ontology.roles[role].value_kind == "money" and random.random() < 0.4 else "low"
        return re.sub(r"(?<![\d.,，．])\d{1,7}(?=[月日时元])", lambda number: cn2an.an2cn(int(number[0]), style), text)

    def cut_excerpt(self, example: Example, random: Random) -> Example:
        """Keep a few consecutive sentences, as users' queries do."""
        mentions = example.list_mentions()
        if not mentions:
            return example
        starts = [start for start, _ in split_sentences(example.text)]
        first = bisect_right(starts, random.choice(example.triggers or mentions).start) - 1
        last = first + random.choice((1, 1, 2, 3, 5, 8))
        return slice_example(example, starts[first], starts[last] if last < len(starts) else len(example.text))

    def recombine_text(self, examples: Sequence[Example], random: Random) -> str:
        """Return one example's text with sentences and clauses from another's same section, for a teacher to label."""
        host, donor = (self.swap_spans(random.choice(examples), random) for _ in range(2))
        parts = []
        for section in host.sections or (Section("", 0, len(host.text)),):
            donated = [donor.text[s.start : s.end] for s in donor.sections if s.name == section.name] or [donor.text]
            donor_clauses = _CLAUSE.findall("".join(donated))
            for index, clause in enumerate(_CLAUSE.findall(host.text[section.start : section.end])):
                draw = random.random() if index else 1
                if draw > 0.1:
                    parts.append(clause)
                if 0.05 < draw < 0.25 and donor_clauses:
                    start = random.randrange(len(donor_clauses))
                    parts += donor_clauses[start : start + random.randint(1, 3)]
        return "".join(parts)


def limit_length(example: Example, random: Random) -> Example:
    """Cut an example longer than `MAX_EXAMPLE_LENGTH` to its start, its end or a part between."""
    excess = len(example.text) - MAX_EXAMPLE_LENGTH
    if excess <= 0:
        return example
    offset = random.choice((0, excess, random.randrange(excess)))
    starts = [start for start, _ in split_sentences(example.text)]
    start = starts[bisect_right(starts, offset) - 1]
    return slice_example(example, start, min(offset + MAX_EXAMPLE_LENGTH, start + 2 * MAX_EXAMPLE_LENGTH))


def replace_spans(example: Example, replacements: Sequence[Replacement]) -> Example:
    """Apply the replacements that contain no label's boundary and overlap no earlier replacement."""
    spans = [*example.list_mentions(), *((section.start, section.end) for section in example.sections)]
    boundaries = sorted({offset for span in spans for offset in (span[0], span[1])})
    applied: list[Replacement] = [(0, 0, "")]
    for start, end, text in sorted(replacements):
        if start >= applied[-1][1] and bisect_right(boundaries, start) == bisect_left(boundaries, end):
            applied.append((start, end, text))
    ends = [end for _, end, _ in applied]
    shifts = list(accumulate(len(text) - (end - start) for start, end, text in applied))
    parts = [example.text[previous[1] : start] + text for previous, (start, _, text) in pairwise(applied)]
    text = "".join(parts) + example.text[ends[-1] :]
    return _move_labels(example, text, lambda offset: offset + shifts[bisect_right(ends, offset) - 1])


def slice_example(example: Example, start: int, end: int) -> Example:
    """Keep `text[start:end]`, and the edges in it that still hang on a trigger or a Party."""
    triggers = tuple(trigger for trigger in example.triggers if start <= trigger.start and trigger.end <= end)
    edges = [edge for edge in example.edges if all(start <= span.start and span.end <= end for span in edge[:2])]
    parents = {*triggers, *(edge.child for edge in edges)}
    edges = [edge for edge in edges if edge.parent in parents or edge.parent.type in ("Party", "Item")]
    sections = tuple(section for section in example.sections if section.start < end and start < section.end)
    kept = Example(example.text, example.cause, sections, triggers, tuple(edges))
    return _move_labels(kept, example.text[start:end], lambda offset: min(max(offset, start), end) - start)


def _move_labels(example: Example, text: str, move_offset: Callable[[int], int]) -> Example:
    moved = {old: Mention(move_offset(old.start), move_offset(old.end), old.type) for old in example.list_mentions()}
    return Example(
        text,
        example.cause,
        tuple(Section(old.name, move_offset(old.start), move_offset(old.end)) for old in example.sections),
        tuple(moved[trigger] for trigger in example.triggers),
        tuple(Edge(moved[parent], moved[child], role) for parent, child, role in example.edges),
    )


def _classify_mentions(example: Example) -> list[tuple[Mention, tuple[str, str, bool]]]:
    """Give each mention its kind: the parent's type, the role, and whether it has a digit."""
    roles = {trigger: (trigger.type, "") for trigger in example.triggers}
    roles |= {child: (parent.type, role) for parent, child, role in example.edges}
    return [
        (mention, (*role, any(map(str.isdigit, example.text[mention.start : mention.end]))))
        for mention, role in roles.items()
    ]


def _list_names(example: Example) -> list[str]:
    texts = Counter(example.text[span.start : span.end] for span in example.list_mentions() if span.type == "Party")
    return [text for text in texts if _NAME.fullmatch(text)]
