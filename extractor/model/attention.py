"""What the model attends to in one sentence: the data of Shen et al.'s figure 4."""

from dataclasses import dataclass

import numpy as np
import torch

from extractor.model.batch import create_batch, create_passages
from extractor.model.decoding import EDGE_THRESHOLD, NODE_THRESHOLD
from extractor.model.inference import MAX_PASSAGE_LENGTH, list_spans
from extractor.model.layout import create_layout
from extractor.model.pajhee import Pajhee
from extractor.model.pedal_attention import PEDAL_LABELS
from ontology.errors import KnowledgeBaseError


@dataclass(frozen=True)
class WeightedSpan:
    """`label` is a pedal's dependency label, or an argument's type."""

    start: int
    end: int
    label: str
    weight: float


@dataclass(frozen=True)
class EdgeAttention:
    """The weight that the child gives each pedal of the parent, averaged over the heads."""

    parent: tuple[int, int]
    child: tuple[int, int]
    role: str
    pedals: tuple[WeightedSpan, ...]


@dataclass(frozen=True)
class EventAttention:
    """The weight that a trigger's type, and each of its supertypes, gives the candidate arguments of its sentence."""

    trigger: tuple[int, int]
    type: str
    arguments: dict[str, tuple[WeightedSpan, ...]]


@dataclass(frozen=True)
class Attention:
    text: str
    edges: tuple[EdgeAttention, ...]
    events: tuple[EventAttention, ...]


@torch.inference_mode()
def compute_attention(model: Pajhee, text: str, cause: str) -> Attention:
    layout = create_layout(text)
    if not 0 < len(layout.characters) <= MAX_PASSAGE_LENGTH:
        raise KnowledgeBaseError(
            f"text: {len(layout.characters)} characters. Give a passage of 1 to {MAX_PASSAGE_LENGTH} characters."
        )
    batch = create_batch([layout], model.config)
    passages = create_passages(batch, [np.arange(len(layout.segment_sentences))], model.config, model.device)
    cause_index = torch.tensor([model.config.causes.index(cause)], device=model.device)
    output = model(passages, model.section_tagger(batch)[0], cause_index)
    spans, exists = list_spans(model, output, passages, layout.offsets), output.existence.sigmoid() >= NODE_THRESHOLD

    edges = []
    if output.pedals is not None and output.pedal_weights is not None:
        pedal, pair = output.pedals.connect_pairs(output.parent)
        starts, lasts = (
            layout.offsets[end.cpu().numpy()].tolist() for end in (output.pedals.first, output.pedals.last)
        )
        weights, labels = output.pedal_weights.mean(1), output.pedals.label.tolist()
        for index, role in ((output.roles >= EDGE_THRESHOLD) & exists[output.parent, None]).nonzero().tolist():
            pedals = tuple(
                WeightedSpan(starts[number], lasts[number] + 1, PEDAL_LABELS[labels[number]], round(weight, 3))
                for number, weight in zip(pedal[pair == index].tolist(), weights[pair == index].tolist(), strict=True)
            )
            parent, child = spans[output.parent[index]], spans[output.child[index]]
            edges.append(EdgeAttention(parent[:2], child[:2], model.config.roles[role], pedals))

    events, segment, is_trigger = [], passages.segment[output.spans.first], output.spans.layer == 0
    type_weights = dict(zip(model.config.event_types, output.hierarchy_weights.T.tolist(), strict=True))
    for index in (exists & is_trigger).nonzero()[:, 0].tolist() if model.config.hierarchy else ():
        event_type = model.config.event_types[output.event_types[index].argmax()]
        numbers = (~is_trigger & (segment == segment[index])).nonzero()[:, 0].tolist()
        arguments = {
            name: tuple(
                WeightedSpan(spans[n].start, spans[n].end, spans[n].layer, round(type_weights[name][n], 3))
                for n in numbers
            )
            for name in (event_type, *model.ontology.get_ancestors(event_type))
            if name in type_weights
        }
        events.append(EventAttention(spans[index][:2], event_type, arguments))
    return Attention(text, tuple(edges), tuple(events))
