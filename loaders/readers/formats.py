"""Detect a file's format from its bytes, and call that format's reader."""

import errno
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, Any, TextIO

from loaders.readers import archives, tables
from loaders.readers.columns import ColumnOptions
from loaders.readers.court_xml import read_court_xml
from loaders.readers.decoding import CHUNK_LENGTH, detect_encoding, open_text, read_chunks
from loaders.readers.documents import Outcome, create_failure, create_password_error, read_judgments
from loaders.readers.json_files import read_json, read_json_lines, read_record_shard
from loaders.readers.limits import (
    MAX_NESTING_DEPTH,
    MAX_OFFICE_BYTES,
    MAX_ROW_CHARACTERS,
    MAX_WORD_MARKUP_BYTES,
    ExpansionBudget,
    ExpansionLimitError,
    create_length_error,
)
from loaders.readers.markup import convert_html, read_table_rows
from loaders.readers.patterns import HEADER, HTML_TAG
from loaders.readers.pdf import read_pdf_pages
from loaders.readers.rows import read_rows
from loaders.readers.word import is_rtf, read_word_text
from ontology.errors import KnowledgeBaseError

RECORD_SHARD_SUFFIXES = (".records.jsonl", ".records.jsonl.gz")

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# A locked docx or xlsx is an OLE file with this stream.
_ENCRYPTED_STREAM_NAME = "EncryptedPackage".encode("utf-16-le")
_UNSUPPORTED_SIGNATURES = {
    (b"Rar!", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"): "RAR, 7z and Zstandard archives are not supported. Unpack it first.",
    (
        b"\x89PNG",
        b"\xff\xd8\xff",
        b"II*\x00",
        b"MM\x00*",
    ): "the file is an image (it looks scanned). Run OCR on it first.",
}
_BINARY_CHARACTER = re.compile("[\x00-\x08\x0e-\x19\ufffd]")
_MAX_BINARY_SHARE = 0.05
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[{\["\]]')
_COURT_XML_TAG = re.compile(r"<(?:writ|QW)[\s>]")


@dataclass(frozen=True)
class Input:
    """One file or archive member. `name` is its file name, without the suffixes of compression already removed."""

    source: str
    name: str
    columns: ColumnOptions
    budget: ExpansionBudget
    depth: int = 0

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def enter_archive(self) -> "Input":
        if self.depth >= MAX_NESTING_DEPTH:
            raise ExpansionLimitError(
                f"archives are nested deeper than the limit of {MAX_NESTING_DEPTH} levels. Unpack the outer ones first."
            )
        return replace(self, depth=self.depth + 1)


def describe_error(error: Exception) -> str:
    """Return the cause of `error` and its remedy."""
    if isinstance(error, KnowledgeBaseError):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOENT:
        return "no such file or directory. Check the path."
    if isinstance(error, OSError) and error.strerror:
        return f"cannot read it ({error.strerror}). Check its permissions and the disk."
    detail = str(error)[:200] or type(error).__name__
    return f"the file is damaged or in an unsupported format ({detail}). Download or save it again."


def read_stream(stream: "io.BufferedReader[Any]", file: Input) -> Iterator[Outcome]:
    head = stream.peek(CHUNK_LENGTH)
    if not head:
        raise KnowledgeBaseError("the file is empty. Download or save it again.")
    for signatures, reason in _UNSUPPORTED_SIGNATURES.items():
        if head.startswith(signatures):
            raise KnowledgeBaseError(reason)
    if decompress := archives.find_decompressor(head):
        content = replace(file.enter_archive(), name=archives.remove_compression_suffix(file.name))
        if stream.seekable():
            archives.check_expansion(stream, decompress)
        with decompress(stream) as expanded:
            yield from read_stream(archives.buffer_stream(expanded, file.budget), content)
    elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with archives.open_seekable(stream) as seekable:
            yield from _read_zip(seekable, file)
    elif head[257:262] == b"ustar":
        yield from _read_members(archives.list_tar_members(stream), file.enter_archive())
    elif b"%PDF-" in head[:1024]:
        with archives.open_seekable(stream) as seekable:
            yield from read_judgments(read_pdf_pages(seekable), file.source)
    elif head.startswith(_OLE_SIGNATURE) or is_rtf(head):
        yield from _read_office_file(stream, file)
    else:
        encoding = detect_encoding(head)
        # The wrapper closes `stream` when it is collected, so this frame holds it until the last outcome.
        text = open_text(stream, encoding)
        yield from _read_text(text, head.decode(encoding, "replace").lstrip("\ufeff").lstrip(), file)


def _read_zip(stream: IO[bytes], file: Input) -> Iterator[Outcome]:
    with zipfile.ZipFile(stream) as archive:
        # zipfile stops a member at its declared size, so the declared sizes bound the expansion.
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        file.budget.add_bytes(sum(entry.file_size for entry in archive.infolist()))
        if "xl/workbook.xml" in sizes:
            yield from tables.read_xlsx(stream, file.source, file.columns)
        elif "[Content_Types].xml" in sizes or {"mimetype", "content.xml"} <= sizes.keys():
            if sum(size for name, size in sizes.items() if name.endswith(".xml")) > MAX_WORD_MARKUP_BYTES:
                raise create_length_error("the file's XML", MAX_WORD_MARKUP_BYTES, "bytes")
            stream.seek(0)
            yield from _read_office_file(stream, file)
        elif "OFD.xml" in sizes:
            raise KnowledgeBaseError("OFD files are not supported. Export it as PDF first.")
        else:
            yield from _read_members(archives.list_zip_members(archive), file.enter_archive())


def _read_members(members: Iterator[archives.Member], archive: Input) -> Iterator[Outcome]:
    for path, open_member in members:
        member = replace(archive, source=f"{archive.source}!{path}", name=PurePosixPath(path).name)
        try:
            with open_member() as stream:
                yield from read_stream(archives.buffer_stream(stream), member)
        except ExpansionLimitError:
            raise
        except Exception as error:  # Parsers raise many types for damaged input; the other members are still read.
            yield create_failure(member.source, None, describe_error(error))


def _read_office_file(stream: IO[bytes], file: Input) -> Iterator[Outcome]:
    import anydoc

    content = stream.read(MAX_OFFICE_BYTES + 1)
    if len(content) > MAX_OFFICE_BYTES:
        raise create_length_error("the file", MAX_OFFICE_BYTES, "bytes")
    if content.startswith(_OLE_SIGNATURE) and _ENCRYPTED_STREAM_NAME in content:
        raise create_password_error()
    office_format = anydoc.format_from_bytes(content)
    if office_format == "xlsx" and content.startswith(_OLE_SIGNATURE):
        return tables.read_xls(content, file.source, file.columns)
    if office_format in ("xlsx", "ods", "ppt", "pptx", "odp"):
        raise KnowledgeBaseError("this office format is not supported. Save it as .docx or .xlsx first.")
    return read_judgments([read_word_text(content)], file.source)


def _read_text(text: TextIO, head: str, file: Input) -> Iterator[Outcome]:
    if len(_BINARY_CHARACTER.findall(head)) > _MAX_BINARY_SHARE * len(head):
        raise KnowledgeBaseError(
            "the file is binary, or not text in UTF-8, GBK or UTF-16. Save it as text, Word or PDF first."
        )
    source, columns = file.source, file.columns
    if file.name.endswith(RECORD_SHARD_SUFFIXES):
        return read_record_shard(text, source)
    if _is_json_lines(head, file.suffix):
        return read_rows(read_json_lines(text, source, columns), source, columns)
    if _JSON_START.match(head) or (file.suffix == ".json" and re.search(r"(?m)^[\[{]\s*[{\"]", head)):
        return read_rows(read_json(text, columns), source, columns)
    if head.startswith("<") and (_COURT_XML_TAG.search(head) or (head.startswith("<?xml") and not _is_html(head))):
        return read_rows(read_court_xml(read_chunks(text), "text"), source, ColumnOptions())
    delimiter, has_header = tables.detect_delimiter(head, columns)
    # A judgment under a table's name starts with the court's name; a table without a header has delimiters too.
    is_judgment = HEADER.search(head, 0, 200) is not None and not re.search('[,\t;|"]', head[:100])
    if has_header or (file.suffix in (".csv", ".tsv") and not is_judgment and not head.startswith("<")):
        return tables.read_csv(text, delimiter, source, columns)
    if _is_html(head):
        return _read_html(text, file)
    return read_judgments(read_chunks(text), source)


def _is_html(head: str) -> bool:
    return HTML_TAG.search(head) is not None


def _is_json_lines(head: str, suffix: str) -> bool:
    first_line, _, rest = head.replace("\r", "\n").partition("\n")
    if first_line.startswith("[") or first_line.strip() == "{":
        return False
    if first_line.startswith("{"):
        # Either the first line is a whole object, or it is damaged and the next one starts another.
        return not rest or first_line.rstrip(" \t,").endswith("}") or rest.lstrip("\n").startswith("{")
    return suffix in (".jsonl", ".ndjson") and '\n{"' in head


def _read_html(text: TextIO, file: Input) -> Iterator[Outcome]:
    markup = text.read(MAX_ROW_CHARACTERS + 1)
    if len(markup) > MAX_ROW_CHARACTERS:
        raise create_length_error("the HTML", MAX_ROW_CHARACTERS)
    if file.suffix in (".xls", ".xlsx") and (rows := read_table_rows(markup)):
        return tables.read_sheets([("table", iter(rows))], file.source, file.columns)
    return read_judgments([convert_html(markup)], file.source)
