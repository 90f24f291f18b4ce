import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loaders.store import RecordStore
from loaders.text_index import TextIndex, compile_phrase, fold_text
from ontology.errors import KnowledgeBaseError
from tests.records import make_record

ALPHABET = '防卫正当，"*aAＡ1 \n\x00'


def open_index(directory):
    store = RecordStore(directory / "records.sqlite")
    return store, TextIndex(directory / "index.sqlite", store)


def test_index_follows_additions_replacements_and_removals(tmp_path):
    store, index = open_index(tmp_path)
    store.write_records([make_record(1, suffix="自首"), make_record(2, suffix="自首")])
    index.update()
    assert index.find_ids("自首") == {"case-1", "case-2"}
    store.write_records([make_record(1, suffix="坦白"), make_record(3, suffix="立功")], removed_ids=["case-2"])
    index.update()
    assert [index.find_ids(phrase) for phrase in ("自首", "坦白", "立功")] == [set(), {"case-1"}, {"case-3"}]
    assert index.find_ids("坦白", ["reasoning"]) == set()


def test_index_of_another_history_is_rebuilt(tmp_path):
    store, index = open_index(tmp_path)
    store.close()
    shutil.copy(tmp_path / "records.sqlite", tmp_path / "backup.sqlite")
    store.write_records([make_record(1)])
    index.update()
    restored_store = RecordStore(tmp_path / "backup.sqlite")
    restored_store.write_records([make_record(2)])
    restored_index = TextIndex(tmp_path / "index.sqlite", restored_store)
    restored_index.update()
    assert restored_index.find_ids("手机") == {"case-2"}


def test_damaged_file_is_explained(tmp_path):
    _, index = open_index(tmp_path)
    (tmp_path / "index.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(KnowledgeBaseError, match="delete this file"):
        index.update()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(ALPHABET, max_size=12), min_size=3, max_size=3), st.text(ALPHABET, min_size=1, max_size=2))
def test_index_finds_what_a_scan_finds(tmp_path_factory, texts, phrase):
    phrase += "卫"
    store, index = open_index(tmp_path_factory.mktemp("index"))
    records = [make_record(n, text=text, sections=(), events=(), mentions=()) for n, text in enumerate(texts, 1)]
    store.write_records(records)
    index.update()
    for searched in (phrase, texts[0][2:5] + "a", texts[1][:3].strip(" \n\x00") or "1"):
        expected_ids = {record.id for record in records if compile_phrase(searched).search(fold_text(record.text))}
        assert index.find_ids(searched) == expected_ids
