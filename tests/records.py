"""Fictional records for tests, made without a model."""

import gzip
import random
from itertools import islice

import msgspec

from loaders.graph import schema
from ontology.party import Conviction, Party
from ontology.record import Failure, Feature, Provision, Record
from ontology.schema import load_ontology
from ontology.trees import Node, Section


def make_node(text, span, node_type, role=None, *arguments, **fields):
    start = text.index(span)
    return Node(role=role, type=node_type, start=start, end=start + len(span), text=span, arguments=arguments, **fields)


def format_case_number(number):
    return f"（2020）某0101刑初{number}号"


def make_header_record(number, text, **fields):
    """Return criminal judgment `number` of first instance, with its header fields, article 264 and `fields`."""
    return Record(
        id=f"case-{number}",
        source=f"case-{number}.txt",
        text=text,
        model_version="test",
        case_number=format_case_number(number),
        court="某县人民法院",
        court_level="basic",
        date="2020-06-01",
        cause="criminal",
        instance="first",
        provisions=(Provision(law="中华人民共和国刑法", article="264"),),
        **fields,
    )


def make_record(number=1, *, value=None, suffix="", **fields):
    """Return theft judgment `number`, with id "case-<number>". `fields` replace the record's fields."""
    value = value or 1000 + number
    findings = f"2020年3月2日，被告人张某盗走李某的手机，价值{value}元。张某取得谅解。{suffix}"
    text = f"某县人民法院\n刑事判决书\n{format_case_number(number)}\n{findings}"
    value_node = make_node(text, f"{value}元", "ItemAttribute", "value", value=value)
    larceny_arguments = (
        make_node(text, "2020年3月2日", "Time", "time", value="2020-03-02"),
        make_node(text, "张某", "Party", "defendant", party="p1"),
        make_node(text, "手机", "Item", "property", value_node),
    )
    forgiveness = make_node(text, "谅解", "Behavior", "afterCrime")
    sentence = {"penalty": "有期徒刑", "months": 6 + number % 6, "fine": 2000, "amount": value}
    generator = random.Random(number)
    term_keys = sorted({f"term:词{generator.randrange(30)}" for _ in range(5)})
    record = make_header_record(
        number,
        text,
        charges=("盗窃罪",),
        amount=value,
        sections=(Section("findings", text.index(findings), len(text)),),
        parties=(
            Party(
                id="p1",
                name="张某",
                role="defendant",
                charges=("盗窃罪",),
                found=("forgiveness",),
                rejected=("surrender",),
                convictions=(Conviction(charge="盗窃罪", **sentence),),
                **sentence,
            ),
        ),
        events=(make_node(text, "盗走", "Larceny", None, *larceny_arguments, status="found", confidence=0.99),),
        mentions=(make_node(text, "张某", "Party", None, forgiveness, party="p1"),),
        features=tuple(Feature(key, 1.0) for key in ("charge:盗窃罪", f"term:案{number}", *term_keys)),
    )
    return msgspec.structs.replace(record, **fields)


def write_shard(path, records):
    """Write `records` to `path`, whose name ends in .records.jsonl.gz."""
    with gzip.open(path, "wb", compresslevel=1) as stream:
        for record in records:
            stream.write(msgspec.json.encode(record) + b"\n")
    return path


def dump_graph(knowledge_base):
    """Return every node and edge of `knowledge_base`, in a form that is equal for equal graphs on either engine."""
    condition = "WHERE a.knowledgeBaseId = $knowledgeBaseId"
    queries = {t.label: f"MATCH (a:{t.label}) {condition} RETURN a" for t in schema.NODE_TABLES}
    for t in schema.EDGE_TABLES:
        queries[f"{t.source.label} {t.type} {t.target.label}"] = (
            f"MATCH (a:{t.source.label})-[r:{t.type}]->(b:{t.target.label}) {condition} "
            f"RETURN a.{t.source.key} AS a, r, b.{t.target.key} AS b"
        )
    return {name: sorted(map(repr, knowledge_base.query(cypher))) for name, cypher in queries.items()}


class StubExtractor:
    """Stands in for the model. It reads ahead as a batching extractor does, and fails on a text with 故障."""

    def __init__(self):
        self.model_version = "test"
        self.ontology = load_ontology()
        self.load_count = 0
        self.texts = []

    def load(self, *arguments):
        self.load_count += 1
        return self

    def extract(self, documents):
        remaining_documents = iter(documents)
        while batch := list(islice(remaining_documents, 3)):
            for document in batch:
                self.texts.append(document.text)
                if "故障" in document.text:
                    yield Failure(document.source, "extraction failed.")
                else:
                    yield Record(**msgspec.structs.asdict(document), model_version=self.model_version)
