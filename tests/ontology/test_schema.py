import pytest

from ontology.errors import KnowledgeBaseError
from ontology.schema import load_ontology
from tests.ontology.samples import LENDING_MODULE


def load_module(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "lending.ttl"
    path.write_text(text, encoding=encoding)
    return load_ontology(path)


@pytest.mark.parametrize(("cause", "expected_count"), [("criminal", 11), ("divorce", 13)])
def test_leaf_event_type_counts(cause, expected_count):
    event_types = load_ontology().event_types.values()
    assert sum(event_type.is_leaf and event_type.cause == cause for event_type in event_types) == expected_count


@pytest.mark.parametrize(
    ("parent_type", "expected_roles"),
    [
        ("Larceny", "defendant victim time location tool influence property means stage totalValue"),
        ("Bail", "defendant time location charge enforcementOrgan accusingOrgan guarantor"),
        ("Debt", "negation value isCommon isPersonal debtor creditor"),
        ("Behavior", "term amount relatedItem"),
        ("Item", "value"),
        ("Time", ""),
    ],
)
def test_roles_are_inherited(parent_type, expected_roles):
    assert load_ontology().get_roles(parent_type) == tuple(expected_roles.split())


def test_typed_view():
    ontology = load_ontology()
    assert ontology is load_ontology()
    assert ontology.get_ancestors("Fraud") == ("PropertyInfringement", "Crime")
    assert ontology.get_own_roles("Debt") == ("debtor", "creditor")
    assert ontology.root_types == ("Item", "Party")
    assert "合同诈骗罪" in ontology.event_types["Fraud"].charges
    assert (ontology.roles["term"].argument_type, ontology.roles["term"].value_kind) == ("PenaltyAttribute", "duration")
    assert list(ontology.sections)[:4] == ["header", "parties", "procedure", "claim"]
    assert ontology.causes["criminal"].unlabelled_sections == ("defence", "evidence", "footer")
    assert [cause.has_child_arguments for cause in ontology.causes.values()] == [True, False]


def test_every_role_has_a_parent():
    ontology = load_ontology()
    node_types = [*ontology.event_types.values(), *ontology.argument_types.values()]
    assert {role for node_type in node_types for role in node_type.roles} == set(ontology.roles)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_module_adds_a_cause(tmp_path, encoding):
    ontology = load_module(tmp_path, LENDING_MODULE.replace("\n", "\r\n"), encoding)
    assert ontology.get_roles("Loan") == ("time", "lender", "loanSum")
    assert ontology.event_types["Loan"].cause == "lending"
    assert (ontology.causes["lending"].label_zh, ontology.causes["lending"].label_en) == ("民间借贷", "lending")
    assert "Loan" not in load_ontology().event_types


def test_changed_module_is_reloaded(tmp_path):
    load_module(tmp_path, LENDING_MODULE)
    assert "Borrow" in load_module(tmp_path, LENDING_MODULE.replace(":Loan", ":Borrow")).event_types


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("dhe:Party .", "dhe:Party", "invalid Turtle.*line"),
        ("dhe:time", "dhe:tiem", "Loan has takesRole .*tiem>, which is not a role"),
        ("dhe:takesRole", "dhe:takeRole", "Loan uses dhe:takeRole, which is not defined"),
        ("dhe:takesRole", ":takesRole", "Loan uses .*takesRole.* Write dhe:takesRole"),
        ("dhe:Event", "dhe:Evnet", "Loan has subClassOf .*Evnet>, which is not defined"),
        ("dhe:Event", ":Loan", "Loan is its own superclass"),
        ("dhe:Event", "dhe:Event, dhe:Crime", "Loan has the superclasses Event, Crime"),
        ("dhe:Event", "dhe:Crime", "Loan belongs to 2 causes"),
        ("dhe:cause :lending ;", "", "Loan belongs to 0 causes"),
        ("rdfs:subClassOf dhe:Event ;", "", "Loan is no event type"),
        ("dhe:cause :lending", "dhe:cause dhe:divorce", "lending has no event type"),
        (" ; rdfs:range dhe:Party", "", "lender has 0 argument types"),
        ("dhe:Party", "dhe:EntityArgument", "lender has the range EntityArgument, which has subclasses"),
        ('"money"', '"yuan"', "loanSum has dhe:valueKind yuan"),
        ('"民间借贷纠纷"', '""', "lending has a missing or empty dhe:cue"),
        (":lender", ":creditor", "creditor is already the name of"),
        (":Loan", ":借款", "借款 is not a valid name"),
        (":lender rdfs", ":Theft rdfs:subClassOf dhe:Larceny . :lender rdfs", "Theft is a subclass of Larceny"),
    ],
)
def test_inconsistent_module_is_rejected(tmp_path, old, new, expected_message):
    with pytest.raises(KnowledgeBaseError, match=f"lending.ttl: {expected_message}") as error:
        load_module(tmp_path, LENDING_MODULE.replace(old, new))
    assert "\n" not in str(error.value)


def test_module_may_refer_to_external_classes(tmp_path):
    ontology = load_module(tmp_path, LENDING_MODULE.replace("dhe:Event", "dhe:Event, <https://example.org/Act>"))
    assert ontology.event_types["Loan"].parent is None


def test_unreadable_module_is_rejected(tmp_path):
    with pytest.raises(KnowledgeBaseError, match=r"missing\.ttl: cannot read"):
        load_ontology(tmp_path / "missing.ttl")
    with pytest.raises(KnowledgeBaseError, match="not UTF-8"):
        load_module(tmp_path, LENDING_MODULE, "gbk")
