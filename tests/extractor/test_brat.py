import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from extractor.brat import read_brat, write_brat
from ontology.errors import KnowledgeBaseError
from ontology.record import Record
from ontology.schema import load_ontology
from ontology.trees import EventTrees, Node, Section

TEXT = "双方结婚。\n2010年生子。"
ANNOTATIONS = "T1\tBear 11 12\t生\nT2\tTime 6 11\t2010年\nE1\tBear:T1 time:T2\n"


def read_files(directory, text, annotations):
    (directory / "a.txt").write_bytes(text.encode())
    (directory / "a.ann").write_bytes(annotations.encode())
    return list(read_brat(directory, load_ontology()))


@st.composite
def create_records(draw):
    ontology = load_ontology()
    text = "".join(
        draw(st.lists(st.sampled_from(["盗", "𠮷", "a b", "甲\n乙", "丙\r\n丁", "戊\t己\u2028庚"]), min_size=3))
    )
    indices = [index for index, character in enumerate(text) if not character.isspace()]

    def draw_node(node_type, role=None, depth=0, minimum_size=0):
        start, last = sorted(draw(st.tuples(st.sampled_from(indices), st.sampled_from(indices))))
        roles = ontology.get_roles(node_type) if depth < 3 else ()
        chosen = draw(st.lists(st.sampled_from(roles), min_size=minimum_size, max_size=3)) if roles else []
        arguments = tuple(draw_node(ontology.roles[name].argument_type, name, depth + 1) for name in chosen)
        return Node(role=role, type=node_type, start=start, end=last + 1, arguments=arguments)

    leaves = [name for name, event_type in ontology.event_types.items() if event_type.is_leaf]
    events = tuple(draw_node(name) for name in draw(st.lists(st.sampled_from(leaves), min_size=1, max_size=3)))
    mentions = tuple(draw_node(name, minimum_size=1) for name in draw(st.sets(st.sampled_from(ontology.root_types))))
    boundary = draw(st.sampled_from(indices[1:]))
    sections = (Section("claim", 0, boundary), Section("findings", boundary, len(text)))
    return Record(id="a", source="", text=text, model_version="", sections=sections, events=events, mentions=mentions)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(create_records())
def test_round_trip(tmp_path, record):
    ((document, trees),) = read_files(tmp_path, record.text, write_brat(record))
    assert (document.id, document.text) == ("a", record.text)
    assert trees == EventTrees(sections=record.sections, events=record.events, mentions=record.mentions)


def test_events_share_a_trigger_and_number_repeated_roles():
    names = [Node(role="name", type="Party", start=index, end=index + 1, arguments=()) for index in (1, 2)]
    events = tuple(Node(type="Bear", start=0, end=1, arguments=tuple(names[:count])) for count in (1, 2))
    annotations = write_brat(Record(id="a", source="", text="生甲乙", model_version="", events=events))
    assert annotations.splitlines()[-2:] == ["E1\tBear:T1 name:T2", "E2\tBear:T1 name:T2 name2:T3"]


def test_bom_crlf_notes_and_unlinked_spans_change_nothing(tmp_path):
    expected = read_files(tmp_path, TEXT, ANNOTATIONS)
    annotations = f"{ANNOTATIONS}#1\tAnnotatorNotes T1\tcheck\nT3\tParty 0 2\t双方\n"
    (tmp_path / "unlabelled.ann").touch()
    assert read_files(tmp_path, *("\ufeff" + part.replace("\n", "\r\n") for part in (TEXT, annotations))) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("6 11", "5 10", r"a\.ann:2: the text at these offsets"),
        ("6 11", "60 110", r"a\.ann:2: the text at these offsets"),
        ("Time", "Date", r"a\.ann:2: Date is not in the ontology"),
        ("time:", "court:", r"a\.ann:3: Bear has no role court"),
        ("time:", "name:", r"a\.ann:3: name needs a span of type Party"),
        ("time:T2", "time:T9", r"a\.ann:3: T9 is not a span"),
        ("Bear", "MaritalEvent", r"a\.ann:3: MaritalEvent is not an event type without subtypes"),
        ("T2\t", "T1\t", r"a\.ann:2: T1 is defined twice"),
        ("E1\t", "A1\tNegation E1\nE1\t", r"a\.ann:3: not a span"),
        ("\nE1\tBear:T1 time:T2", "", r"a\.ann:1: this trigger has no event"),
    ],
)
def test_error_names_the_line(tmp_path, old, new, message):
    with pytest.raises(KnowledgeBaseError, match=message):
        read_files(tmp_path, TEXT, ANNOTATIONS.replace(old, new))


def test_missing_files(tmp_path):
    with pytest.raises(KnowledgeBaseError, match="no brat annotations"):
        list(read_brat(tmp_path, load_ontology()))
    (tmp_path / "a.ann").write_text(ANNOTATIONS, encoding="utf-8")
    with pytest.raises(KnowledgeBaseError, match=r"a\.txt is missing"):
        list(read_brat(tmp_path, load_ontology()))
