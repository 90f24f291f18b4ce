"""Cleaning removes what others added, splitting finds each judgment, and neither loses the court's text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loaders.readers import create_document
from loaders.readers.cleaning import clean_text
from loaders.readers.splitting import split_judgments
from tests.loaders.readers.samples import DIVORCE, THEFT, list_texts, read_bytes, wrap_lines

TITLE = "卞某昇盗窃一审刑事判决书"
VENDOR_EXPORT = (
    f"【法宝引证码】CLI.C.1\n{TITLE}\n审理法院：青岩法院\n//\n"
    + THEFT.replace("公诉机关某", "当事人\n公诉机关某")
    .replace("经审理", "本院查明\n经审理")
    .replace("本院认为", "本院认为\n本院认为")
    + "\n同案由重要案例\n某人抢夺案\n©北大法宝 仅供参考。\n"
)
PAGE_BANNER = f"威科先行 法律信息库\n{TITLE}\n"


@pytest.mark.parametrize(
    "saved_text",
    [
        VENDOR_EXPORT,
        PAGE_BANNER + THEFT.replace("\n本院认为", f"\n1/2\n{PAGE_BANNER}本院认为") + "\n2/2",
        "文书内容" + THEFT + " 更多数据：搜索“马 克 数 据 网”来源：www.macrodatas.cn",
        f"{TITLE} {THEFT}",
        THEFT.replace("刑事判决书", "刑 事 判 决 书").replace("审判员　", "审　判　员　　"),
        THEFT.replace("盗走", "盗\u200b走").replace("&", "&amp;").replace('"', "&quot；"),
        THEFT.replace("3450元。次日", "34\n\n第 1 页 共 2 页\n50元。次日"),
        THEFT + "\n上一篇：另一案\n版权所有",
        "\n".join(wrap_lines(THEFT.replace("币3450元", "币 3450 元"), 30)),
    ],
    ids=["pkulaw", "wkinfo", "dump", "title", "spaced", "entities", "page number", "trailer", "spaced digits"],
)
def test_additions_are_removed(saved_text):
    assert clean_text(saved_text)[0] == THEFT
    assert create_document(saved_text).id == create_document(THEFT).id


@pytest.mark.parametrize(
    "text",
    [
        THEFT + "\n附：本案适用的法律\n第二百六十四条　盗窃公私财物，数额较大的，依法处罚。",
        THEFT + "\n附表\n份额\n1/2\n数量\n3\n单价 3 1.5",
        "裁判要点：翻窗入店不是入户。\n" + THEFT,
        THEFT.replace("公诉机关某", "当事人\n某"),
        THEFT[: THEFT.index("次日")],
        "被告人卞某昇盗走电钻二把。",
    ],
    ids=["appendix", "table cells", "summary", "one heading", "cut off", "one sentence"],
)
def test_content_is_kept(tmp_path, text):
    assert list_texts(read_bytes(tmp_path, "a.txt", text)) == [text]


def test_deleted_line_breaks_are_restored_where_no_full_stop_ends_the_line():
    body = THEFT[: THEFT.index("\n审判员")]
    assert clean_text(body.replace("\n", ""))[0] == body.replace("。\n", "。")


def test_banner_fields_become_metadata():
    metadata = create_document(VENDOR_EXPORT, clean=True).metadata
    assert (metadata["法院"], metadata["案件名称"], metadata["法宝引证码"]) == ("青岩法院", TITLE, "CLI.C.1")


@settings(derandomize=True, deadline=None, database=None)
@given(width=st.integers(18, 40), page_length=st.integers(5, 30))
def test_wrapping_and_page_numbers_are_undone(width, page_length):
    lines = wrap_lines(THEFT, width, indent="　　")
    pages = ["\n".join(lines[start : start + page_length]) for start in range(0, len(lines), page_length)]
    assert clean_text("".join(f"{page}\n\n- {number} -\n" for number, page in enumerate(pages, 1)))[0] == THEFT


@pytest.mark.parametrize("separator", ["\n", "", "\n\n==========\n", "\ufeff", f"\n{TITLE}\n"])
def test_concatenated_judgments_are_split(tmp_path, separator):
    documents = read_bytes(tmp_path, "a.txt", separator.join([DIVORCE, THEFT, DIVORCE]))
    assert [(document.row, document.text) for document in documents] == [(1, DIVORCE), (2, THEFT), (3, DIVORCE)]


def test_each_banner_stays_with_its_judgment(tmp_path):
    documents = read_bytes(tmp_path, "a.txt", VENDOR_EXPORT + VENDOR_EXPORT.replace("CLI.C.1", "CLI.C.2"))
    assert [(document.text, document.metadata["法宝引证码"]) for document in documents] == [
        (THEFT, "CLI.C.1"),
        (THEFT, "CLI.C.2"),
    ]


def test_one_judgment_a_line_is_split(tmp_path):
    lines = [text.replace("\n", " ") for text in (THEFT, DIVORCE)]
    assert list_texts(read_bytes(tmp_path, "a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize("ending", ["，证明其前科。", ""])
def test_cited_judgment_is_not_a_boundary(tmp_path, ending):
    text = THEFT.replace("本院认为", f"某省松坪县人民法院刑事判决书（2015）某刑初字第9号{ending}\n本院认为")
    assert list_texts(read_bytes(tmp_path, "a.txt", text)) == [text]


@settings(derandomize=True, deadline=None, database=None)
@given(chunk_length=st.integers(20, 3000))
def test_splitting_does_not_depend_on_chunks(chunk_length):
    judgments = [THEFT + "\n", DIVORCE + "\n"] * 4
    text = "".join(judgments)
    chunks = (text[start : start + chunk_length] for start in range(0, len(text), chunk_length))
    assert list(split_judgments(chunks)) == judgments
