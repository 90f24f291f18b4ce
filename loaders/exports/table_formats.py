"""Write a table as CSV, Excel or Parquet."""

import codecs
import csv
import datetime
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

from loaders.exports.table import CODEBOOK_NAME, Table, create_codebook
from ontology.errors import KnowledgeBaseError

EXCEL_MAXIMUM_ROWS = 1_048_576
EXCEL_MAXIMUM_CELL_LENGTH = 32_767
PARQUET_ROW_GROUP_SIZE = 10_000

# Excel also reads the full-width signs as the start of a formula. A negative number is harmless.
_FORMULA_START = re.compile(r"(?!-\d+(?:\.\d+)?\Z)(?:[\t\r]|[\s\x00-\x1f]*[=+\-@＝＋－＠])")
# Characters that XML cannot hold, and an underscore that Excel would read as the start of their escape.
_EXCEL_ESCAPED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_csv(table: Table, stream: BinaryIO) -> None:
    write_csv_rows([column.name for column in table.columns], table.rows, stream)


def write_csv_rows(column_names: Iterable[str], rows: Iterable[Iterable[Any]], stream: BinaryIO) -> None:
    """Write UTF-8 with a byte order mark, without which Excel assumes the system's code page."""
    stream.write(codecs.BOM_UTF8)
    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerow(column_names)
    writer.writerows(map(_format_csv_cell, row) for row in rows)


def _format_csv_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, str) and _FORMULA_START.match(value):
        return f"'{value}"
    return value


def write_xlsx(table: Table, stream: BinaryIO) -> None:
    """Write a workbook with a sheet for `table` and a sheet for its codebook."""
    from openpyxl import Workbook

    if table.row_count >= EXCEL_MAXIMUM_ROWS:
        raise KnowledgeBaseError(
            f"The table has {table.row_count:,} rows, and an Excel sheet holds {EXCEL_MAXIMUM_ROWS - 1:,}. "
            "Add a filter, or use --format csv or parquet."
        )
    workbook = Workbook(write_only=True)
    for sheet_table in [table] if table.name == CODEBOOK_NAME else [table, create_codebook(table)]:
        sheet = workbook.create_sheet(sheet_table.name)
        try:
            _fill_sheet(sheet, sheet_table)
        finally:
            sheet.close()
    workbook.save(stream)


def _fill_sheet(sheet: Any, table: Table) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def create_cell(value: Any, column_name: str) -> Any:
        if not isinstance(value, str):
            return value
        text = _EXCEL_ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(text) > EXCEL_MAXIMUM_CELL_LENGTH:
            raise KnowledgeBaseError(
                f"Column {column_name} has a value of {len(value):,} characters, and an Excel cell holds "
                f"{EXCEL_MAXIMUM_CELL_LENGTH:,}. Use --format csv or parquet."
            )
        cell = WriteOnlyCell(sheet, text)
        # openpyxl would store text that starts with = as a formula, and #N/A as an error.
        cell.data_type = "s"
        return cell

    names = [column.name for column in table.columns]
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(names))}{table.row_count + 1}"
    for number, column in enumerate(table.columns, start=1):
        minimum_width = 26 if column.type == "string" else 12
        sheet.column_dimensions[get_column_letter(number)].width = min(max(minimum_width, len(column.name) + 4), 60)
    sheet.append(list(map(create_cell, names, names)))
    for row in _parse_dates(table):
        sheet.append(list(map(create_cell, row, names)))


def write_parquet(table: Table, stream: BinaryIO) -> None:
    """Write typed columns, each with its codebook entry as field metadata."""
    import pyarrow
    import pyarrow.parquet

    arrow_types = {"string": "string", "integer": "int64", "number": "float64", "boolean": "bool", "date": "date32"}
    schema = pyarrow.schema(
        pyarrow.field(column.name, arrow_types[column.type], metadata=vars(column)) for column in table.columns
    )
    rows = _parse_dates(table)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(rows, PARQUET_ROW_GROUP_SIZE)):
            writer.write_batch(pyarrow.record_batch(list(zip(*batch, strict=True)), schema=schema))


def _parse_dates(table: Table) -> Iterator[list[Any]]:
    date_indexes = [index for index, column in enumerate(table.columns) if column.type == "date"]
    for row in table.rows:
        for index in date_indexes:
            row[index] = row[index] and datetime.date.fromisoformat(row[index])
        yield row


TABLE_WRITERS = {"csv": write_csv, "xlsx": write_xlsx, "parquet": write_parquet}
