"""PAJHEE: the modules of Shen et al.'s section 4, joined. docs/model.md lists the departures from the paper."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.utils import scatter
from transformers import AutoConfig, AutoModel

from extractor.model.batch import Passages
from extractor.model.candidates import CandidateExtractor, Spans
from extractor.model.config import ModelConfig
from extractor.model.cues import count_cues
from extractor.model.hierarchy import HierarchicalFeatures
from extractor.model.label_set import LabelSet
from extractor.model.layers import DROPOUT, MASKED, Convolution, RangeMeans, SegmentContext, build_mlp
from extractor.model.parser import Parse, Parser
from extractor.model.pedal_attention import PedalAttention, Pedals, find_pedals
from extractor.model.roles import POSITION_SIZE, RoleClassifier, describe_pairs
from extractor.model.section_tagger import CONTEXT_SIZE, SectionTagger
from extractor.model.span_encoder import SpanEncoder, create_grid
from extractor.model.triggers import TriggerClassifier
from extractor.model.words import WordFeatures
from ontology.schema import Ontology

FEATURE_SIZE = 64
MAX_EDGE_DISTANCE = 600
# Bounds the work that a badly trained model causes.
CHARACTERS_PER_CANDIDATE = 4
MINIMUM_PARENT_PROBABILITY = 0.1


@dataclass(frozen=True)
class Reference:
    """The labelled spans of some `Passages`."""

    spans: Spans
    parent_type: Tensor  # [spans] index into LabelSet.parent_types


@dataclass(frozen=True)
class Output:
    sections: Tensor  # [segments, sections] logits
    tags: Tensor  # [characters, layers, 5] log-probabilities
    spans: Spans  # the candidates, in text order
    reference_index: Tensor | None  # [reference spans] index into the candidates
    existence: Tensor  # [candidates] logit of being a node; for a trigger, of not being `other`
    event_types: Tensor  # [candidates, event types] logits, meaningful for triggers
    parent: Tensor  # [pairs]
    child: Tensor  # [pairs]
    roles: Tensor  # [pairs, roles] probability of each role given the parent, times the association
    hierarchy_weights: Tensor  # [candidates, event types]
    pedals: Pedals | None
    pedal_weights: Tensor | None  # [edges of pedals.connect_pairs(parent), heads]


class Pajhee(nn.Module):
    def __init__(self, config: ModelConfig, ontology: Ontology) -> None:
        super().__init__()
        self.config, self.ontology, self.labels = config, ontology, LabelSet(config, ontology)
        self.encoder = AutoModel.from_config(AutoConfig.for_model(**config.encoder), dtype=torch.float32)
        width, layer_count = self.encoder.config.hidden_size, len(self.labels.layers)
        size = min(width, 384)
        self.section_tagger = SectionTagger(self.encoder.config.vocab_size, len(config.sections))
        self.stem = (
            nn.Sequential(nn.LayerNorm(width, elementwise_affine=False), Convolution(width, width, radius=2))
            if config.has_stem
            else nn.Identity()
        )
        self.words = WordFeatures(config.word_count, config.word_vector_count, width) if config.word_count else None
        self.cues = nn.Linear(count_cues(len(config.charges)), width, bias=False) if config.charges else None
        if self.cues is not None:
            nn.init.zeros_(self.cues.weight)
        self.projection = nn.Identity() if width == size else nn.Linear(width, size)
        self.parser = Parser(size)
        # Replaces `parser` with an LTP checkpoint.
        self.parse_segments: Callable[[list[str]], Parse] | None = None
        self.context = SegmentContext(2 * size + CONTEXT_SIZE, CONTEXT_SIZE, layer_count=1)
        self.section_head = nn.Linear(CONTEXT_SIZE, len(config.sections))
        self.context_projection = nn.Linear(CONTEXT_SIZE, size)
        nn.init.zeros_(self.context_projection.weight)
        self.convolution, self.norm = Convolution(size, size, radius=1), nn.LayerNorm(size)
        self.candidates = CandidateExtractor(size, layer_count)
        self.span_encoder = SpanEncoder(size, layer_count)
        self.existence_head = build_mlp(size + FEATURE_SIZE, size // 2, 1)
        self.type_embedding = nn.Embedding(len(self.labels.parent_types), FEATURE_SIZE)
        self.hierarchy = HierarchicalFeatures(size, FEATURE_SIZE)
        self.pedal_attention = PedalAttention(size, FEATURE_SIZE, head_count=4)
        self.triggers = TriggerClassifier(size, FEATURE_SIZE, len(config.event_types))
        self.between_projection = nn.Linear(size, FEATURE_SIZE)
        self.event_roles, self.child_roles = (
            RoleClassifier(size + 2 * FEATURE_SIZE, 2 * FEATURE_SIZE + POSITION_SIZE, len(config.roles))
            for _ in range(2)
        )
        # The logits of M^{t,a} above those of M^{a,a}.
        self.association = nn.Parameter(torch.full((len(self.labels.parent_types), layer_count), 7.0))

    @property
    def device(self) -> torch.device:
        return self.association.device

    def encode_windows(self, windows: Tensor, cue_vectors: Tensor | float = 0) -> Tensor:
        mask = windows != self.config.vocabulary.padding
        embeddings = self.encoder.get_input_embeddings()(windows) + cue_vectors
        if self.words is not None:
            embeddings = embeddings + self.words(windows)
        embeddings = self.stem(embeddings * mask[..., None])
        return self.encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state

    def encode_passages(self, passages: Passages) -> Tensor:
        """Return the character vectors, as [characters, size], that the parser and the extractor share."""
        windows, positions = passages.windows, passages.window_positions
        cues = passages.cues.new_zeros(windows.numel(), passages.cues.size(1)).index_copy(0, positions, passages.cues)
        cue_vectors = 0 if self.cues is None else self.cues(cues.float()).unflatten(0, windows.shape)
        encoded = self.encode_windows(windows, cue_vectors).flatten(0, 1).index_select(0, positions)
        return self.projection(F.dropout(encoded, DROPOUT, self.training)).float()

    def parse_passages(self, encoded: Tensor, passages: Passages) -> Parse:
        if self.parse_segments:
            return self.parse_segments(passages.segment_texts)
        return self.parser.decode(encoded, passages)

    def forward(self, passages: Passages, context: Tensor, cause: Tensor, reference: Reference | None = None) -> Output:
        """`context` is the section tagger's, for the whole batch; `cause` indexes each passage's cause.

        With a `reference`, its spans join the candidates and are the only parents, as in the joint likelihood.
        """
        encoded = self.encode_passages(passages)
        hidden, sections = self._add_context(encoded, passages, context)
        tags = self.candidates(hidden)
        limit = 8 + (
            len(tags) // CHARACTERS_PER_CANDIDATE if reference is None else len(reference.parent_type) * 3 // 2
        )
        # The span with key 0 keeps the candidates from being empty.
        keys, reference_index = F.pad(self.candidates.decode(tags, passages.sentence, limit), (1, 0)), None
        if reference is None:
            keys = keys.unique()
        else:
            reference_keys = self.candidates.pack_keys(reference.spans)
            keys = torch.cat([keys, reference_keys]).unique()
            reference_index = torch.searchsorted(keys, reference_keys)
        spans, means = self.candidates.unpack_keys(keys), RangeMeans(hidden)
        grid, tag_logits = create_grid(spans, passages), self.candidates.score_spans(tags, spans)
        vectors, is_trigger = self.span_encoder(hidden, means, spans, grid), spans.layer == 0

        pedals, pooled = None, vectors.new_zeros(len(vectors), FEATURE_SIZE)
        if self.config.pedal_attention:
            pedals = find_pedals(spans.first, spans.last, self.parse_passages(encoded, passages), passages.segment)
            pedal_vectors = means(pedals.first, pedals.last)
            source, target, _ = grid.select_pairs(grid.same_segment & ~is_trigger[grid.index][:, None])
            local, _ = self.pedal_attention(vectors, target, pedal_vectors, pedals.label, pedals.connect_pairs(source))
            pooled = scatter(local.float(), source, 0, len(vectors), "max")  # equation 5

        existence = self.existence_head(torch.cat([vectors, pooled], 1))[:, 0].float() + tag_logits / 2
        event_types, hierarchy_weights = self._classify_triggers(vectors, pooled, is_trigger, spans, passages)
        parents_allowed = self.labels.parents_allowed[cause[passages.passage[spans.first]]]
        event_count = len(self.config.event_types)
        event_types = event_types.masked_fill(~parents_allowed[:, :event_count], MASKED)

        parent_type = torch.where(is_trigger, event_types.argmax(1), event_count + spans.layer - 1)
        is_parent = existence.sigmoid() > MINIMUM_PARENT_PROBABILITY
        if reference is not None and reference_index is not None:
            parent_type[reference_index] = reference.parent_type
            is_parent = torch.zeros_like(is_parent).index_fill(0, reference_index, True)
        is_parent &= parents_allowed.gather(1, parent_type[:, None])[:, 0]
        child_layers = self.labels.roles_allowed.any(2)[parent_type] & is_parent[:, None]
        pairs = grid.select_pairs(
            child_layers[grid.index[:, :, None], spans.layer[grid.index][:, None]]
            & (grid.gap.abs() < MAX_EDGE_DISTANCE)
        )
        parent, child, _ = pairs

        relation, pedal_weights = vectors.new_zeros(len(parent), FEATURE_SIZE), None
        if pedals is not None:
            edge_index = pedals.connect_pairs(parent)
            relation, pedal_weights = self.pedal_attention(vectors, child, pedal_vectors, pedals.label, edge_index)
        between = RangeMeans(self.between_projection(hidden))(
            spans.first[torch.minimum(parent, child)], spans.last[torch.maximum(parent, child)]
        )
        positions = describe_pairs(spans, tag_logits.sigmoid(), passages, grid, pairs)
        expected_event = event_types.softmax(1) @ self.type_embedding.weight[:event_count]  # F^{c,i}
        types = torch.where(is_trigger[:, None], expected_event, self.type_embedding(parent_type))
        logits = self._classify_roles(
            torch.cat([vectors, pooled, types], 1), spans, parent, child, torch.cat([relation, between, positions], 1)
        )
        edge_type = parent_type[parent], spans.layer[child]
        logits = (logits + tag_logits[child, None] / 2).masked_fill(~self.labels.roles_allowed[edge_type], MASKED)
        association = self.association.flatten().index_select(0, edge_type[0] * len(self.labels.layers) + edge_type[1])
        roles = F.pad(logits, (1, 0)).softmax(1)[:, 1:] * association.sigmoid()[:, None]  # equation 9
        return Output(
            sections, tags, spans, reference_index, existence, event_types, parent, child, roles,
            hierarchy_weights, pedals, pedal_weights,
        )  # fmt: skip

    def _add_context(self, encoded: Tensor, passages: Passages, tagger_context: Tensor) -> tuple[Tensor, Tensor]:
        """Add each segment's document context to its characters; return them and the refined section logits."""
        segments = [
            RangeMeans(encoded)(passages.segment_first, passages.segment_last),
            encoded.index_select(0, passages.segment_first),
            tagger_context.index_select(0, passages.batch_segments),
        ]
        context = self.context(torch.cat(segments, 1), passages.segment_counts)
        hidden = encoded + self.context_projection(context).float().index_select(0, passages.segment)
        return self.norm(self.convolution(hidden)), self.section_head(context).float()

    def _classify_triggers(
        self, vectors: Tensor, pooled: Tensor, is_trigger: Tensor, spans: Spans, passages: Passages
    ) -> tuple[Tensor, Tensor]:
        """Return the event type logits and the hierarchical attention, both as [candidates, event types]."""
        trigger, argument = is_trigger.nonzero()[:, 0], (~is_trigger).nonzero()[:, 0]
        segment, event_count = passages.segment[spans.first], len(self.config.event_types)
        zeros = vectors.new_zeros(len(vectors), event_count)
        features, weights = vectors.new_zeros(len(trigger), event_count, FEATURE_SIZE), zeros
        if self.config.hierarchy:
            segment_features, argument_weights = self.hierarchy(
                self.type_embedding.weight[:event_count],
                self.labels.inheritance,
                vectors.index_select(0, argument),
                segment[argument],
                len(passages.segment_first),
            )
            features = segment_features.index_select(0, segment[trigger])
            weights = zeros.index_copy(0, argument, argument_weights.detach())
        logits = self.triggers(vectors.index_select(0, trigger), pooled.index_select(0, trigger), features)
        return zeros.index_copy(0, trigger, logits), weights

    def _classify_roles(self, vectors: Tensor, spans: Spans, parent: Tensor, child: Tensor, features: Tensor) -> Tensor:
        logits, has_trigger = vectors.new_zeros(len(parent), len(self.config.roles)), spans.layer[parent] == 0
        for classifier, mask in ((self.event_roles, has_trigger), (self.child_roles, ~has_trigger)):
            pair = mask.nonzero()[:, 0]
            pair_logits = classifier(vectors, spans.layer, parent[pair], child[pair], features.index_select(0, pair))
            logits = logits.index_copy(0, pair, pair_logits)
        return logits
