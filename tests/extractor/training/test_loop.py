import os

import pytest
import torch

from extractor.training import loop
from extractor.training.hogwild import run_on_shared_weights
from extractor.training.loop import Stage, run_training
from extractor.training.options import TrainingOptions
from ontology.errors import KnowledgeBaseError


def fit_line(directory, failing_call=None, workers=0):
    torch.manual_seed(0)
    model, inputs = torch.nn.Linear(1, 1), []

    def compute_loss(value):
        inputs.append(value)
        if len(inputs) == failing_call:
            raise KeyboardInterrupt
        return (model(torch.tensor([value])) - 2 * value).square().sum()

    options = TrainingOptions(output_directory=directory, workers=workers)
    run_training(model, lambda random: random.uniform(-1, 1), compute_loss, Stage("line", 60, [("", 0.2)]), options)
    return model.weight.item(), len(inputs)


def test_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    expected_weight, _ = fit_line(tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        fit_line(tmp_path / "resumed", failing_call=41)

    assert fit_line(tmp_path / "resumed") == (expected_weight, 20)
    assert expected_weight == pytest.approx(2, abs=0.1)


def test_workers_share_the_steps(tmp_path):
    _, step_count = fit_line(tmp_path, workers=2)
    assert step_count == 30


def test_weights_include_the_updates_of_other_processes():
    model = torch.nn.Linear(1, 3)
    run_on_shared_weights(model, lambda rank: model.bias.data[rank].fill_(rank + 5), 3)
    assert model.bias.tolist() == [5, 6, 7]


def test_failure_of_another_process_is_an_error():
    with pytest.raises(KnowledgeBaseError, match="A training process failed"):
        run_on_shared_weights(torch.nn.Linear(1, 1), lambda rank: rank and os._exit(1), 2)
