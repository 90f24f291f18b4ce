import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor.model.batch import create_windows, pack_windows
from extractor.model.config import Vocabulary
from extractor.model.layout import MAX_SEGMENT_LENGTH, create_layout, normalize_character
from extractor.sentences import split_sentences

TEXTS = st.lists(
    st.sampled_from(["韩某" * 90, "。", "，", "\n", " ", "\u3000", "\u200b", "𠮷", "３", "㎎", "号", "”"])
).map("".join)


@settings(derandomize=True)
@given(TEXTS | st.text())
def test_layout_keeps_every_visible_character_at_its_offset(text):
    layout = create_layout(text)
    lengths = np.diff(layout.segment_bounds)

    assert [normalize_character(text[offset]) for offset in layout.offsets] == list(layout.characters)
    assert lengths.sum() == sum(bool(normalize_character(character)) for character in text)
    assert all(0 < length <= MAX_SEGMENT_LENGTH for length in lengths)
    assert "".join(text[start:end] for start, end in layout.sentences) == text


@pytest.mark.parametrize(
    "sentences",
    [
        ["被告人韩某。", "他说：“我认罪。”", "完"],
        ["\n 青岚县人民法院 ", "刑事判决书\n\n", "（2020）某刑初1号 ", "公诉机关。"],
        ["价值 2300 元；数额较大。"],
    ],
)
def test_split_sentences(sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_windows_hold_whole_segments():
    lengths = pack_windows([2, 2, 3, 1], capacity=4)
    windows, positions = create_windows(np.arange(10, 18), np.array([4, 3, 1]), Vocabulary({}))

    assert lengths == [4, 4]
    assert windows.tolist() == [[2, 10, 11, 12, 13, 3], [2, 14, 15, 16, 3, 0], [2, 17, 3, 0, 0, 0]]
    assert windows.flatten()[positions].tolist() == list(range(10, 18))
