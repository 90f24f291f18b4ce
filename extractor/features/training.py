"""Make the retrieval weights from records: the charge model, which each verdict trains, and the BM25 IDF table.

python -m extractor.features.training RECORDS.jsonl [--out DIRECTORY]
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
import typer
from numpy.typing import NDArray
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional

from extractor.features.bm25 import IDF_PATH, compute_idf_table
from extractor.features.charge_model import KERNEL_WIDTH, WEIGHTS_PATH, encode_characters
from extractor.features.charges import get_statutory_charge
from extractor.features.facts import extract_facts, extract_text
from extractor.features.ngrams import compute_tfidf, count_ngrams
from ontology.record import Record

MINIMUM_CHARGE_COUNT = 3
MINIMUM_DOCUMENT_FREQUENCY = 5
VOCABULARY_SIZE = 32_768
PASSAGE_LENGTH = 400
MAXIMUM_PASSAGE_COUNT = 20
EMBEDDING_WIDTH = 96
FILTER_COUNT = 384
# A judgment is sampled in proportion to its charges' frequency to this power.
BALANCE_EXPONENT = -0.6
# The shares of samples from the facts, the start of the reasoning, and the other accounts.
PASSAGE_SHARES = (0.55, 0.15, 0.3)


@dataclass(frozen=True)
class Example:
    """`accounts` are other tellings of the facts, such as testimony. They give a rare charge more text."""

    facts: str
    reasoning: str
    accounts: list[str]
    charges: list[str]


def build_example(record: Record) -> Example:
    """Return the text of `record` without names and without its own charges' names, which a query lacks."""
    charge_names = re.compile("|".join(map(re.escape, sorted(record.charges, key=len, reverse=True))))

    def read_sections(*names: str) -> str:
        return charge_names.sub("，", extract_text(record, (s for s in record.sections if s.name in names)))

    accounts = read_sections("claim", "evidence")
    starts = range(0, len(accounts) - PASSAGE_LENGTH // 4, PASSAGE_LENGTH)
    return Example(
        facts=charge_names.sub("，", extract_facts(record)),
        reasoning=read_sections("reasoning")[:250],
        accounts=[accounts[start : start + PASSAGE_LENGTH] for start in starts[:MAXIMUM_PASSAGE_COUNT]],
        charges=list(dict.fromkeys(map(get_statutory_charge, record.charges))),
    )


class Sampler:
    """Draws passages with their charge distributions, more often from the judgments of rare charges."""

    def __init__(self, examples: Sequence[Example], charges: Sequence[str], seed: int) -> None:
        self._examples = examples
        self.generator = np.random.default_rng(seed)
        labels = np.array([[charge in example.charges for charge in charges] for example in examples], np.float64)
        self._targets = labels / labels.sum(axis=1, keepdims=True)
        weights = self._targets @ self._targets.mean(axis=0) ** BALANCE_EXPONENT
        self._probabilities = weights / weights.sum()

    def draw_batch(self, size: int) -> tuple[list[str], Tensor]:
        indices = self.generator.choice(len(self._examples), size, p=self._probabilities)
        passages = [self._draw_passage(self._examples[index]) for index in indices]
        return passages, torch.tensor(self._targets[indices], dtype=torch.float32)

    def _draw_passage(self, example: Example) -> str:
        source = self.generator.choice(3, p=PASSAGE_SHARES)
        if source == 1 and example.reasoning:
            return example.reasoning
        if source == 2 and example.accounts:
            return example.accounts[self.generator.integers(len(example.accounts))]
        start = self.generator.integers(max(1, len(example.facts) - PASSAGE_LENGTH + 50))
        return example.facts[start : start + PASSAGE_LENGTH]


def quantize_rows(name: str, table: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    scales = (np.abs(table).max(axis=1) / 127).clip(min=1e-12)
    return {name: np.round(table / scales[:, None]).astype(np.int8), f"{name}_scales": scales}


def train_linear_model(
    examples: Sequence[Example], sampler: Sampler, charge_count: int, step_count: int
) -> dict[str, NDArray[Any]]:
    """Fit softmax regression with n-gram dropout, and keep the VOCABULARY_SIZE n-grams with the largest weights."""
    hashes, counts = np.unique(np.concatenate([count_ngrams(e.facts)[0] for e in examples]), return_counts=True)
    vocabulary = hashes[counts >= MINIMUM_DOCUMENT_FREQUENCY]
    idf = np.log(len(examples) / counts[counts >= MINIMUM_DOCUMENT_FREQUENCY]).astype(np.float32)
    weights = torch.zeros(len(vocabulary), charge_count)
    for step in range(step_count):
        passages, targets = sampler.draw_batch(128)
        vectors = [compute_tfidf(passage, vocabulary, idf) for passage in passages]
        rows = torch.from_numpy(np.repeat(np.arange(len(vectors)), [len(indices) for indices, _ in vectors]))
        indices, values = (torch.from_numpy(np.concatenate(part)) for part in zip(*vectors, strict=True))
        values = functional.dropout(values, 0.3)
        offsets = torch.searchsorted(rows, torch.arange(len(vectors)))
        logits = functional.embedding_bag(indices, weights, offsets, mode="sum", per_sample_weights=values)
        gradients = (logits.softmax(dim=1) - targets)[rows] * values[:, None]
        weights.index_add_(0, indices, gradients, alpha=-3 * (1 - step / step_count))
    kept = np.sort(weights.norm(dim=1).argsort(descending=True)[:VOCABULARY_SIZE].numpy())
    return {"vocabulary": vocabulary[kept], "idf": idf[kept], **quantize_rows("ngram_weights", weights.numpy()[kept])}


def load_character_embeddings(encoder: str) -> tuple[NDArray[np.uint32], Tensor]:
    """Return the sorted code points that `encoder` knows, and the principal components of their embeddings."""
    from transformers import AutoModel, AutoTokenizer

    tokens = sorted(
        (ord(token), index)
        for token, index in AutoTokenizer.from_pretrained(encoder).get_vocab().items()
        if re.fullmatch("[\u4e00-\u9fff，。、0]", token)
    )
    table = AutoModel.from_pretrained(encoder).get_input_embeddings().weight.detach()[[index for _, index in tokens]]
    table = table - table.mean(dim=0)
    components = table @ torch.linalg.svd(table, full_matrices=False).Vh[:EMBEDDING_WIDTH].T
    scaled = functional.normalize(components) * components.shape[1] ** 0.5 / 2
    return np.array([code_point for code_point, _ in tokens], np.uint32), functional.pad(scaled, (0, 0, 1, 0))


def train_convolutional_model(
    sampler: Sampler, charge_count: int, step_count: int, characters: NDArray[np.uint32], embeddings: Tensor
) -> dict[str, NDArray[Any]]:
    """Fit one convolution with max pooling over `embeddings` [1 + character, width], which are fine-tuned."""
    embedding = nn.Embedding.from_pretrained(embeddings, freeze=False, padding_idx=0)
    convolution = nn.Linear(KERNEL_WIDTH * embeddings.shape[1], FILTER_COUNT)
    nn.init.constant_(convolution.bias, -0.5)
    output = nn.Linear(FILTER_COUNT, charge_count)
    optimizer = torch.optim.AdamW(nn.ModuleList([embedding, convolution, output]).parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=step_count, pct_start=0.1)
    for _ in range(step_count):
        passages, targets = sampler.draw_batch(48)
        rows = nn.utils.rnn.pad_sequence(
            [torch.from_numpy(encode_characters(passage, characters)) for passage in passages], batch_first=True
        )
        embedded = embedding(rows * (torch.rand(rows.shape) > 0.1))  # [passage, character, width]
        window_count = rows.shape[1] - KERNEL_WIDTH + 1
        windows = torch.cat([embedded[:, shift : shift + window_count] for shift in range(KERNEL_WIDTH)], dim=2)
        # Only the best window of each filter has a gradient, so the search for it needs no backward pass.
        with torch.no_grad():
            best_indices = (convolution.weight @ windows.mT).numpy().argmax(axis=2)  # [passage, filter]
        flat_indices = torch.from_numpy(best_indices) + torch.arange(len(rows))[:, None] * window_count
        best_windows = windows.flatten(0, 1).index_select(0, flat_indices.flatten()).unflatten(0, flat_indices.shape)
        pooled = ((best_windows * convolution.weight).sum(dim=2) + convolution.bias).relu()
        loss = functional.cross_entropy(output(functional.dropout(pooled, 0.3)), targets, label_smoothing=0.05)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return {
        "characters": characters,
        **quantize_rows("embeddings", embedding.weight.detach().numpy()),
        "filters": convolution.weight.detach().numpy(),
        "filter_biases": convolution.bias.detach().numpy(),
        "output_weights": output.weight.detach().numpy(),
        "output_biases": output.bias.detach().numpy(),
    }


def train_charge_model(
    records: Iterable[Record], path: Path, characters: NDArray[np.uint32], embeddings: Tensor, step_count: int
) -> None:
    """Train on those of `records` that convict of a charge, and write the weights to `path`."""
    torch.manual_seed(0)
    examples = [build_example(record) for record in records if record.charges]
    counts = Counter(charge for example in examples for charge in example.charges)
    charges = sorted(charge for charge, count in counts.items() if count >= MINIMUM_CHARGE_COUNT)
    examples = [example for example in examples if set(example.charges).intersection(charges)]
    sampler = Sampler(examples, charges, seed=0)
    tensors = train_linear_model(examples, sampler, len(charges), step_count // 2)
    tensors |= train_convolutional_model(sampler, len(charges), step_count, characters, embeddings)
    metadata = {"charges": json.dumps(charges, ensure_ascii=False), "judgment_count": str(len(examples))}
    path.write_bytes(save(tensors, metadata))


def main(
    records_path: Annotated[Path, typer.Argument(help="The output of `kb extract --format jsonl`.")],
    out: Annotated[Path, typer.Option(help="The directory for the weights.")] = WEIGHTS_PATH.parent,
    exclude: Annotated[Path | None, typer.Option(help="Ids to hold out, one a line.")] = None,
    encoder: Annotated[str, typer.Option(help="The source of character embeddings.")] = "google-bert/bert-base-chinese",
    steps: Annotated[int, typer.Option(min=20)] = 1500,
) -> None:
    """Train the charge model and count the bigrams."""
    excluded_ids = set(exclude.read_text(encoding="utf-8").split()) if exclude else set()

    def read_records() -> Iterator[Record]:
        with records_path.open("rb") as lines:
            records = (msgspec.json.decode(line, type=Record) for line in lines)
            yield from (record for record in records if record.id not in excluded_ids)

    out.mkdir(parents=True, exist_ok=True)
    (out / IDF_PATH.name).write_bytes(save({"idf": compute_idf_table(record.text for record in read_records())}))
    train_charge_model(read_records(), out / WEIGHTS_PATH.name, *load_character_embeddings(encoder), steps)


if __name__ == "__main__":
    typer.run(main)
