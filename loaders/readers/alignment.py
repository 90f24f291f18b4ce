"""Extraction from a document's cleaned text, with offsets that refer to the document's own text.

JSON Lines and --text keep their text unchanged. The model still reads the cleaned form, so that one judgment gives the
same events in every format.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from loaders.readers.cleaning import clean_text, iter_characters
from loaders.readers.columns import add_header_fields
from ontology.dispute import Position
from ontology.record import Document, Failure, Record
from ontology.trees import EventTrees, Node, Section

# A second pass can find a heading that the first one exposed.
_MAX_CLEANING_PASSES = 3
# The longest run of characters that cleaning removes before or inside a judgment.
_MAX_REMOVED_LENGTH = 10_000
_MAX_MATCH_LENGTH = 200

_Span = TypeVar("_Span", Node, Position)
_Trees = TypeVar("_Trees", bound=EventTrees)


class Alignment:
    """Maps the offsets of `cleaned_text` to `text`. Raises ValueError if its characters are not those of `text`."""

    def __init__(self, text: str, cleaned_text: str) -> None:
        self.text = text
        characters = list(iter_characters(text))
        self._cleaned_offsets = [offset for offset, character in enumerate(cleaned_text) if not character.isspace()]
        indices = _match_characters("".join(character for character, _ in characters), "".join(cleaned_text.split()))
        self._spans = [characters[index][1] for index in indices]

    def convert_start(self, offset: int) -> int:
        index = bisect_left(self._cleaned_offsets, offset)
        return self._spans[index][0] if index < len(self._spans) else len(self.text)

    def convert_span(self, span: _Span) -> _Span:
        start, index = self.convert_start(span.start), bisect_left(self._cleaned_offsets, span.end)
        end = max(start, self._spans[index - 1][1] if index else 0)
        return replace(span, start=start, end=end, text=self.text[start:end])


def _match_characters(text: str, subsequence: str) -> list[int]:
    """Return the index in `text` of each character of `subsequence`. The longest run wins, so a banner does not."""
    indices: list[int] = []
    offset = 0
    while len(indices) < len(subsequence):
        run = subsequence[len(indices) : len(indices) + _MAX_MATCH_LENGTH]
        while (start := text.find(run, offset, offset + _MAX_REMOVED_LENGTH + len(run))) < 0:
            run = run[:-1]
        if not run:
            raise ValueError(f"character {len(indices)} of the cleaned text is not in the text")
        offset = start + len(run)
        indices += range(start, offset)
    return indices


def _clean_and_align(text: str, metadata: dict[str, str]) -> tuple[str, dict[str, str], Alignment | None]:
    """Return the cleaned text, `metadata` with the banner's fields, and the alignment if the text has changed."""
    current_text = text
    for _ in range(_MAX_CLEANING_PASSES):
        cleaned_text, banner_fields = clean_text(current_text)
        if cleaned_text in (current_text, ""):
            break
        current_text, metadata = cleaned_text, banner_fields | metadata
    try:
        return current_text, metadata, None if current_text == text else Alignment(text, current_text)
    except ValueError:
        return text, metadata, None


def predict_from_cleaned_text(
    predict: Callable[[Sequence[str]], list[EventTrees]], texts: Sequence[str]
) -> list[EventTrees]:
    """Return the trees that `predict` gives for the cleaned `texts`, with offsets in `texts`."""
    cleaned = [_clean_and_align(text, {}) for text in texts]
    pairs = zip(predict([text for text, _, _ in cleaned]), cleaned, strict=True)
    return [_convert_trees(trees, alignment) if alignment else trees for trees, (_, _, alignment) in pairs]


def extract_from_cleaned_text(
    extract: Callable[[Iterable[Document]], Iterator[Record | Failure]], documents: Iterable[Document]
) -> Iterator[Record | Failure]:
    """Yield the results of `extract`, which must give one for each document in order, with each document's own text."""
    pending_documents: deque[tuple[Document, Alignment | None]] = deque()

    def clean_document(document: Document) -> Document:
        text, metadata, alignment = _clean_and_align(document.text, document.metadata)
        pending_documents.append((document, alignment))
        return replace(document, text=text, metadata=add_header_fields(metadata)) if alignment else document

    for result in extract(map(clean_document, documents)):
        document, alignment = pending_documents.popleft()
        yield _convert_record(result, document, alignment) if alignment and isinstance(result, Record) else result


def _convert_trees(trees: _Trees, alignment: Alignment) -> _Trees:
    def convert_tree(node: Node) -> Node:
        return replace(alignment.convert_span(node), arguments=tuple(map(convert_tree, node.arguments)))

    def convert_boundary(offset: int) -> int:
        """Removed text belongs to the section before it, and a banner to the first section."""
        return offset and alignment.convert_start(offset)

    return replace(
        trees,
        sections=tuple(Section(s.name, convert_boundary(s.start), convert_boundary(s.end)) for s in trees.sections),
        events=tuple(map(convert_tree, trees.events)),
        mentions=tuple(map(convert_tree, trees.mentions)),
    )


def _convert_record(record: Record, document: Document, alignment: Alignment) -> Record:
    return replace(
        _convert_trees(record, alignment),
        text=document.text,
        metadata=document.metadata,
        issues=tuple(
            replace(
                issue,
                positions=tuple(map(alignment.convert_span, issue.positions)),
                finding=issue.finding and alignment.convert_span(issue.finding),
            )
            for issue in record.issues
        ),
    )
