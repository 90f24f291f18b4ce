import numpy as np
import pytest

from extractor.model.decoding import Scores
from extractor.model.section_decoding import decode_sections
from extractor.sentences import split_sentences

NAMES = ("claim", "defence", "findings", "evidence")
CLAIM, FINDINGS, EVIDENCE = (0.99, 0, 0.01, 0), (0.1, 0, 0.9, 0), (0, 0, 0, 1)


def decode_names(text, probabilities):
    sections = decode_sections(text, Scores(split_sentences(text), np.array(probabilities)), NAMES)
    assert "".join(text[section.start : section.end] for section in sections) == text
    return [section.name for section in sections]


@pytest.mark.parametrize(
    ("opening", "expected"),
    [("2021年2月6日，", ["claim", "evidence"]), ("经审理查明，", ["claim", "findings", "evidence"])],
)
def test_indictment_becomes_findings_only_where_the_court_says_so(opening, expected):
    text = f"公诉机关指控，裴某盗走手机。{opening}裴某窃得现金。有物证为证。"
    assert decode_names(text, [CLAIM, FINDINGS, EVIDENCE]) == expected


def test_one_doubtful_sentence_does_not_interrupt_a_section():
    assert decode_names("物证。书证。供述。", [EVIDENCE, (0, 0, 0.6, 0.4), EVIDENCE]) == ["evidence"]


def test_single_sentence_takes_its_most_probable_section():
    assert decode_names("裴某窃得现金", [FINDINGS]) == ["findings"]
