"""Records from marked-up text, so that the rules are tested without a model.

`{claim}` opens a section and `[Larceny:盗走]` is a trigger, or with `Party` or `Item` the root of a mention.
`[victim:岑某]` is an argument of the root in the same part, and `[>value:900元]` a child of the last argument, or
of the next one if it is written `[<value:900元]`. `|` ends a part.
"""

import re

from msgspec.structs import replace

from extractor.records import build_record
from ontology.record import Document
from ontology.schema import load_ontology
from ontology.trees import EventTrees, Node, Section

ONTOLOGY = load_ontology()


def _build_root(marked):
    arguments, waiting, root = [], [], None
    for prefix, node in marked:
        if not node.role:
            root = node
        elif prefix == ">":
            arguments[-1] = replace(arguments[-1], arguments=(*arguments[-1].arguments, node))
        elif prefix == "<":
            waiting.append(node)
        else:
            arguments.append(replace(node, arguments=tuple(waiting)))
            waiting = []
    return [replace(root, arguments=tuple(arguments))] if root else []


def parse_record(markup, cause="criminal", metadata=None):
    text, starts, roots, marked = "", [], [], []
    for token in re.split(r"(\{\w+\}|\[[<>]?[A-Za-z]+:.*?\]|\|)", f"{markup}|"):
        if section := re.fullmatch(r"\{(\w+)\}", token):
            starts.append((section[1], len(text)))
        elif span := re.fullmatch(r"\[([<>]?)([A-Za-z]+):(.*)\]", token):
            role = span[2] if span[2] in ONTOLOGY.roles else None
            node_type = ONTOLOGY.roles[role].argument_type if role else span[2]
            end = len(text) + len(span[3])
            marked.append((span[1], Node(role=role, type=node_type, start=len(text), end=end, arguments=())))
            text += span[3]
        elif token == "|":
            roots, marked = roots + _build_root(marked), []
        else:
            text += token
    starts = starts or [("findings", 0)]
    ends = [start for _, start in starts[1:]] + [len(text)]
    trees = EventTrees(
        sections=tuple(Section(name, start, end) for (name, start), end in zip(starts, ends, strict=True)),
        events=tuple(root for root in roots if root.type in ONTOLOGY.event_types),
        mentions=tuple(root for root in roots if root.type not in ONTOLOGY.event_types),
    )
    document = Document(id="case", source="case.txt", text=text, metadata=metadata or {})
    return build_record(document, cause, trees, "test", ONTOLOGY)


def parse_judgment(
    orders=None, *, names=("裴某",), charge="盗窃罪", parties="", claim="", defence="", findings="", reasoning=""
):
    """Return the record of a first-instance judgment that holds the given passages."""
    introductions = "".join(f"被告人{name}，男。\n" for name in names)
    orders = orders or "".join(f"被告人{name}犯{charge}，判处有期徒刑一年。" for name in names)
    passages = {"claim": claim, "defence": defence, "findings": findings}
    body = "".join(f"{{{section}}}{text}\n|" for section, text in passages.items() if text)
    return parse_record(
        "{header}松溪岭县人民法院\n刑事判决书\n（2021）某0301刑初9号\n"
        f"{{parties}}公诉机关松溪岭县人民检察院。\n{introductions}{parties}|{body}"
        f"{{reasoning}}本院认为，{reasoning}依照《中华人民共和国刑法》第六十一条之规定，判决如下：\n{{verdict}}{orders}\n"
        "{footer}如不服本判决，可以提出上诉。\n审判员　某某\n二〇二一年六月三日"
    )


def parse_appeal(lower_orders, orders, *, defence="", reasoning="", number="（2021）某03刑终5号"):
    """Return the record of a judgment on 裴某's and 屠某's appeal against `lower_orders`."""
    return parse_record(
        f"{{header}}澄川市中级人民法院\n刑事判决书\n{number}\n"
        "{parties}上诉人（原审被告人）裴某，男。\n原审被告人屠某，男。\n"
        "{procedure}松溪岭县人民法院审理被告人裴某、屠某一案，作出（2021）某0301刑初9号刑事判决。\n"
        f"{{claim}}原审法院判决：{lower_orders}\n|{{defence}}{defence}\n"
        f"{{reasoning}}本院认为，{reasoning}依照《中华人民共和国刑事诉讼法》第二百三十六条之规定，判决如下：\n"
        f"{{verdict}}{orders}\n{{footer}}本判决为终审判决。"
    )


def get_party(record, name="裴某"):
    return next(party for party in record.parties if party.name == name)


def get_sentence(record, name="裴某"):
    party = get_party(record, name)
    return party.penalty, party.months, party.probation_months, party.fine
