"""The one training loop. It knows no model."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from extractor.model.device import use_half_precision
from extractor.training.hogwild import run_on_shared_weights
from extractor.training.muon import Muon
from extractor.training.options import TrainingOptions

Batch = TypeVar("Batch")
WARMUP_SHARE = 0.05
WEIGHT_DECAY = 0.03
MINIMUM_MUON_SIZE = 64
LOG_SECONDS = 20
CHECKPOINT_SECONDS = 300
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """`learning_rates` pairs name prefixes with peak rates. A parameter takes the first that matches."""

    name: str
    step_count: int
    learning_rates: Sequence[tuple[str, float]]
    # Muon trains the large linear layers whose rate is at least this. It suits layers that are not pretrained.
    muon_rate: float = float("inf")


def run_training(
    model: nn.Module,
    create_batch: Callable[[Random], Batch],
    compute_loss: Callable[[Batch], Tensor],
    stage: Stage,
    options: TrainingOptions,
) -> None:
    """Train `model` in place, resuming from the stage's checkpoint, and leave it in evaluation mode.

    The learning rate reaches 0 at `stage.step_count` or at `options.minutes`, whichever is first.
    A batch depends only on the seed and the step, so a resumed run draws the same batches.
    """
    device = next(model.parameters()).device
    optimizers = _create_optimizers(model, stage)
    path, first_step, elapsed = options.work_directory / f"{stage.name}.pt", 0, 0.0
    if path.exists():
        state = torch.load(path, map_location=device)
        model.load_state_dict(state["model"])
        for optimizer, optimizer_state in zip(optimizers, state["optimizers"], strict=False):
            optimizer.load_state_dict(optimizer_state)
        first_step, elapsed = state["step"], state["elapsed"]
        logger.info("%s: resuming at step %d", stage.name, first_step)

    def take_steps(rank: int) -> None:
        """Take every `process_count`-th step. Only the process of `rank` 0 logs and saves."""
        steps: Any = range(first_step + rank, stage.step_count, process_count)
        batches = DataLoader(
            steps,
            batch_size=None,
            collate_fn=lambda step: create_batch(Random(f"{options.seed} {stage.name} {step}")),
            num_workers=loader_count,
            multiprocessing_context="fork" if loader_count else None,
        )
        parameters, losses = list(model.parameters()), []
        logged_at = saved_at = time.monotonic()
        started_at = saved_at - elapsed
        for step, batch in zip(steps, batches, strict=True):
            now = time.monotonic()
            minutes = (elapsed if step == steps[0] else now - started_at) / 60
            progress = max((step + 0.5) / stage.step_count, minutes / (options.minutes or float("inf")))
            if progress >= 1 or (rank and os.getppid() != main_process_id):
                break
            if not rank and now - saved_at > CHECKPOINT_SECONDS:
                _save_checkpoint(model, optimizers, step, now - started_at, path)
                saved_at = now
            for group in (group for optimizer in optimizers for group in optimizer.param_groups):
                group["lr"] = group["peak"] * min(progress / WARMUP_SHARE, (1 - progress) / (1 - WARMUP_SHARE))
            model.zero_grad()
            with use_half_precision(device):
                loss = compute_loss(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(parameters, 1.0)
            for optimizer in optimizers:
                optimizer.step()
            losses.append(loss.detach())
            if step == steps[0]:
                # The first step starts the workers and the GPU, which would use up the warm-up of a timed schedule.
                started_at = time.monotonic() - elapsed
            if not rank and now - logged_at > LOG_SECONDS:
                mean_loss = torch.stack(losses).mean()
                logger.info("%s: step %d, %.0f%%, loss %.4f", stage.name, step, 100 * progress, mean_loss)
                logged_at, losses = now, []

    # A GPU needs workers to prepare its batches. On a CPU that is no load, so they take steps themselves.
    process_count, loader_count = (max(options.workers, 1), 0) if device.type == "cpu" else (1, options.workers)
    main_process_id = os.getpid()
    model.train()
    run_on_shared_weights(model, take_steps, process_count)
    # A run that is interrupted in a later stage does not repeat this one.
    _save_checkpoint(model, [], stage.step_count, 0.0, path)
    model.eval()


def _create_optimizers(model: nn.Module, stage: Stage) -> list[torch.optim.Optimizer]:
    matrices = {id(layer.weight) for layer in model.modules() if isinstance(layer, nn.Linear)}
    groups: dict[tuple[bool, float, float], list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        rate = next(rate for prefix, rate in stage.learning_rates if name.startswith(prefix))
        uses_muon = rate >= stage.muon_rate and id(parameter) in matrices and min(parameter.shape) >= MINIMUM_MUON_SIZE
        groups.setdefault((uses_muon, rate, WEIGHT_DECAY * (parameter.dim() > 1)), []).append(parameter)
    adam_groups, muon_groups = (
        [{"params": group, "peak": key[1], "weight_decay": key[2]} for key, group in groups.items() if key[0] == flag]
        for flag in (False, True)
    )
    adam = torch.optim.AdamW(adam_groups, betas=(0.9, 0.98), fused=True)
    return [adam, Muon(muon_groups)] if muon_groups else [adam]


def _save_checkpoint(
    model: nn.Module, optimizers: Sequence[torch.optim.Optimizer], step: int, elapsed: float, path: Path
) -> None:
    optimizer_states = [optimizer.state_dict() for optimizer in optimizers]
    state = {"model": model.state_dict(), "optimizers": optimizer_states, "step": step, "elapsed": elapsed}
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)
