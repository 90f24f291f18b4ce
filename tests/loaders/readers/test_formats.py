"""One judgment gives one text and one id in every format, and bad files give one line."""

import bz2
import gzip
import html
import json
import lzma
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loaders.readers import create_document, read_documents
from ontology.record import Failure
from tests.loaders.readers import samples
from tests.loaders.readers.samples import DIVORCE, THEFT, list_texts, read_bytes

WRAPPED = samples.wrap_lines(THEFT, 24)
PAGES = [["青岩法院网", *WRAPPED[:9], "1"], ["青岩法院网", *WRAPPED[9:], "2"]]
WEB_PAGE = f"""<!DOCTYPE html><html><head><meta charset="gb2312"><script>var a = "甲。"</script></head>
<body><nav>首页。</nav><h1>卞某昇盗窃一审刑事判决书</h1><div>发布日期：2021-05-01</div>
<div class="with-sidebar">{samples.write_html(THEFT)}</div><div class="footer">联系我们</div></body></html>"""

FORMS = {
    **{
        f"{encoding}.txt": THEFT.replace("\n", "\r\n").encode(encoding)
        for encoding in ("utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be")
    },
    "carriage-returns.txt": THEFT.replace("\n", "\r"),
    "page.html": WEB_PAGE.encode("gbk"),
    "runs.docx": samples.write_docx(samples.write_word_paragraphs(THEFT)),
    "judgment.rtf": samples.write_rtf(THEFT),
    "pages.pdf": samples.write_pdf(PAGES),
    "row.csv": samples.write_csv([["序号", "全文"], [1, THEFT]]).encode("gbk"),
    "row.xlsx": samples.write_xlsx({"文书": [["全文"], [THEFT]]}),
    "row.jsonl": json.dumps({"text": THEFT}),
    "crawler.json": json.dumps([{"s5": "abc", "qwContent": samples.write_html(THEFT)}], indent=1),
    "writ.xml": '<?xml version="1.0" encoding="GBK"?><writ><QW oValue="{}"><WS value="文首"/></QW></writ>'.format(
        html.escape(THEFT).replace("\n", "&#10;")
    ).encode("gbk"),
    "text.gz": gzip.compress(THEFT.encode(), mtime=0),
    "text.bz2": bz2.compress(THEFT.encode()),
    "pages.pdf.xz": lzma.compress(samples.write_pdf(PAGES)),
    "nested.zip": samples.write_zip({"a.zip": samples.write_zip({"a.doc": samples.write_rtf(THEFT)})}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("has_wrong_suffix", [False, True])
def test_every_form_gives_the_same_document(tmp_path, form, has_wrong_suffix):
    [document] = read_bytes(tmp_path, "judgment.doc" if has_wrong_suffix else form, FORMS[form])
    assert document.text.replace(" ", "　") == THEFT
    assert document.id == create_document(THEFT).id


def test_legacy_excel_workbook():
    outcomes = list(read_documents([Path(__file__).with_name("table.xls")]))
    assert list_texts(outcomes) == [THEFT, "Skipped", DIVORCE]


def test_big5_is_not_read_as_gbk(tmp_path):
    text = "被告人於民國一百年間竊取他人財物，經本院審理後認為其行為構成竊盜罪。"
    assert list_texts(read_bytes(tmp_path, "a.txt", text.encode("big5"))) == [text]


def test_merged_table_cell_is_read_once(tmp_path):
    def write_cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{samples.write_word_paragraphs(text)}</w:tc>"

    merged_cell = write_cell("本院认为丙。", '<w:gridSpan w:val="2"/>')
    table = f"<w:tbl><w:tr>{write_cell('原告甲。')}{write_cell('被告乙。')}</w:tr><w:tr>{merged_cell}</w:tr></w:tbl>"
    assert list_texts(read_bytes(tmp_path, "a.docx", samples.write_docx(table))) == ["原告甲。\n被告乙。\n本院认为丙。"]


BAD_FILES = [
    ("a.txt", b"", "empty"),
    ("a.txt", b" \r\n\n", "empty"),
    ("a.txt", bytes(range(256)) * 4, "binary"),
    ("a.txt", b"print('hello')", "no Chinese text"),
    ("a.txt", THEFT.encode() + b"\xff" + THEFT[-20:].encode(), "invalid in its encoding"),
    ("a.png", b"\x89PNG\r\n", "OCR"),
    ("a.rar", b"Rar!\x1a\x07", "Unpack"),
    ("a.pdf", samples.write_pdf([[]], is_scanned=True), "scanned"),
    ("a.pdf", samples.write_pdf([["本件与原本核对无异"]], is_scanned=True), "scanned"),
    ("a.pdf", samples.write_pdf(PAGES, is_locked=True), "password"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ("a.pdf", b"%PDF-1.4 truncated", "damaged"),
    ("a.docx", FORMS["runs.docx"][:300], "damaged"),
    ("a.gz", FORMS["text.gz"][:300], "damaged"),
    ("a.xml", b"<?xml version='1.0'?><a/>", "<QW>"),
    ("a.xml", b"<writ><QW", "invalid XML"),
    ("a.json", b'[{"text": "', "truncated JSON"),
    ("a.json", "// 注释\n" + json.dumps([{"text": THEFT}], ensure_ascii=False), "invalid"),
    ("a.zip", samples.write_zip({".DS_Store": "x"}), "no input files"),
]


@pytest.mark.parametrize(("name", "content", "expected"), BAD_FILES, ids=[case[2] for case in BAD_FILES])
def test_bad_file_gives_one_line(tmp_path, name, content, expected):
    [failure] = read_bytes(tmp_path, name, content)
    assert failure.source == str(tmp_path / name)
    assert expected in failure.reason
    assert "\n" not in failure.reason


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(form=st.sampled_from(sorted(FORMS)), position=st.floats(0, 1), replacement=st.binary(max_size=8))
def test_damaged_file_always_has_an_outcome(tmp_path_factory, form, position, replacement):
    content = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    offset = int(position * len(content))
    outcomes = read_bytes(tmp_path_factory.getbasetemp(), form, content[:offset] + replacement + content[offset + 8 :])
    assert outcomes
    for outcome in outcomes:
        (outcome.reason if isinstance(outcome, Failure) else getattr(outcome, "text", "")).encode()
