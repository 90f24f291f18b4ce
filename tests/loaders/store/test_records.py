import sqlite3
from contextlib import closing

import pytest

from loaders.store import RecordStore, database
from ontology.errors import KnowledgeBaseError
from tests.records import make_record


@pytest.fixture
def store(tmp_path):
    with closing(RecordStore(tmp_path / "records.sqlite")) as opened:
        yield opened


def test_change_log_has_the_latest_change_to_each_id(store):
    store.write_records([make_record(1), make_record(2), make_record(3)])
    sequence = store.get_revision().sequence
    store.write_records([make_record(1, value=5)], removed_ids=["case-2"])
    assert [change.judgment_id for change in store.iter_changes()] == ["case-3", "case-2", "case-1"]
    assert [change.judgment_id for change in store.iter_changes(sequence)] == ["case-2", "case-1"]
    assert list(store.iter_records()) == [make_record(1, value=5), make_record(3)]


@pytest.mark.parametrize(
    "reference", ["case-1", "（2020）某0101刑初1号", "(2020) 某0101刑初字第001号", "〔２０２０〕某0101刑初1号"]
)
def test_judgment_is_found_by_id_or_case_number(store, reference):
    store.write_records([make_record(1), make_record(11)])
    assert store.find_ids(reference) == ["case-1"]


def test_failed_transaction_changes_nothing(store):
    with pytest.raises(KeyboardInterrupt), store.database.begin_transaction():
        store.write_records([make_record()])
        raise KeyboardInterrupt
    assert (store.count_records(), store.get_revision().sequence) == (0, 0)


def test_older_format_is_migrated(store, tmp_path, monkeypatch):
    store.write_records([make_record()])
    script_path = tmp_path / "next.sql"
    script_path.write_text("INSERT INTO settings VALUES ('migrated', 'yes');\n")
    monkeypatch.setattr(database, "MIGRATION_PATHS", [*database.MIGRATION_PATHS, script_path])
    for _ in range(2):
        with closing(RecordStore(store.database.path)) as migrated:
            assert (migrated.get_setting("migrated"), migrated.get_record("case-1")) == ("yes", make_record())


def test_newer_format_is_refused(store):
    store.database.execute("PRAGMA user_version = 999")
    with pytest.raises(KnowledgeBaseError, match="format version 999 is newer"):
        RecordStore(store.database.path)


def test_damaged_file_is_reported_and_kept(tmp_path):
    path = tmp_path / "records.sqlite"
    path.write_bytes(b"damaged" * 1000)
    with pytest.raises(KnowledgeBaseError, match="Restore this file"):
        RecordStore(path)
    assert path.read_bytes() == b"damaged" * 1000


def test_damaged_record_is_named_and_can_be_removed(store):
    store.write_records([make_record(1), make_record(2)])
    with closing(sqlite3.connect(store.database.path, isolation_level=None)) as connection:
        connection.execute("UPDATE records SET record = x'00' WHERE id = 'case-1'")
    with pytest.raises(KnowledgeBaseError, match="kb remove case-1"):
        list(store.iter_records())
    store.write_records(removed_ids=["case-1"])
    assert list(store.iter_records()) == [make_record(2)]
