"""Training of the encoder alone, on text: domain adaptation for a teacher, distillation for a student."""

from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModelForMaskedLM, AutoTokenizer

from extractor.model.batch import create_windows
from extractor.model.config import Vocabulary
from extractor.model.layout import Indices, encode_characters, normalize_text
from extractor.model.pajhee import Pajhee
from extractor.training.examples import ExampleSampler
from extractor.training.initialization import project_embeddings
from extractor.training.loop import Stage, run_training
from extractor.training.options import TrainingOptions

WINDOW_CHARACTERS = 254


def adapt_encoder(model: Pajhee, name: str, sampler: ExampleSampler, options: TrainingOptions) -> None:
    """Continue the masked-language-model training of the pretrained encoder `name` on the judgments."""
    masked_model = AutoModelForMaskedLM.from_pretrained(name).to(model.device)
    mask_id, vocabulary = AutoTokenizer.from_pretrained(name).mask_token_id, model.config.vocabulary

    def create_batch(random: Random) -> tuple[Indices, Indices, Indices]:
        windows = _encode_texts(_draw_texts(sampler, options, random), vocabulary)
        generator = np.random.default_rng(random.getrandbits(64))
        # Masking two characters in a row hides most words whole.
        is_start = generator.random(windows.shape) < 0.09
        is_special = np.isin(windows, (vocabulary.padding, vocabulary.start, vocabulary.end))
        is_masked = (is_start | np.roll(is_start, 1, 1)) & ~is_special
        inputs = np.where(is_masked & (generator.random(windows.shape) < 0.85), mask_id, windows)
        return inputs, windows != vocabulary.padding, np.where(is_masked, windows, -100)

    def compute_loss(batch: tuple[Indices, Indices, Indices]) -> Tensor:
        inputs, mask, labels = (torch.as_tensor(array, device=model.device) for array in batch)
        return masked_model(inputs, attention_mask=mask, labels=labels).loss

    run_training(masked_model, create_batch, compute_loss, Stage("adapt", options.adapt_steps, [("", 1e-4)]), options)
    model.encoder.load_state_dict(masked_model.base_model.state_dict(), strict=False)


def distil_encoder(student: Pajhee, teacher: Pajhee, sampler: ExampleSampler, options: TrainingOptions) -> None:
    """Train the student's encoder to predict the teacher's character vectors, through a linear map."""
    project_embeddings(student, teacher.encoder, teacher.config.vocabulary)
    mapping = nn.Linear(student.encoder.config.hidden_size, teacher.encoder.config.hidden_size).to(student.device)

    def create_batch(random: Random) -> list[Indices]:
        texts = _draw_texts(sampler, options, random)
        return [_encode_texts(texts, model.config.vocabulary) for model in (student, teacher)]

    def compute_loss(batch: list[Indices]) -> Tensor:
        windows, teacher_windows = (torch.as_tensor(array, device=student.device) for array in batch)
        with torch.no_grad():
            expected = teacher.encode_windows(teacher_windows).float()
            expected = F.layer_norm(expected, expected.shape[-1:])
        errors = (mapping(student.encode_windows(windows)) - expected).square().mean(2)
        is_token = windows != student.config.vocabulary.padding
        return (errors * is_token).sum() / is_token.sum()

    stage = Stage("distil", options.distil_steps, [("", 2e-3)], muon_rate=0)
    modules = [student.stem, student.words or nn.Identity(), student.encoder, mapping]
    run_training(nn.ModuleList(modules), create_batch, compute_loss, stage, options)


def _draw_texts(sampler: ExampleSampler, options: TrainingOptions, random: Random) -> list[str]:
    texts = []
    for _ in range(max(options.batch_characters // WINDOW_CHARACTERS, 1)):
        text = sampler.draw_example(random).text
        start = max(random.randrange(len(text)) - WINDOW_CHARACTERS // 2, 0)
        texts.append(normalize_text(text[start : start + 2 * WINDOW_CHARACTERS])[:WINDOW_CHARACTERS])
    return texts


def _encode_texts(texts: list[str], vocabulary: Vocabulary) -> Indices:
    lengths = np.array([len(text) for text in texts])
    return create_windows(encode_characters("".join(texts), vocabulary), lengths, vocabulary)[0]
