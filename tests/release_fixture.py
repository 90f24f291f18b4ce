"""Archives a knowledge base of the sample corpus, which every later release must open.

Run once for each release: python -m tests.release_fixture
"""

import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

import kb
from kb.extraction import extract_paths

FIXTURE_DIRECTORY = Path(__file__).parent / "kb" / "releases"


def write_fixture(records, archive_path):
    with tempfile.TemporaryDirectory() as name:
        with kb.open(Path(name) / "cases.kb", "") as cases:
            # A source is an absolute path, which belongs to the machine that ran the ingest.
            cases.ingest_documents(replace(record, source=Path(record.source).name) for record in records)
        archive_path.parent.mkdir(exist_ok=True)
        with tarfile.open(archive_path, "w:xz") as archive:
            archive.add(cases.directory, "cases.kb")
    return archive_path


if __name__ == "__main__":
    corpus_records = extract_paths([Path(__file__).parents[1] / "corpus"])
    print(write_fixture(corpus_records, FIXTURE_DIRECTORY / f"{version('dhe-kb')}.tar.xz"))
