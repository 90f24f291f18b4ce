"""Limits on input, set well above real use. docs/inputs.md states them."""

from typing import BinaryIO

from ontology.errors import KnowledgeBaseError

MEBIBYTE = 1 << 20

MAX_DOCUMENT_CHARACTERS = 1_000_000
# A row or an HTML page holds markup, escapes and other columns beside the text.
MAX_ROW_CHARACTERS = 16_000_000
# A Word file or an .xls workbook is parsed in memory.
MAX_OFFICE_BYTES = 128 * MEBIBYTE
MAX_WORD_MARKUP_BYTES = 32 * MEBIBYTE
# HTML tags and RTF control words take far more memory when parsed than in the file.
MAX_HTML_TAGS = 500_000
MAX_RTF_CONTROL_WORDS = 3_000_000
MAX_RTF_PARAGRAPHS = 500_000
MAX_NESTING_DEPTH = 5
MAX_EXPANSION_RATIO = 200
# Small files can have any ratio, so MAX_EXPANSION_RATIO applies above this size.
MIN_EXPANSION_LIMIT_BYTES = 256 * MEBIBYTE


class ExpansionLimitError(KnowledgeBaseError):
    """Ends the outermost archive, where other errors end one member."""


class ExpansionBudget:
    """Counts the bytes that one file on disk expands to, over all nesting levels."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._compressed_bytes = 0
        self._expanded_bytes = 0

    def exceeds_ratio(self) -> bool:
        return self._expanded_bytes > MAX_EXPANSION_RATIO * self._compressed_bytes

    def add_bytes(self, byte_count: int) -> None:
        # Comparing with the bytes read so far refuses a large gzip file at its start.
        self._compressed_bytes = max(self._compressed_bytes, self._file.tell())
        self._expanded_bytes += byte_count
        if self._expanded_bytes > MIN_EXPANSION_LIMIT_BYTES and self.exceeds_ratio():
            raise ExpansionLimitError(
                f"the archive expands to more than {MAX_EXPANSION_RATIO} times its size, which is the limit. "
                "If you trust it, unpack it and ingest its files."
            )


def create_length_error(subject: str, limit: int, unit: str = "characters") -> KnowledgeBaseError:
    return KnowledgeBaseError(
        f"{subject} is longer than the limit of {limit:,} {unit}. Split it into single judgments."
    )
