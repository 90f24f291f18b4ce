"""Undo page layout: page numbers, running headers and hard line wraps."""

import re
from collections import Counter

from loaders.readers.patterns import HEADER, SIGNATURE_LINE, get_alternatives, remove_whitespace

PAGE_BREAK = "\f"

_PAGE_LINE = re.compile(get_alternatives("page_lines"))
_PAGE_FRACTION = re.compile(r"(\d{1,3})/(\d{1,3})")
_BARE_PAGE_NUMBER = re.compile(r"\d{1,3}(?:/\d{1,3})?")
_MARGIN_LINE_COUNT = 2
_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 12, 130
_SENTENCE_END = re.compile(r"(?:[。！？][”’）)]*|如下[：:])$")
_LIST_ITEM = re.compile(r"[（(]?[一二三四五六七八九十\d]{1,3}(?:[、）)]|[.．](?!\d))")
_SPACE_BESIDE_NUMBER = re.compile(r"(?<=[^\x00-\x7f\s]) (?=[0-9A-Za-z])|(?<=[0-9A-Za-z%]) (?=[^\x00-\x7f\s])")


def restore_paragraphs(text: str) -> list[str]:
    """Return the paragraphs of `text`, stripped. Form feeds in `text` separate pages."""
    pages = [[line.rstrip() for line in page.splitlines() if line.strip()] for page in text.split(PAGE_BREAK)]
    if len(pages) > 1:
        pages = _remove_margins([page for page in pages if page])
    lines = _mark_page_lines([line for page in pages for line in (*page, PAGE_BREAK)])
    return _join_wrapped_lines(lines)


def _remove_margins(pages: list[list[str]]) -> list[list[str]]:
    """Remove bare page numbers, and lines that repeat at the top or bottom of the pages."""

    def is_margin(page: list[str], index: int) -> bool:
        return index < _MARGIN_LINE_COUNT or index >= len(page) - _MARGIN_LINE_COUNT

    page_counts = Counter(
        line for page in pages for line in {line.strip() for index, line in enumerate(page) if is_margin(page, index)}
    )
    running_lines = {
        line for line, count in page_counts.items() if count >= max(2, len(pages) - 1) and not line.endswith("。")
    }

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
    content = line.strip()
    return len(content), len(content.encode("gb18030", "replace"))


def _find_full_lines(lines: list[str]) -> set[str]:
    """Return the lines that reach the right margin, or the empty set if `lines` are not hard-wrapped."""
    widths = {line: _measure_line(line) for line in lines}
    if len(widths) < 3:
        return set()
    characters, columns = (sorted(values)[len(widths) * 9 // 10] for values in zip(*widths.values(), strict=True))
    if not _MIN_WRAP_WIDTH <= characters <= _MAX_WRAP_WIDTH:
        return set()
    full_lines = {line for line, width in widths.items() if width[0] >= 0.75 * characters or width[1] >= 0.75 * columns}
    unfinished_count = sum(line[-1] not in "。；：;:）)”！？" for line in full_lines)
    return full_lines if unfinished_count >= max(2, len(full_lines) / 2) else set()


def _join_wrapped_lines(lines: list[str]) -> list[str]:
    content_lines = [line for line in lines if line != PAGE_BREAK]
    full_lines = _find_full_lines(content_lines)
    margin = min((len(line) - len(line.lstrip()) for line in content_lines), default=0)
    header_line_count = _count_header_lines(content_lines)
    paragraphs: list[list[str]] = []
    previous, follows_page_break = "", False
    for line in lines:
        if line == PAGE_BREAK:
            follows_page_break = True
            continue
        is_cut = previous in full_lines if full_lines else follows_page_break and len(previous) > 2 * _MIN_WRAP_WIDTH
        # One leading space can be a space that the wrap moved; a paragraph's indent is wider.
        is_indented = line[margin : margin + 2].isspace()
        if is_cut and not is_indented and len(paragraphs) > header_line_count and _is_continuation(previous, line):
            paragraphs[-1].append(line.strip())
        else:
            paragraphs.append([line.strip()])
        previous, follows_page_break = line, False
    joined = ["".join(parts) for parts in paragraphs]
    return [_SPACE_BESIDE_NUMBER.sub("", paragraph) for paragraph in joined] if full_lines else joined


def _count_header_lines(lines: list[str]) -> int:
    """Return the number of lines up to the end of the header. They are never joined, whatever their width."""
    opening = "\n".join(lines[:40])
    header = HEADER.search(opening.partition("。")[0])
    if not header:
        return 0
    ends_line = opening[header.end() : header.end() + 1] in ("\n", "")
    return opening.count("\n", 0, header.end()) + ends_line


def _is_continuation(previous: str, line: str) -> bool:
    previous, line = previous.strip(), line.strip()
    if line[0] in "”’）)，。；、":
        return True
    if _SENTENCE_END.search(previous) or SIGNATURE_LINE.match(line) or SIGNATURE_LINE.match(previous):
        return False
    return not (previous[-1] in "；：;:" and _LIST_ITEM.match(line))
