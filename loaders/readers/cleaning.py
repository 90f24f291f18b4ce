"""Reduce a judgment, as a vendor or a program saved it, to the court's own text."""

import html
import re
from collections.abc import Iterator

from loaders.readers.layout import restore_paragraphs
from loaders.readers.patterns import (
    HEADER,
    SIGNATURE_LINE,
    SIGNER,
    TITLE,
    get_alternatives,
    remove_whitespace,
)

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
# html.unescape alone also rewrites names without a semicolon, such as "&copy" in a URL.
# Some dumps have made every semicolon full-width, these too.
_ENTITY = re.compile(r"(&#?[0-9A-Za-z]{1,10})[;；]")
_ENTITY_OR_CHARACTER = re.compile(rf"{_ENTITY.pattern}|\S")
_DUMP_PREFIX = re.compile(r"\A\s*文书内容")
_WATERMARK = re.compile(
    rf"(?:(?:{get_alternatives('watermark_prefixes')}|[\s：:“])*{get_alternatives('watermarks')}”?(?:提供)?)+\s*\Z"
)
_WATERMARK_NAME = re.compile(get_alternatives("watermarks"))
_WATERMARK_LENGTH = 80
_BANNER = re.compile(get_alternatives("banners"))
_BANNER_FIELD = re.compile(r"【?([^\s：:【】][^：:【】]{0,7})[：:】]\s*(.+)")
_HEADING = re.compile(get_alternatives("headings"))
_MIN_HEADING_COUNT = 3
_VENDOR_TRAILER = re.compile(get_alternatives("vendor_trailers"))
_PAGE_TRAILER = re.compile(get_alternatives("page_trailers"))
_CASE_TITLE = re.compile(rf"[^\s。]{{2,80}}?{TITLE}")
_COURT_NAME_PREFIX = re.compile(r"[\w\s]{1,20}(?:共\s*和\s*国|省|自治[区州]|市|兵团)")
_SPACED_SIGNER = re.compile(rf"(?=.[ 　])({SIGNER})[ 　]*")
_ORDER_START = re.compile(r"(?<=(?:判决|裁定)如下[：:])(?=\S)")
_NEXT_ORDER_START = re.compile("(?<=；)(?=[一二三四五六七八九十]{1,3}、)")
_HEADER_SEARCH_LENGTH = 5000


def clean_text(text: str) -> tuple[str, dict[str, str]]:
    """Return the judgment in `text`, one paragraph a line, and the fields of the banner that preceded it."""
    text = _ENTITY.sub(_decode_entity, text)
    text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\t", " ")
    text = _remove_watermark(_DUMP_PREFIX.sub("", text))
    banner, text = _split_banner(text)
    if titles := [line for line in banner if _CASE_TITLE.fullmatch(line) and "：" not in line]:
        # Vendors print the case's title again at the top of each page.
        text = re.sub(rf"(?m)^[ 　]*{re.escape(titles[0])}[ 　\r]*$", "", text)
    paragraphs = _remove_headings(_remove_trailer(restore_paragraphs(text, banner)))
    fields = {remove_whitespace(field[1]): field[2] for line in banner if (field := _BANNER_FIELD.fullmatch(line))}
    if titles:
        fields.setdefault("案件名称", titles[0])
    if other_lines := [line for line in banner if not _BANNER_FIELD.fullmatch(line) and line not in titles]:
        fields["banner"] = "\n".join(other_lines)
    text = _restore_line_breaks(paragraphs[0]) if len(paragraphs) == 1 else "\n".join(paragraphs)
    return _close_up_headings(text), fields


def iter_characters(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield each character that `clean_text` could keep, other than whitespace, with its span in `text`."""
    for match in _ENTITY_OR_CHARACTER.finditer(text):
        characters = _decode_entity(match) if match[1] else match.group()
        for index, character in enumerate(characters, match.start()):
            if not character.isspace() and not _INVISIBLE.match(character):
                yield character, match.span() if len(characters) == 1 else (index, index + 1)


def _decode_entity(entity: re.Match[str]) -> str:
    character = html.unescape(f"{entity[1]};")
    return character if len(character) <= 1 else entity.group()


def _remove_watermark(text: str) -> str:
    ending = text.rstrip()[-_WATERMARK_LENGTH:]
    if not _WATERMARK_NAME.search(ending):
        return text
    return text.rstrip()[:-_WATERMARK_LENGTH] + _WATERMARK.sub("", ending)


def _split_banner(text: str) -> tuple[list[str], str]:
    """Return the lines before the court's name, and the rest. Sentences before a header are content, not a banner."""
    for header in HEADER.finditer(text, 0, _HEADER_SEARCH_LENGTH):
        lines = text[: header.start()].splitlines(keepends=True) or [""]
        court = lines.pop()
        if "。" in court or "，" in court:
            continue
        if lines and _COURT_NAME_PREFIX.fullmatch(lines[-1].strip()):
            court = lines.pop() + court
        if title := _CASE_TITLE.match(court.lstrip()):
            lines.append(title.group())
            court = court.lstrip()[title.end() :]
        banner = "".join(lines)
        if "。" in banner and not _BANNER.search(banner):
            break
        return [line.strip() for line in lines if line.strip()], court + text[header.start() :]
    return [], text


def _remove_trailer(paragraphs: list[str]) -> list[str]:
    """Remove what a vendor or a web page appends. A court's appendix after the signatures stays."""
    signature_index = max(
        (index for index, paragraph in enumerate(paragraphs) if SIGNATURE_LINE.match(paragraph)), default=-1
    )
    for index in range(max(signature_index + 1, 1), len(paragraphs)):
        paragraph = paragraphs[index]
        if _VENDOR_TRAILER.match(paragraph):
            return paragraphs[:index]
        # A title that directly follows the signatures belongs to the file's next judgment.
        is_next_title = index == signature_index + 1 == len(paragraphs) - 1 and _CASE_TITLE.fullmatch(paragraph)
        if signature_index >= 0 and (is_next_title or _PAGE_TRAILER.match(paragraph)):
            return paragraphs[:index]
    return paragraphs


def _remove_headings(paragraphs: list[str]) -> list[str]:
    headings = {paragraph for paragraph in paragraphs if _HEADING.fullmatch(paragraph)}
    if len(headings) < _MIN_HEADING_COUNT:
        return paragraphs
    return [paragraph for paragraph in paragraphs if paragraph not in headings]


def _restore_line_breaks(text: str) -> str:
    """Restore the line breaks that a dump deleted where no full stop marks them: in the header and the orders."""
    reasoning, *orders = _ORDER_START.split(text)
    text = "\n".join([reasoning, *(_NEXT_ORDER_START.sub("\n", order) for order in orders)])
    header = HEADER.search(text.partition("。")[0], 0, _HEADER_SEARCH_LENGTH)
    if not header or re.search(r"\s", text[header.start("title") - 1]):
        return text
    parts = (text[: header.start("title")], header["title"], header["number"], text[header.end() :].lstrip())
    return "\n".join(filter(None, parts))


def _close_up_headings(text: str) -> str:
    """Turn 刑 事 判 决 书 into 刑事判决书, and 审 判 员 into 审判员."""
    if header := HEADER.search(text, 0, _HEADER_SEARCH_LENGTH):
        text = text[: header.start("title")] + remove_whitespace(header["title"]) + text[header.end("title") :]
    return _SPACED_SIGNER.sub(lambda signer: remove_whitespace(signer[1]) + "　", text)
