"""The entry point: paths in, one outcome for each judgment out."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from loaders.readers.columns import ColumnOptions
from loaders.readers.decoding import CHUNK_LENGTH
from loaders.readers.documents import Outcome, Skipped, create_failure
from loaders.readers.formats import Input, describe_error, read_stream
from loaders.readers.limits import ExpansionBudget
from loaders.readers.listing import LOCK_FILE_PREFIX, format_source, list_files, make_absolute
from loaders.sources import is_external
from ontology.errors import KnowledgeBaseError
from ontology.record import Failure


class InputFile(NamedTuple):
    """A file's path in three forms.

    `given_path` starts the `source` of its outcomes. `absolute_path` identifies it from any working directory.
    `public_path` is `given_path` if that is inside the working directory, else it starts at the input's own name.
    """

    given_path: str
    absolute_path: str
    public_path: str


@dataclass
class ReadProgress:
    """`read_documents` sets `total_bytes` (on disk) before its first result, and updates the other fields."""

    total_bytes: int = 0
    consumed_bytes: int = 0
    current_file: InputFile | None = None


def read_documents(
    paths: Iterable[str | os.PathLike[str]],
    text_column: str | None = None,
    id_column: str | None = None,
    progress: ReadProgress | None = None,
) -> Iterator[Outcome]:
    """Yield an outcome for each judgment under `paths`, in a deterministic order. Bad input is a Failure, not an error.

    `source` starts with the path as it is in `paths`; an archive's member is `archive!member`. `row` counts from 1.
    A Record comes only from a record shard.
    """
    columns = ColumnOptions(text_column, id_column)
    roots = [Path(path) for path in paths]
    if progress:
        progress.total_bytes = sum(_get_size(path) for root in roots for path, _ in list_files(root))
    progress = progress or ReadProgress()
    for root in roots:
        is_empty = True
        public_root = Path(make_absolute(root).name) if is_external(str(root)) else root
        for path, error in list_files(root):
            is_empty = False
            public_path = public_root / path.relative_to(root)
            progress.current_file = InputFile(*map(format_source, (path, make_absolute(path), public_path)))
            end_bytes = progress.consumed_bytes + _get_size(path)
            if error:
                yield create_failure(format_source(path), None, describe_error(error))
            else:
                yield from _read_file(path, columns, progress)
            progress.consumed_bytes = end_bytes
        if is_empty:
            yield Failure(format_source(root), "the directory has no input files. Check the path.")


def _get_size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _read_file(path: Path, columns: ColumnOptions, progress: ReadProgress) -> Iterator[Outcome]:
    source, start_bytes = format_source(path), progress.consumed_bytes
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise KnowledgeBaseError("not a regular file. Save its content to a file first.")
        if path.name.startswith(LOCK_FILE_PREFIX):
            yield Skipped(source, None, "a lock file of Word or Excel")
            return
        with io.BufferedReader(io.FileIO(path), CHUNK_LENGTH) as file:
            for outcome in read_stream(file, Input(source, path.name, columns, ExpansionBudget(file))):
                progress.consumed_bytes = max(progress.consumed_bytes, start_bytes + file.tell())
                yield outcome
    except Exception as error:  # Parsers raise many types for damaged input; the other files are still read.
        yield create_failure(source, None, describe_error(error))
