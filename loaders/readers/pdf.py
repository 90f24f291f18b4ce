"""PDF with a text layer."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from loaders.readers.documents import create_password_error
from loaders.readers.layout import PAGE_BREAK
from loaders.readers.patterns import CHINESE_CHARACTER
from ontology.errors import KnowledgeBaseError

# A page that an image covers is a scan if it has fewer Chinese characters than this: they are a stamp.
_MAX_STAMP_LENGTH = 60
_MIN_SCAN_COVERAGE = 0.5


def read_pdf_pages(file: BinaryIO) -> Iterator[str]:
    """Yield each page's text, followed by a form feed. Raises KnowledgeBaseError for a scanned or locked file."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise create_password_error() from None
        raise
    with closing(document):
        has_text = False
        for page_number, page in enumerate(document, 1):
            with closing(page):
                text = page.get_textpage().get_text_bounded().replace("\r\n", "\n")
                character_count = len(CHINESE_CHARACTER.findall(text))
                # A short last page of signatures can have a background image too.
                is_stamp = character_count < _MAX_STAMP_LENGTH and not (has_text and "员" in text)
                if is_stamp and _is_covered_by_images(page):
                    raise _create_scan_error(f"on page {page_number} of")
            has_text = has_text or character_count > 0
            yield f"{text}\n{PAGE_BREAK}"
    if not has_text:
        raise _create_scan_error("in")


def _create_scan_error(location: str) -> KnowledgeBaseError:
    return KnowledgeBaseError(
        f"no text {location} this PDF (it looks scanned). Run OCR on it first, then ingest it again."
    )


def _is_covered_by_images(page: Any) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    bounds = (image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    image_area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(image_area >= _MIN_SCAN_COVERAGE * page.get_width() * page.get_height())
