"""Paths, directories, archives, progress and limits."""

import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from loaders.readers import ReadProgress, create_document, limits, read_documents
from ontology.errors import KnowledgeBaseError
from tests.loaders.readers.samples import DIVORCE, THEFT, list_texts, read_bytes, write_zip


def test_directory_order_and_ignored_files(tmp_path):
    ignored = ["README.md", ".hidden", "~$a.docx", "cases.kb/a.txt", ".git/a.txt", "c_files/a.txt", "Thumbs.db"]
    for name in ["c.html", "b/2.txt", "b/1.txt", "a.txt", *ignored]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(THEFT, encoding="utf-8")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    progress = ReadProgress()
    sources = [document.source for document in read_documents([tmp_path], progress=progress)]
    assert sources == [str(tmp_path / name) for name in ("a.txt", "b/1.txt", "b/2.txt", "c.html")]
    assert progress.consumed_bytes == progress.total_bytes == 4 * len(THEFT.encode())


def test_source_is_the_path_as_given(tmp_path, monkeypatch):
    read_bytes(tmp_path, "a.txt", THEFT)
    monkeypatch.chdir(tmp_path.parent)
    documents = read_documents([f"{tmp_path.name}/a.txt", tmp_path.name, tmp_path])
    assert [Path(document.source) for document in documents] == [
        *[Path(tmp_path.name, "a.txt")] * 2,
        tmp_path / "a.txt",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse file names that are not Unicode")
def test_gbk_file_name(tmp_path):
    [document] = read_bytes(tmp_path, os.fsdecode("判决.txt".encode("gbk")), THEFT)
    assert document.source == str(tmp_path / "判决.txt")


def test_bad_paths_do_not_end_the_run(tmp_path):
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "~$a.docx").write_bytes(b"\x00")
    outcomes = read_documents(tmp_path / name for name in ("missing", "empty", "pipe", "~$a.docx"))
    assert [outcome.reason.split(".")[0] for outcome in outcomes] == [
        "no such file or directory",
        "the directory has no input files",
        "not a regular file",
        "a lock file of Word or Excel",
    ]


def test_large_file_is_streamed(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text((json.dumps({"text": THEFT}) + "\n") * 2000)
    progress = ReadProgress()
    next(read_documents([path], progress=progress))
    assert 0 < progress.consumed_bytes < progress.total_bytes / 10


def test_zip_members(tmp_path):
    members = {"XXXX/1.txt": THEFT, "__MACOSX/1.txt": "x", "XXXX/2.txt": "", "XXXX/3.txt": DIVORCE}
    outcomes = read_bytes(tmp_path, "a.zip", write_zip(members).replace(b"XXXX", "判决".encode("gbk")))
    assert list_texts(outcomes) == [THEFT, "Failure", DIVORCE]
    assert outcomes[1].source == f"{tmp_path / 'a.zip'}!判决/2.txt"


def test_zip_members_with_one_path_have_different_sources(tmp_path):
    archive = write_zip({"1.txt": THEFT, "2.txt": DIVORCE}).replace(b"2.txt", b"1.txt")
    first, second = read_bytes(tmp_path, "a.zip", archive)
    assert first.source != second.source


def test_locked_zip(tmp_path):
    archive = bytearray(write_zip({"1.txt": THEFT}))
    archive[archive.index(b"PK\x01\x02") + 8] |= 1
    [failure] = read_bytes(tmp_path, "a.zip", bytes(archive))
    assert "password" in failure.reason


def test_compressed_tar(tmp_path):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w:gz") as archive:
        entry = tarfile.TarInfo("./判决.txt")
        entry.size = len(THEFT.encode())
        archive.addfile(entry, io.BytesIO(THEFT.encode()))
    [document] = read_bytes(tmp_path, "a.tgz", output.getvalue())
    assert (document.source, document.text) == (f"{tmp_path / 'a.tgz'}!判决.txt", THEFT)


def test_document_length_limit(tmp_path):
    text = "盗" * limits.MAX_DOCUMENT_CHARACTERS
    assert list_texts(read_bytes(tmp_path, "a.txt", text)) == [text]
    assert "1,000,000" in read_bytes(tmp_path, "a.txt", text * 3)[0].reason
    with pytest.raises(KnowledgeBaseError, match="1,000,000"):
        create_document(text + "窃")
    lines = "\n".join(json.dumps({"text": text}) for text in (text * 2, text * 3, THEFT))
    assert list_texts(read_bytes(tmp_path, "a.jsonl", lines)) == ["Failure", "Failure", THEFT]


@pytest.mark.parametrize("compress", [gzip.compress, lambda content: write_zip({"a.jsonl": content})])
def test_expansion_limit_refuses_before_any_row(tmp_path, monkeypatch, compress):
    monkeypatch.setattr(limits, "MIN_EXPANSION_LIMIT_BYTES", limits.MEBIBYTE)
    [failure] = read_bytes(tmp_path, "a", compress('{"text": "盗窃。"}\n'.encode() * 200_000))
    assert "200 times" in failure.reason


def test_nesting_limit(tmp_path):
    content = THEFT.encode()
    for _ in range(limits.MAX_NESTING_DEPTH):
        content = write_zip({"a": content})
    assert list_texts(read_bytes(tmp_path, "a.zip", content)) == [THEFT]
    assert "nested" in read_bytes(tmp_path, "a.zip", gzip.compress(content))[0].reason


@pytest.mark.parametrize(
    ("start", "unit", "count"),
    [("<html>", "<p>", limits.MAX_HTML_TAGS), (r"{\rtf1", r"\par ", limits.MAX_RTF_PARAGRAPHS + 1)],
)
def test_markup_limits(tmp_path, start, unit, count):
    [failure] = read_bytes(tmp_path, "a.doc", start + unit * count)
    assert "limit of 500,000" in failure.reason


def test_format_libraries_are_imported_on_demand():
    libraries = {"anydoc", "chardet", "lxml", "openpyxl", "pypdfium2", "xlrd"}
    script = f"import sys, loaders.readers; print(sorted({libraries} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[3]).strip() == b"[]"
