"""The output formats of `kb extract` and `kb show`."""

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from kb.output import create_console, encode_json, open_output, print_text
from ontology.errors import KnowledgeBaseError
from ontology.masking import mask_record
from ontology.record import Record


class RecordFormat(StrEnum):
    TREE = "tree"
    JSONL = "jsonl"
    BRAT = "brat"
    HTML = "html"


FormatOption = Annotated[
    RecordFormat,
    typer.Option("--format", help="brat prints one .ann file, or writes .txt and .ann files into the --out directory."),
]


def write_records(
    records: Iterable[Record], record_format: RecordFormat, output_path: Path | None, finality: str | None = None
) -> None:
    """Write `records` to `output_path` or standard output. Every format but JSONL masks them."""
    remaining_records = iter(records)
    first_records = list(islice(remaining_records, 1))
    if not first_records:
        return
    records = chain(first_records, remaining_records)
    if record_format is not RecordFormat.JSONL:
        records = map(mask_record, records)
    if record_format is RecordFormat.BRAT:
        _write_brat_files(records, output_path)
        return
    with open_output(output_path) as stream:
        if record_format is RecordFormat.HTML:
            from kb.web.rendering import render_standalone_page

            stream.writelines(part.encode() for part in render_standalone_page(records, finality))
            return
        for record in records:
            if record_format is RecordFormat.JSONL:
                stream.write(f"{encode_json(record)}\n".encode())
            else:
                stream.write(_render_tree(record, finality, is_standard_output=output_path is None).encode())
            stream.flush()


def _render_tree(record: Record, finality: str | None, *, is_standard_output: bool) -> str:
    from kb.record_tree import build_record_tree

    console = create_console(plain=not is_standard_output)
    with console.capture() as capture:
        console.print(build_record_tree(record, finality))
    return capture.get()


def _write_brat_files(records: Iterable[Record], output_directory: Path | None) -> None:
    from extractor.brat import write_brat

    if output_directory is None:
        record, *others = islice(records, 2)
        if others:
            raise KnowledgeBaseError("brat needs two files for each judgment. Name a directory for them with --out.")
        print_text(write_brat(record).removesuffix("\n"))
        return
    output_directory.mkdir(parents=True, exist_ok=True)
    for record in records:
        # Percent-encoding keeps distinct ids distinct, and keeps each file inside the directory.
        name = re.sub(r"[^\w（）()-]", lambda match: f"%{ord(match[0]):02X}", record.id)
        files = {f"{name}.txt": record.text.encode(), f"{name}.ann": write_brat(record).encode()}
        for file_name, content in files.items():
            path = output_directory / file_name
            if path.exists() and path.read_bytes() != content:
                raise KnowledgeBaseError(f"{path}: this file exists and may hold edits. Name another directory.")
        for file_name, content in files.items():
            (output_directory / file_name).write_bytes(content)
