"""Word (docx and binary doc), RTF and OpenDocument text."""

from collections.abc import Iterator
from typing import Any

from loaders.readers.documents import create_password_error
from loaders.readers.limits import MAX_RTF_CONTROL_WORDS, MAX_RTF_PARAGRAPHS, create_length_error
from ontology.errors import KnowledgeBaseError


def read_word_text(content: bytes) -> str:
    """Return the body of a word processor's file, one paragraph a line, without page headers and footers."""
    import anydoc

    if is_rtf(content):
        _check_rtf_size(content)
    try:
        # to_document runs locally. Only anydoc's Markdown functions have a hosted mode.
        document = anydoc.to_document(content)
    except anydoc.EncryptedError:
        raise create_password_error() from None
    except anydoc.ResourceLimitError as error:
        raise KnowledgeBaseError(f"the file exceeds the limit {error.limit}. Save it as text first.") from None
    text = "\n".join(_read_blocks(document.blocks))
    if not text.strip() and document.assets:
        raise KnowledgeBaseError("only images in this file (it looks scanned). Run OCR on it first.")
    return text


def is_rtf(head: bytes) -> bool:
    return head[:100].lstrip(b"\xef\xbb\xbf \r\n").startswith(rb"{\rtf")


def _check_rtf_size(content: bytes) -> None:
    if content.count(b"\\") > MAX_RTF_CONTROL_WORDS:
        raise create_length_error("the RTF", MAX_RTF_CONTROL_WORDS, "control words")
    if content.count(rb"\par") + content.count(rb"\cell") > MAX_RTF_PARAGRAPHS:
        raise create_length_error("the RTF", MAX_RTF_PARAGRAPHS, "paragraphs")


def _read_blocks(blocks: list[Any]) -> Iterator[str]:
    for block in blocks:
        if table := block.table:
            # Positions that a merged cell covers have no cell of their own.
            for cell in (slot.cell for row in table.grid for slot in row if slot.cell):
                yield from _read_blocks(cell.blocks)
        elif block.list:
            yield from _read_list(block.list)
        elif block.blocks:
            yield from _read_blocks(block.blocks)
        else:
            yield block.text or _read_inlines(block.content or [])


def _read_list(numbered_list: Any) -> Iterator[str]:
    """Yield the items with their automatic numbers, which are part of the text that the court printed."""
    for number, item in enumerate(numbered_list.items, numbered_list.start):
        label = item.marker_label or ("" if numbered_list.marker == "bullet" else f"{number}.")
        yield label + "\n".join(_read_blocks(item.blocks))


def _read_inlines(inlines: list[Any]) -> str:
    return "".join(
        "\n" if inline.kind == "line_break" else inline.text or _read_inlines(inline.content or [])
        for inline in inlines
    )
