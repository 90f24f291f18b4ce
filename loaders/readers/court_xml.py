"""The courts' XML, in which the attribute `value` or `oValue` of <QW> is the whole text."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from loaders.readers.limits import MAX_ROW_CHARACTERS, create_length_error
from loaders.readers.rows import Row
from ontology.errors import KnowledgeBaseError

# Case number, court, date, cause of action and procedure. The other elements repeat parts of the text.
_FIELD_TAGS = ("AH", "JBFY", "CPSJ", "AY", "SPCX")


def read_court_xml(chunks: Iterable[str], text_column: str) -> Iterator[Row]:
    """Yield a row for each <QW>, with its text under `text_column`."""
    from xml.etree.ElementTree import ParseError, XMLPullParser

    parser: Any = XMLPullParser()
    row_count = pending_length = 0
    try:
        for chunk in chain(chunks, [None]):
            if chunk is None:
                parser.close()
            else:
                parser.feed(chunk)
                pending_length += len(chunk)
            for _, element in parser.read_events():
                if element.tag == "QW":
                    row_count += 1
                    fields = {
                        tag: _get_value(child) for tag in _FIELD_TAGS for child in element.findall(f".//{tag}")[:1]
                    }
                    yield Row(row_count, fields | {text_column: _get_value(element)})
                    element.clear()
                    pending_length = 0
            if pending_length > MAX_ROW_CHARACTERS:
                raise create_length_error("an XML element", MAX_ROW_CHARACTERS)
    except ParseError as error:
        raise KnowledgeBaseError(f"invalid XML ({error}). Correct the file, or download it again.") from None
    if not row_count:
        raise KnowledgeBaseError("the XML has no <QW> element with the judgment's text. Convert it to text first.")


def _get_value(element: Any) -> str:
    return element.get("oValue") or element.get("value") or element.text or ""
