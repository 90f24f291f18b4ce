"""Role prediction (Shen et al., section 4.6)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.utils import scatter

from extractor.model.batch import Passages
from extractor.model.candidates import Spans
from extractor.model.layers import build_mlp
from extractor.model.span_encoder import SpanGrid

PAIR_SIZE = 160
# The bucket counts of `describe_pairs`, in order.
_BUCKET_COUNTS = (41, 9, 7, 3, 4, 4, 2)
POSITION_SIZE = sum(_BUCKET_COUNTS)


def describe_pairs(
    spans: Spans, weights: Tensor, passages: Passages, grid: SpanGrid, pairs: tuple[Tensor, Tensor, tuple[Tensor, ...]]
) -> Tensor:
    """One-hot distance and order of each (parent, child), and counts of what lies between the two.

    The guide takes the mention nearest the parent, so the counts include the candidates of either span's layer,
    weighted by their probability in `weights`.
    """
    parent, child, cell = pairs
    gap, left, right = grid.gap[cell], torch.minimum(parent, child), torch.maximum(parent, child)
    totals = (F.one_hot(spans.layer) * weights[:, None]).cumsum(0)
    commas, semicolons = (
        counts[spans.first[right]] - counts[spans.first[left]] for counts in (passages.commas, passages.semicolons)
    )
    buckets = [
        20 + gap.sign() * (2.2 * gap.abs().float().log2().clamp(min=0) + 1).clamp(max=20).long(),
        4 + grid.sentence_gap[cell].clamp(-4, 4),
        commas,
        semicolons,
        *((totals[right - 1, spans.layer[end]] - totals[left, spans.layer[end]]).round() for end in (parent, child)),
        grid.same_text[cell],
    ]
    columns = [
        bucket.long().clamp(0, count - 1) + sum(_BUCKET_COUNTS[:index])
        for index, (bucket, count) in enumerate(zip(buckets, _BUCKET_COUNTS, strict=True))
    ]
    return weights.new_zeros(len(gap), POSITION_SIZE).scatter_(1, torch.stack(columns, 1), 3.0)


class RoleClassifier(nn.Module):
    r"""Equations 7 and 8: :math:`P(r | w_i, w_j, S) = NN([E_i, E_j, F^p_{(i,j)}, F^p_j, F^{c,i}, E^a_j])`.

    The first layer's terms of one span are computed once for each span. A pair then sees the strongest of its
    competitors: the parent's other candidates of the same layer, and the child's other parents.
    """

    def __init__(self, span_size: int, pair_feature_size: int, role_count: int) -> None:
        super().__init__()
        self.parent_projection = nn.Linear(span_size, 2 * PAIR_SIZE)
        self.child_projection = nn.Linear(span_size, 2 * PAIR_SIZE)
        self.pair_projection = nn.Linear(PAIR_SIZE + pair_feature_size, PAIR_SIZE)
        self.comparison = nn.Linear(PAIR_SIZE, PAIR_SIZE // 2)
        self.output = build_mlp(2 * PAIR_SIZE, PAIR_SIZE, role_count)

    def forward(self, spans: Tensor, layer: Tensor, parent: Tensor, child: Tensor, features: Tensor) -> Tensor:
        """Return logits as [pairs, roles]; the logit of no role is 0."""
        parent_term, parent_factor = self.parent_projection(spans).index_select(0, parent).chunk(2, 1)
        child_term, child_factor = self.child_projection(spans).index_select(0, child).chunk(2, 1)
        pair_term = self.pair_projection(torch.cat([parent_factor * child_factor, features.to(child_term.dtype)], 1))
        hidden = F.gelu(parent_term + child_term + pair_term)
        strength = self.comparison(hidden).float()
        siblings = (layer[child] * len(spans) + parent).unique(return_inverse=True)[1]
        margins = [
            strength - scatter(strength, group, reduce="max").index_select(0, group) for group in (siblings, child)
        ]
        return self.output(torch.cat([hidden, *margins], 1)).float()
