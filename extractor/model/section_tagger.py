"""The light network that reads the whole document, so that the encoder can skip sentences with no event."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.utils import scatter

from extractor.model.batch import Batch
from extractor.model.layers import SegmentContext, concatenate_neighbours

CONTEXT_SIZE = 192
# Zero vectors around each document, wider than the receptive field, so that documents do not affect one another.
_MARGIN = 8


def apply_convolution(layer: nn.Conv1d, vectors: Tensor) -> Tensor:
    """Return `layer(vectors.T).T` as one matrix product. torch's own kernels are slow when the length varies."""
    neighbours = concatenate_neighbours(vectors, int(layer.padding[0]), layer.dilation[0])
    return F.linear(neighbours, layer.weight.mT.flatten(1), layer.bias)


class SectionTagger(nn.Module):
    def __init__(self, vocabulary_size: int, section_count: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, 64)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.first_convolution = nn.Conv1d(64, 128, 5, padding=2)
        self.second_convolution = nn.Conv1d(128, 128, 3, padding=4, dilation=4)
        self.context = SegmentContext(3 * 128, CONTEXT_SIZE, layer_count=2)
        self.section_head = nn.Linear(CONTEXT_SIZE, section_count)
        self.relevance_head = nn.Linear(CONTEXT_SIZE, 1)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return each segment's context vector, section logits, and logit of holding a span."""
        lengths, counts = np.diff(batch.segment_bounds), np.diff(batch.document_bounds)
        segment = np.repeat(np.arange(len(lengths)), lengths)
        position = np.arange(len(segment)) + _MARGIN * (1 + np.repeat(np.arange(len(counts)), counts)[segment])
        # The third character's receptive field covers the segment's opening words.
        opening = np.minimum(batch.segment_bounds[:-1] + 2, batch.segment_bounds[1:] - 1)
        ids, segment_index, position_index, opening_index = (
            torch.as_tensor(array, device=self.embedding.weight.device)
            for array in (batch.ids, segment, position, opening)
        )
        embedded = self.embedding(ids)
        padded = embedded.new_zeros(position[-1] + 1 + _MARGIN, 64).index_copy(0, position_index, embedded)
        hidden = apply_convolution(self.first_convolution, padded).relu()
        hidden = hidden + apply_convolution(self.second_convolution, hidden).relu()
        hidden = hidden.index_select(0, position_index).float()  # [characters, 128]
        pooled = [scatter(hidden, segment_index, 0, len(lengths), reduce) for reduce in ("max", "mean")]
        context = self.context(torch.cat([*pooled, hidden.index_select(0, opening_index)], 1), counts.tolist())
        return context, self.section_head(context).float(), self.relevance_head(context)[:, 0].float()
