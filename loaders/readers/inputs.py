"""The entry point: paths in, one outcome for each judgment out."""

import gzip
import json
import lzma
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from loaders.readers.documents import Skipped, create_document
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record

RECORD_SHARD_SUFFIXES = (".records.jsonl", ".records.jsonl.gz")


@dataclass
class ReadProgress:
    """Bytes on disk. `read_documents` sets `total_bytes` before its first result, and updates `consumed_bytes`."""

    total_bytes: int = 0
    consumed_bytes: int = 0


def _list_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith((".", "~$")) and child.suffix != ".kb" and child.stem.lower() != "readme":
            yield from _list_files(child)


def read_documents(
    paths: Iterable[str | Path],
    text_column: str | None = None,
    id_column: str | None = None,
    progress: ReadProgress | None = None,
) -> Iterator[Document | Record | Skipped | Failure]:
    """Yield an outcome for each judgment under `paths`. `source` is the file's absolute path; `row` counts from 1."""
    progress = progress or ReadProgress()
    files = [file for path in paths for file in _list_files(Path(path).resolve())]
    progress.total_bytes = sum(file.stat().st_size for file in files if file.is_file())
    for file in files:
        source, offset = str(file), progress.consumed_bytes
        try:
            with file.open("rb") as raw:
                stream = {".gz": gzip.open, ".xz": lzma.open}.get(file.suffix, lambda stream: stream)(raw)
                if ".jsonl" not in file.suffixes:
                    text = stream.read().decode("utf-8-sig").strip()
                    progress.consumed_bytes = offset + raw.tell()
                    yield create_document(text, source)
                    continue
                for row, line in enumerate(stream, 1):
                    progress.consumed_bytes = offset + raw.tell()
                    if file.name.endswith(RECORD_SHARD_SUFFIXES):
                        yield msgspec.json.decode(line, type=Record)
                    elif line.strip():
                        fields = json.loads(line)
                        text, own_id = fields.pop(text_column or "text", None), fields.pop(id_column or "id", None)
                        if not text:
                            yield Skipped(source, row, "the row has no text")
                            continue
                        metadata = {key: str(value) for key, value in fields.items()}
                        yield create_document(
                            text, source, row=row, document_id=own_id and str(own_id), metadata=metadata
                        )
        except (OSError, ValueError, KnowledgeBaseError) as error:
            yield Failure(source, f"cannot read the file: {error}")
