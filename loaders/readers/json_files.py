"""JSON, JSON Lines and record shards."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from loaders.readers.columns import ColumnOptions
from loaders.readers.decoding import CHUNK_LENGTH, read_lines
from loaders.readers.documents import create_failure
from loaders.readers.limits import MAX_ROW_CHARACTERS, create_length_error
from loaders.readers.rows import Row
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure, Record

# strict=False accepts the raw tabs and line breaks that crawlers leave in strings.
_DECODER = json.JSONDecoder(strict=False)
_SEPARATORS = re.compile(r"[\s,\[\]\ufeff]*")


def read_record_shard(text: TextIO, source: str) -> Iterator[Record | Failure]:
    decoder = msgspec.json.Decoder(Record)
    for number, line in enumerate(read_lines(text), 1):
        try:
            if line.strip():
                yield decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError) as error:
            yield create_failure(source, number, f"not a record ({error}). Extract this shard's documents again.")


def read_json_lines(text: TextIO, source: str, columns: ColumnOptions) -> Iterator[Row | Failure]:
    """Yield a row for each line, numbered by line. An invalid line does not affect the others."""
    extra_row_count = 0
    for line_number, line in enumerate(read_lines(text), 1):
        number = line_number + extra_row_count
        if len(line) > MAX_ROW_CHARACTERS:
            yield create_failure(source, number, create_length_error("the line", MAX_ROW_CHARACTERS))
        elif content := line.strip().lstrip("\ufeff").removesuffix(","):
            try:
                objects = list(_find_objects(_DECODER.decode(content), columns))
            except (ValueError, RecursionError) as error:
                yield create_failure(source, number, f"invalid JSON ({_describe_error(error)}). Correct the line.")
                continue
            yield from (Row(number + index, fields, keeps_text=True) for index, fields in enumerate(objects))
            extra_row_count += max(0, len(objects) - 1)


def read_json(text: TextIO, columns: ColumnOptions) -> Iterator[Row]:
    """Yield a row for each object of a JSON file, numbered in order."""
    objects = (fields for value in _stream_values(text) for fields in _find_objects(value, columns))
    return (Row(number, fields) for number, fields in enumerate(objects, 1))


def _stream_values(text: TextIO) -> Iterator[Any]:
    """Yield the items of a top-level array, or the top-level objects, holding one at a time in memory."""
    buffer, offset, value_count, open_bracket_count = "", 0, 0, 0
    while True:
        separators = _SEPARATORS.match(buffer, offset)
        assert separators
        open_bracket_count += separators.group().count("[") - separators.group().count("]")
        offset = separators.end()
        try:
            value, offset = _DECODER.raw_decode(buffer, offset)
        except (ValueError, RecursionError) as error:
            buffer, offset = buffer[offset:], 0
            if len(buffer) > MAX_ROW_CHARACTERS:
                raise create_length_error(f"JSON value {value_count + 1}", MAX_ROW_CHARACTERS) from None
            chunk = text.read(max(CHUNK_LENGTH, min(len(buffer), MAX_ROW_CHARACTERS + 1 - len(buffer))))
            if not chunk and (buffer or open_bracket_count):
                raise KnowledgeBaseError(
                    f"invalid or truncated JSON in value {value_count + 1} ({_describe_error(error)}). "
                    "Correct the file, or download it again."
                ) from None
            if not chunk:
                return
            buffer += chunk
        else:
            value_count += 1
            yield value


def _find_objects(value: Any, columns: ColumnOptions) -> Iterator[dict[str, Any]]:
    """Yield the rows in `value`, which may be a wrapper such as {"data": [row, ...]} or {"id": row, ...}."""
    if isinstance(value, list):
        for item in value:
            yield from _find_objects(item, columns)
    elif not isinstance(value, dict):
        yield {columns.text_column or "text": value}
    elif any(isinstance(value[name], str | None) for name in columns.list_text_columns(value)):
        yield value
    elif wrapped := [child for child in value.values() if _contains_text(child, columns)]:
        yield from _find_objects(wrapped, columns)
    else:
        yield value


def _contains_text(value: Any, columns: ColumnOptions) -> bool:
    if isinstance(value, dict):
        return bool(columns.list_text_columns(value)) or _contains_text(list(value.values()), columns)
    return isinstance(value, list) and any(_contains_text(item, columns) for item in value)


def _describe_error(error: Exception) -> str:
    return error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else str(error)
