"""Find the judgments in a text that holds several."""

import re
from collections.abc import Generator, Iterable, Iterator

from loaders.readers.limits import MAX_DOCUMENT_CHARACTERS, create_length_error
from loaders.readers.patterns import DECISION, HEADER, SENTENCE_END, SIGNER, get_alternatives

_BANNER = re.compile(rf"(?m)^\s{{0,8}}{get_alternatives('banners')}")
_COURT_NAME = re.compile(r"[\s\ufeff]*[\w 　]{2,60}")
_REGION = re.compile(get_alternatives("regions"))
_LAST_SIGNATURE = re.compile(rf"{SIGNER}\s*\w{{2,3}}")
_MAX_COURT_LINE_LENGTH = 120
# Longer than any header, so that a header cut by the end of a chunk is matched again with the next chunk.
_OVERLAP_LENGTH = 500
# Cleaning removes indentation and banners, so raw text may be longer than MAX_DOCUMENT_CHARACTERS.
_MAX_RAW_LENGTH = 2 * MAX_DOCUMENT_CHARACTERS


def split_judgments(chunks: Iterable[str]) -> Iterator[str]:
    """Yield each judgment's raw text. The results, concatenated, equal `chunks` concatenated."""
    pending = ""
    for chunk in chunks:
        scanned_length = max(0, len(pending) - 2 * _OVERLAP_LENGTH)
        pending = yield from _split_complete(pending + chunk, scanned_length, _OVERLAP_LENGTH)
        if len(pending) > _MAX_RAW_LENGTH:
            raise create_length_error("the text", MAX_DOCUMENT_CHARACTERS)
    yield (yield from _split_complete(pending, 0, 0))


def _split_complete(text: str, scanned_length: int, reserved_length: int) -> Generator[str, None, str]:
    """Yield the judgments that end before the last `reserved_length` characters, and return the remainder."""
    boundaries = [(banner.start(), True) for banner in _BANNER.finditer(text, scanned_length)]
    for header in HEADER.finditer(text, scanned_length):
        if (court_start := _find_court_start(text, header)) is not None:
            boundaries.append((court_start, header["number"] is not None and header.group().count("\n") >= 2))
    start = 0
    for boundary, is_certain in sorted(boundaries):
        if boundary > len(text) - reserved_length:
            break
        # A list of evidence can cite another judgment at the start of a line, but only before the decision.
        if _has_body(text[start:boundary]) and (is_certain or DECISION.search(text, start, boundary)):
            yield text[start:boundary]
            start = boundary
    return text[start:]


def _has_body(text: str) -> bool:
    """Return False for a banner or a summary, which belongs to the judgment that follows it."""
    return bool(SENTENCE_END.search(text) and (HEADER.search(text) or DECISION.search(text)))


def _find_court_start(text: str, header: re.Match[str]) -> int | None:
    """Return the offset of the court's name, or None if `header` is a citation inside a paragraph."""
    has_title_line = "\n" in header.group()
    if not header["number"] and not has_title_line:
        return None
    window_start = max(0, header.start() - _MAX_COURT_LINE_LENGTH)
    line_start = max(window_start, *(text.rfind(mark, window_start, header.start()) + 1 for mark in "\n\f\ufeff"))
    line = text[line_start : header.start()]
    signature = _LAST_SIGNATURE.search(line)
    if not signature and _COURT_NAME.fullmatch(line):
        return line_start
    if not has_title_line:
        return None
    # Files that were concatenated without a final line break put the court's name after the last words.
    offset = line.rfind("。") + 1
    if region := _REGION.search(line, offset):
        return line_start + region.start()
    if signature or offset:
        return line_start + max(offset, signature.end() if signature else 0)
    return None
