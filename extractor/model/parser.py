"""The default parser: LTP's segmentation, tagging and dependency heads on the extractor's encoder."""

from dataclasses import dataclass

import torch
from ltp_core.models.components.graph import BiaffineClassifier, GraphResult
from ltp_core.models.components.token import MLPTokenClassifier
from ltp_core.models.criterion.graph import DEPLoss
from ltp_extension.algorithms import eisner
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.utils import to_dense_batch

from extractor.model.batch import Passages
from extractor.model.layers import MASKED, RangeMeans

# LTP's dependency relations and part-of-speech tags.
RELATIONS = ("ADV", "ATT", "CMP", "COO", "DBL", "FOB", "HED", "IOB", "IS", "LAD", "POB", "RAD", "SBV", "VOB", "WP")
TAGS = (*"abcdeghijkmnopqruvxz", "nd", "nh", "ni", "nl", "ns", "nt", "nz", "wp", "ws")


@dataclass(frozen=True)
class Parse:
    """One dependency tree for each segment. The words cover the characters of the `Passages`, in order."""

    first: Tensor  # [words] index of the word's first character
    head: Tensor  # [words] number of the head within the segment, from 1; 0 for the root
    relation: Tensor  # [words] index into RELATIONS
    tag: Tensor  # [words] index into TAGS

    def find_last(self, character_count: int) -> Tensor:
        return F.pad(self.first[1:], (0, 1), value=character_count) - 1


class Parser(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.segmenter = MLPTokenClassifier(size, 2)
        self.tagger = MLPTokenClassifier(size, len(TAGS))
        self.dependencies = BiaffineClassifier(size, len(RELATIONS), arc_hidden_size=128, rel_hidden_size=32)
        self.root = nn.Parameter(torch.zeros(1, 1, size))

    def forward(self, hidden: Tensor, first: Tensor, passages: Passages) -> tuple[Tensor, GraphResult]:
        """Score the tags and arcs of the words that start at `first`."""
        words = RangeMeans(hidden)(first, F.pad(first[1:], (0, 1), value=len(hidden)) - 1)
        padded, mask = to_dense_batch(words, passages.segment[first])  # [segments, words, size]
        graph = self.dependencies(torch.cat([self.root.expand(len(padded), -1, -1), padded], 1), mask)
        is_head = F.pad(mask, (1, 0), value=True)[:, None] & ~torch.eye(mask.size(1) + 1, device=mask.device).bool()
        arcs = graph.arc_logits.float().masked_fill(~is_head, MASKED)  # [segments, dependents, heads]
        return self.tagger(words).logits, graph._replace(arc_logits=arcs)

    def compute_loss(self, hidden: Tensor, passages: Passages, parse: Parse) -> Tensor:
        is_first = torch.zeros_like(passages.ids).index_fill(0, parse.first, 1)
        tag_logits, graph = self(hidden, parse.first, passages)
        heads, relations = (
            to_dense_batch(target, passages.segment[parse.first])[0] for target in (parse.head, parse.relation)
        )
        return (
            F.cross_entropy(self.segmenter(hidden).logits, is_first)
            + F.cross_entropy(tag_logits, parse.tag)
            + DEPLoss()(graph, heads, relations)
        )

    @torch.no_grad()
    def decode(self, hidden: Tensor, passages: Passages) -> Parse:
        first = self.segmenter(hidden).logits.argmax(1).index_fill(0, passages.segment_first, 1).nonzero()[:, 0]
        tag_logits, graph = self(hidden, first, passages)
        segment, dependent = graph.attention_mask.nonzero().T
        if self.training:
            # Each word's best head: Eisner's algorithm on the CPU would stall the GPU at every step.
            head = graph.arc_logits.argmax(2)[segment, dependent + 1]
        else:
            heads = []
            for arcs, size in zip(graph.arc_logits.cpu(), (graph.attention_mask.sum(1) + 1).tolist(), strict=True):
                heads += eisner(arcs[:size, :size].flatten().tolist(), [size], True)[0]
            head = torch.tensor(heads, device=hidden.device)
        return Parse(first, head, graph.rel_logits[segment, dependent + 1, head].argmax(1), tag_logits.argmax(1))
