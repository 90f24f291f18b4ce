import tarfile

import pytest

import kb
from tests.records import dump_graph, make_record
from tests.release_fixture import FIXTURE_DIRECTORY


@pytest.mark.parametrize("archive_path", sorted(FIXTURE_DIRECTORY.glob("*.tar.xz")), ids=lambda path: path.name)
def test_knowledge_base_of_each_release_opens(archive_path, tmp_path):
    with tarfile.open(archive_path) as archive:
        archive.extractall(tmp_path, filter="data")
    with kb.open(tmp_path / "cases.kb") as cases:
        records = list(cases.store.iter_records())
        assert cases.count()["events"] == sum(len(record.events) for record in records) > 0
        assert cases.ingest_documents([make_record()]).added == 1
        cases.remove(records[0].id)
        updated_graph = dump_graph(cases)
        assert cases.rebuild() == len(records)
        assert dump_graph(cases) == updated_graph
