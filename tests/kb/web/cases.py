"""A fictional collection with event trees, and an extractor whose output does not depend on a model's weights."""

from types import SimpleNamespace

from msgspec.structs import replace

from extractor.divorce import complete_record
from ontology.record import Failure, Record
from ontology.schema import load_ontology
from ontology.trees import Section
from tests.kb.retrieval.cases import (
    BURGLARY,
    PICKPOCKETING,
    add_features,
    make_appeal,
    make_case,
    make_collection,
    make_party,
)
from tests.records import make_node

MARKUP = '<img src=x onerror="alert(1)"></script><b>粗</b>{{7*7}}'
MARKUP_ID = '../a/<i>?&"#'
FORMULA = "=SUM(1,2)"
IDENTITY_NUMBER = "110101199001011234"
FACTS = "2021年3月2日，被告人周某撬开门锁进入吴某家中，窃得黄金项链一条，价值3300元。"
DIVORCE_SECTIONS = {
    "claim": "原告甲某诉称：请求判令离婚。2018年5月双方因感情不和分居至今。\n",
    "defence": "被告乙某辩称：不同意离婚。\n",
    "findings": "经审理查明：双方于2010年6月1日登记结婚。\n",
    "verdict": "判决如下：准予原告甲某与被告乙某离婚。",
}


def add_larceny(record):
    """Return `record` with an event for 窃得, if its text has that word."""
    text = record.text
    if "窃得" not in text:
        return record
    value = [
        make_node(text, span, "ItemAttribute", "value", value=int(span[:-1])) for span in ["3200元"] if span in text
    ]
    arguments = [make_node(text, "2021年3月2日", "Time", "time", value="2021-03-02")] if "2021年3月2日" in text else []
    arguments += [make_node(text, span, "Item", "property", *value) for span in ("黄金项链", MARKUP) if span in text]
    return replace(record, events=(make_node(text, "窃得", "Larceny", None, *arguments, status="found"),))


def make_divorce():
    text = "".join(DIVORCE_SECTIONS.values())
    sections = [Section(name, text.index(s), text.index(s) + len(s)) for name, s in DIVORCE_SECTIONS.items()]
    separation_time = make_node(text, "2018年5月", "Time", "beginTime", value="2018-05")
    marriage_time = make_node(text, "2010年6月1日", "Time", "time", value="2010-06-01")
    events = (
        make_node(text, "分居", "Separation", None, separation_time, status="alleged"),
        make_node(text, "登记结婚", "Marry", None, marriage_time, status="found"),
    )
    header = {"id": "divorce", "source": "divorce.txt", "model_version": "test", "date": "2021-09-01"}
    record = Record(**header, text=text, cause="divorce", sections=tuple(sections), events=events)
    return add_features(complete_record(record))


def make_records():
    """Return 33 judgments: `make_collection`, 24 more thefts, an appeal, a divorce, and one full of markup."""
    records = make_collection()
    party = make_party(amount=3200, found=("homeEntry", "surrender"), rejected=("merit",))
    records[0] = make_case(
        1, f"2021年3月2日，{BURGLARY}", party, reasoning="本院认为，指控成立。\n" * 60, date="2021-06-01"
    )
    records[2] = make_case(3, PICKPOCKETING, reasoning="本院认为，孙某系被抓获，不构成自首。")
    records += [
        make_case(number, f"被告人某某第{number}次窃得电动车。", make_party(months=number % 12 + 6), date="2019-01-01")
        for number in range(10, 34)
    ]
    markup_case = make_case(
        40,
        f"2021年3月2日，被告人撬开门锁窃得{MARKUP}，身份证号{IDENTITY_NUMBER}。",
        make_party(FORMULA, found=("recidivist",)),
        make_party(MARKUP, found=("recidivist",)),
        id=MARKUP_ID,
        source=f"{MARKUP}.txt",
        case_number=MARKUP,
        court=MARKUP,
        date="2022-01-01",
    )
    appeal = make_appeal(41, records[1], "upheld", facts="原判认定事实清楚。")
    return [*map(add_larceny, [*records, appeal, markup_case]), make_divorce()]


class LarcenyExtractor:
    """Stands in for the model: it finds the event of `add_larceny`, and fails on a text with 故障."""

    model_version = "test"

    def __init__(self):
        self.ontology = load_ontology()

    def extract(self, documents):
        for document in documents:
            fields = {"id": document.id, "source": document.source, "text": document.text, "row": document.row}
            record = add_features(add_larceny(Record(**fields, model_version="test", cause="criminal")))
            yield Failure(document.source, "extraction failed.") if "故障" in document.text else record

    def compute_attention(self, text, cause):
        [event] = add_larceny(Record(id="", source="", text=text, model_version="")).events
        trigger = (event.start, event.end)
        pedals = [SimpleNamespace(start=event.start, end=event.end, label="self", weight=0.75)]
        edges = [SimpleNamespace(parent=trigger, child=(n.start, n.end), pedals=pedals) for n in event.arguments]
        weights = [SimpleNamespace(start=n.start, end=n.end, label=n.type, weight=0.5) for n in event.arguments]
        events = [SimpleNamespace(trigger=trigger, type="Larceny", arguments={"Larceny": weights, "Crime": weights})]
        return SimpleNamespace(text=text, edges=edges, events=events)
