import json

import pytest

from kb.retrieval.refusals import find_refusal
from kb.retrieval.search import search_text
from ontology.errors import KnowledgeBaseError
from tests.kb.retrieval.cases import INJURY, get_ids, make_case, make_collection

ARGUMENT = "辩护人提出，陈某的行为属于正当防卫。"


@pytest.fixture
def collection(embedded_knowledge_base):
    embedded_knowledge_base.ingest_documents(make_collection())
    return embedded_knowledge_base


def test_operators_sections_and_filters(collection):
    for expression, options, numbers in [
        ("项链", {}, [1, 2]),
        ("项链 戒指", {}, [2]),
        ("项链 AND NOT 戒指", {}, [1]),
        ("手机 OR 项链 戒指", {}, [2, 3]),
        ("(手机 OR 项链) NOT (戒指)", {}, [1, 3]),
        ("NOT 被告人", {}, []),
        ("150MG/100ml", {}, [4]),
        ("(2020)某0101刑初5号", {}, [5]),
        ('"OR"', {}, []),
        ("项链", {"section": "reasoning"}, []),
        ("项链", {"section": "findings", "found": "累犯"}, [2]),
    ]:
        assert get_ids(search_text(collection, expression, **options)) == [f"case-{n}" for n in numbers], expression


@pytest.mark.parametrize("expression", ["", "项链 AND", "OR 项链", "( 项链", "项链 )", '"项链', "项 " * 101])
def test_invalid_expression_is_explained(collection, expression):
    with pytest.raises(KnowledgeBaseError, match="The search"):
        search_text(collection, expression)


def test_every_match_is_quoted_from_masked_text(collection):
    collection.ingest_documents([make_case(9, "他用13800138000联系买家销赃。次日再次销\n赃。", date="2021-01-01")])
    [hit] = search_text(collection, "销赃")
    assert [quotation.text for quotation in hit.matches] == ["他用***********联系买家销赃。", "次日再次销\n赃。"]
    text = collection.get_record("case-9").text
    assert [text[start:end] for match in hit.matches for start, end in match.highlights] == ["销赃", "销\n赃"]
    assert search_text(collection, "138001") == []
    newest = search_text(collection, "本院认为", top=2)
    assert (get_ids(newest), newest.total) == (["case-9", "case-1"], 7)


@pytest.mark.parametrize(
    ("defence", "reasoning", "is_refused"),
    [
        (ARGUMENT, "本院认为，双方系互殴，陈某的行为不构成正当防卫。", True),
        (ARGUMENT, "关于正当防卫的意见。经查，侵害已经结束。该意见不能成立。", True),
        (ARGUMENT, "本院认为，陈某故意伤害他人。辩护人的意见与查明的事实不符，不予采纳。", True),
        ("", "陈某辩称系正当防卫，本院不予采信；其系初犯的意见，予以采纳。", True),
        (ARGUMENT, "关于正当防卫的意见，本院予以采纳；请求赔偿的主张，不予支持。", False),
        (ARGUMENT, "本院认为，陈某的行为属于正当防卫，不负刑事责任。", False),
        (ARGUMENT, "公诉机关提出陈某不构成正当防卫，辩护人的意见成立。", False),
        (ARGUMENT, "关于正当防卫的意见，经查属实。关于自首的意见，不予采纳。", False),
        (ARGUMENT + "经查，双方互殴，不属于正当防卫。该意见不予采纳。", "本院认为，指控成立。", True),
        (ARGUMENT, "关于正当防卫的意见，经查，陈某系制止不法侵害。公诉机关的指控不成立，本院不予支持。", False),
        ("", "本院认为，关于自首的意见，不予采纳。", False),
    ],
)
def test_refusal_of_an_argument(defence, reasoning, is_refused):
    record = make_case(1, INJURY, defence=defence, reasoning=reasoning)
    assert (find_refusal(record, "正当防卫") is not None) == is_refused


def test_command_finds_refused_self_defence(embedded_knowledge_base, run_kb):
    def run_search(*arguments):
        return run_kb("search", *arguments, knowledge_base=embedded_knowledge_base)

    refusal = "陈某的行为不属于正当防卫。"
    embedded_knowledge_base.ingest_documents(
        [
            make_case(1, INJURY, defence=ARGUMENT, reasoning=refusal),
            make_case(2, INJURY, defence=ARGUMENT, reasoning="陈某的行为系正当防卫。"),
        ]
    )
    [hit] = json.loads(run_search("正当防卫", "--refused", "--json").stdout)
    assert (hit["id"], hit["refusal"]["text"]) == ("case-1", refusal)
    result = run_search("正当防卫", "--section", "defence")
    assert result.stdout.count(f"defence: {ARGUMENT}") == 2
    assert run_search("紧急避险") == (0, "", "No judgment matches.\n")
    assert run_search("正当防卫", "--section", "appendix").exit_code == 1
