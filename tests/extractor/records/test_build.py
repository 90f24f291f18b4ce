import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor.records import build_record, detect_cause
from ontology.record import Document, Record
from ontology.trees import EventTrees, Node, Section, iter_nodes
from tests.extractor.records.notation import ONTOLOGY, parse_record

VOCABULARY = (
    "被告人裴某|上诉人屠某|被害人岑某|原告|二被告人|其|犯盗窃罪|犯贩卖毒品罪|犯危险驾驶罪|，判处|有期徒刑一年|缓刑|"
    "罚金|无罪|决定执行|与前罪|撤销|维持|核准|减去|判决如下：|本院认为|建议|辩护人提出|自首|不予采纳|共计价值|900元|"
    "0元|冰毒1克|酒精99mg/100ml|2021年1月31日|次月|同年|一、|（2021）某刑终1号|某人民法院|刑事判决书|《刑法》|"
    "第五十二条|综上|审判员|&amp;|（|）|“|，|。|；|\n| |\u3000|\U000f0000|𠮷"
)
PHRASES = VOCABULARY.split("|")


@st.composite
def draw_documents(draw):
    text = "".join(draw(st.lists(st.sampled_from(PHRASES) | st.text(max_size=2), min_size=1, max_size=40))) or "。"

    def draw_node(role, node_type, depth):
        start = draw(st.integers(0, len(text) - 1))
        roles = ONTOLOGY.get_roles(node_type) if depth < 2 else ()
        children = draw(st.lists(st.sampled_from(roles), max_size=3)) if roles else []
        arguments = tuple(draw_node(child, ONTOLOGY.roles[child].argument_type, depth + 1) for child in children)
        end = min(start + draw(st.integers(1, 10)), len(text))
        return Node(role=role, type=node_type, start=start, end=end, confidence=0.5, arguments=arguments)

    bounds = sorted({0, *draw(st.lists(st.integers(0, len(text) - 1), max_size=5))})
    names = st.sampled_from(list(ONTOLOGY.sections))
    leaves = [name for name, event_type in ONTOLOGY.event_types.items() if event_type.is_leaf]
    trees = EventTrees(
        sections=tuple(Section(draw(names), *pair) for pair in zip(bounds, [*bounds[1:], len(text)], strict=True)),
        events=tuple(draw_node(None, name, 0) for name in draw(st.lists(st.sampled_from(leaves), max_size=3))),
        mentions=tuple(
            draw_node(None, name, 1) for name in draw(st.lists(st.sampled_from(ONTOLOGY.root_types), max_size=2))
        ),
    )
    return Document(id="case", source="case.txt", text=text), trees


def list_spans(trees):
    nodes = iter_nodes((*trees.events, *trees.mentions))
    return [(node.role, node.type, node.start, node.end, node.confidence) for node in nodes]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(draw_documents(), st.sampled_from(["criminal", "criminal", "divorce", None]))
def test_any_document_gives_a_consistent_record(case, cause):
    document, trees = case
    record = build_record(document, cause, trees, "test", ONTOLOGY)
    party_ids = [party.id for party in record.parties]
    assert detect_cause(document, ONTOLOGY) in (*ONTOLOGY.causes, None)
    assert (record.text, record.sections, list_spans(record)) == (document.text, trees.sections, list_spans(trees))
    assert len(set(party_ids)) == len(party_ids)
    for node in iter_nodes((*record.events, *record.mentions)):
        assert node.text == document.text[node.start : node.end]
        assert node.party is None or node.party in party_ids
    assert all(event.status in ("alleged", "found", "record", "ordered") for event in record.events)
    assert not any(set(party.found) & set(party.rejected) for party in record.parties)
    assert msgspec.json.decode(msgspec.json.encode(record), type=Record) == record


def test_values_follow_the_role_and_the_words_around_the_span():
    record = parse_record(
        "[time:2021年1月4日]左右，[defendant:李四][Larceny:窃得][property:人民币500元]和[property:三星手机]，价值约[>value:900元]。"
    )
    nodes = list(iter_nodes(record.events[0].arguments))
    assert [(node.value, node.approximate) for node in nodes] == [
        ("2021-01-04", True),
        (msgspec.UNSET, False),
        (500, False),
        (msgspec.UNSET, False),
        (900, True),
    ]


def test_sum_includes_the_jiao_and_fen_after_its_span():
    record = parse_record(
        "裴某[Larceny:盗走][property:手机]，价值[>value:三十元]四角五分，及[property:现金8元]零五分。"
    )
    phone, cash = record.events[0].arguments
    assert [(node.text, node.value) for node in (*phone.arguments, cash)] == [
        ("三十元四角五分", 30.45),
        ("现金8元零五分", 8.05),
    ]


def test_very_long_sentence_is_read_to_its_end():
    record = parse_record("被告人裴某沿街行走，" * 5000 + "[Larceny:窃得][property:现金900元]")
    assert record.amount == 900


def test_empty_document_has_an_empty_record():
    record = build_record(Document(id="case", source="case.txt", text=""), "criminal", EventTrees(), "test", ONTOLOGY)
    assert (record.parties, record.amount, record.instance, record.case_number) == ((), None, None, None)
