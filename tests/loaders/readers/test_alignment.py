import pytest
from msgspec.structs import asdict

from loaders.readers import create_document
from loaders.readers.alignment import extract_from_cleaned_text
from ontology.dispute import Issue, Position
from ontology.record import Failure, Record
from ontology.trees import Section
from tests.loaders.readers.samples import THEFT, wrap_lines
from tests.records import make_node

WRAPPED_LINES = wrap_lines(THEFT, 30, "　　")
PAGINATED = "\n".join([*WRAPPED_LINES[:7], "- 3 -", *WRAPPED_LINES[7:]])
# The title repeats a span, and starts with the same character as the judgment.
BANNER = "某省卞某昇盗走电钻案刑事判决书\n审理法院：青岩县人民法院\n"


def extract_spans(documents):
    for document in documents:
        text = document.text
        if "故障" in text:
            yield Failure(document.source, "extraction failed.")
            continue
        arguments = [make_node(text, span, "Item") for span in ("Blue&Co", "3450元")]
        start = text.index("本院认为")
        position = Position(speaker="court", start=start, end=start + 4, text="本院认为")
        yield Record(
            **asdict(document),
            model_version="test",
            court=document.metadata.get("法院"),
            sections=(Section("findings", 0, start), Section("reasoning", start, len(text))),
            events=(make_node(text, "盗走", "Larceny", None, *arguments),),
            issues=(Issue(topic="divorce", state="agreed", positions=(position,), finding=position),),
        )


@pytest.mark.parametrize(
    ("text", "expected_name"),
    [
        (THEFT, "Blue&Co"),
        (THEFT.replace("\n", "\r\n"), "Blue&Co"),
        (THEFT.replace("\n", ""), "Blue&Co"),
        (THEFT.replace("&", "&amp;"), "Blue&amp;Co"),
        ("文书内容\u200b" + THEFT, "Blue&Co"),
        (BANNER + THEFT, "Blue&Co"),
        (PAGINATED, "Blue&Co"),
    ],
)
def test_model_reads_the_cleaned_text_and_offsets_refer_to_the_input(text, expected_name):
    model_inputs = []

    def extract(documents):
        model_inputs.extend(documents)
        return extract_spans(model_inputs)

    document = create_document(text)
    [record] = extract_from_cleaned_text(extract, [document])
    assert [item.text for item in model_inputs] == [create_document(text, clean=True).text]
    assert (record.id, record.text, record.metadata) == (document.id, text, {})
    assert record.court == ("青岩县人民法院" if text.startswith(BANNER) else None)
    [event], [issue] = record.events, record.issues
    assert event.start == text.rindex("盗走")
    spans = [event, *event.arguments, *issue.positions, issue.finding]
    assert all(text[span.start : span.end] == span.text for span in spans)
    assert [span.text.replace("\n", "") for span in spans] == ["盗走", expected_name, "3450元", *["本院认为"] * 2]
    boundary = text.index("本院认为")
    assert record.sections == (Section("findings", 0, boundary), Section("reasoning", boundary, len(text)))


def test_failure_keeps_the_results_in_order():
    texts = [PAGINATED, " 故障。", THEFT]
    results = extract_from_cleaned_text(extract_spans, map(create_document, texts))
    assert [getattr(result, "text", None) for result in results] == [PAGINATED, None, THEFT]
