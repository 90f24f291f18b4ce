"""What two records have in common and where they differ, in a lawyer's words."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache

from msgspec import Struct

from extractor.features.elements import load_elements
from extractor.features.facts import extract_facts, select_fact_events, select_fact_sections
from extractor.features.quantities import SCALES, measure_quantities
from extractor.sentences import split_sentences
from kb.retrieval.wording import Statement, format_number, format_provisions, join_labels
from ontology.record import Record
from ontology.schema import Ontology, Term

# A predicted charge is named only if its weight is this share of the best one's.
LIKELY_CHARGE_SHARE = 0.6
PHRASE_COUNT = 5
# A phrase that over a quarter of all judgments have, such as 经鉴定, explains nothing.
MINIMUM_PHRASE_IDF = 1.4
PASSAGE_COUNT = 2

_REQUEST_LABELS = {"divorce": "是否离婚", "custody": "子女抚养", "support": "抚养费", "property": "财产分割"}


class Passage(Struct, frozen=True):
    """`text` is the masked text of a judgment from `start` to `end`."""

    section: str
    start: int
    end: int
    text: str


class Comparison(Struct, frozen=True):
    """`passages` are the sentences of the second record's facts that are closest to the first record."""

    reasons: list[Statement]
    differences: list[Statement]
    passages: list[Passage]


# Each kind of feature, to its values and their weights.
_Features = defaultdict[str, dict[str, float]]


def compare_records(query: Record, other: Record, ontology: Ontology) -> Comparison:
    """Compare two masked records by their features. `query` may be bare facts, and `other` is "this case"."""
    own, others = _group_features(query), _group_features(other)
    shared_terms = {
        term: weight * others["term"][term] for term, weight in own["term"].items() if term in others["term"]
    }
    reasons, differences = _compare_charges(query, other, own, others)
    labels, elements = _load_labels(ontology), load_elements()
    for kind, template in (
        ("event", Statement("均有{}事件", "both tell of {}")),
        ("element", Statement("共同点：{}", "in both: {}")),
        ("circumstance", Statement("均有情节：{}", "both have the circumstances: {}")),
        ("issue", Statement("争议焦点均有：{}", "both dispute: {}")),
        ("rejected", Statement("均未获认定：{}", "both courts rejected: {}")),
    ):
        if names := _select_named(kind, (name for name in own[kind] if name in others[kind]), ontology):
            reasons.append(template.fill(join_labels(labels.get((kind, name), name) for name in names)))
    facts, other_facts = extract_facts(query), extract_facts(other)
    for template, features, absent_from, absent_facts in (
        (Statement("仅该案有：{}", "only in this case: {}"), others, own, facts),
        (Statement("仅待决案件有：{}", "only in the query: {}"), own, others, other_facts),
    ):
        unshared = [
            labels.get((kind, name), name)
            for kind in ("event", "circumstance", "element")
            for name in _select_named(kind, features[kind], ontology)
            if name not in absent_from[kind]
            and (kind != "event" or query.cause != "criminal")
            # The trees can miss an element, so its absence is stated only if the text has no word for it.
            and not (kind == "element" and name in elements and re.search(elements[name].pattern, absent_facts))
        ]
        if unshared:
            differences.append(template.fill(join_labels(unshared)))
    if names := [name for name in others["rejected"] if name not in own["rejected"]]:
        rejected = join_labels(labels.get(("rejected", name), name) for name in names)
        differences.append(Statement("该案未予认定：{}", "this court rejected: {}").fill(rejected))
    quantities = measure_quantities(query, facts), measure_quantities(other, other_facts)
    for is_close, statement in _compare_quantities(*quantities):
        (reasons if is_close else differences).append(statement)
    if provisions := [name for name in own["provision"] if name in others["provision"]]:
        reasons.append(Statement("均适用{}", "both apply {}").fill(format_provisions(provisions)))
    if phrases := _find_shared_phrases(facts, other_facts, shared_terms):
        reasons.append(Statement("事实中均提到：{}", "both accounts mention: {}").fill(join_labels(phrases)))
    if not reasons and own["cause"].keys() & others["cause"].keys():
        reasons.append(Statement("案由相同", "the cause of action is the same"))
    if not reasons and own["conduct"].keys() & others["conduct"].keys():
        reasons.append(Statement("行为类型略有相近", "the kinds of conduct are loosely related"))
    return Comparison(reasons, differences, _select_passages(other, shared_terms, own["event"]))


def describe_issues(record: Record, ontology: Ontology) -> list[Statement]:
    """Return the disputed topics of a civil case, and the circumstances that were argued and rejected."""
    features, labels = _group_features(record), _load_labels(ontology)
    return [
        template.fill(join_labels([labels.get((kind, name), name)]))
        for kind, template in (
            ("issue", Statement("{}", "{}")),
            ("rejected", Statement("是否认定{}", "whether to find {}")),
        )
        for name in features[kind]
    ]


def _group_features(record: Record) -> _Features:
    groups: _Features = defaultdict(dict)
    for feature in record.features:
        kind, _, name = feature.key.partition(":")
        groups[kind][name] = feature.weight
    return groups


@cache
def _load_labels(ontology: Ontology) -> dict[tuple[str, str], Statement | str]:
    vocabularies: dict[str, Mapping[str, Term]] = {
        "event": ontology.event_types,
        "issue": ontology.event_types,
        "circumstance": ontology.circumstances,
        "rejected": ontology.circumstances,
    }
    return {
        **{("issue", name): Statement(zh, name) for name, zh in _REQUEST_LABELS.items()},
        **{("element", name): Statement(e.label_zh, e.label_en) for name, e in load_elements().items()},
        **{
            (kind, name): Statement(term.label_zh, term.label_en)
            for kind, terms in vocabularies.items()
            for name, term in terms.items()
        },
    }


def _select_named(kind: str, names: Iterable[str], ontology: Ontology) -> list[str]:
    """Return `names` without abstract event types, which add nothing to an explanation."""
    event_types = ontology.event_types
    return [name for name in names if kind != "event" or name not in event_types or event_types[name].is_leaf]


def select_likely_charges(weights: Mapping[str, float]) -> list[str]:
    """Return the predicted charges that are worth naming, best first."""
    threshold = LIKELY_CHARGE_SHARE * max(weights.values(), default=0)
    return [name for name in sorted(weights, key=lambda name: -weights[name]) if weights[name] >= threshold]


def list_charges(record: Record) -> list[str]:
    """Return the statutory charges of `record`: those of its verdict, or the likely ones if it has none."""
    return select_likely_charges(_group_features(record)["charge"])


def _compare_charges(
    query: Record, other: Record, own: _Features, others: _Features
) -> tuple[list[Statement], list[Statement]]:
    own_charges, other_charges = select_likely_charges(own["charge"]), select_likely_charges(others["charge"])
    reasons, differences = [], []
    if shared := [charge for charge in own_charges if charge in other_charges]:
        if query.charges and other.charges:
            template = Statement("罪名均为{}", "both convict of {}")
        elif other.charges:
            template = Statement(
                "所述事实可能构成{}，该案以此定罪", "the facts suggest {}, which this case convicts of"
            )
        else:
            template = Statement("两案事实均可能构成{}", "the facts of both suggest {}")
        reasons.append(template.fill(join_labels(shared)))
    elif shared := [c for c in select_likely_charges(own["conduct"]) if c in select_likely_charges(others["conduct"])]:
        reasons.append(Statement("两案行为均接近{}", "the conduct in both resembles {}").fill(join_labels(shared)))
    if other.charges and (further := [charge for charge in other_charges if charge not in own_charges]):
        differences.append(Statement("该案认定{}", "this case convicts of {}").fill(join_labels(further)))
    if query.charges and (missing := [charge for charge in own_charges if charge not in other_charges]):
        differences.append(Statement("该案未认定{}", "this case has no conviction of {}").fill(join_labels(missing)))
    return reasons, differences


def _compare_quantities(own: Mapping[str, float], others: Mapping[str, float]) -> list[tuple[bool, Statement]]:
    """Return a statement for each quantity that both records have, and whether the values are within one band."""
    names = [name for name in own if name in others]
    statements = []
    # The largest sum stands in only where nothing more exact is known.
    for name in [name for name in names if name != "largestSum"] or names:
        scale, values = SCALES[name], (own[name], others[name])
        first, second = map(format_number, values)
        statement = Statement(
            f"{scale.label_zh}：待决案件{first}{scale.unit_zh}，该案{second}{scale.unit_zh}",
            f"{scale.label_en}: {first} {scale.unit_en} in the query, {second} in this case",
        )
        statements.append((max(values) / min(values) <= scale.band_ratio, statement))
    return statements


def _find_offsets(text: str, term: str) -> Iterator[int]:
    offset = -1
    while (offset := text.find(term, offset + 1)) >= 0:
        yield offset


def _find_shared_phrases(facts: str, other_facts: str, shared_terms: Mapping[str, float]) -> list[str]:
    """Join overlapping shared bigrams into the longest phrases that occur in both texts."""
    # Imported late: `kb search` and `kb stats` use this module and need no numpy.
    from extractor.features.bm25 import get_highest_idf

    weights: dict[str, float] = {}
    end = 0
    for start in sorted(offset for term in shared_terms for offset in _find_offsets(facts, term)):
        if start < end:
            continue
        end = start + 2
        while end < len(facts) and facts[end - 1 : end + 1] in shared_terms and facts[start : end + 1] in other_facts:
            end += 1
        # A date's last character or a particle is the edge of another word.
        phrase = facts[start:end].lstrip("年月日时许的了将").rstrip("的了")
        weights[phrase] = sum(shared_terms[facts[index : index + 2]] for index in range(start, end - 1))
    phrases: list[str] = []
    for phrase in sorted(weights, key=lambda phrase: -weights[phrase]):
        if get_highest_idf(phrase) >= MINIMUM_PHRASE_IDF and not any(phrase in longer for longer in phrases):
            phrases.append(phrase)
            if len(phrases) == PHRASE_COUNT:
                break
    return phrases


def _select_passages(record: Record, shared_terms: Mapping[str, float], event_types: Container[str]) -> list[Passage]:
    """Prefer the sentences that tell an event of one of `event_types`, then those with the most shared terms."""
    trigger_offsets = [event.start for event in select_fact_events(record) if event.type in event_types]
    scored = [
        (
            any(passage.start <= offset < passage.end for offset in trigger_offsets),
            sum(weight for term, weight in shared_terms.items() if term in passage.text),
            passage,
        )
        for section in select_fact_sections(record)
        for passage in split_passages(record, section.name, section.start, section.end)
    ]
    best = sorted(scored, key=lambda item: item[:2], reverse=True)[:PASSAGE_COUNT]
    return sorted((passage for *scores, passage in best if any(scores)), key=lambda passage: passage.start)


def split_passages(record: Record, section: str, start: int, end: int) -> list[Passage]:
    """Return the sentences of `record.text[start:end]`, without trailing whitespace."""
    text = record.text[start:end]
    sentences = ((start + left, text[left:right].rstrip()) for left, right in split_sentences(text))
    return [Passage(section, offset, offset + len(sentence), sentence) for offset, sentence in sentences]
