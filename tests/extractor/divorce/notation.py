"""Records from marked-up text, so that the rules are tested without a model.

`{claim}` opens a section, and `[Marry:结婚]` is a trigger. `[time:2010年]` is an argument of the event whose trigger
stands in the same `|`-separated part; a sentence also ends a part.
"""

import re

from extractor.divorce import complete_record
from extractor.records import build_record
from ontology.record import Document
from ontology.schema import load_ontology
from ontology.trees import EventTrees, Node, Section


def parse_record(markup, source="case.txt"):
    ontology = load_ontology()
    text, starts, events, nodes = "", [], [], []
    for token in re.split(r"(\{\w+\}|\[\w+:.*?\]|[|。])", f"{markup}|"):
        if token.startswith("{"):
            starts.append((token[1:-1], len(text)))
        elif token.startswith("["):
            label, _, span = token[1:-1].partition(":")
            role = label if label in ontology.roles else None
            node_type = ontology.roles[role].argument_type if role else label
            nodes.append(Node(role=role, type=node_type, start=len(text), end=len(text) + len(span), arguments=()))
            text += span
        elif token in ("|", "。"):
            arguments = tuple(node for node in nodes if node.role)
            events += [Node(type=n.type, start=n.start, end=n.end, arguments=arguments) for n in nodes if not n.role]
            nodes, text = [], text + token.strip("|")
        else:
            text += token
    starts = starts or [("findings", 0)]
    ends = [start for _, start in starts[1:]] + [len(text)]
    sections = tuple(Section(name, start, end) for (name, start), end in zip(starts, ends, strict=True))
    document = Document(id=source, source=source, text=text)
    trees = EventTrees(sections=sections, events=tuple(events))
    return complete_record(build_record(document, "divorce", trees, "test", ontology))


def parse_case(claim, defence="被告未作答辩。", rest=""):
    return parse_record(f"{{claim}}原告诉称，{claim}{{defence}}{defence}{rest}")
