"""Each path through the pages in Chromium. A console error, a dialog or a request to another server fails a test."""

import docx
import pytest
from playwright.sync_api import expect

from kb.web.app import create_app
from kb.web.rendering import build_url, render_standalone_page
from kb.web.settings import Settings
from tests.kb.retrieval.cases import make_case
from tests.kb.web.browser import run_server
from tests.kb.web.cases import FACTS, IDENTITY_NUMBER, MARKUP, MARKUP_ID, make_records

TIMEOUT_MILLISECONDS = 30_000
NARROW_VIEWPORT = {"width": 390, "height": 800}

expect.set_options(timeout=TIMEOUT_MILLISECONDS)


@pytest.fixture(scope="module")
def server_url(collection):
    with run_server(create_app(collection)) as url:
        yield url


@pytest.fixture
def page(browser, server_url, larceny_extractor):
    problems = []
    context = browser.new_context(base_url=server_url, viewport={"width": 1366, "height": 768})
    context.set_default_timeout(TIMEOUT_MILLISECONDS)
    page = context.new_page()
    page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(("http://127.0.0.1:", "file:")) or problems.append(r.url))
    yield page
    context.close()
    assert problems == []


def drop_files(page, files):
    """Drop `files`, a list of (name, text), on the page."""
    script = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
        return dataTransfer;
    }"""
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(script, files)})


def download_file(page, locator, tmp_path):
    with page.expect_download() as download:
        locator.click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    return path


def test_pasted_facts_lead_to_marked_events_similar_cases_charts_and_a_report(page, tmp_path):
    page.goto("/")
    page.fill("textarea", FACTS)
    page.get_by_role("button", name="检索类案").click()
    expect(page.locator(".query .text .trigger")).to_have_text("窃得")
    expect(page.locator(".hit")).to_have_count(10)
    expect(page.locator(".hit dd.reasons").first).to_contain_text("项链")
    expect(page.locator("#sentences .bar").first).to_be_visible()
    expect(page.locator("#sentencing .box").first).to_be_visible()

    page.get_by_text("筛选条件").click()
    page.select_option("select[name=found]", "surrender")
    page.get_by_role("button", name="应用筛选").click()
    expect(page.locator(".hit")).to_have_count(2)
    expect(page.locator("#sentencing")).to_contain_text("样本过少")

    page.check("input[name=exclude][value=case-1]")
    page.fill("#report [name=author]", "某助理")
    path = download_file(page, page.get_by_role("button", name="下载 Word 报告"), tmp_path)
    report = docx.Document(path)
    assert path.name == "类案检索报告.docx"
    assert "某助理" in "".join(paragraph.text for paragraph in report.paragraphs)
    table_text = "".join(cell.text for table in report.tables for row in table.rows for cell in row.cells)
    assert "刑初2号" in table_text and "刑初1号" not in table_text


def test_a_dropped_file_leads_to_similar_cases(page):
    page.goto("/")
    drop_files(page, [("<b>案情.txt", FACTS)])
    expect(page.locator("h1")).to_have_text("<b>案情.txt")
    expect(page.locator(".hit")).to_have_count(10)


@pytest.mark.parametrize("viewport", [{"width": 1366, "height": 768}, NARROW_VIEWPORT], ids=["laptop", "narrow"])
def test_a_node_finds_its_words_and_words_find_their_node(page, viewport):
    page.set_viewport_size(viewport)
    page.goto("/judgment?id=case-1")
    page.locator(".text p").last.scroll_into_view_if_needed()
    expect(page.locator(".text .trigger")).not_to_be_in_viewport()
    page.locator(".tree .node", has_text="黄金项链").click()
    expect(page.locator(".text .selected")).to_have_text("黄金项链")
    expect(page.locator(".text .selected")).to_be_in_viewport()
    page.get_by_role("tab", name="当事人").click()
    page.locator(".text .trigger").click()
    expect(page.locator(".tree .selected")).to_have_text("窃得")
    expect(page.locator(".tree .selected")).to_be_visible()


def test_a_judgment_shows_parties_timeline_issues_and_attention(page):
    page.goto("/judgment?id=case-1")
    page.locator(".explain").nth(1).click()
    expect(page.locator("dialog .pedals")).to_contain_text("0.75")
    expect(page.locator("dialog .weights thead")).to_contain_text("犯罪")
    page.get_by_role("button", name="关闭").click()
    for tab, text in (("当事人", "有期徒刑8个月"), ("时间线", "2021-03-02"), ("争议焦点", "立功")):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("tabpanel")).to_contain_text(text)


def test_a_divorce_shows_its_disputed_issues_and_legal_tests(page):
    page.goto("/judgment?id=divorce")
    page.get_by_role("tab", name="争议焦点").click()
    expect(page.locator(".issue", has_text="是否离婚")).to_contain_text("有争议")
    expect(page.get_by_role("tabpanel")).to_contain_text("因感情不和分居满二年")
    page.locator(".quote", has_text="不同意离婚").click()
    expect(page.locator(".text .selected")).to_contain_text("不同意离婚")


def test_two_cases_stand_side_by_side(page):
    page.goto("/similar?id=case-1")
    page.locator(".hit", has_text="刑初2号").get_by_role("link", name="对比").click()
    expect(page.locator("#reasons")).to_contain_text("盗窃罪")
    expect(page.locator("#differences")).to_contain_text("累犯")
    expect(page.locator("tr.different", has_text="数额")).to_contain_text("3,500")
    left, right = (text.bounding_box() for text in page.locator(".text").all())
    assert left["x"] + left["width"] <= right["x"]


def test_the_collection_is_paged_searched_filtered_and_downloaded(page, tmp_path):
    page.goto("/judgments")
    page.get_by_role("link", name="下一页").click()
    expect(page.locator(".listing article")).to_have_count(13)
    page.fill("[name=q]", "项链 AND NOT 戒指")
    page.keyboard.press("Enter")
    expect(page.locator(".listing mark")).to_have_text(["项链"])
    page.get_by_role("link", name="受贿罪").click()
    expect(page.locator(".listing article")).to_have_count(1)
    expect(page.locator("[name=charges]")).to_have_value("受贿罪")
    path = download_file(page, page.get_by_role("link", name="CSV"), tmp_path)
    assert len(path.read_text(encoding="utf-8-sig").splitlines()) == 2


def test_a_slow_search_for_refusals_fills_its_page_afterwards(page, embedded_knowledge_base, monkeypatch):
    monkeypatch.setattr("kb.web.pages.FIRST_READ_COUNT", 2)
    rulings = ("本院认为，被告人不构成自首。", "本院认为，被告人系自首。")
    embedded_knowledge_base.ingest_documents(make_case(n, reasoning=rulings[n % 2]) for n in range(10))
    with run_server(create_app(embedded_knowledge_base)) as url:
        response = page.goto(url + build_url("/judgments", q="自首", refused="true"))
        assert response.text().count("<article>") == 1 and "正在查阅更早的文书" in response.text()
        expect(page.locator(".listing article")).to_have_count(5)
        expect(page.locator("#total")).to_contain_text("共 5 份")
        expect(page.get_by_role("status")).to_have_count(0)
        page.close()


def test_the_graph_moves_to_a_neighbour(page):
    page.goto("/judgment?id=case-1")
    page.get_by_role("link", name="关系图").click()
    neighbour = page.locator("#graph .similar", has_text="刑初2号")
    neighbour.hover()
    expect(page.locator("#graph .edge.active[data-source='charge:盗窃罪']")).to_have_count(1)
    neighbour.click()
    expect(page.locator("#graph .review")).to_contain_text("刑终41号")


def test_the_ontology_tree_folds_and_leads_to_instances(page):
    page.goto("/ontology")
    page.locator("#type-Litigation summary").click()
    expect(page.locator("#type-Arrest")).to_be_hidden()
    page.locator("#type-Crime #type-PropertyInfringement #type-Larceny a").click()
    expect(page.locator(".rows")).to_contain_text("窃得")


def test_a_ready_made_query_runs_and_downloads(page, tmp_path):
    page.goto("/queries")
    page.get_by_role("link", name="历年罪名分布").click()
    page.fill("[name=top]", "1")
    page.get_by_role("button", name="查询").click()
    expect(page.locator(".rows td")).to_have_text(["2022", "盗窃罪", "1"])
    path = download_file(page, page.get_by_role("link", name="CSV"), tmp_path)
    assert path.read_text(encoding="utf-8-sig").splitlines() == ["year,charge,judgments", "2022,盗窃罪,1"]


def test_dropped_files_are_added_with_progress(page, embedded_knowledge_base):
    with run_server(create_app(embedded_knowledge_base)) as url:
        page.goto(f"{url}/upload")
        with embedded_knowledge_base.lock_for_writing():
            drop_files(page, [("<i>判决.txt", FACTS), ("<img src=x onerror=alert(1)>.txt", "")])
            expect(page.locator("[data-stage] progress")).to_have_attribute("value", "0.0")
        expect(page.locator("[data-stage=done] .totals")).to_contain_text("1新增")
        expect(page.locator("#jobs .error")).to_contain_text("<img src=x onerror=alert(1)>.txt：文件为空")
        page.reload()
        page.get_by_role("link", name="查看文书库").click()
        expect(page.locator(".listing h2")).to_have_text("<i>判决.txt")
        # A request that outlived the server would be a console error.
        page.close()


def test_the_language_switch_keeps_the_page_and_lasts(page):
    page.goto("/judgments?charges=受贿罪")
    page.get_by_role("link", name="English").click()
    expect(page.locator("#total")).to_contain_text("Judgments: 1,")
    page.get_by_role("link", name="API documentation").click()
    page.locator("summary", has_text="/api/similar").click()
    expect(page.locator("details[open]")).to_contain_text("min_amount")


def test_the_token_is_entered_once(page, collection):
    with run_server(create_app(collection, Settings(host="0.0.0.0", token="a-token-for-these-tests"))) as url:
        page.goto(f"{url}/login")
        page.fill("[name=token]", "a-token-for-these-tests")
        page.keyboard.press("Enter")
        expect(page.locator(".totals")).to_contain_text("33")
        page.close()


@pytest.mark.parametrize("language", ["zh", "en"])
def test_pages_fit_a_narrow_screen_and_keep_markup_as_text(page, language):
    page.set_viewport_size(NARROW_VIEWPORT)
    paths = ["/", "/judgments?charges=盗窃罪", "/ontology", "/queries", "/queries/repeat-offenders", "/upload", "/docs"]
    paths += [build_url(path, id=MARKUP_ID) for path in ("/judgment", "/similar", "/graph")]
    page.goto(f"/?lang={language}")
    for path in [*paths, build_url("/compare", first="case-1", second=MARKUP_ID)]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= NARROW_VIEWPORT["width"], path
        assert page.locator("main img").count() == 0, path
    expect(page.locator(".text").last).to_contain_text(MARKUP)


def test_a_standalone_page_works_from_a_file(page, tmp_path):
    path = tmp_path / "judgments.html"
    path.write_text("".join(render_standalone_page(make_records()[-2:])), encoding="utf-8")
    page.goto(path.as_uri())
    page.locator(".tree .node", has_text="登记结婚").click()
    expect(page.locator(".text .selected")).to_have_text("登记结婚")
    expect(page.locator(".text .selected")).to_have_css("background-color", "rgb(255, 213, 74)")
    expect(page.locator(".text").first).to_contain_text(MARKUP)
    assert IDENTITY_NUMBER not in path.read_text(encoding="utf-8")
