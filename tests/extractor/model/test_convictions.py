import pytest

from extractor.model.convictions import align_event_types
from ontology.schema import load_ontology
from ontology.trees import EventTrees, Node, Section


@pytest.mark.parametrize(
    ("section", "charges", "expected"),
    [
        ("verdict", ["故意伤害罪"], "IntentionalInjury"),
        ("parties", ["故意伤害罪"], "IntentionalKilling"),
        ("verdict", ["故意伤害罪", "故意杀人罪"], "IntentionalKilling"),
        ("verdict", ["寻衅滋事罪"], "IntentionalKilling"),
    ],
)
def test_blow_takes_the_type_of_the_only_violent_conviction(section, charges, expected):
    text = "捅刺盗走判处" + "".join(charges)
    arguments = tuple(
        Node(role="charge", type="CriminalCharge", start=text.index(name), end=text.index(name) + 5, arguments=())
        for name in charges
    )
    events = (
        Node(type="IntentionalKilling", start=0, end=2, arguments=()),
        Node(type="Larceny", start=2, end=4, arguments=()),
        Node(type="Trial", start=4, end=6, arguments=arguments),
    )
    trees = EventTrees(sections=(Section("findings", 0, 4), Section(section, 4, len(text))), events=events)
    aligned = align_event_types(trees, text, load_ontology())
    assert [event.type for event in aligned.events] == [expected, "Larceny", "Trial"]
