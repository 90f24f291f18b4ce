"""Hierarchical event features (Shen et al., section 4.3)."""

from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax


class HierarchicalFeatures(nn.Module):
    r"""Each event type attends to a sentence's arguments, and inherits the attention of its supertype.

    .. math::
        \hat W_k = \mathrm{Attention}(E^e_k, [E_{a_1}, \dots, E_{a_K}]), \quad
        W_k = (\hat W_k + W_{\mathrm{super}(k)}) / 2, \quad
        F^e_k = \sum_j W_{k,j} (M_e E_{a_j} + b_e)
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.key = nn.Linear(input_size, size)
        self.value = nn.Linear(input_size, size)

    def forward(
        self, event_types: Tensor, inheritance: Tensor, arguments: Tensor, segment: Tensor, segment_count: int
    ) -> tuple[Tensor, Tensor]:
        """Return F^e as [segments, event types, size] and W as [arguments, event types]."""
        scores = (self.key(arguments) @ event_types.T).float() / event_types.size(1) ** 0.5
        weights = (softmax(scores, segment, num_nodes=segment_count) @ inheritance.T).float()
        return scatter(weights[:, :, None] * self.value(arguments)[:, None], segment, 0, segment_count), weights
