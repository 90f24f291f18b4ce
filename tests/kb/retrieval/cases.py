"""Fictional judgments with real features, made without the extraction model."""

from msgspec.structs import replace

from extractor.features import compute_features
from ontology.party import Conviction, Party
from ontology.record import Record, ReviewedCase
from ontology.schema import load_ontology
from ontology.trees import Section
from tests.records import format_case_number, make_header_record

BURGLARY = "被告人张某深夜撬开门锁进入李某家中，窃得卧室抽屉内的黄金项链一条，经鉴定价值3200元。"
SIMILAR_BURGLARY = "被告人王某趁无人之机撬开门锁进入赵某家中，窃得黄金项链一条及戒指一枚，共计价值3500元。"
PICKPOCKETING = "被告人孙某在公交车上趁乘客拥挤，扒窃周某上衣口袋内的手机一部，下车时被反扒民警抓获。"
DRUNK_DRIVING = "被告人吴某饮酒后驾驶小型轿车在道路上行驶，被执勤交警查获，经检验其血液中乙醇含量为150mg/100ml。"
DRUG_SALE = "被告人郑某以300元的价格向吸毒人员贩卖甲基苯丙胺0.6克，交易后被民警当场抓获。"
BRIBERY = "被告人冯某利用担任局长的职务便利，为他人承揽工程提供帮助，多次收受他人所送现金30万元。"
INJURY = "被告人陈某因琐事与蒋某发生口角，持木棍将蒋某打伤，经鉴定蒋某的损伤为轻伤二级。"


def make_party(name="张某", charge="盗窃罪", *, penalty="有期徒刑", months=8, amount=None, drugs=(), **fields):
    conviction = Conviction(charge=charge, penalty=penalty, months=months, amount=amount, drugs=drugs)
    values = {"charges": (charge,), "convictions": (conviction,), **fields}
    return Party(id=name, name=name, role="defendant", penalty=penalty, months=months, amount=amount, **values)


def add_features(record):
    return replace(record, features=compute_features(record, load_ontology()))


def make_query(facts):
    return add_features(Record(id="query", source="", text=facts, model_version="test", cause="criminal"))


def make_case(number, facts=BURGLARY, *parties, defence="", reasoning="本院认为，指控成立。", **fields):
    """Return judgment `number`, with id "case-<number>". `fields` replace the record's fields."""
    parties = parties or (make_party(),)
    case_number = format_case_number(number)
    text, sections = "", []
    for name, part in (("header", case_number), ("defence", defence), ("findings", facts), ("reasoning", reasoning)):
        if part:
            sections.append(Section(name, len(text), len(text) + len(part) + 1))
            text += f"{part}\n"
    record = make_header_record(
        number,
        text,
        charges=tuple(dict.fromkeys(charge for party in parties for charge in party.charges)),
        amount=parties[0].amount,
        sections=tuple(sections),
        parties=parties,
    )
    return add_features(replace(record, **fields))


def make_appeal(number, reviewed, outcome, *parties, facts=BURGLARY, **fields):
    values = {
        "case_number": f"（2020）某01刑终{number}号",
        "court": "某市中级人民法院",
        "court_level": "intermediate",
        "date": "2020-09-01",
        "instance": "appeal",
        "disposition": "upheld" if outcome == "upheld" else "changed",
        "reviews": (ReviewedCase(case_number=reviewed.case_number, outcome=outcome),),
    }
    return make_case(number, facts, *parties, **values | fields)


def make_collection():
    return [
        make_case(1, BURGLARY, make_party(amount=3200, found=("homeEntry", "surrender"))),
        make_case(2, SIMILAR_BURGLARY, make_party("王某", amount=3500, found=("homeEntry", "surrender", "recidivist"))),
        make_case(3, PICKPOCKETING, make_party("孙某", found=("pickpocketing",))),
        make_case(4, DRUNK_DRIVING, make_party("吴某", "危险驾驶罪", penalty="拘役", blood_alcohol=150), provisions=()),
        make_case(5, DRUG_SALE, make_party("郑某", "贩卖毒品罪"), provisions=()),
        make_case(6, BRIBERY, make_party("冯某", "受贿罪"), provisions=()),
    ]


def get_ids(hits):
    return [hit.id for hit in hits]
