"""Pedal attention (Shen et al., section 4.4)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

from extractor.model.layers import expand_ranges
from extractor.model.parser import RELATIONS, Parse

# An arc to the span's head, an arc to one of its dependents, and the self-loop.
PEDAL_LABELS = (*(f"{name}↑" for name in RELATIONS), *(f"{name}↓" for name in RELATIONS), "self")


@dataclass(frozen=True)
class Pedals:
    """Every span's pedals, ordered by span: the words outside it that an arc joins to it, and the span itself."""

    counts: Tensor  # [spans]
    first: Tensor  # [pedals] the pedal's first character
    last: Tensor  # [pedals]
    label: Tensor  # [pedals] index into PEDAL_LABELS

    def connect_pairs(self, source: Tensor) -> Tensor:
        """Return the bipartite `edge_index` from the pedals of span `source[p]` to each pair p."""
        pair, pedal = expand_ranges((self.counts.cumsum(0) - self.counts)[source], self.counts[source])
        return torch.stack([pedal, pair])


def find_pedals(first: Tensor, last: Tensor, parse: Parse, segment: Tensor) -> Pedals:
    """`first` and `last` give each span's characters; `segment` gives each character's segment."""
    word_segment, word_last = segment[parse.first], parse.find_last(len(segment))
    head = torch.where(parse.head > 0, torch.searchsorted(word_segment, word_segment) + parse.head - 1, -1)
    first_word, last_word = torch.searchsorted(word_last, first), torch.searchsorted(word_last, last)
    starts = torch.searchsorted(word_segment, segment[first])
    span, word = expand_ranges(starts, torch.searchsorted(word_segment, segment[last], right=True) - starts)
    has_word, has_head = ((first_word[span] <= end) & (end <= last_word[span]) for end in (word, head[word]))
    crossing = ((has_word != has_head) & (head[word] >= 0)).nonzero()[:, 0]
    span, word, has_head = span[crossing], word[crossing], has_head[crossing]
    pedal = torch.where(has_head, word, head[word])
    label = parse.relation[word] + len(RELATIONS) * has_head
    span, order = torch.cat([torch.arange(len(first), device=first.device), span]).sort(stable=True)
    return Pedals(
        span.bincount(),
        torch.cat([first, parse.first[pedal]])[order],
        torch.cat([last, word_last[pedal]])[order],
        torch.cat([torch.full_like(first, len(PEDAL_LABELS) - 1), label])[order],
    )


class PedalAttention(MessagePassing):
    r"""Equation 4, for a pair of spans (i, j) where i has the pedals N_1..N_l, joined by the labels d_1..d_l:

    .. math::
        F^p_{(i,j)} = \mathrm{MultiHead}(E_j, [E_{N_1}, \dots, E_{N_l}], [E^d_{d_1}, \dots, E^d_{d_l}])

    All pairs form one bipartite graph, in which messages run from pedals to pairs.
    """

    def __init__(self, input_size: int, size: int, head_count: int) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.head_shape = (head_count, size // head_count)
        self.query = nn.Linear(input_size, size)
        self.key = nn.Linear(input_size, size)
        self.value = nn.Embedding(len(PEDAL_LABELS), size)
        self.output = nn.Linear(size, size)

    def forward(
        self, spans: Tensor, target: Tensor, pedals: Tensor, labels: Tensor, edge_index: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return F^p as [pairs, size] and the attention weights as [edges, heads]. `target[p]` is pair p's j."""
        query = self.query(spans).index_select(0, target).unflatten(1, self.head_shape)  # [pairs, heads, width]
        key = self.key(pedals).unflatten(1, self.head_shape)  # [pedals, heads, width]
        value = self.value(labels).unflatten(1, self.head_shape)  # [pedals, heads, width]
        size = (len(pedals), len(target))
        weight = self.edge_updater(edge_index, size=size, query=query, key=key)
        return self.output(self.propagate(edge_index, size=size, value=value, weight=weight).flatten(1)), weight

    def edge_update(self, query_i: Tensor, key_j: Tensor, index: Tensor, size_i: int) -> Tensor:
        return softmax((query_i * key_j).sum(2).float() / self.head_shape[1] ** 0.5, index, num_nodes=size_i)

    def message(self, value_j: Tensor, weight: Tensor) -> Tensor:
        return value_j * weight[:, :, None]
