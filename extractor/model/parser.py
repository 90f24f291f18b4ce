"""The default parser: LTP's segmentation, tagging and dependency heads on the extractor's encoder."""

from dataclasses import dataclass

import torch
from ltp_core.models.components.graph import BiaffineClassifier
from ltp_core.models.components.token import MLPTokenClassifier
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

    def forward(self, hidden: Tensor, first: Tensor, passages: Passages) -> tuple[Tensor, Tensor, Tensor]:
        """Return the vectors of the words that start at `first`, their arc logits, and the mask of the padding.

        `BiaffineClassifier.forward` also labels every possible arc, which takes longer than the rest of the parser.
        """
        words = RangeMeans(hidden)(first, F.pad(first[1:], (0, 1), value=len(hidden)) - 1)
        padded, mask = to_dense_batch(self.dependencies.mlp_arc(words), passages.segment[first])
        root = self.dependencies.mlp_arc(self.root).expand(len(padded), -1, -1)
        heads, dependents = torch.cat([root, padded], 1).chunk(2, 2)
        arcs = self.dependencies.arc_atten.onnx_forward(dependents, heads).float()  # [segments, dependents, heads]
        is_head = F.pad(mask, (1, 0), value=True)[:, None] & ~torch.eye(mask.size(1) + 1, device=mask.device).bool()
        return words, arcs.masked_fill(~is_head, MASKED), mask

    def _label_arcs(self, words: Tensor, head: Tensor, segment: Tensor) -> Tensor:
        """Return the relation logits of the arc from each word's `head`."""
        heads, dependents = self.dependencies.mlp_rel(torch.cat([self.root[0], words])).chunk(2, 1)
        rows = (torch.searchsorted(segment, segment) + head) * (head > 0)
        return self.dependencies.rel_atten(dependents[1:, None], heads[rows, None]).flatten(1)

    def compute_loss(self, hidden: Tensor, passages: Passages, parse: Parse) -> Tensor:
        is_first = torch.zeros_like(passages.ids).index_fill(0, parse.first, 1)
        words, arcs, mask = self(hidden, parse.first, passages)
        return (
            F.cross_entropy(self.segmenter(hidden).logits, is_first)
            + F.cross_entropy(self.tagger(words).logits, parse.tag)
            + F.cross_entropy(arcs[:, 1:][mask], parse.head)
            + F.cross_entropy(self._label_arcs(words, parse.head, passages.segment[parse.first]), parse.relation)
        )

    @torch.no_grad()
    def decode(self, hidden: Tensor, passages: Passages) -> Parse:
        first = self.segmenter(hidden).logits.argmax(1).index_fill(0, passages.segment_first, 1).nonzero()[:, 0]
        words, arcs, mask = self(hidden, first, passages)
        if self.training:
            # Each word's best head: Eisner's algorithm on the CPU would stall the GPU at every step.
            head = arcs[:, 1:].argmax(2)[mask]
        else:
            heads = []
            for scores, size in zip(arcs.cpu(), (mask.sum(1) + 1).tolist(), strict=True):
                heads += eisner(scores[:size, :size].flatten().tolist(), [size], True)[0]
            head = torch.tensor(heads, device=hidden.device)
        relation = self._label_arcs(words, head, passages.segment[first]).argmax(1)
        return Parse(first, head, relation, self.tagger(words).logits.argmax(1))
