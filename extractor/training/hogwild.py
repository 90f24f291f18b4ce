"""Hogwild: processes on one CPU update the same weights without locks, each with its own optimiser state."""

import multiprocessing
from collections.abc import Callable

import torch
from torch import nn

from ontology.errors import KnowledgeBaseError


def run_on_shared_weights(model: nn.Module, take_steps: Callable[[int], None], process_count: int) -> None:
    """Call `take_steps(0)` here and `take_steps(rank)` in a forked process for each other rank, on one thread each."""
    if process_count == 1:
        take_steps(0)
        return

    def run_rank(rank: int) -> None:
        torch.manual_seed(torch.initial_seed() + rank)
        take_steps(rank)

    model.zero_grad()
    model.share_memory()
    thread_count, context = torch.get_num_threads(), multiprocessing.get_context("fork")
    processes = [context.Process(target=run_rank, args=(rank,), daemon=True) for rank in range(1, process_count)]
    # A forked process would also hang in the OpenMP thread pool of its parent.
    torch.set_num_threads(1)
    for process in processes:
        process.start()
    try:
        take_steps(0)
        for process in processes:
            process.join()
    finally:
        for process in processes:
            process.terminate()
        torch.set_num_threads(thread_count)
    if any(process.exitcode for process in processes):
        raise KnowledgeBaseError("A training process failed. Repeat the command with fewer --workers to resume.")
