"""Trigger classification (Shen et al., section 4.5)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class TriggerClassifier(nn.Module):
    r"""Equation 6: :math:`P_t(k | w_i, S) = NN_k([E_i, F^e_k, F^p_i])`. The networks share their first layer."""

    def __init__(self, size: int, feature_size: int, event_type_count: int) -> None:
        super().__init__()
        self.span_projection = nn.Linear(size + feature_size, size)
        self.event_projection = nn.Linear(feature_size, size, bias=False)
        self.output = nn.Linear(size, event_type_count)

    def forward(self, spans: Tensor, pedal_features: Tensor, event_features: Tensor) -> Tensor:
        """Return logits as [triggers, event types], from `event_features` as [triggers, event types, size]."""
        shared = self.span_projection(torch.cat([spans, pedal_features], 1))
        hidden = F.gelu(shared[:, None] + self.event_projection(event_features))
        return ((hidden * self.output.weight).sum(2) + self.output.bias).float()
