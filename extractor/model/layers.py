"""Small layers and index operations that several modules of the model use."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

DROPOUT = 0.1
# Masks a logit, and stays finite in half precision.
MASKED = -1e4


def build_mlp(input_size: int, hidden_size: int, output_size: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(input_size, hidden_size), nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(hidden_size, output_size)
    )


def expand_ranges(starts: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Enumerate each range(start, start + count); return every element's range index and its value."""
    owner = torch.repeat_interleave(counts)
    return owner, torch.arange(len(owner), device=owner.device) + (starts - counts.cumsum(0) + counts)[owner]


def concatenate_neighbours(vectors: Tensor, radius: int, dilation: int = 1) -> Tensor:
    """Join every `dilation`-th vector within `radius` of each vector, along the second-last dimension."""
    padded, length = F.pad(vectors, (0, 0, radius, radius)), vectors.size(-2)
    return torch.cat([padded[..., offset : offset + length, :] for offset in range(0, 2 * radius + 1, dilation)], -1)


class Convolution(nn.Module):
    """A residual convolution along the second-last dimension, as a linear layer over each vector's neighbours."""

    def __init__(self, size: int, hidden_size: int, radius: int) -> None:
        super().__init__()
        self.radius, self.mlp = radius, build_mlp((2 * radius + 1) * size, hidden_size, size)

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors + self.mlp(concatenate_neighbours(vectors, self.radius))


class RangeMeans:
    """Average pooling of `vectors` over any inclusive row range, from one prefix sum."""

    def __init__(self, vectors: Tensor) -> None:
        # cumsum is much faster along the last dimension.
        self.sums = F.pad(vectors.float().T.contiguous().cumsum(1), (1, 0)).T.contiguous()

    def __call__(self, first: Tensor, last: Tensor) -> Tensor:
        return (self.sums.index_select(0, last + 1) - self.sums.index_select(0, first)) / (last + 1 - first)[:, None]


class SegmentContext(nn.Module):
    """A residual bidirectional GRU over each document's segment vectors."""

    def __init__(self, input_size: int, size: int, layer_count: int) -> None:
        super().__init__()
        self.projection = nn.Sequential(nn.Linear(input_size, size), nn.LayerNorm(size), nn.Dropout(DROPOUT))
        self.gru = nn.GRU(size, size // 2, layer_count, batch_first=True, bidirectional=True)

    def forward(self, vectors: Tensor, counts: list[int]) -> Tensor:
        vectors, lengths = self.projection(vectors).float(), torch.tensor(counts)
        rows = (torch.arange(max(counts)) < lengths[:, None]).flatten().nonzero()[:, 0].to(vectors.device)
        padded = vectors.new_zeros(len(counts) * max(counts), vectors.size(1)).index_copy(0, rows, vectors)
        packed = pack_padded_sequence(padded.unflatten(0, (len(counts), -1)), lengths, True, enforce_sorted=False)
        with torch.autocast(vectors.device.type, enabled=False):
            output, _ = pad_packed_sequence(self.gru(packed)[0], batch_first=True)
        return vectors + output.flatten(0, 1).index_select(0, rows)
