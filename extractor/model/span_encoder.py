"""Candidate vectors. Self-attention among a passage's candidates brings in evidence from other sentences."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.utils import to_dense_batch

from extractor.model.batch import Passages
from extractor.model.candidates import Spans
from extractor.model.layers import DROPOUT, MASKED, RangeMeans, build_mlp

HEAD_COUNT, LAYER_COUNT = 8, 2


@dataclass(frozen=True)
class SpanGrid:
    """Every ordered pair (row, column) of candidates in one passage."""

    index: Tensor  # [passages, candidates] index into the Spans
    present: Tensor  # [passages, candidates] False for padding
    gap: Tensor  # [passages, rows, columns] signed distance in characters, 0 where the spans overlap
    sentence_gap: Tensor  # [passages, rows, columns]
    same_segment: Tensor  # [passages, rows, columns]
    same_text: Tensor  # [passages, rows, columns]

    def select_pairs(self, mask: Tensor) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        """Return the row's and the column's span index, and the grid cell, of the pairs in `mask`."""
        is_pair = self.present[:, :, None] & self.present[:, None] & (self.index[:, :, None] != self.index[:, None])
        passage, row, column = cell = (mask & is_pair).nonzero(as_tuple=True)
        return self.index[passage, row], self.index[passage, column], cell


def create_grid(spans: Spans, passages: Passages) -> SpanGrid:
    numbers = torch.arange(len(spans.first), device=spans.first.device)
    index, present = to_dense_batch(numbers, passages.passage[spans.first])
    first, last = spans.first[index], spans.last[index]
    gap = (first[:, None] - last[:, :, None]).clamp(min=0) + (last[:, None] - first[:, :, None]).clamp(max=0)
    # A sum of scrambled ids identifies a span's text, up to the order of its characters.
    sums = F.pad((passages.ids**3 % 1_000_003).cumsum(0), (1, 0))
    sentence, segment, text = passages.sentence[first], passages.segment[first], sums[last + 1] - sums[first]
    return SpanGrid(
        index,
        present,
        gap,
        sentence[:, None] - sentence[:, :, None],
        segment[:, None] == segment[:, :, None],
        text[:, None] == text[:, :, None],
    )


class SpanAttention(nn.Module):
    def __init__(self, size: int, feature_count: int) -> None:
        super().__init__()
        self.query_key_value = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 3 * size))
        self.output = nn.Sequential(nn.Linear(size, size), nn.Dropout(DROPOUT))
        self.feed_forward = nn.Sequential(nn.LayerNorm(size), build_mlp(size, 2 * size, size))
        self.bias = nn.Linear(feature_count, HEAD_COUNT, bias=False)
        with torch.no_grad():
            # The heads start with different preferences for near spans, and the first one for the same text.
            self.bias.weight[:, :2] = -torch.linspace(0, 1.5, HEAD_COUNT)[:, None]
            self.bias.weight[0, 2] = 1

    def forward(self, spans: Tensor, features: Tensor, present: Tensor) -> Tensor:
        query, key, value = self.query_key_value(spans).unflatten(2, (3, HEAD_COUNT, -1)).permute(2, 0, 3, 1, 4)
        bias = self.bias(features).permute(0, 3, 1, 2).masked_fill(~present[:, None, None], MASKED)
        weights = (query @ key.mT / query.size(3) ** 0.5 + bias).softmax(3, dtype=query.dtype)
        spans = spans + self.output((weights @ value).transpose(1, 2).flatten(2))
        return spans + self.feed_forward(spans)


class SpanEncoder(nn.Module):
    def __init__(self, size: int, layer_count: int) -> None:
        super().__init__()
        self.projection = nn.Linear(3 * size, size)
        self.layer_embedding = nn.Embedding(layer_count, size)
        nn.init.normal_(self.layer_embedding.weight, std=0.3)
        self.attention_layers = nn.ModuleList(SpanAttention(size, 8) for _ in range(LAYER_COUNT))
        self.norm = nn.LayerNorm(size)

    def forward(self, hidden: Tensor, means: RangeMeans, spans: Spans, grid: SpanGrid) -> Tensor:
        """Return E_i as [candidates, size]."""
        boundaries = [hidden.index_select(0, index) for index in (spans.first, spans.last)]
        vectors = self.projection(torch.cat([*boundaries, means(spans.first, spans.last)], 1))
        vectors = vectors + self.layer_embedding(spans.layer)
        distances = [(sign * grid.gap).clamp(min=0).log1p() for sign in (1, -1)]
        flags = [grid.same_text, grid.gap == 0, grid.gap > 0, *(grid.sentence_gap == gap for gap in (-1, 0, 1))]
        features = torch.stack([*distances, *(4.0 * flag for flag in flags)], 3)
        rows = grid.present.flatten().nonzero()[:, 0]
        padded = vectors.new_zeros(grid.present.numel(), vectors.size(1)).index_copy(0, rows, vectors)
        padded = padded.unflatten(0, grid.present.shape)
        for layer in self.attention_layers:
            padded = layer(padded, features, grid.present)
        return self.norm(padded.flatten(0, 1).index_select(0, rows))
