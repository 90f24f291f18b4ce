import random
import string

from msgspec.structs import replace

from extractor.divorce.cues import load_table as load_divorce_table
from kb.web.charts import compute_ticks
from kb.web.reading import build_reading, mark_text
from kb.web.translation import Translator, load_table
from ontology.schema import load_ontology
from ontology.trees import Node
from queries.catalog import list_query_names
from tests.records import make_record


def test_segments_cover_the_text_and_every_span_exactly():
    generator = random.Random(0)
    for _ in range(200):
        text = "".join(generator.choices("盗窃𠮷<\n ", k=generator.randint(2, 30)))
        spans = [sorted(generator.sample(range(len(text) + 1), 2)) for _ in range(4)]
        nodes = [Node(role="tool", type="Item", start=start, end=end, arguments=()) for start, end in spans]
        segments = mark_text(text, nodes=nodes)
        assert "".join(segment.text for segment in segments) == text
        for start, end in spans:
            inside = [segment for segment in segments if start <= segment.start and segment.end <= end]
            assert "".join(segment.text for segment in inside) == text[start:end]
            assert all(segment.node.end - segment.node.start <= end - start for segment in inside)


def test_the_timeline_has_a_retold_event_once_and_no_denied_event():
    record = make_record()
    [found] = record.events
    events = (replace(found, status="alleged"), found, replace(found, type="Fraud", negated=True))
    timeline = build_reading(replace(record, events=events), load_ontology()).timeline
    assert [(entry.date, entry.type, entry.status) for entry in timeline] == [("2020-03-02", "Larceny", "found")]


def test_ticks_cover_any_term():
    for months in (0, 0.5, 6, 7, 180, 300, 5000):
        ticks = compute_ticks(months)
        assert ticks[0] == 0 and ticks[-1] >= months and 2 <= len(ticks) <= 7


def test_both_languages_have_every_string_with_the_same_fields():
    for table in load_table("strings").values():
        for name, texts in table.items():
            chinese, english = ({field for _, field, _, _ in string.Formatter().parse(t) if field} for t in texts)
            assert chinese == english, name


def test_queries_and_legal_tests_have_chinese_names():
    assert {*list_query_names()} == {*load_table("strings")["query_title"]} == {*load_table("messages")["queries"]}
    for test in load_divorce_table("law")["tests"].values():
        for text in (test["title"], *test["provisions"].values()):
            assert Translator("zh").translate_phrases(text), text
    assert Translator("zh").translate_phrases("Civil Code article 1079(3)(4)") == "《民法典》第1079条第3款第4项"
