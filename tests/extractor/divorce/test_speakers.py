import pytest

from extractor.divorce import analyse_dispute
from extractor.divorce.speakers import detect_document_kind
from tests.extractor.divorce.notation import parse_record

COMPLAINT = (
    "民事起诉状\n原告：岑某，女。\n被告：樊某，男。\n诉讼请求：\n1.判决离婚；\n2.儿子由我抚养。\n"
    "事实与理由：\n[perpetrator:他]经常[DomesticViolence:打]我。\n此致\n某县人民法院\n具状人：岑某\n2023年6月1日"
)
ANSWER = (
    "答辩状\n答辩人：樊某，男。\n就离婚[FamilyConflict:纠纷]一案，答辩如下：\n"
    "我同意离婚，儿子应由我抚养。[perpetrator:我]没有[DomesticViolence:打]她。"
)
COURT_RECORD = (
    "庭审笔录\n原告：岑某\n被告：樊某\n审：原告陈述。\n原：我要求离婚，被告[BadHabit:赌博]。\n"
    "审：被告是否同意离婚？\n被：不同意。\n审：被告是否[BadHabit:赌博]？\n被：{reply}。\n"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("民 事 起 诉 状\n原告：岑某", "complaint"),
        ("离婚起诉书\r\n原告：岑某", "complaint"),
        ("原告：岑某\n诉讼请求：\n判决离婚。\n具状人：岑某", "complaint"),
        ("答辩人：樊某\n我不同意离婚。", "answer"),
        ("开庭笔录\n审判长：请陈述。\n原告代理人：请求离婚。", "courtRecord"),
        ("某县人民法院\n民事判决书\n原告：岑某。\n被告：樊某。\n审判员：某某", "judgment"),
        ("原告诉称，请求离婚。被告未提交答辩状。", "judgment"),
        ("被告未提交答辩状 本院认为，应准予离婚。", "judgment"),
    ],
)
def test_document_kind(text, expected):
    assert detect_document_kind(text) == expected


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n\n\u3000\u3000", " "])
def test_kind_of_document_tells_the_speaker(separator):
    records = [
        parse_record(text.replace("\n", separator), source) for source, text in (("b", ANSWER), ("a", COMPLAINT))
    ]
    issues = analyse_dispute(records).issues
    assert {issue.topic: issue.state for issue in issues} == {
        "divorce": "agreed",
        "custody": "disputed",
        "DomesticViolence": "disputed",
    }
    speakers = {(position.speaker, position.source) for issue in issues for position in issue.positions}
    assert speakers == {("plaintiff", "a"), ("defendant", "b")}
    assert {event.status for record in records for event in record.events} == {"alleged"}
    assert records[1].date == "2023-06-01"


@pytest.mark.parametrize(("reply", "expected"), [("有的", "agreed"), ("没有", "disputed"), ("记不清了", "unanswered")])
def test_short_reply_answers_the_question(reply, expected):
    record = parse_record(COURT_RECORD.replace("{reply}", reply))
    assert {issue.topic: issue.state for issue in record.issues} == {"divorce": "disputed", "BadHabit": expected}
    assert len(record.events) == 1, "the judge's question is no event"


@pytest.mark.parametrize("separator", ["", "\n"])
def test_lead_in_overrides_the_section_tagger(separator):
    paragraphs = [
        "{header}民事判决书\n",
        "{claim}温某向本院提出诉讼请求：判决离婚。{defence}被告经常[BadHabit:赌博]。",
        "{claim}鲁某辩称，不同意离婚。我没有[BadHabit:赌博]。",
        "{findings}经审理查明，双方[Marry:结婚]。",
        "{reasoning}本院认为，被告辩称感情尚好，予以采信。",
    ]
    record = parse_record(separator.join(paragraphs))
    assert [section.name for section in record.sections] == ["header", "claim", "defence", "findings", "reasoning"]
    assert {issue.topic: issue.state for issue in record.issues} == {"divorce": "disputed", "BadHabit": "disputed"}


def test_excerpt_without_headings_states_no_facts_for_a_side():
    record = parse_record("原告诉称，被告[BadHabit:赌博]。他还[DomesticViolence:殴打]我。")
    assert [event.status for event in record.events] == ["alleged", "alleged"]
