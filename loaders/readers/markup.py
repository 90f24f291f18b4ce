"""The text of an HTML page."""

import re
from typing import Any

from loaders.readers.limits import MAX_HTML_TAGS, create_length_error
from loaders.readers.patterns import DECISION, HEADER, SIGNER
from ontology.errors import KnowledgeBaseError

_HIDDEN_TAGS = ("head", "title", "script", "style", "noscript", "template", "svg", "button", "select", "iframe")
_BLOCK_TAG = re.compile("article|blockquote|br|center|d[dt]|div|footer|h[1-6r]|header|li|p|pre|section|t[dhr]")
_NAVIGATION = re.compile(r"(?:^|[\s_-])(?:nav|navbar|menu|footer|aside|sidebar|breadcrumbs?|related)(?:$|[\s_-])")
_SOURCE_LINE_BREAK = re.compile(r"[ \t]*[\r\n]+[ \t]*")
_JUDGMENT_CONTENT = re.compile(f"{DECISION.pattern}|{SIGNER}|本院")


def _parse_html(markup: str) -> Any:
    from lxml import etree

    if markup.count("<") > MAX_HTML_TAGS:
        raise create_length_error("the HTML", MAX_HTML_TAGS, "tags")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(errors="surrogatepass"), parser)
    if parser.error_log.filter_from_fatals():
        # The parser drops the rest of the page after such an error.
        raise KnowledgeBaseError("the HTML is nested too deeply or has invalid bytes. Save it again as UTF-8 text.")
    return etree.Element("html") if root is None else root


def convert_html(markup: str) -> str:
    """Return the visible text of `markup`, one block a line, without the site's navigation."""
    return _extract_text(_parse_html(markup))


def read_table_rows(markup: str) -> list[list[str]]:
    """Return the cells of the HTML tables that web sites export under the name .xls."""
    return [[_extract_text(cell) for cell in row.iterchildren("td", "th")] for row in _parse_html(markup).iter("tr")]


def _extract_text(root: Any) -> str:
    from lxml import etree

    pieces: list[str] = []
    preformatted_depth = 0

    def add_text(text: str | None) -> None:
        # Outside <pre>, a line break in the source is not one on the page, unless it follows a sentence.
        if text:
            pieces.append(text if preformatted_depth or "。\n" in text else _SOURCE_LINE_BREAK.sub("", text))

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if _BLOCK_TAG.fullmatch(element.tag):
            pieces.append("\n")
        if element.tag == "pre":
            preformatted_depth += 1 if event == "start" else -1
        if event == "end":
            add_text(element.tail)
        elif element.tag in _HIDDEN_TAGS or _is_navigation(element):
            walker.skip_subtree()
        else:
            add_text(element.text)
    return "".join(pieces)


def _is_navigation(element: Any) -> bool:
    from lxml import etree

    if not _NAVIGATION.search(f"{element.tag} {element.get('class', '')} {element.get('id', '')}".lower()):
        return False
    # A page may put the signatures in a "footer", or the whole judgment in a "with-sidebar".
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return not (_JUDGMENT_CONTENT.search(text) or HEADER.search(text))
