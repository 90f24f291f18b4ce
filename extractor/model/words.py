"""Fixed vectors of dictionary words, which tell a small encoder what an unlabelled word resembles."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WORD_VECTOR_SIZE = 64
WORD_LENGTHS = range(2, 5)
# A word's key has this many bits for the token id of each character.
ID_BITS = 15


class WordFeatures(nn.Module):
    """Gives each character the vectors of the words that start at it, end at it and contain it (Ma et al., 2020)."""

    keys: Tensor  # [words] ascending
    rows: Tensor  # [words] index into `vectors`
    vectors: Tensor  # [vectors, WORD_VECTOR_SIZE]

    def __init__(self, word_count: int, vector_count: int, size: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(word_count, dtype=torch.int64))
        self.register_buffer("rows", torch.zeros(word_count, dtype=torch.int32))
        self.register_buffer("vectors", torch.zeros(vector_count, WORD_VECTOR_SIZE))
        self.projection = nn.Linear(5 * WORD_VECTOR_SIZE, size, bias=False)
        nn.init.zeros_(self.projection.weight)

    def forward(self, windows: Tensor) -> Tensor:
        """Return [windows, window length, size] for token ids whose padding is 0."""
        key, starts = windows, []
        for length in WORD_LENGTHS:
            key = (key << ID_BITS) + F.pad(windows, (0, length - 1))[:, length - 1 :]
            index = torch.searchsorted(self.keys, key).clamp(max=len(self.keys) - 1)
            starts.append(F.embedding(self.rows[index], self.vectors) * (self.keys[index] == key)[..., None])

        def shift_right(vectors: Tensor, distance: int) -> Tensor:
            return F.pad(vectors, (0, 0, distance, 0))[:, :-distance]

        two, three, four = starts
        ends = shift_right(three, 2) + shift_right(four, 3)
        middles = shift_right(three + four, 1) + shift_right(four, 2)
        return self.projection(torch.cat([two, shift_right(two, 1), three + four, ends, middles], 2))
