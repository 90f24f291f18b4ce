"""The two labelling networks of Li et al. (UbiComp 2019), section 3."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from ltp_core.models.nn.crf import CRF
from msgspec import Struct
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from extractor.divorce.trigger_dictionary import Chunk
from extractor.model.config import Vocabulary
from extractor.model.parser import TAGS

OUTSIDE = "O"
FEATURE_SIZE = 24
HIDDEN_SIZE = 128
UNIT_SIZE = 96
DROPOUT = 0.3
MAXIMUM_DISTANCE = 20


class LabellerConfig(Struct, frozen=True, kw_only=True):
    vocabulary: Vocabulary
    embedding_shape: tuple[int, int]
    # The most frequent event type of each trigger word.
    dictionary: dict[str, str]
    transition_labels: tuple[str, ...]
    event_types: tuple[str, ...]
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Segment:
    """A sentence in which the dictionary finds a candidate trigger."""

    ids: Tensor  # [characters]
    word_tags: Tensor  # [characters] twice the index into TAGS, plus 1 at the start of a word
    candidates: list[Chunk]


def list_units(segment: Segment, chunks: Sequence[Chunk]) -> list[Chunk]:
    """Return the second labelling's tokens: the candidates, the transition `chunks`, and the gaps between them."""
    units, covered = [], 0
    for chunk in sorted({*segment.candidates, *chunks}):
        if covered < chunk.start:
            units.append(Chunk(covered, chunk.start, OUTSIDE))
        units.append(chunk)
        covered = max(covered, chunk.end)
    return [*units, Chunk(covered, len(segment.ids), OUTSIDE)] if covered < len(segment.ids) else units


def create_mask(lengths: Sequence[int], device: torch.device) -> Tensor:
    return torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]


def _run_lstm(lstm: nn.LSTM, inputs: Tensor, mask: Tensor) -> Tensor:
    # Packing is several times slower on a CPU. Training does without; a prediction must not depend on the padding.
    if lstm.training:
        return lstm(inputs)[0]
    packed = pack_padded_sequence(inputs, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(lstm(packed)[0], batch_first=True)[0]


class FirstLabelling(nn.Module):
    """Figure 6: BiLSTM states, part of speech and a trigger flag, then a CRF over BIO transition labels."""

    def __init__(self, config: LabellerConfig) -> None:
        super().__init__()
        self.labels = config.transition_labels
        self.characters = nn.Embedding(*config.embedding_shape)
        self.lstm = nn.LSTM(config.embedding_shape[1], HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.word_tags = nn.Embedding(2 * len(TAGS), FEATURE_SIZE)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(2 * HIDDEN_SIZE + FEATURE_SIZE + 1, 1 + 2 * len(self.labels))
        self.crf = CRF(self.output.out_features)

    def forward(self, segments: Sequence[Segment]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the states, the emissions and the mask, each as [segments, characters, ...]."""
        device = self.output.weight.device
        ids = pad_sequence([segment.ids for segment in segments], batch_first=True).to(device)
        word_tags = pad_sequence([segment.word_tags for segment in segments], batch_first=True).to(device)
        mask, is_trigger = create_mask([len(segment.ids) for segment in segments], device), torch.zeros(ids.shape)
        for index, segment in enumerate(segments):
            for candidate in segment.candidates:
                is_trigger[index, candidate.start : candidate.end] = 1
        states = self.dropout(_run_lstm(self.lstm, self.dropout(self.characters(ids)) * mask[..., None], mask)).float()
        features = torch.cat([states, self.word_tags(word_tags), is_trigger.to(device)[..., None]], 2)
        return states, self.output(features).float(), mask

    def encode_chunks(self, chunks: Sequence[Chunk], length: int) -> Tensor:
        tags = torch.zeros(length, dtype=torch.long)
        for start, end, label in chunks:
            tags[start:end] = 2 + 2 * self.labels.index(label)
            tags[start] -= 1
        return tags

    def decode_chunks(self, tags: Sequence[int]) -> list[Chunk]:
        chunks: list[Chunk] = []
        for index, tag in enumerate(tags):
            label = self.labels[(tag - 1) // 2]
            if tag and tag % 2 == 0 and chunks and chunks[-1][1:] == (index, label):
                chunks[-1] = chunks[-1]._replace(end=index + 1)
            elif tag:
                chunks.append(Chunk(index, index + 1, label))
        return chunks


class SecondLabelling(nn.Module):
    """One CRF pass for each candidate: its unit gets an event type or O, and the other units their roles or O.

    The paper's inputs are each unit's label, whether it is the trigger in focus, and its position relative to it.
    The first labelling's states and a BiLSTM are added, without which no candidate could be rejected by its context.
    """

    def __init__(self, config: LabellerConfig) -> None:
        super().__init__()
        self.input_labels = (OUTSIDE, *config.transition_labels, *config.event_types)
        self.labels = (OUTSIDE, *config.event_types, *config.roles)
        self.label_embedding = nn.Embedding(len(self.input_labels), FEATURE_SIZE)
        self.position_embedding = nn.Embedding(2 * MAXIMUM_DISTANCE + 1, FEATURE_SIZE)
        self.projection = nn.Sequential(nn.Linear(4 * HIDDEN_SIZE, UNIT_SIZE), nn.Tanh())
        self.lstm = nn.LSTM(UNIT_SIZE + 3 * FEATURE_SIZE + 1, UNIT_SIZE, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(2 * UNIT_SIZE, len(self.labels))
        self.crf = CRF(len(self.labels))

    def forward(
        self, states: Tensor, units: Sequence[Sequence[Chunk]], foci: Sequence[tuple[int, int]]
    ) -> tuple[Tensor, Tensor]:
        """`foci` index a segment and its unit in focus. Return the emissions and the mask, as [foci, units, ...]."""
        device = states.device
        rows = [[(start, end - 1, self.input_labels.index(label)) for start, end, label in row] for row in units]
        first, last, label = pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(device).unbind(2)
        segment_index = torch.arange(len(units), device=device)[:, None]
        vectors = self.projection(torch.cat([states[segment_index, first], states[segment_index, last]], 2))
        segment, focus = torch.tensor(foci, device=device).T
        labels = self.label_embedding(label[segment])  # [foci, units, FEATURE_SIZE]
        distance = torch.arange(label.size(1), device=device) - focus[:, None]
        features = [
            vectors[segment].float(),
            labels,
            self.label_embedding(label[segment, focus])[:, None].expand_as(labels),
            self.position_embedding(distance.clamp(-MAXIMUM_DISTANCE, MAXIMUM_DISTANCE) + MAXIMUM_DISTANCE),
            (distance == 0).float()[..., None],
        ]
        mask = create_mask([len(row) for row in units], device)[segment]
        hidden = _run_lstm(self.lstm, torch.cat(features, 2) * mask[..., None], mask)
        return self.output(self.dropout(hidden)).float(), mask


class TwoStepLabeller(nn.Module):
    def __init__(self, config: LabellerConfig) -> None:
        super().__init__()
        self.config, self.first, self.second = config, FirstLabelling(config), SecondLabelling(config)
