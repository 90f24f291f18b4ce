import csv
import json
import zipfile

import pytest
from msgspec.structs import replace

from loaders.readers import create_document
from ontology.record import Record
from tests.records import make_record, write_shard

FIRST, SECOND, THIRD = (f"被告人{name}盗窃财物。" for name in ("甲某", "乙某", "丙某"))


@pytest.fixture
def cases(embedded_knowledge_base, stub_extractor):
    return embedded_knowledge_base


def write_rows(path, *rows):
    """Write JSON Lines. A string is a row with that text and no id."""
    path.write_text("".join(json.dumps({"text": row} if isinstance(row, str) else row) + "\n" for row in rows))
    return path


def get_counts(report):
    return report.added, report.updated, report.unchanged, len(report.failed)


def get_texts(cases):
    assert cases.count()["judgments"] == cases.store.count_records()
    return {record.text for record in cases.store.iter_records()}


def test_second_run_loads_no_model_and_changes_nothing(cases, stub_extractor, tmp_path):
    path = write_rows(tmp_path / "a.jsonl", FIRST, {"id": "own", "text": SECOND}, FIRST)
    assert get_counts(cases.ingest(path)) == (2, 0, 1, 0)
    revision = cases.store.get_revision()
    assert get_counts(cases.ingest([path])) == (0, 0, 3, 0)
    assert (stub_extractor.load_count, len(stub_extractor.texts), cases.store.get_revision()) == (1, 2, revision)


def test_changed_file_replaces_its_judgment(cases, tmp_path):
    path = tmp_path / "a.txt"
    for text, expected in ((FIRST, (1, 0, 0, 0)), (SECOND, (0, 1, 0, 0))):
        path.write_text(text, encoding="utf-8")
        assert get_counts(cases.ingest(path)) == expected
        assert get_texts(cases) == {text}


def test_judgment_stays_while_another_file_holds_it(cases, tmp_path):
    paths = [write_rows(tmp_path / name, FIRST) for name in ("a.jsonl", "b.jsonl")]
    assert get_counts(cases.ingest(paths)) == (1, 0, 1, 0)
    assert get_counts(cases.ingest(write_rows(paths[0], SECOND))) == (1, 0, 0, 0)
    assert {r.text: r.source for r in cases.store.iter_records()} == {FIRST: "b.jsonl", SECOND: "a.jsonl"}


@pytest.mark.parametrize(
    ("working_directory", "argument", "expected"),
    [
        ("alice", "corpus", "corpus/2019/a.zip!b/c.txt"),
        ("alice", "./corpus/2019/a.zip", "corpus/2019/a.zip!b/c.txt"),
        ("alice/corpus", ".", "2019/a.zip!b/c.txt"),
        ("alice/corpus/2019", "..", "corpus/2019/a.zip!b/c.txt"),
        ("alice/corpus", "../../alice/corpus/2019", "2019/a.zip!b/c.txt"),
        (".", "{}/alice/corpus", "corpus/2019/a.zip!b/c.txt"),
        (".", "{}/alice/corpus/2019/a.zip", "a.zip!b/c.txt"),
    ],
)
def test_source_names_no_directory_above_the_input(
    cases, stub_extractor, tmp_path, monkeypatch, working_directory, argument, expected
):
    (tmp_path / "alice/corpus/2019").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "alice/corpus/2019/a.zip", "w") as archive:
        archive.writestr("b/c.txt", FIRST * 10)
    monkeypatch.chdir(tmp_path / working_directory)
    cases.ingest(argument.format(tmp_path))
    stub_extractor.model_version = "newer"
    assert cases.ingest(reextract=True).updated == 1
    assert cases.query("MATCH (j:Judgment) RETURN j.source AS source") == [{"source": expected}]


def test_absolute_source_of_a_stored_record_is_reduced_to_its_file_name(cases):
    sources = ["/home/alice/1.txt", "C:\\Users\\alice\\2.txt", "\\\\server\\alice\\3.txt"]
    cases.ingest_documents([make_record(1)])
    cases.store.write_records([make_record(number, source=source) for number, source in enumerate(sources, 1)])
    rows = cases.query("MATCH (j:Judgment) RETURN j.source AS source ORDER BY source")
    assert [row["source"] for row in rows] == ["1.txt", "2.txt", "3.txt"]
    assert cases.get_record("case-1").source == "1.txt"


def test_file_is_identified_from_any_working_directory(cases, tmp_path, monkeypatch):
    for name, text in (("2019", FIRST), ("2020", SECOND)):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        write_rows(tmp_path / name / "a.jsonl", text)
        assert get_counts(cases.ingest("a.jsonl")) == (1, 0, 0, 0)
    for row in ({"text": FIRST, "note": "changed"}, THIRD):
        write_rows(tmp_path / "2019/a.jsonl", row)
        assert get_counts(cases.ingest("../2019")) == (0, 1, 0, 0)
    assert get_texts(cases) == {SECOND, THIRD}


def test_relative_source_in_a_shard_replaces_only_within_that_shard(cases, tmp_path):
    for name, text in (("2019", FIRST), ("2020", SECOND), ("2019", THIRD)):
        record = Record(id=create_document(text).id, source="a.txt", text=text, model_version="test")
        cases.ingest(write_shard(tmp_path / f"{name}.records.jsonl.gz", [record]))
    assert get_texts(cases) == {SECOND, THIRD}
    moved_shard = write_shard(tmp_path / "moved.records.jsonl.gz", [replace(record, source="/home/alice/a.txt")])
    assert get_counts(cases.ingest(moved_shard)) == (0, 0, 1, 0)


def test_inserted_row_extracts_only_itself(cases, stub_extractor, tmp_path):
    cases.ingest(write_rows(tmp_path / "a.jsonl", FIRST, SECOND))
    assert get_counts(cases.ingest(write_rows(tmp_path / "a.jsonl", THIRD, FIRST, SECOND))) == (1, 0, 2, 0)
    assert stub_extractor.texts == [FIRST, SECOND, THIRD]
    assert {r.text: r.row for r in cases.store.iter_records()} == {THIRD: 1, FIRST: 2, SECOND: 3}


def test_own_id_decides_what_is_replaced(cases, tmp_path):
    cases.ingest(write_rows(tmp_path / "a.jsonl", {"id": "1", "text": FIRST}))
    assert get_counts(cases.ingest(write_rows(tmp_path / "a.jsonl", {"id": "2", "text": SECOND}))) == (1, 0, 0, 0)
    assert get_counts(cases.ingest(write_rows(tmp_path / "b.jsonl", {"id": "1", "text": THIRD}))) == (0, 1, 0, 0)
    assert get_texts(cases) == {SECOND, THIRD}


def test_two_texts_with_one_id_are_reported(cases, tmp_path):
    report = cases.ingest(write_rows(tmp_path / "a.jsonl", {"id": "1", "text": FIRST}, {"id": "1", "text": SECOND}))
    assert "Make the ids unique" in report.failed[0].reason
    assert get_texts(cases) == {FIRST}


def test_changed_metadata_updates_the_record(cases, tmp_path):
    for note, expected in (("a", (1, 0, 0, 0)), ("b", (0, 1, 0, 0))):
        assert get_counts(cases.ingest(write_rows(tmp_path / "a.jsonl", {"text": FIRST, "note": note}))) == expected
    assert [record.metadata["note"] for record in cases.store.iter_records()] == ["b"]


def test_failed_replacement_keeps_the_old_judgment(cases, tmp_path):
    cases.ingest(write_rows(tmp_path / "a.jsonl", FIRST))
    assert get_counts(cases.ingest(write_rows(tmp_path / "a.jsonl", "故障", SECOND, "故障"))) == (1, 0, 0, 2)
    assert get_texts(cases) == {FIRST, SECOND}
    assert get_counts(cases.ingest(write_rows(tmp_path / "a.jsonl", THIRD, SECOND))) == (0, 1, 1, 0)
    assert get_texts(cases) == {THIRD, SECOND}


def test_documents_without_a_file_do_not_replace_each_other(cases):
    for text in (FIRST, SECOND):
        cases.ingest_documents([create_document(text, "upload.txt")])
    assert get_texts(cases) == {FIRST, SECOND}


def test_records_of_an_older_model_are_found_and_extracted_again(cases, stub_extractor, tmp_path):
    path = write_rows(tmp_path / "a.jsonl", FIRST, SECOND)
    cases.ingest(path)
    stub_extractor.model_version = "newer"
    assert cases.ingest(path).outdated == 2
    report = cases.ingest(write_rows(path, FIRST), reextract=True)
    assert (get_counts(report), report.outdated) == ((0, 2, 0, 0), 0)
    assert cases.query("MATCH (j:Judgment) RETURN DISTINCT j.modelVersion AS v") == [{"v": "newer"}]


def test_shard_needs_no_model(cases, stub_extractor, tmp_path):
    path = tmp_path / "a.records.jsonl.gz"
    assert get_counts(cases.ingest(write_shard(path, [make_record(1), make_record(2)]))) == (2, 0, 0, 0)
    write_shard(path, [make_record(1), make_record(2, model_version="newer", source="cluster/2.txt")])
    assert get_counts(cases.ingest(path)) == (0, 1, 1, 0)
    assert stub_extractor.load_count == 0


def test_manifest_lists_every_input(cases, tmp_path):
    path = write_rows(tmp_path / "a.jsonl", {"id": "＝1+1", "text": FIRST}, "", "故障", SECOND, SECOND)
    cases.ingest([path, tmp_path / "missing.txt"], manifest=tmp_path / "manifest.jsonl")
    entries = map(json.loads, (tmp_path / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    assert [(entry["row"], entry["outcome"]) for entry in entries] == [
        *enumerate(["added", "skipped", "failed", "added", "unchanged"], 1),
        (None, "failed"),
    ]
    cases.ingest(path, manifest=tmp_path / "manifest.csv")
    first_row = next(csv.DictReader((tmp_path / "manifest.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (first_row["id"], first_row["outcome"]) == ("'＝1+1", "unchanged")


def test_interrupt_keeps_the_finished_records(cases):
    def iter_records():
        yield from map(make_record, range(3))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cases.ingest_documents(iter_records())
    assert cases.count()["judgments"] == 3
