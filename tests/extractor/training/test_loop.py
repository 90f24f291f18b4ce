import pytest
import torch

from extractor.training import loop
from extractor.training.loop import Stage, run_training
from extractor.training.options import TrainingOptions


def fit_line(directory, failing_call=None):
    torch.manual_seed(0)
    model, inputs = torch.nn.Linear(1, 1), []

    def compute_loss(value):
        inputs.append(value)
        if len(inputs) == failing_call:
            raise KeyboardInterrupt
        return (model(torch.tensor([value])) - 2 * value).square().sum()

    options = TrainingOptions(output_directory=directory)
    run_training(model, lambda random: random.uniform(-1, 1), compute_loss, Stage("line", 60, [("", 0.2)]), options)
    return model.weight.item(), len(inputs)


def test_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    expected_weight, _ = fit_line(tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        fit_line(tmp_path / "resumed", failing_call=41)

    assert fit_line(tmp_path / "resumed") == (expected_weight, 20)
    assert expected_weight == pytest.approx(2, abs=0.1)
