"""Fictional labelled documents."""

from extractor.training.labels import LabelledDocument
from ontology.trees import Node, Section

THEFTS = [("韩某", "手机", 900), ("鲁某某", "电动车", 1800), ("岑某", "金项链", 5200), ("邵某甲", "电脑", 3100)]


def create_theft(name, item, value):
    findings, evidence = f"经审理查明，被告人{name}盗走{item}，价值{value}元。", "上述事实有证人证言证实。"
    text = findings + evidence

    def create_node(role, node_type, quote, *arguments):
        start = text.index(quote)
        return Node(role=role, type=node_type, start=start, end=start + len(quote), arguments=arguments)

    stolen = create_node("property", "Item", item, create_node("value", "ItemAttribute", f"{value}元"))
    return LabelledDocument(
        id=name,
        text=text,
        cause="criminal",
        sections=(Section("findings", 0, len(findings)), Section("evidence", len(findings), len(text))),
        events=(create_node(None, "Larceny", "盗走", create_node("defendant", "Party", name), stolen),),
    )


DOCUMENTS = [create_theft(*theft) for theft in THEFTS]
