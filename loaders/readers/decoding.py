"""Bytes to text, in bounded pieces."""

import io
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from loaders.readers.limits import MAX_ROW_CHARACTERS, create_length_error

CHUNK_LENGTH = 1 << 16

# GB18030 is a superset of GB2312 and GBK. Big5 is listed because its bytes are valid, but wrong, as GB18030.
_ENCODINGS = ("utf-8", "utf-8-sig", "gb18030", "big5hkscs", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def detect_encoding(head: bytes) -> str:
    import chardet

    result = chardet.detect(head, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False)
    return result["encoding"] or "utf-8"


def open_text(stream: BinaryIO, encoding: str) -> TextIO:
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape")


def decode_name(name: bytes) -> str:
    """Decode a file name that has no declared encoding, and is too short for detection."""
    try:
        return name.decode("utf-8")
    except UnicodeDecodeError:
        return name.decode("gb18030", "backslashreplace")


def read_chunks(text: TextIO) -> Iterator[str]:
    return iter(lambda: text.read(CHUNK_LENGTH), "")


def read_lines(text: TextIO) -> Iterator[str]:
    """Yield the lines of `text`. A line over MAX_ROW_CHARACTERS is cut after one more character."""
    blank_length = 0
    while line := text.readline(MAX_ROW_CHARACTERS + 1):
        blank_length = blank_length + len(line) if line.isspace() else 0
        if blank_length > MAX_ROW_CHARACTERS // 8:
            raise create_length_error("a run of blank lines", MAX_ROW_CHARACTERS // 8)
        yield line
        while len(line) > MAX_ROW_CHARACTERS and not line.endswith("\n"):
            line = text.readline(MAX_ROW_CHARACTERS + 1)
