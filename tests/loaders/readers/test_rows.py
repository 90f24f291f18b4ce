"""Tables and JSON: columns, ids, metadata, and rows that are skipped or fail."""

import json
from datetime import datetime

import msgspec
import pytest

from loaders.readers import Skipped, create_document
from ontology.record import Record
from tests.loaders.readers.samples import DIVORCE, TABLE, THEFT, list_texts, read_bytes, write_csv, write_xlsx

TITLED_TABLE = [["裁判文书"], [], *TABLE[:2], ["", "", ""], *TABLE[2:]]


def write_json_lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(("delimiter", "line_ending"), [(",", "\r\n"), ("\t", "\n"), (";", "\r"), ("|", "\n")])
def test_csv_variants(tmp_path, encoding, delimiter, line_ending):
    outcomes = read_bytes(tmp_path, "a.CSV", write_csv(TITLED_TABLE, delimiter, line_ending).encode(encoding))
    assert list_texts(outcomes) == [THEFT, "Skipped", DIVORCE]
    assert [outcome.row for outcome in outcomes] == [4, 6, 7]
    assert outcomes[0].metadata == {"案号": "甲1号", "法院": "青岩法院"}


def test_workbook_with_notes_and_two_tables(tmp_path):
    dated_table = [[" Full_Text ", "ID", "判决日期"], [DIVORCE, 7.0, datetime(2018, 8, 20)]]
    outcomes = read_bytes(tmp_path, "a.xlsx", write_xlsx({"说明": [["共三条"]], "甲": TITLED_TABLE, "乙": dated_table}))
    assert list_texts(outcomes) == [THEFT, "Skipped", DIVORCE, DIVORCE]
    last = outcomes[-1]
    assert (last.source, last.id, last.metadata["裁判日期"]) == (f"{tmp_path / 'a.xlsx'}!乙", "7", "2018-08-20")


def test_html_table_named_xls(tmp_path):
    rows = "".join(f"<tr><td>{row[0]}<td>{row[2].replace(chr(10), '<br>')}" for row in TABLE)
    assert list_texts(read_bytes(tmp_path, "a.xls", f"<table>{rows}</table>")) == [THEFT, "Skipped", DIVORCE]


@pytest.mark.parametrize("names", [["全文", "正文"], ["甲", "乙"]], ids=["ambiguous", "unknown"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_options_settle_the_columns(tmp_path, names, suffix):
    row = dict(zip(["编号", *names], ["A1", THEFT, DIVORCE], strict=True))
    content = write_csv([row, row.values()]) if suffix == "csv" else write_json_lines(row)
    [failure] = read_bytes(tmp_path, f"a.{suffix}", content)
    assert "--text-column" in failure.reason and names[1] in failure.reason
    [document] = read_bytes(tmp_path, f"a.{suffix}", content, text_column=names[1], id_column="编号")
    assert (document.id, document.text) == ("A1", DIVORCE)
    [failure] = read_bytes(tmp_path, f"a.{suffix}", content, text_column=names[1], id_column="序号")
    assert "--id-column" in failure.reason


def test_long_csv_field(tmp_path):
    text = "被告人盗窃手机，" * 25_000
    assert list_texts(read_bytes(tmp_path, "a.csv", write_csv([["全文"], [text]]))) == [text]


@pytest.mark.parametrize("bad_row", ["2,被告人,盗窃。", '2,"被告人"盗窃。'])
def test_bad_csv_row_fails_alone(tmp_path, bad_row):
    outcomes = read_bytes(tmp_path, "a.csv", f"序号,全文\n1,甲。\n{bad_row}\n序号,全文\n3,丙。\n")
    assert list_texts(outcomes) == ["甲。", "Failure", "丙。"]
    assert outcomes[1].reason.startswith("row 3: ")


def test_json_lines_text_is_unchanged(tmp_path):
    text = f" 文书内容{THEFT}\u200b&nbsp;\r\n"
    first, second = read_bytes(tmp_path, "a.json", write_json_lines({"text": text}, {"id": 5, "text": text}))
    assert (first.text, first.id, second.id) == (text, create_document(THEFT).id, "5")


@pytest.mark.parametrize("bad_line", [b'{"text": "', b'{"text": "\xff\xe7\x94\xb2"}', b'{"text": {"a": 1}}'])
@pytest.mark.parametrize("index", [0, 1])
def test_bad_json_line_fails_alone(tmp_path, bad_line, index):
    lines = write_json_lines({"text": THEFT}, {"text": DIVORCE}).encode().splitlines()
    expected = [THEFT, DIVORCE]
    lines.insert(index, bad_line)
    expected.insert(index, "Failure")
    assert list_texts(read_bytes(tmp_path, "a.jsonl", b"\n".join(lines))) == expected


@pytest.mark.parametrize("value", [None, "", " ", "NULL", "#N/A", "无", float("nan"), "不公开理由：离婚诉讼"])
def test_row_without_text_is_skipped(tmp_path, value):
    outcomes = read_bytes(tmp_path, "a.jsonl", write_json_lines({"案号": "1"}, {"text": value}, {"text": THEFT}))
    assert list_texts(outcomes) == ["Skipped", "Skipped", THEFT]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "value",
    [
        [{"qw": THEFT}, {"qw": DIVORCE}],
        [THEFT, DIVORCE],
        {"total": 2, "content": [{"qw": THEFT}, {"qw": DIVORCE}]},
        {"a": {"qw": THEFT}, "b": {"qw": DIVORCE.split("\n")}},
    ],
)
def test_json_shapes(tmp_path, value, indent):
    assert list_texts(read_bytes(tmp_path, "a.json", json.dumps(value, indent=indent))) == [THEFT, DIVORCE]


def test_truncated_json_array_keeps_its_first_rows(tmp_path):
    content = json.dumps([{"text": THEFT}] * 100)
    assert list_texts(read_bytes(tmp_path, "a.json", content[:-1])) == [THEFT] * 100 + ["Failure"]


def test_crawler_keys(tmp_path):
    rows = [{"s7": "甲2号", "s32": "离婚诉讼"}, {"s7": "甲1号", "s11": ["盗窃"], "s25": "事实。", "qwContent": THEFT}]
    skipped, document = read_bytes(tmp_path, "a.json", json.dumps(rows))
    assert skipped == Skipped(str(tmp_path / "a.json"), 1, "the court withheld the text (离婚诉讼)")
    assert document.metadata == {"s7": "甲1号", "s11": "盗窃", "案号": "甲1号", "案由": "盗窃"}


def test_only_a_shard_gives_records(tmp_path):
    record = Record(id="a", source="theft.txt", text=THEFT, model_version="1", court="青岩法院")
    content = msgspec.json.encode(record) + b"\n{}\n"
    first, failure = read_bytes(tmp_path, "a.records.jsonl", content)
    assert first == record
    assert failure.reason.startswith("row 2: not a record")
    assert not isinstance(read_bytes(tmp_path, "a.jsonl", content)[0], Record)
