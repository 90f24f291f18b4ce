"""ZIP, tar, gzip, bzip2 and xz."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, BinaryIO

from loaders.readers.decoding import CHUNK_LENGTH, decode_name
from loaders.readers.limits import MEBIBYTE, ExpansionBudget
from loaders.readers.listing import is_ignored
from ontology.errors import KnowledgeBaseError

# A member's path in its archive, and the function that opens it.
Member = tuple[str, Callable[[], IO[bytes]]]

_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\x00": lzma.open, b"BZh": bz2.open}
_EXPANSION_SAMPLE_MEBIBYTES = 32
_ZIP_ENCRYPTED_FLAG, _ZIP_UTF8_FLAG = 0x1, 0x800


class _ForwardStream(io.RawIOBase):
    """A stream that cannot seek, since seeking backwards in compressed data decompresses it again."""

    def __init__(self, stream: IO[bytes], budget: ExpansionBudget | None) -> None:
        self._stream = stream
        self._budget = budget

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        if self._budget:
            self._budget.add_bytes(len(content))
        buffer[: len(content)] = content
        return len(content)


def buffer_stream(stream: IO[bytes], budget: ExpansionBudget | None = None) -> io.BufferedReader:
    """Return `stream` with a `peek` of CHUNK_LENGTH bytes. What is read is added to `budget`."""
    return io.BufferedReader(_ForwardStream(stream, budget), CHUNK_LENGTH)


@contextmanager
def open_seekable(stream: IO[bytes]) -> Iterator[Any]:
    if stream.seekable():
        yield stream
        return
    with tempfile.SpooledTemporaryFile(32 * MEBIBYTE) as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def find_decompressor(head: bytes) -> Callable[[IO[bytes]], IO[bytes]] | None:
    return next((function for signature, function in _DECOMPRESSORS.items() if head.startswith(signature)), None)


def check_expansion(file: BinaryIO, decompress: Callable[[IO[bytes]], IO[bytes]]) -> None:
    """Raise ExpansionLimitError now if the start of `file` is over the limit, instead of after parsing its rows."""
    budget = ExpansionBudget(file)
    # Damage is reported when reading reaches it, after the rows before it.
    with suppress(OSError, EOFError, zlib.error, lzma.LZMAError), decompress(file) as expanded:
        for mebibyte_count, content in enumerate(iter(partial(expanded.read, MEBIBYTE), b""), 1):
            budget.add_bytes(len(content))
            if mebibyte_count >= _EXPANSION_SAMPLE_MEBIBYTES and not budget.exceeds_ratio():
                break
    file.seek(0)


def remove_compression_suffix(name: str) -> str:
    return re.sub(r"\.(?:gz|xz|bz2)$", "", name, flags=re.IGNORECASE)


def list_zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    def open_member(entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & _ZIP_ENCRYPTED_FLAG:
            raise KnowledgeBaseError("the ZIP archive is locked with a password. Unpack it, and ingest its files.")
        try:
            return archive.open(entry)
        except NotImplementedError:
            raise KnowledgeBaseError(
                f"ZIP compression method {entry.compress_type} is not supported. Unpack it, and ingest its files."
            ) from None

    def decode_path(entry: zipfile.ZipInfo) -> str:
        # zipfile decodes names without the UTF-8 flag as code page 437, which is reversible.
        with suppress(UnicodeEncodeError):
            if not entry.flag_bits & _ZIP_UTF8_FLAG:
                return decode_name(entry.filename.encode("cp437"))
        return entry.filename

    entries = (entry for entry in archive.infolist() if not entry.is_dir())
    return _select_inputs((decode_path(entry), partial(open_member, entry)) for entry in entries)


def list_tar_members(stream: IO[bytes]) -> Iterator[Member]:
    import tarfile

    with tarfile.open(fileobj=stream, mode="r|", encoding="latin-1") as archive:
        extract_file: Any = archive.extractfile
        yield from _select_inputs(
            (entry.pax_headers.get("path") or decode_name(entry.name.encode("latin-1")), partial(extract_file, entry))
            for entry in archive
            if entry.isfile()
        )


def _select_inputs(members: Iterator[Member]) -> Iterator[Member]:
    path_counts: Counter[str] = Counter()
    for name, open_member in members:
        path = PurePosixPath(name.replace("\\", "/"))
        directories = [part for part in path.parent.parts if part != ".."]
        if is_ignored(path.name, is_directory=False) or any(is_ignored(part, True) for part in directories):
            continue
        # Members with one path need different sources, or each would replace the previous one.
        count = path_counts[str(path)] = path_counts[str(path)] + 1
        yield str(path if count == 1 else path.with_name(f"({count}) {path.name}")), open_member
    if not path_counts:
        raise KnowledgeBaseError("the archive has no input files. Check that it is the right one.")
