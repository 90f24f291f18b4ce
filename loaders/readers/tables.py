"""CSV, TSV and Excel."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any, TextIO

from loaders.readers.columns import ColumnOptions
from loaders.readers.decoding import read_lines
from loaders.readers.documents import Outcome, create_failure, create_password_error
from loaders.readers.limits import MAX_ROW_CHARACTERS
from loaders.readers.rows import Row, format_value, has_prose, read_rows
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure

# A row's cells, or the error that the row caused.
Cells = Sequence[Any] | Exception

_DELIMITERS = ",\t;|"
_MAX_ROWS_ABOVE_HEADER = 50
_MAX_COLUMN_NAME_LENGTH = 60
_EXCEL_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f])_")


def detect_delimiter(head: str, columns: ColumnOptions) -> tuple[str, bool]:
    """Return the delimiter of the table that starts with `head`, and whether a header of several columns was found."""
    lines = head.splitlines()[:_MAX_ROWS_ABOVE_HEADER]
    for line in lines:
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if len(cells) > 1 and _is_header(cells, columns):
                return delimiter, True
    return max(_DELIMITERS, key="".join(lines[:2]).count), False


def _is_header(cells: Cells, columns: ColumnOptions) -> bool:
    if isinstance(cells, Exception):
        return False
    names = [format_value(cell) for cell in cells]
    return bool(columns.list_text_columns(names)) and max(map(len, names)) <= _MAX_COLUMN_NAME_LENGTH


def read_csv(text: TextIO, delimiter: str, source: str, columns: ColumnOptions) -> Iterator[Outcome]:
    return read_sheets([("", _parse_csv(text, delimiter))], source, columns)


def _parse_csv(text: TextIO, delimiter: str) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    # strict reports an unbalanced quote, which would otherwise merge the following rows into one cell.
    reader = csv.reader(map(_check_line, read_lines(text)), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield from reader
            return
        except csv.Error as error:
            yield KnowledgeBaseError(f"invalid CSV near line {reader.line_num} ({error}). Check the row's quotes.")


def _check_line(line: str) -> str:
    if len(line) > MAX_ROW_CHARACTERS:
        raise csv.Error(f"longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
    return line


def read_xlsx(file: IO[bytes], source: str, columns: ColumnOptions) -> Iterator[Outcome]:
    import openpyxl

    def read_cells(sheet: Any) -> Iterator[Cells]:
        # Some programs write wrong dimensions, which would hide rows.
        sheet.reset_dimensions()
        for cells in sheet.iter_rows(values_only=True):
            yield [_unescape_cell(cell) if isinstance(cell, str) else cell for cell in cells]

    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
        yield from read_sheets(((sheet.title, read_cells(sheet)) for sheet in workbook.worksheets), source, columns)


def _unescape_cell(cell: str) -> str:
    return _EXCEL_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)


def read_xls(content: bytes, source: str, columns: ColumnOptions) -> Iterator[Outcome]:
    import xlrd

    try:
        workbook = xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise create_password_error() from None
        raise

    def read_cells(sheet: Any) -> Iterator[Cells]:
        for cells in sheet.get_rows():
            yield [
                xlrd.xldate_as_datetime(cell.value, workbook.datemode)
                if cell.ctype == xlrd.XL_CELL_DATE
                else cell.value
                for cell in cells
            ]

    return read_sheets(((sheet.name, read_cells(sheet)) for sheet in workbook.sheets()), source, columns)


def read_sheets(
    sheets: Iterable[tuple[str, Iterator[Cells]]], source: str, columns: ColumnOptions
) -> Iterator[Outcome]:
    """Read every sheet that has a text column. Sheets of notes are ignored."""
    first_error, has_outcome = None, False
    for sheet_index, (sheet_name, rows) in enumerate(sheets):
        sheet_source = f"{source}!{sheet_name}" if sheet_index else source
        leading_rows = list(islice(rows, _MAX_ROWS_ABOVE_HEADER))
        header_index = _find_header(leading_rows, columns)
        if header_index is not None:
            numbered_rows = enumerate(chain(leading_rows[header_index:], rows), header_index + 1)
            table_rows = _name_cells(numbered_rows, sheet_source, is_delimited=not sheet_name)
            if first_row := next(table_rows, None):
                has_outcome = True
                yield from read_rows(chain([first_row], table_rows), sheet_source, columns)
            first_error = KnowledgeBaseError("the table has a header but no rows. Check that it was saved completely.")
            continue
        cell_rows = [cells for cells in leading_rows if not isinstance(cells, Exception)]
        widest_row = max(cell_rows, key=lambda cells: sum(map(bool, cells)), default=[])
        error = columns.create_text_column_error(map(format_value, widest_row))
        first_error = first_error or error
        if has_prose(chain.from_iterable(cell_rows)):
            has_outcome = True
            yield create_failure(sheet_source, None, error)
    if not has_outcome:
        raise first_error or columns.create_text_column_error([])


def _find_header(rows: list[Cells], columns: ColumnOptions) -> int | None:
    """Return the header's index. A title above it can be a column name too, such as 裁判文书, but has fewer cells."""
    widths = {
        index: sum(map(bool, cells))
        for index, cells in enumerate(rows)
        if not isinstance(cells, Exception) and _is_header(cells, columns)
    }
    first_index = min(widths, default=None)
    if first_index is None:
        return None
    data_index = next(
        (index for index, cells in enumerate(rows) if not isinstance(cells, Exception) and has_prose(cells)), len(rows)
    )
    return max((index for index in widths if index < data_index), key=widths.__getitem__, default=first_index)


def _name_cells(rows: Iterator[tuple[int, Any]], source: str, is_delimited: bool) -> Iterator[Row | Failure]:
    """Pair each row's cells with the names in the first row. `is_delimited` is set for CSV and TSV."""
    header = [format_value(cell) for cell in next(rows)[1]]
    names: list[str] = []
    for index, name in enumerate(header, 1):
        names.append(name if name and name not in names else f"{name or 'column'} {index}")
    for number, cells in rows:
        if isinstance(cells, Exception):
            yield create_failure(source, number, cells)
            continue
        values = [format_value(cell).lstrip("\ufeff") for cell in cells]
        if is_delimited and any(values[len(names) :]):
            reason = f"{len(values)} cells, but the header has {len(names)}. Quote the cells that hold the delimiter."
            yield create_failure(source, number, reason)
        # Files that were concatenated repeat the header.
        elif any(values) and values != header:
            # A worksheet omits a row's trailing empty cells; a short CSV row is damaged.
            padding = [] if is_delimited else [""] * len(names)
            yield Row(number, dict(zip(names, values + padding, strict=False)))
