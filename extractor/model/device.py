"""The choice of processor."""

import torch

from ontology.errors import KnowledgeBaseError


def select_device(name: str) -> torch.device:
    """`name` is "auto", "cpu" or "cuda"; "auto" takes a GPU where there is one."""
    if name not in ("auto", "cpu", "cuda"):
        raise KnowledgeBaseError(f"device {name!r} is unknown. Use auto, cpu or cuda.")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise KnowledgeBaseError("device 'cuda': torch finds no CUDA GPU. Use --device cpu.")
    # cuDNN plans attention again for each input shape, and every batch has a new shape.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


def use_half_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 on a GPU, and changes nothing on a CPU."""
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")
