"""The shipped model, from text to record."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor import pipeline
from extractor.pipeline import Extractor
from ontology.record import Document, Failure, Record
from ontology.trees import iter_nodes

CORPUS = sorted((Path(__file__).parents[2] / "corpus").glob("*.txt"))
DOCUMENTS = [Document(id=path.stem, source=path.name, text=path.read_text(encoding="utf-8")) for path in CORPUS]
THEFT = "2019年4月2日晚，被告人温某在青岚镇云栖路18号门口盗走被害人柳某的一辆电动车，价值1800元。"


@pytest.fixture(scope="module")
def extractor():
    return Extractor(device="cpu")


@pytest.fixture(scope="module")
def records(extractor):
    return list(extractor.extract(DOCUMENTS))


def extract_text(extractor, text):
    [record] = extractor.extract([Document(id="1", source="", text=text)])
    assert isinstance(record, Record), record
    assert all(text[node.start : node.end] == node.text for node in iter_nodes((*record.events, *record.mentions)))
    return record


def list_quotes(record):
    return [(node.role or node.type, "".join(node.text.split())) for node in iter_nodes(record.events)]


def test_theft_gives_its_tree(extractor):
    assert list_quotes(extract_text(extractor, THEFT)) == [
        *[("Larceny", "盗走"), ("time", "2019年4月2日晚"), ("defendant", "温某"), ("location", "青岚镇云栖路18号门口")],
        *[("victim", "柳某"), ("property", "电动车"), ("value", "1800元")],
    ]


def test_sample_corpus_has_every_criminal_event_type(extractor, records):
    event_types = extractor.ontology.event_types.values()
    expected = {event_type.name for event_type in event_types if event_type.is_leaf and event_type.cause == "criminal"}
    assert len(expected) == 11
    assert {event.type for record in records if record.cause == "criminal" for event in record.events} == expected


def test_record_depends_on_neither_its_batch_nor_its_process(records, monkeypatch):
    monkeypatch.setattr(pipeline, "MINIMUM_PARALLEL_DOCUMENTS", 2)
    assert list(Extractor(device="cpu", process_count=2).extract(DOCUMENTS[::-3])) == records[::-3]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.integers(0, len(THEFT)), max_size=8), st.sampled_from(" \u3000\t"))
def test_spaces_change_no_event(extractor, offsets, space):
    text = THEFT
    for offset in sorted(offsets, reverse=True):
        # A space after 号 ends a sentence, as after a case number.
        text = text if text[:offset].endswith("号") else text[:offset] + space + text[offset:]
    assert list_quotes(extract_text(extractor, text)) == list_quotes(extract_text(extractor, THEFT))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(max_size=60))
def test_any_text_gives_a_record_whose_sections_cover_it(extractor, text):
    sections = extract_text(extractor, text).sections
    assert "".join(text[section.start : section.end] for section in sections) in (text, "")


def test_sentence_longer_than_a_passage_keeps_its_last_event(extractor):
    text = "被告人温某从住处出发，" + "后又沿青岚镇步行察看沿街店铺的门窗，" * 500 + THEFT
    assert [event.start for event in extract_text(extractor, text).events] == [text.index("盗走")]


def test_failure_of_one_document_leaves_the_others(extractor, monkeypatch):
    monkeypatch.setattr(pipeline, "compute_features", lambda record, ontology: () if record.id != "bad" else 1 / 0)
    documents = [Document(id=name, source=name, text=THEFT) for name in ("first", "bad", "last")]
    assert [type(result) for result in extractor.extract(documents)] == [Record, Failure, Record]
