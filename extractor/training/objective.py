"""PAJHEE's training targets and joint likelihood (Shen et al., equation 9)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from extractor.features.ngrams import encode_code_points, mark_ideographs
from extractor.model.batch import Batch, create_batch, create_passages
from extractor.model.candidates import MAX_SPAN_LENGTH, Spans
from extractor.model.layout import Indices, create_layout
from extractor.model.pajhee import Output, Pajhee, Reference
from extractor.training.examples import Example, Mention

UNLABELLED = -100
# The share of the segments with no span that the encoder reads in training although the tagger would skip them.
NEGATIVE_SHARE = 0.12
# The probability that the encoder reads one of these formulaic sections in a step, which leaves time for the facts.
SECTION_SHARES = {"parties": 0.3, "procedure": 0.4, "reasoning": 0.7, "verdict": 0.35}
CHARACTERS_PER_LOSS = 100


@dataclass(frozen=True)
class Targets:
    batch: Batch
    causes: Indices  # [documents]
    sections: Indices  # [segments]
    spans: Indices  # [spans, 4] first and last batch character, layer, parent type
    edges: Indices  # [edges, 3] parent and child index into `spans`, role
    has_span: np.ndarray  # [segments]
    is_sampled: np.ndarray  # [segments] read whatever its relevance
    is_skipped: np.ndarray  # [segments] read by the section tagger only; its spans are not in `spans`


def create_targets(model: Pajhee, examples: Sequence[Example], random: Random, mask_share: float = 0) -> Targets:
    config, labels = model.config, model.labels
    layouts = [create_layout(example.text) for example in examples]
    batch = create_batch(layouts, config)
    if mask_share:
        batch = _mask_characters(batch, mask_share, config.vocabulary.unknown, random)
    sections: list[int] = []
    is_skipped: list[bool] = []
    has_span = np.zeros(len(batch.segment_sentences), bool)
    spans: list[tuple[int, int, int, int]] = []
    edges: list[tuple[int, int, int]] = []
    for example, layout, base in zip(examples, layouts, batch.segment_bounds[batch.document_bounds], strict=False):
        numbers = [UNLABELLED, *(config.sections.index(section.name) for section in example.sections)]
        section_starts, segment_starts = [s.start for s in example.sections], layout.offsets[layout.segment_bounds[:-1]]
        skips = [False, *(random.random() >= SECTION_SHARES.get(section.name, 1) for section in example.sections)]
        segment_sections = np.searchsorted(section_starts, segment_starts, "right")
        sections += [numbers[index] for index in segment_sections]
        is_skipped += [skips[index] and index > segment_sections[0] for index in segment_sections]
        indices: dict[Mention, int] = {}
        mentions = example.list_mentions()
        bounds = base + np.searchsorted(layout.offsets, [mention[:2] for mention in mentions])
        for mention, (first, end) in zip(mentions, bounds.tolist(), strict=True):
            if not 0 < end - first <= MAX_SPAN_LENGTH or mention.type not in labels.parent_types:
                continue
            segments = np.searchsorted(batch.segment_bounds, [first, end - 1], "right") - 1
            has_span[segments] = True
            if not any(is_skipped[segment] for segment in segments):
                layer = 0 if mention.type in labels.event_types else labels.layers.index(mention.type)
                indices[mention] = len(spans)
                spans.append((first, end - 1, layer, labels.parent_types.index(mention.type)))
        edges += [
            (indices[parent], indices[child], config.roles.index(role))
            for parent, child, role in example.edges
            if parent in indices and child in indices
        ]
    is_sampled = np.array([random.random() < NEGATIVE_SHARE for _ in sections])
    is_sampled[batch.document_bounds[:-1]] = True
    return Targets(
        batch,
        np.array([config.causes.index(example.cause) for example in examples]),
        np.array(sections),
        np.array(spans, dtype=np.int64).reshape(-1, 4),
        np.array(edges, dtype=np.int64).reshape(-1, 3),
        has_span,
        is_sampled,
        np.array(is_skipped),
    )


def _mask_characters(batch: Batch, share: float, unknown_id: int, random: Random) -> Batch:
    """Replace `share` of the ideographs with `unknown_id`, each throughout a document so that names still repeat."""
    documents = np.repeat(
        np.arange(len(batch.document_bounds) - 1), np.diff(batch.segment_bounds[batch.document_bounds])
    )
    draws = np.random.default_rng(random.getrandbits(64)).random((len(batch.document_bounds), batch.ids.max() + 1))
    is_masked = (draws[documents, batch.ids] < share) & mark_ideographs(encode_code_points(batch.characters))
    return replace(batch, ids=np.where(is_masked, unknown_id, batch.ids))


def compute_loss(model: Pajhee, targets: Targets) -> Tensor:
    """Return the negative log-likelihood of the sections, tags, nodes and edges."""
    batch, span_array = targets.batch, targets.spans.copy()
    context, section_logits, relevance = model.section_tagger(batch)
    is_relevant = (relevance.sigmoid() >= model.config.relevance_threshold).cpu().numpy()
    selected = np.flatnonzero((targets.has_span | targets.is_sampled | is_relevant) & ~targets.is_skipped)
    by_document = np.split(selected, np.searchsorted(selected, batch.document_bounds[1:-1]))
    passages = create_passages(batch, by_document, model.config, model.device)
    span_array[:, :2] = np.searchsorted(passages.batch_characters, span_array[:, :2])
    causes, sections, spans, edges, relevant = (
        torch.as_tensor(array, device=model.device)
        for array in (targets.causes, targets.sections, span_array, targets.edges, targets.has_span)
    )
    first, last, layer, parent_type = spans.T.contiguous()
    reference = Reference(Spans(first, last, layer), parent_type)
    output = model(passages, context, causes, reference)
    total = (
        F.cross_entropy(section_logits, sections, reduction="sum")
        + F.cross_entropy(output.sections, sections[passages.batch_segments], reduction="sum")
        + F.binary_cross_entropy_with_logits(relevance, relevant.float(), reduction="sum")
        + model.candidates.compute_loss(output.tags, reference.spans)
        + _compute_tree_loss(output, reference, edges)
    )
    return CHARACTERS_PER_LOSS * total / len(batch.ids)


def _compute_tree_loss(output: Output, reference: Reference, edges: Tensor) -> Tensor:
    assert output.reference_index is not None
    index, count = output.reference_index, len(output.existence)
    exists = torch.zeros_like(output.existence).index_fill(0, index, 1)
    event_types = reference.parent_type.masked_fill(reference.spans.layer > 0, UNLABELLED)
    roles = edges.new_zeros(count, count, dtype=torch.int16)
    roles[index[edges[:, 0]], index[edges[:, 1]]] = (edges[:, 2] + 1).short()
    probabilities = torch.cat([1 - output.roles.sum(1, keepdim=True), output.roles], 1)
    chosen = probabilities.gather(1, roles[output.parent, output.child, None].long())
    return (
        F.binary_cross_entropy_with_logits(output.existence, exists, reduction="sum")
        + F.cross_entropy(output.event_types.index_select(0, index), event_types, reduction="sum")
        - chosen.clamp(min=1e-20).log().sum()
    )
