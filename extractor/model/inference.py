"""Run PAJHEE over texts of any length, and collect its probabilities by offset."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from extractor.model.batch import Batch, Passages, create_batch, create_passages
from extractor.model.decoding import Scores, Span
from extractor.model.device import use_half_precision
from extractor.model.layout import Indices, Layout
from extractor.model.pajhee import Output, Pajhee

# Attention among candidates is quadratic, so a long document is read in passages that overlap by a few segments.
MAX_PASSAGE_LENGTH = 4000
PASSAGE_OVERLAP = 3
GPU_PASSAGE_COUNT = 32
MINIMUM_SCORE = 0.03
# The section tagger is less sure of new text than of its training text, so more sentences are read than in training.
RELEVANCE_FACTOR = 0.5


def split_passages(batch: Batch, is_selected: np.ndarray) -> Iterator[tuple[int, Indices]]:
    """Yield the document index and the segment indices of each passage of the selected segments."""
    lengths = np.diff(batch.segment_bounds)
    for document, first in enumerate(batch.document_bounds[:-1]):
        segments = first + np.flatnonzero(is_selected[first : batch.document_bounds[document + 1]])
        numbers = np.cumsum(lengths[segments]) // MAX_PASSAGE_LENGTH
        for number in np.unique(numbers):
            start, end = np.searchsorted(numbers, [number, number + 1])
            yield document, segments[max(start - PASSAGE_OVERLAP, 0) : end]


def list_spans(model: Pajhee, output: Output, passages: Passages, offsets: Indices) -> list[Span]:
    """Return the candidates with their offsets in the source text. `offsets` has one for each batch character."""
    first, last = (
        offsets[passages.batch_characters[index.cpu().numpy()]].tolist()
        for index in (output.spans.first, output.spans.last)
    )
    layers = [model.labels.layers[layer] for layer in output.spans.layer.tolist()]
    return [Span(start, end + 1, layer) for start, end, layer in zip(first, last, layers, strict=True)]


@torch.inference_mode()
def score_layouts(model: Pajhee, layouts: Sequence[Layout], causes: Sequence[str | None]) -> list[Scores]:
    """Score non-empty layouts. A document whose cause is None gets sections only."""
    batch = create_batch(layouts, model.config)
    offsets = np.concatenate([layout.offsets for layout in layouts])
    results = [Scores(layout.sentences, np.empty(0, np.float32)) for layout in layouts]
    # oneDNN keeps a kernel for each input length, so memory would grow with the documents, for no gain in speed.
    with use_half_precision(model.device), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        context, section_logits, relevance = model.section_tagger(batch)
        sections = section_logits.softmax(1)
        is_selected = (relevance.sigmoid() >= RELEVANCE_FACTOR * model.config.relevance_threshold).cpu().numpy()
        is_selected |= np.repeat([not layout.has_headings for layout in layouts], np.diff(batch.document_bounds))
        work = [
            (document, segments, model.config.causes.index(cause))
            for document, segments in split_passages(batch, is_selected)
            if (cause := causes[document]) is not None
        ]
        group_size = 1 if model.device.type == "cpu" else GPU_PASSAGE_COUNT
        for start in range(0, len(work), group_size):
            documents, segments, cause_indices = zip(*work[start : start + group_size], strict=True)
            passages = create_passages(batch, segments, model.config, model.device)
            output = model(passages, context, torch.tensor(cause_indices, device=model.device))
            sections[passages.batch_segments] = output.sections.softmax(1)
            owners = [results[documents[index]] for index in passages.passage[output.spans.first].tolist()]
            _collect_scores(model, output, list_spans(model, output, passages, offsets), owners)
    document_sections = np.split(sections.cpu().numpy(), batch.document_bounds[1:-1])
    for scores, layout, probabilities in zip(results, layouts, document_sections, strict=True):
        # A sentence takes the section of its first segment; one with no visible character, that of the next.
        first_segments = np.searchsorted(layout.segment_sentences, np.arange(len(layout.sentences)))
        scores.sections = probabilities[first_segments.clip(max=len(probabilities) - 1)]
    return results


def _collect_scores(model: Pajhee, output: Output, spans: list[Span], owners: list[Scores]) -> None:
    """Add each candidate's probabilities to its document's `Scores`. Overlapping passages keep the maximum."""

    def list_probable(table: torch.Tensor) -> Iterator[tuple[int, int, float]]:
        rows, columns = (table > MINIMUM_SCORE).nonzero(as_tuple=True)
        return zip(rows.tolist(), columns.tolist(), table[rows, columns].tolist(), strict=True)

    def keep_maximum(table: dict, key: tuple, probability: float) -> None:
        table[key] = max(probability, table.get(key, 0))

    existence, parents, children = output.existence.sigmoid()[:, None], output.parent.tolist(), output.child.tolist()
    for index, _, probability in list_probable(existence):
        keep_maximum(owners[index].nodes, spans[index], probability)
    event_types = output.event_types.softmax(1) * existence * (output.spans.layer == 0)[:, None]
    for index, event_type, probability in list_probable(event_types):
        keep_maximum(owners[index].event_types, (spans[index], model.config.event_types[event_type]), probability)
    for pair, role, probability in list_probable(output.roles * existence[output.parent]):
        edge = spans[parents[pair]], spans[children[pair]], model.config.roles[role]
        keep_maximum(owners[parents[pair]].edges, edge, probability)
