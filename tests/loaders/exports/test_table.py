import codecs
import csv
import datetime
import io
import zipfile

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from openpyxl.utils.escape import unescape

from loaders.exports import table_formats
from loaders.exports.table import open_table
from loaders.exports.table_formats import TABLE_WRITERS
from loaders.store import StoredJudgment
from ontology.errors import KnowledgeBaseError
from ontology.party import INJURIES, Party
from ontology.schema import load_ontology
from tests.ontology.samples import create_records, create_theft_record

UNITS = ["defendant", "conviction", "judgment"]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1", "\r=1", " =1", "\n=1", "＝1+1", '=HYPERLINK("x","y")']


def create_table(records, unit):
    return open_table([StoredJudgment(r, "final", r.id, r.id) for r in records], unit, load_ontology())


def get_rows(unit, names, records=None):
    with create_table(records or create_records(), unit) as table:
        rows = [dict(zip((column.name for column in table.columns), row, strict=True)) for row in table.rows]
    return [tuple(row[name] for name in names.split()) for row in rows]


def write_table(table_format, records, unit="defendant"):
    stream = io.BytesIO()
    with create_table(records, unit) as table:
        TABLE_WRITERS[table_format](table, stream)
    return io.BytesIO(stream.getvalue())


def read_csv(stream):
    return list(csv.DictReader(io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")))


def create_record_with_cell(value):
    return replace(create_theft_record(), metadata={"note": value})


def test_defendant_rows_omit_victims_and_civil_defendants():
    assert get_rows("defendant", "name charges amount months surrender merit rejectedCircumstances") == [
        ("甲某", "盗窃罪|贩卖毒品罪", 3000, 20, True, False, "merit"),
        ("乙某", "盗窃罪", None, 1.5, False, False, None),
    ]
    assert get_rows("defendant", "year finality source row modelVersion recommendedMaximumMonths") == [
        (2020, "final", "cases.csv", 2, "test/1", 24),
        (2020, "final", "cases.csv", 2, "test/1", None),
    ]


def test_conviction_rows_have_their_own_and_the_combined_sentence():
    assert get_rows("conviction", "name charge months combinedMonths drugs drugGrams") == [
        ("甲某", "盗窃罪", 8, 20, None, None),
        ("甲某", "贩卖毒品罪", 14, 20, "海洛因|甲基苯丙胺", 0.3),
        ("乙某", "盗窃罪", 1.5, 1.5, None, None),
    ]


def test_judgment_rows_have_the_first_defendant_and_every_metadata_column():
    assert get_rows("judgment", "cause defendantCount months surrender divorceGranted metadata.案由") == [
        ("criminal", 2, 20, True, None, None),
        ("criminal", None, None, None, None, None),
        ("divorce", None, None, None, False, "离婚纠纷"),
    ]


@pytest.mark.parametrize("unit", UNITS)
def test_injury_is_the_most_serious_of_the_victims(unit):
    defendant = replace(create_theft_record().parties[1], injury="死亡")
    injuries = INJURIES[1:]
    victims = [Party(id=injury, name="丙某", role="victim", injury=injury) for injury in reversed(injuries)]
    record = replace(create_theft_record(), parties=(defendant, *victims))
    assert get_rows(unit, "injury injuries", [record]) == [(injuries[0], "|".join(injuries))]


@pytest.mark.parametrize("unit", UNITS)
def test_columns_are_distinct_and_described(unit):
    with create_table(create_records(), unit) as table:
        assert len({column.name for column in table.columns}) == len(table.columns)
        assert all(value for column in table.columns for value in vars(column).values())


def test_csv_has_a_byte_order_mark_and_masked_metadata():
    stream = write_table("csv", create_records())
    assert stream.getvalue().startswith(codecs.BOM_UTF8 + b"id,")
    row = read_csv(stream)[0]
    assert (row["court"], row["surrender"], row["metadata.联系电话"]) == ("虚构县人民法院", "TRUE", "*" * 11)


@pytest.mark.parametrize("formula", FORMULAS)
def test_csv_cell_is_no_formula(formula):
    assert read_csv(write_table("csv", [create_record_with_cell(formula)]))[0]["metadata.note"] == f"'{formula}"


@pytest.mark.parametrize("text", ["-5", "-0.5", "a=1", '甲,"乙"\r\n丙', "丁\r戊"])
def test_csv_keeps_other_text(text):
    assert read_csv(write_table("csv", [create_record_with_cell(text)]))[0]["metadata.note"] == text


def test_xlsx_has_typed_cells_a_codebook_and_no_formula():
    texts = [*FORMULAS, "#N/A", "a\x00b\x1b"]
    record = replace(create_theft_record(), metadata={f"={index}": text for index, text in enumerate(texts)})
    stream = write_table("xlsx", [record])
    with zipfile.ZipFile(stream) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    workbook = openpyxl.load_workbook(stream)
    header, row, _ = workbook["defendant"].values
    values = dict(zip(header, row, strict=True))
    assert (values["date"], values["months"], values["surrender"]) == (datetime.datetime(2020, 6, 1), 20, True)
    assert [unescape(value) for value in row[-len(texts) :]] == texts
    assert [cells[0] for cells in workbook["codebook"].values][1:] == list(header)


def test_xlsx_refuses_what_excel_would_truncate(monkeypatch):
    with pytest.raises(KnowledgeBaseError, match=r"metadata\.note has a value of 40,000 characters"):
        write_table("xlsx", [create_record_with_cell("字" * 40_000)])
    monkeypatch.setattr(table_formats, "EXCEL_MAXIMUM_ROWS", 2)
    with pytest.raises(KnowledgeBaseError, match="The table has 2 rows"):
        write_table("xlsx", create_records())


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("record_count", [0, 3])
def test_parquet_types_do_not_depend_on_the_values(unit, record_count):
    schema = pyarrow.parquet.read_schema(write_table("parquet", create_records()[:record_count], unit))
    types = [str(schema.field(name).type) for name in ("date", "year", "bloodAlcohol", "injury", "surrender")]
    assert types == ["date32[day]", "int64", "double", "string", "bool"]
    assert schema.field("fine").metadata[b"label_zh"].decode() == "罚金（元）"


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_categories=["Nd"]), min_size=1))
def test_any_cell_round_trips(text):
    records = [create_record_with_cell(text)]
    assert pyarrow.parquet.read_table(write_table("parquet", records))["metadata.note"][0].as_py() == text
    cell = read_csv(write_table("csv", records))[0]["metadata.note"]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@"))
