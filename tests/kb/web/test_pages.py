import html
import re

import pytest

from kb.retrieval.refusals import find_first_refusal
from kb.web.rendering import build_url
from queries.catalog import list_queries
from tests.kb.retrieval.cases import make_case
from tests.kb.web.cases import FACTS, IDENTITY_NUMBER, MARKUP, MARKUP_ID, make_records
from tests.kb.web.conftest import create_client

HTML = {"accept": "text/html"}


def list_paths():
    paths = ["/", "/judgments", "/judgments?q=窃得", "/compare", "/ontology", "/queries", "/upload", "/docs", "/login"]
    for judgment_id in ("case-1", "case-2", "divorce", MARKUP_ID):
        paths += [build_url(p, id=judgment_id) for p in ("/judgment", "/similar", "/graph", "/fragments/sentencing")]
        paths.append(build_url("/compare", first="case-1", second=judgment_id))
        paths.append(build_url("/api/judgment", id=judgment_id, format="html"))
    for query in list_queries():
        values = {parameter.name: MARKUP_ID for parameter in query.parameters if parameter.name == "id"}
        paths += {f"/queries/{query.name}", build_url(f"/queries/{query.name}", **values)}
    return paths


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_page_renders_with_markup_as_text_and_numbers_masked(client, language):
    client.get(f"/?lang={language}")
    for path in list_paths():
        response = client.get(path, headers=HTML)
        assert response.status_code == 200, path
        assert "<img src=x" not in response.text and "<b>粗" not in response.text and "<i>" not in response.text, path
        assert IDENTITY_NUMBER not in response.text, path
        assert not re.search(r'(src|href|action)="(https?:)?//', response.text), path
        assert "fragments" in path.split("?")[0] or f'<html lang="{language}' in response.text, path


def test_pages_render_on_each_engine(knowledge_base, larceny_extractor):
    knowledge_base.ingest_documents(make_records())
    with create_client(knowledge_base) as client:
        assert client.get("/api/overview").json()["years"] == {"2019": 24, "2020": 6, "2021": 2, "2022": 1}
        for path in ("/judgments?charges=盗窃&page=2", "/similar?id=case-1", "/graph?id=case-2"):
            assert client.get(path).status_code == 200, path


def test_an_empty_collection_invites_an_upload(embedded_knowledge_base, larceny_extractor):
    with create_client(embedded_knowledge_base) as client:
        assert "文书库还是空的" in client.get("/").text
        assert "文书库还是空的" in client.get("/judgments").text
        assert "没有找到类案" in client.post("/", data={"text": FACTS}).text


def test_a_judgment_page_holds_its_markup_verbatim(client):
    page = client.get(build_url("/judgment", id=MARKUP_ID)).text
    assert MARKUP in html.unescape(page)
    assert "*" * len(IDENTITY_NUMBER) in page


def test_facts_reach_neither_the_url_nor_the_collection(client, collection):
    response = client.post("/", data={"text": FACTS})
    assert re.fullmatch(r"id=draft-[\w-]+", response.url.query.decode())
    assert "（2020）某0101刑初1号" in response.text
    assert "法院认定" not in response.text
    assert collection.store.count_records() == 33


def test_blank_form_fields_are_no_filters(client):
    page = client.get("/judgments?q=&section=&charges=&found=&min_amount=&court=+&date_from=").text
    assert "共 33 份文书" in page


@pytest.mark.parametrize(
    ("path", "status_code", "message"),
    [
        ("/judgment?id=missing", 404, "没有案号或 ID 为“missing”的文书"),
        ("/similar?id=draft-old", 404, "请重新提交"),
        ("/judgment", 422, "参数 id 缺失或无效"),
        ("/judgments?min_amount=nan", 422, "最低数额"),
        ("/judgments?page=0", 422, "参数 page"),
        ("/judgments?date_from=昨天", 400, "“昨天”不是有效日期"),
        ("/judgments?provisions=abc", 400, "不是有效法条"),
        ("/judgments?instance=third", 400, "不是可选的值"),
        ("/judgments?min_amount=9&max_amount=1", 400, "大于上限"),
        ("/judgments?q=(入户", 400, "括号不配对"),
        ("/judgments?q=入户 AND", 400, "缺少检索词"),
        ('/judgments?q="入户', 400, "引号未闭合"),
        ("/similar?id=case-1&date_to=x", 400, "不是有效日期"),
        ("/compare?first=case-1&second=missing", 404, 'value="case-1"'),
        ("/queries/missing", 404, "没有这项查询"),
        ("/queries/tools-by-crime?top=x", 400, "正整数"),
        ("/queries/tools-by-crime?top=10001", 400, "10,000"),
        ("/api/report?id=case-1&proposed_months=1e308", 422, "proposed_months"),
        ("/missing", 404, "此页面不存在"),
    ],
)
def test_bad_input_gets_a_chinese_message(client, path, status_code, message):
    response = client.get(path, headers=HTML)
    assert response.status_code == status_code
    assert message in response.text


@pytest.mark.parametrize(
    ("text", "file", "message"),
    [
        ("only English", None, "请用中文输入"),
        ("案" * 100_001, None, "100,000"),
        ("故障", None, "无法分析"),
        ("已输入的案情", ("empty.txt", b""), "文件为空"),
        ("已输入的案情", ("two.jsonl", f'{{"text": "{FACTS}"}}\n{{"text": "{FACTS}又"}}'.encode()), "恰有一份"),
    ],
    ids=["english", "long", "failure", "empty file", "two documents"],
)
def test_refused_facts_stay_in_the_form(client, text, file, message):
    response = client.post("/", data={"text": text}, files=file and {"file": file})
    assert response.is_client_error
    assert message in response.text and f"{text}</textarea>" in response.text


def test_show_and_extract_write_the_page_as_one_file(run_kb, collection, larceny_extractor, tmp_path):
    shown = run_kb("show", MARKUP_ID, "--format", "html", knowledge_base=collection).stdout
    assert MARKUP in html.unescape(shown) and MARKUP not in shown and IDENTITY_NUMBER not in shown
    assert "是否生效不明" in shown and "/static/" not in shown
    assert run_kb("extract", "--text", FACTS, "--format", "html", "--out", tmp_path / "facts.html").exit_code == 0
    assert ">窃得</button>" in (tmp_path / "facts.html").read_text(encoding="utf-8")


def test_search_for_refusals_stops_reading_when_the_page_is_full(embedded_knowledge_base, monkeypatch):
    monkeypatch.setattr("kb.web.collection.PAGE_SIZE", 2)
    monkeypatch.setattr("kb.web.collection.MINIMUM_READ_COUNT", 0)
    rulings = ("本院认为，被告人不构成自首。", "本院认为，被告人系自首。")
    embedded_knowledge_base.ingest_documents(make_case(n, reasoning=rulings[n % 2]) for n in range(10))
    search = {"q": "自首", "refused": "true", "lang": "en"}
    with create_client(embedded_knowledge_base) as client:
        pages = [client.get("/judgments", params={**search, "page": page}).text for page in (1, 2, 3)]
        listing = client.get("/api/judgments", params=search).json()
    assert [re.findall(r"id=case-(\d)", page) for page in pages] == [["0", "2"], ["4", "6"], ["8"]]
    assert ['rel="next"' in page for page in pages] == [True, True, False]
    assert "Judgments: at least 3," in pages[0]
    assert "Judgments: 5," in pages[2]
    assert (listing["total"], listing["isComplete"]) == (5, True)


def test_listing_fragment_continues_a_search_for_refusals(embedded_knowledge_base, monkeypatch):
    read_ids = []

    def track_refusal(record, phrases):
        read_ids.append(record.id)
        return find_first_refusal(record, phrases)

    monkeypatch.setattr("kb.web.collection.find_first_refusal", track_refusal)
    monkeypatch.setattr("kb.web.pages.FIRST_READ_COUNT", 2)
    refusal = "本院认为，被告人不构成自首。"
    embedded_knowledge_base.ingest_documents(make_case(n, reasoning=refusal) for n in range(4))
    search = {"q": "自首", "refused": "true"}
    with create_client(embedded_knowledge_base) as client:
        page = client.get("/judgments", params=search).text
        assert page.count("<article>") == 2 and 'data-fragment="/fragments/listing?' in page
        fragment = client.get("/fragments/listing", params=search).text
        assert fragment.count("<article>") == 4 and 'role="status"' not in fragment
        assert read_ids == ["case-0", "case-1", "case-2", "case-3"]
        embedded_knowledge_base.ingest_documents([make_case(0, reasoning="本院认为，被告人系自首。")])
        assert client.get("/api/judgments", params=search).json()["total"] == 3
