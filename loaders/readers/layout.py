"""Undo page layout: page numbers, running headers and hard line wraps."""

import re
from collections import Counter
from itertools import pairwise

from loaders.readers.patterns import HEADER, SIGNATURE_LINE, get_alternatives, remove_whitespace

PAGE_BREAK = "\f"

_PAGE_LINE = re.compile(get_alternatives("page_lines"))
_PAGE_FRACTION = re.compile(r"(\d{1,3})/(\d{1,3})")
_BARE_PAGE_NUMBER = re.compile(r"\d{1,3}(?:/\d{1,3})?")
_MARGIN_LINE_COUNT = 2
_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 12, 130
_FULL_LINE, _EXACTLY_FULL_LINE = 0.75, 0.93
_CLAUSE_ENDS = "；：;:）)”"
_SENTENCE_END = re.compile(r"(?:[。！？][”’）)]*|如下[：:])$")
_LIST_ITEM = re.compile(r"[（(]?[一二三四五六七八九十\d]{1,3}(?:[、）)]|[.．](?!\d))")
_SPACE_BESIDE_NUMBER = re.compile(r"(?<=[^\x00-\x7f\s]) (?=[0-9A-Za-z])|(?<=[0-9A-Za-z%]) (?=[^\x00-\x7f\s])")


def restore_paragraphs(text: str, banner: list[str]) -> list[str]:
    """Return the paragraphs of `text`, stripped. Form feeds separate pages; `banner` may recur on each."""
    pages = [[line.rstrip() for line in page.splitlines() if line.strip()] for page in text.split(PAGE_BREAK)]
    if len(pages) > 1:
        pages = _remove_margins([page for page in pages if page], banner)
    lines = _mark_page_lines([line for page in pages for line in (*page, PAGE_BREAK)])
    return _join_wrapped_lines(lines)


def _remove_margins(pages: list[list[str]], banner: list[str]) -> list[list[str]]:
    """Remove bare page numbers, and lines that repeat at the top or bottom of the pages."""

    def is_margin(page: list[str], index: int) -> bool:
        return index < _MARGIN_LINE_COUNT or index >= len(page) - _MARGIN_LINE_COUNT

    page_counts = Counter(
        line for page in pages for line in {line.strip() for index, line in enumerate(page) if is_margin(page, index)}
    )
    running_lines = {
        line for line, count in page_counts.items() if count >= max(2, len(pages) - 1) and not line.endswith("。")
    } | set(banner)

    def is_added(page: list[str], index: int) -> bool:
        line = page[index].strip()
        if index in (0, len(page) - 1) and _BARE_PAGE_NUMBER.fullmatch(remove_whitespace(line)):
            return True
        # A running header may repeat the judgment's own header, which opens the first page.
        is_first_header = page is pages[0] and index < _MARGIN_LINE_COUNT
        return line in running_lines and is_margin(page, index) and not is_first_header

    return [[line for index, line in enumerate(page) if not is_added(page, index)] for page in pages]


def _mark_page_lines(lines: list[str]) -> list[str]:
    """Replace page numbers and vendors' page banners with PAGE_BREAK."""
    keys = [remove_whitespace(line) if len(line) < 100 else "" for line in lines]
    fractions = [key for key in keys if _PAGE_FRACTION.fullmatch(key)]
    # A table cell can be "1/2" too, so fractions are page numbers only if they count from 1 to their denominator.
    page_fractions = [f"{number}/{len(fractions)}" for number in range(1, len(fractions) + 1)]
    page_numbers = set(fractions) if fractions == page_fractions else set()
    return [
        PAGE_BREAK if key in page_numbers or _PAGE_LINE.fullmatch(key) else line
        for line, key in zip(lines, keys, strict=True)
    ]


def _measure_line(line: str) -> tuple[int, int]:
    """Return the width of `line` in characters and in half-width columns; programs wrap by one or the other."""
    # Deep indentation centres a heading, and does not fill the line.
    content = line[max(0, len(line) - len(line.lstrip()) - 2) :]
    return len(content), len(content.encode("gb18030", "replace"))


def _measure_fill(lines: list[str]) -> dict[str, float]:
    """Return each line's width as a share of the wrap width, or an empty dict if `lines` are not hard-wrapped."""
    widths = {line: _measure_line(line) for line in lines}
    if len(widths) < 3:
        return {}
    # The widest lines can be addresses or table rows that the wrap left alone.
    outlier_count = len(widths) // 100
    if max(widths.values())[0] < _MIN_WRAP_WIDTH or sorted(widths.values())[-1 - outlier_count][0] > _MAX_WRAP_WIDTH:
        return {}
    characters, columns = (sorted(values)[-1 - outlier_count] for values in zip(*widths.values(), strict=True))
    fill = {line: max(width[0] / characters, width[1] / columns) for line, width in widths.items()}
    full_lines = [line for line in fill if fill[line] >= _FULL_LINE]
    unfinished_count = sum(line[-1] not in "。！？" + _CLAUSE_ENDS for line in full_lines)
    return fill if unfinished_count >= max(2, len(full_lines) / 3) else {}


def _join_wrapped_lines(lines: list[str]) -> list[str]:
    content_lines = [line for line in lines if line != PAGE_BREAK]
    fill = _measure_fill(content_lines)
    margin = min((len(line) - len(line.lstrip()) for line in content_lines), default=0)
    # One leading space can be a space that the wrap moved; a paragraph's indent is wider.
    indented_lines = {line for line in content_lines if line[margin : margin + 2].strip() == ""}
    sentence_starts = [line for previous, line in pairwise(content_lines) if previous.endswith("。")]
    uses_indents = 2 * sum(line in indented_lines for line in sentence_starts) > len(sentence_starts)
    header_line_count = _count_header_lines(content_lines)
    paragraphs: list[list[str]] = []
    previous, follows_page_break = "", False
    for line in lines:
        if line == PAGE_BREAK:
            follows_page_break = True
            continue
        previous_fill = fill.get(previous, float(follows_page_break and len(previous) > 2 * _MIN_WRAP_WIDTH))
        can_continue = (
            previous_fill >= _FULL_LINE and line not in indented_lines and len(paragraphs) > header_line_count
        )
        if can_continue and _is_continuation(previous.strip(), line.strip(), previous_fill, uses_indents):
            paragraphs[-1].append(line.strip())
        else:
            paragraphs.append([line.strip()])
        previous, follows_page_break = line, False
    joined = ["".join(parts) for parts in paragraphs]
    return [_SPACE_BESIDE_NUMBER.sub("", paragraph) for paragraph in joined] if fill else joined


def _count_header_lines(lines: list[str]) -> int:
    """Return the number of lines up to the end of the header. They are never joined, whatever their width."""
    opening = "\n".join(lines[:40])
    header = HEADER.search(opening.partition("。")[0])
    if not header:
        return 0
    ends_line = opening[header.end() : header.end() + 1] in ("\n", "")
    return opening.count("\n", 0, header.end()) + ends_line


def _is_continuation(previous: str, line: str, previous_fill: float, uses_indents: bool) -> bool:
    """Return whether the unindented `line` continues the paragraph of `previous`, which reaches the margin."""
    if line[0] in "”’）)］]，。；、":
        return True
    if SIGNATURE_LINE.match(line):
        return False
    if uses_indents:
        return True
    if _SENTENCE_END.search(previous) or SIGNATURE_LINE.match(previous):
        return False
    if previous[-1] in _CLAUSE_ENDS:
        return previous_fill >= _EXACTLY_FULL_LINE and not _LIST_ITEM.match(line)
    return True
