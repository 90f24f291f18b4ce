"""The two-step method of Li et al. (UbiComp 2019), for `kb train --method two-step`.

A dictionary finds candidate triggers, the first labelling finds transition chunks, and the second assigns the chunks
to each trigger. `sharing` then splits the events that share a trigger, as it does for PAJHEE.
The shipped model supplies the sections, the part-of-speech tags and the initial character embeddings.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from extractor.divorce.cues import load_table
from extractor.divorce.networks import OUTSIDE, LabellerConfig, Segment, TwoStepLabeller, list_units
from extractor.divorce.trigger_dictionary import Chunk, TriggerDictionary, collect_dictionary
from extractor.model.batch import create_batch, create_passages
from extractor.model.config import SHIPPED_MODEL, read_header, write_header
from extractor.model.device import select_device
from extractor.model.layout import Layout, create_layout, encode_characters
from extractor.model.pajhee import Pajhee
from extractor.model.predictor import PajheePredictor
from extractor.model.storage import load_pajhee, read_weights, write_weights
from extractor.training.labels import LabelledDocument
from extractor.training.loop import Stage, run_training
from extractor.training.options import TrainingData, TrainingOptions
from ontology.errors import KnowledgeBaseError
from ontology.schema import Ontology
from ontology.trees import EventTrees, Node

METHOD = "two-step"
# `--learning-rate` is on a transformer's scale, and `--batch-characters` on that of whole documents.
LEARNING_RATE_FACTOR = 10
BATCH_DIVISOR = 4
SEGMENT_BATCH_SIZE = 32

# Each trigger, labelled with its event type, maps to its arguments, labelled with their roles.
Events = dict[Chunk, set[Chunk]]


@dataclass(frozen=True)
class Example:
    segment: Segment
    transition_tags: Tensor  # [characters]
    units: list[Chunk]
    # For the index of each candidate's unit, the final label of every unit.
    final_tags: dict[int, Tensor]


def get_transition_label(role: str, ontology: Ontology) -> str:
    labels, argument_type = load_table("events")["transition_labels"], ontology.roles[role].argument_type
    return str(labels.get(role) or labels.get(argument_type) or argument_type)


def list_segment_texts(layout: Layout) -> list[str]:
    return [layout.characters[start:end] for start, end in pairwise(layout.segment_bounds.tolist())]


@torch.no_grad()
def create_segments(layout: Layout, indices: Sequence[int], config: LabellerConfig, tagger: Pajhee) -> list[Segment]:
    """Return the features of the segments of `layout` at `indices`, which is not empty."""
    dictionary, texts = TriggerDictionary(config.dictionary), list_segment_texts(layout)
    batch = create_batch([layout], tagger.config)
    passages = create_passages(batch, [np.array(indices)], tagger.config, tagger.device)
    parse = tagger.parse_passages(tagger.encode_passages(passages), passages)
    is_first = torch.zeros_like(passages.ids).index_fill(0, parse.first, 1)
    word_tags = (2 * parse.tag[is_first.cumsum(0) - 1] + is_first).cpu().split([len(texts[i]) for i in indices])
    return [
        Segment(
            torch.as_tensor(encode_characters(texts[i], config.vocabulary)), tags, dictionary.find_candidates(texts[i])
        )
        for i, tags in zip(indices, word_tags, strict=True)
    ]


def iter_segments(
    layout: Layout, indices: Sequence[int], config: LabellerConfig, tagger: Pajhee
) -> Iterator[tuple[list[int], list[Segment]]]:
    """Yield, in batches, those of the segments at `indices` in which the dictionary finds a candidate."""
    dictionary, texts = TriggerDictionary(config.dictionary), list_segment_texts(layout)
    selected = [index for index in indices if dictionary.find_candidates(texts[index])]
    for start in range(0, len(selected), SEGMENT_BATCH_SIZE):
        batch = selected[start : start + SEGMENT_BATCH_SIZE]
        yield batch, create_segments(layout, batch, config, tagger)


def align_events(document: LabelledDocument, layout: Layout, ontology: Ontology) -> dict[int, Events]:
    """Return the events of each segment that is labelled, with offsets into the segment."""
    skipped = [s for s in document.sections if s.name in ontology.causes[document.cause].unlabelled_sections]
    segments: dict[int, Events] = {}
    for index, (first, end) in enumerate(pairwise(layout.segment_bounds.tolist())):
        offsets = layout.offsets[first:end]
        if any(section.start <= offsets[0] < section.end for section in skipped):
            continue
        events = segments[index] = defaultdict(set)
        for event in document.events:
            if trigger := _align_node(event, offsets):
                events[trigger].update(filter(None, (_align_node(node, offsets) for node in event.arguments)))
    return segments


def _align_node(node: Node, offsets: np.ndarray) -> Chunk | None:
    if node.start < offsets[0] or node.end > offsets[-1] + 1:
        return None
    start, end = np.searchsorted(offsets, [node.start, node.end]).tolist()
    return Chunk(start, end, node.role or node.type) if start < end else None


def create_example(model: TwoStepLabeller, segment: Segment, events: Events, ontology: Ontology) -> Example:
    chunks: list[Chunk] = []
    for start, end, role in sorted({argument for arguments in events.values() for argument in arguments}):
        if not chunks or chunks[-1].end <= start:
            chunks.append(Chunk(start, end, get_transition_label(role, ontology)))
    units, triggers = list_units(segment, chunks), {trigger[:2]: trigger for trigger in events}
    final_tags = {}
    for candidate in segment.candidates:
        trigger = triggers.get(candidate[:2])
        roles = {argument[:2]: argument.label for argument in sorted(events[trigger])} if trigger else {}
        labels = [roles.get(unit[:2], OUTSIDE) if unit in chunks else OUTSIDE for unit in units]
        labels[units.index(candidate)] = trigger.label if trigger else OUTSIDE
        final_tags[units.index(candidate)] = torch.tensor([model.second.labels.index(label) for label in labels])
    return Example(segment, model.first.encode_chunks(chunks, len(segment.ids)), units, final_tags)


def compute_loss(model: TwoStepLabeller, examples: Sequence[Example]) -> Tensor:
    """Return the negative log-likelihood of both labellings, for each segment."""
    states, emissions, mask = model.first([example.segment for example in examples])
    tags = pad_sequence([example.transition_tags for example in examples], batch_first=True)
    likelihood = model.first.crf(emissions, tags.to(mask.device), mask)
    foci = [(index, focus) for index, example in enumerate(examples) for focus in example.final_tags]
    emissions, mask = model.second(states, [example.units for example in examples], foci)
    tags = pad_sequence([examples[index].final_tags[focus] for index, focus in foci], batch_first=True)
    return -(likelihood + model.second.crf(emissions, tags.to(mask.device), mask)) / len(examples)


def train_model(data: TrainingData, options: TrainingOptions) -> None:
    ontology = data.ontology
    if nested := [cause for cause in data.causes if ontology.causes[cause].has_child_arguments]:
        raise KnowledgeBaseError(f"method {METHOD}: cannot learn the child arguments of {nested[0]}. Use pajhee.")
    torch.manual_seed(options.seed)
    device = select_device(options.device)
    tagger = load_pajhee(SHIPPED_MODEL, ontology, device)
    layouts = [create_layout(document.text) for document in data.labelled]
    aligned = [align_events(*pair, ontology) for pair in zip(data.labelled, layouts, strict=True)]
    model = _create_model(data, layouts, aligned, tagger).to(device)
    examples = [
        create_example(model, segment, events[index], ontology)
        for layout, events in zip(layouts, aligned, strict=True)
        for batch in iter_segments(layout, list(events), model.config, tagger)
        for index, segment in zip(*batch, strict=True)
    ]
    if not examples:
        raise KnowledgeBaseError(f"method {METHOD}: no trigger lies in a labelled section. Check the section labels.")
    batch_characters = math.ceil(options.batch_characters / BATCH_DIVISOR)
    lengths = np.array([len(example.segment.ids) for example in examples])

    def draw_batch(random: Random) -> list[Example]:
        # Segments of similar length need little padding. Each segment is drawn equally often.
        length = random.choices(lengths, weights=lengths.tolist())[0]
        similar = np.flatnonzero(np.abs(np.log(lengths / length)) < 0.15).tolist()
        return [examples[index] for index in random.choices(similar, k=math.ceil(batch_characters / length))]

    step_count = math.ceil(options.epochs * lengths.sum() / batch_characters)
    stage = Stage("train", step_count, [("", options.learning_rate * LEARNING_RATE_FACTOR)])
    run_training(model, draw_batch, lambda batch: compute_loss(model, batch), stage, options)
    write_weights(model, options.output_directory)
    write_header(options.output_directory, METHOD, data.causes, model.config)


def _create_model(
    data: TrainingData, layouts: Sequence[Layout], aligned: Sequence[dict[int, Events]], tagger: Pajhee
) -> TwoStepLabeller:
    ontology, embeddings = data.ontology, tagger.encoder.get_input_embeddings().weight.detach()
    event_types = [name for name, event in ontology.event_types.items() if event.cause in data.causes and event.is_leaf]
    roles = sorted({role for event_type in event_types for role in ontology.get_roles(event_type)})
    segments = [
        (text, events[index])
        for layout, events in zip(layouts, aligned, strict=True)
        for index, text in enumerate(list_segment_texts(layout))
        if index in events
    ]
    config = LabellerConfig(
        vocabulary=tagger.config.vocabulary,
        embedding_shape=(embeddings.size(0), embeddings.size(1)),
        dictionary=collect_dictionary(segments).event_types,
        transition_labels=tuple(sorted({get_transition_label(role, ontology) for role in roles})),
        event_types=tuple(event_types),
        roles=tuple(roles),
    )
    model = TwoStepLabeller(config)
    model.first.characters.weight.data.copy_(embeddings / embeddings.std() / 2)
    return model


class TwoStepPredictor:
    def __init__(self, model: TwoStepLabeller, tagger: Pajhee, ontology: Ontology) -> None:
        self.model, self.tagger, self.ontology = model, tagger, ontology

    @torch.inference_mode()
    def predict(self, texts: Sequence[str], causes: Sequence[str | None]) -> list[EventTrees]:
        """Return each text's trees. A text whose cause is None gets sections only."""
        results = PajheePredictor(self.tagger).predict(texts, [None] * len(texts))
        return [
            EventTrees(sections=trees.sections, events=tuple(self._iter_events(text, cause)) if cause else ())
            for text, cause, trees in zip(texts, causes, results, strict=True)
        ]

    def _iter_events(self, text: str, cause: str) -> Iterator[Node]:
        layout, first, second = create_layout(text), self.model.first, self.model.second
        all_indices = range(len(layout.segment_sentences))
        for indices, segments in iter_segments(layout, all_indices, self.model.config, self.tagger):
            states, emissions, mask = first(segments)
            chunks = map(first.decode_chunks, first.crf.decode(emissions, mask))
            units = list(map(list_units, segments, chunks))
            foci = [
                (row, units[row].index(unit)) for row, segment in enumerate(segments) for unit in segment.candidates
            ]
            emissions, mask = second(states, units, foci)
            decoded = zip(foci, second.crf.decode(emissions, mask), emissions.softmax(2).tolist(), strict=True)
            for (row, focus), tags, probabilities in decoded:
                labels = [
                    (second.labels[tag], round(scores[tag], 3))
                    for tag, scores in zip(tags, probabilities, strict=False)
                ]
                offsets = layout.offsets[layout.segment_bounds[indices[row]] :]
                event_type = self.ontology.event_types.get(labels[focus][0])
                if event_type and event_type.cause == cause:
                    yield self._build_event(units[row], labels, focus, offsets)

    def _build_event(
        self, units: Sequence[Chunk], labels: Sequence[tuple[str, float]], focus: int, offsets: np.ndarray
    ) -> Node:
        def build_node(index: int, node_type: str, role: str | None, arguments: tuple[Node, ...]) -> Node:
            start, end = int(offsets[units[index].start]), int(offsets[units[index].end - 1]) + 1
            return Node(
                role=role, type=node_type, start=start, end=end, confidence=labels[index][1], arguments=arguments
            )

        event_type = labels[focus][0]
        arguments = tuple(
            build_node(index, self.ontology.roles[role].argument_type, role, ())
            for index, (role, _) in enumerate(labels)
            if role in self.ontology.get_roles(event_type)
            and get_transition_label(role, self.ontology) == units[index].label
        )
        return build_node(focus, event_type, None, arguments)


def load_predictor(directory: Path, ontology: Ontology, device: torch.device) -> TwoStepPredictor:
    model = TwoStepLabeller(msgspec.json.decode(read_header(directory).settings, type=LabellerConfig))
    model.load_state_dict(read_weights(directory))
    return TwoStepPredictor(model.to(device).eval(), load_pajhee(SHIPPED_MODEL, ontology, device), ontology)
