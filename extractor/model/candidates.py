"""Candidate extraction (section 4.2): one BIO layer for each type, because spans of different types nest."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from extractor.model.layers import expand_ranges

# BIO with explicit ends, which give each span a probability of its own.
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
MAX_SPAN_LENGTH = 200
MINIMUM_PROBABILITY = 0.01
# Training keeps less probable spans too, as negative examples.
MINIMUM_TRAINING_PROBABILITY = 0.001


@dataclass(frozen=True)
class Spans:
    first: Tensor
    last: Tensor
    layer: Tensor


class CandidateExtractor(nn.Module):
    def __init__(self, size: int, layer_count: int) -> None:
        super().__init__()
        self.layer_count = layer_count
        self.head = nn.Linear(size, layer_count * 5)
        with torch.no_grad():
            self.head.bias.view(layer_count, 5)[:, OUTSIDE] = 9

    def forward(self, hidden: Tensor) -> Tensor:
        """Return the tags' log-probabilities as [characters, layers, 5]."""
        return self.head(hidden).float().unflatten(1, (self.layer_count, 5)).log_softmax(2)

    def compute_loss(self, tags: Tensor, reference: Spans) -> Tensor:
        target = torch.zeros_like(tags[..., 0], dtype=torch.long)
        span, character = expand_ranges(reference.first, reference.last + 1 - reference.first)
        target[character, reference.layer[span]] = INSIDE
        target[reference.first, reference.layer] = BEGIN
        target[reference.last, reference.layer] = torch.where(reference.first == reference.last, SINGLE, END)
        return -tags.gather(2, target[..., None]).sum()

    @torch.no_grad()
    def decode(self, tags: Tensor, sentence: Tensor, limit: int) -> Tensor:
        """Return the keys of at most `limit` spans. A span scores the probability of its least probable tag."""
        probabilities, count = tags.exp(), len(tags)
        minimum = MINIMUM_TRAINING_PROBABILITY if self.training else MINIMUM_PROBABILITY
        starts = _select_best(probabilities[..., BEGIN] + probabilities[..., SINGLE], minimum, limit)
        first, layer = starts // self.layer_count, starts % self.layer_count
        reach = first[:, None] + torch.arange(1, MAX_SPAN_LENGTH, device=tags.device)
        following = reach.clamp(max=count - 1)
        is_valid = (reach < count) & (sentence[following] == sentence[first, None])
        opening = torch.cat(
            [probabilities[first, layer, BEGIN, None], probabilities[following[:, :-1], layer[:, None], INSIDE]], 1
        )
        longer = torch.minimum(opening.cummin(1).values, probabilities[following, layer[:, None], END]) * is_valid
        best = _select_best(torch.cat([probabilities[first, layer, SINGLE, None], longer], 1), minimum, limit)
        first, layer = first[best // MAX_SPAN_LENGTH], layer[best // MAX_SPAN_LENGTH]
        return self.pack_keys(Spans(first, first + best % MAX_SPAN_LENGTH, layer))

    def score_spans(self, tags: Tensor, spans: Spans) -> Tensor:
        """Return each span's log-odds by its boundary tags, without gradient."""
        first, last = (tags.detach()[index, spans.layer].exp() for index in (spans.first, spans.last))
        longer = torch.minimum(first[:, BEGIN], last[:, END])
        return torch.where(spans.first == spans.last, first[:, SINGLE], longer).logit(1e-3)

    def pack_keys(self, spans: Spans) -> Tensor:
        """Encode each span as one integer. Keys sort in text order."""
        return (spans.first * MAX_SPAN_LENGTH + spans.last - spans.first) * self.layer_count + spans.layer

    def unpack_keys(self, keys: Tensor) -> Spans:
        first = keys // self.layer_count // MAX_SPAN_LENGTH
        return Spans(first, first + keys // self.layer_count % MAX_SPAN_LENGTH, keys % self.layer_count)


def _select_best(scores: Tensor, minimum: float, limit: int) -> Tensor:
    """Return the flat indices of at most `limit` scores above `minimum`."""
    scores = scores.flatten()
    indices = (scores > minimum).nonzero()[:, 0]
    return indices if len(indices) <= limit else indices[scores[indices].topk(limit).indices]
