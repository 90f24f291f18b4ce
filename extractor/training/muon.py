"""The Muon optimiser. `torch.optim.Muon` always computes in bfloat16, which most CPUs emulate slowly."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
# The coefficients of the quintic Newton-Schulz iteration.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315


def orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Move every singular value of each matrix in [count, rows, columns] close to 1."""
    if matrices.size(1) > matrices.size(2):
        return orthogonalize_matrices(matrices.mT).mT
    result = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    result = result.bfloat16() if result.is_cuda else result
    for _ in range(5):
        gram = result @ result.mT
        result = torch.baddbmm(
            result, torch.baddbmm(gram, gram, gram, beta=_CUBIC, alpha=_QUINTIC), result, beta=_LINEAR
        )
    return result.float()


class Muon(torch.optim.Optimizer):
    """Nesterov momentum with orthogonalised updates, scaled so that AdamW's learning rates apply."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for parameter in group["params"]:
                if parameter.grad is not None:
                    by_shape[parameter.shape].append(parameter)
            for shape, parameters in by_shape.items():
                gradients = [parameter.grad for parameter in parameters]
                momenta = [self.state[p].setdefault("momentum", p.grad.clone()) for p in parameters]
                torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
                updates = orthogonalize_matrices(torch.stack(torch._foreach_lerp(gradients, momenta, MOMENTUM)))
                torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_add_(
                    parameters, updates.contiguous().unbind(), alpha=-0.2 * group["lr"] * max(shape) ** 0.5
                )
