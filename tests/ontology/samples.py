"""Fictional records and a user's ontology module, for the ontology and export tests."""

from ontology.dispute import Issue, Position
from ontology.party import Conviction, Drug, Party, Recommendation
from ontology.record import Feature, Provision, Record, ReviewedCase
from ontology.schema import load_ontology
from ontology.trees import Node, Section

PHONE_NUMBER = "13800000000"
PREFIXES = """
@prefix : <https://example.org/lending#> .
@prefix dhe: <https://w3id.org/dhe-kb/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
LENDING_MODULE = f"""{PREFIXES}
:lending a dhe:Cause ; rdfs:label "民间借贷"@zh-CN ; dhe:cue "民间借贷纠纷" .
:Loan rdfs:subClassOf dhe:Event ; dhe:cause :lending ; dhe:takesRole dhe:time, :lender, :loanSum .
:lender rdfs:subPropertyOf dhe:hasArgument ; rdfs:range dhe:Party .
:loanSum rdfs:subPropertyOf dhe:hasArgument ; rdfs:range dhe:ItemAttribute ; dhe:valueKind "money" .
"""


def create_node(text, label, words, *arguments, **fields):
    """Return the node for the first `words` in `text`. `label` is a root's type or an argument's role."""
    role = load_ontology().roles.get(label)
    start = text.index(words)
    return Node(
        role=role and role.name,
        type=role.argument_type if role else label,
        start=start,
        end=start + len(words),
        text=words,
        arguments=arguments,
        **fields,
    )


def create_theft_record():
    text = f'2020年3月2日，甲某、乙某盗走"手机"一部，价值3000余元，\n后以号码{PHONE_NUMBER}联系销赃。甲某自首。'
    larceny = create_node(
        text,
        "Larceny",
        "盗走",
        create_node(text, "time", "2020年3月2日", value="2020-03-02"),
        create_node(text, "defendant", "甲某", party="p1"),
        create_node(text, "defendant", "乙某", party="p2"),
        create_node(text, "property", '"手机"', create_node(text, "value", "3000余元", value=3000, approximate=True)),
        create_node(text, "means", f"\n后以号码{PHONE_NUMBER}联系", confidence=1e-05),
        status="found",
        confidence=0.99,
    )
    first_defendant = Party(
        id="p1",
        name="甲某",
        role="defendant",
        charges=("盗窃罪", "贩卖毒品罪"),
        penalty="有期徒刑",
        months=20,
        fine=5000,
        amount=3000,
        found=("surrender",),
        rejected=("merit",),
        recommendation=Recommendation(penalty="有期徒刑", minimum_months=18, maximum_months=24),
        convictions=(
            Conviction(charge="盗窃罪", amount=3000, penalty="有期徒刑", months=8, fine=2000),
            Conviction(charge="贩卖毒品罪", months=14, drugs=(Drug("海洛因", 0.1), Drug("甲基苯丙胺", 0.2))),
        ),
    )
    second_defendant = Party(
        id="p2",
        name="乙某",
        role="defendant",
        charges=("盗窃罪",),
        penalty="拘役",
        months=1.5,
        convictions=(Conviction(charge="盗窃罪", penalty="拘役", months=1.5),),
    )
    return Record(
        id="theft 1/甲#",
        source="cases.csv",
        row=2,
        text=text,
        metadata={"备注": "=1+1", "联系电话": PHONE_NUMBER},
        model_version="test/1",
        case_number="（2020）虚0101刑初1号",
        court="虚构县人民法院",
        date="2020-06-01",
        cause="criminal",
        instance="first",
        charges=("盗窃罪", "贩卖毒品罪"),
        amount=3000,
        provisions=(Provision(law="中华人民共和国刑法", article="67", paragraphs=(1, 3)),),
        sections=(Section("findings", 0, len(text)),),
        events=(larceny,),
        mentions=(create_node(text, "Party", "甲某", create_node(text, "afterCrime", "自首"), party="p1"),),
        parties=(first_defendant, second_defendant, Party(id="p3", name="丙某", role="victim")),
        features=(Feature("charge:盗窃罪", 1.0),),
    )


def create_appeal_record():
    return Record(
        id="appeal",
        source="appeal.txt",
        text="驳回上诉，维持原判。",
        model_version="test/1",
        case_number="（2021）虚01刑终1号",
        date="2021-01-05",
        cause="criminal",
        instance="appeal",
        disposition="upheld",
        reviews=(ReviewedCase(case_number="（2020）虚0101刑初1号", outcome="upheld"),),
    )


def create_divorce_record():
    text = "被告辩称从未殴打原告。"
    position = Position(speaker="defendant", start=4, end=10, text=text[4:10], stance="denies")
    violence = create_node(
        text, "DomesticViolence", "殴打", create_node(text, "negation", "从未"), status="alleged", negated=True
    )
    return Record(
        id="divorce",
        source="divorce.txt",
        text=text,
        metadata={"案由": "离婚纠纷"},
        model_version="test/2",
        cause="divorce",
        divorce_granted=False,
        events=(violence,),
        parties=(Party(id="p1", name="丁某", role="defendant"),),
        issues=(Issue(topic="DomesticViolence", state="disputed", positions=(position,), finding=position),),
    )


def create_records():
    return [create_theft_record(), create_appeal_record(), create_divorce_record()]
