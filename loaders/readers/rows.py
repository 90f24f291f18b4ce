"""Turn the rows of a table or a JSON file into documents."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import chain
from typing import Any, NamedTuple

from loaders.readers.columns import NULL_VALUES, TEXT_PART_KEYS, WITHHELD_KEY, ColumnOptions, format_names
from loaders.readers.documents import Outcome, Skipped, create_document, create_failure
from loaders.readers.markup import convert_html
from loaders.readers.patterns import CHINESE_CHARACTER, HTML_TAG
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure

_MAX_ROWS_BEFORE_TEXT = 1000
_MIN_PROSE_LENGTH = 100
_WITHHELD_NOTICE = re.compile(r"不公开理由[：:].{0,60}")


class Row(NamedTuple):
    """`keeps_text` is set for JSON Lines, whose offsets must point into the input's own text."""

    number: int
    fields: dict[str, Any]
    keeps_text: bool = False


def format_value(value: Any) -> str:
    """Return a cell or a JSON value as a string; "" stands for a missing value."""
    match value:
        case None:
            return ""
        case str():
            return value.strip()
        case float() if value != value:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case list() if all(isinstance(item, str) for item in value):
            return "；".join(value)
        case list() | dict() | bool():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


def has_prose(values: Iterable[Any]) -> bool:
    return any(isinstance(value, str) and len(value) >= _MIN_PROSE_LENGTH and "。" in value for value in values)


def read_rows(rows: Iterator[Row | Failure], source: str, columns: ColumnOptions) -> Iterator[Outcome]:
    """Yield one outcome for each row. A file in which no row has a text column is one error, not one for each row."""
    leading_rows: list[Row | Failure] = []
    names: dict[str, Any] = {}
    for row in rows:
        leading_rows.append(row)
        if isinstance(row, Row):
            names |= dict.fromkeys(row.fields)
            if columns.find_text_column(row.fields) or WITHHELD_KEY in row.fields:
                break
        if len(leading_rows) >= _MAX_ROWS_BEFORE_TEXT:
            break
    if not leading_rows:
        raise KnowledgeBaseError("the file has no rows. Check that it was saved completely.")
    if names and not columns.list_text_columns(names) and WITHHELD_KEY not in names:
        raise columns.create_text_column_error(names)
    if names and columns.id_column and not columns.find_id_column(names):
        raise KnowledgeBaseError(
            f"no column is named {columns.id_column!r} among: {format_names(names)}. Correct --id-column."
        )
    for row in chain(leading_rows, rows):
        if isinstance(row, Failure):
            yield row
            continue
        try:
            yield _convert_row(row, source, columns)
        except KnowledgeBaseError as error:
            yield create_failure(source, row.number, error)


def _convert_row(row: Row, source: str, columns: ColumnOptions) -> Outcome:
    text_column = columns.find_text_column(row.fields)
    if text_column is None and has_prose(row.fields.values()):
        raise columns.create_text_column_error(row.fields)
    text = _get_text(row.fields[text_column] if text_column else None)
    is_html = HTML_TAG.search(text) is not None and (not row.keeps_text or text.lstrip().startswith("<"))
    if is_html:
        text = convert_html(text)
    if _is_missing(text):
        reason = format_value(row.fields.get(WITHHELD_KEY))
        return Skipped(source, row.number, f"the court withheld the text ({reason})" if reason else "no text")
    id_column = columns.find_id_column(row.fields)
    metadata = {
        name.strip(): formatted
        for name, value in row.fields.items()
        if name not in (text_column, id_column) and name not in TEXT_PART_KEYS and (formatted := format_value(value))
    }
    document_id = format_value(row.fields[id_column]) if id_column else ""
    return create_document(
        text,
        source,
        row=row.number,
        document_id=None if document_id.casefold() in NULL_VALUES else document_id,
        metadata=metadata,
        clean=is_html or not row.keeps_text,
    )


def _get_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        return "\n".join(value)
    if not format_value(value):
        return ""
    raise KnowledgeBaseError(
        f"the text column holds a value of type {type(value).__name__}, not text. Correct it, or use --text-column."
    )


def _is_missing(text: str) -> bool:
    content = text.strip()
    if len(content) > _MIN_PROSE_LENGTH:
        return False
    return content in NULL_VALUES or not CHINESE_CHARACTER.search(content) or bool(_WITHHELD_NOTICE.fullmatch(content))
