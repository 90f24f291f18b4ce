"""Dependency trees for training and scoring the parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from extractor.model.batch import Batch, Passages, accumulate_counts, create_passages
from extractor.model.cues import find_cues
from extractor.model.layout import MAX_SEGMENT_LENGTH, encode_characters, normalize_text
from extractor.model.pajhee import Pajhee
from extractor.model.parser import RELATIONS, TAGS, Parse
from ontology.errors import KnowledgeBaseError

# The treebank's last sentences score the parser, and are not trained on.
HELD_OUT_SHARE = 0.02


@dataclass(frozen=True)
class ParsedSentence:
    words: tuple[str, ...]
    heads: tuple[int, ...]
    relations: tuple[int, ...]
    tags: tuple[int, ...]


def read_treebank(path: Path) -> tuple[list[ParsedSentence], list[ParsedSentence]]:
    """Return the training and the held-out sentences of a CoNLL-U file in LTP's scheme."""
    sentences = []
    for number, block in enumerate(path.read_text(encoding="utf-8-sig").strip().split("\n\n"), 1):
        rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
        try:
            columns = [(normalize_text(r[1]), int(r[6]), RELATIONS.index(r[7]), TAGS.index(r[4])) for r in rows]
        except (IndexError, ValueError) as error:
            raise KnowledgeBaseError(
                f"{path}: sentence {number} is not CoNLL-U with LTP's tags in XPOS and its relations in DEPREL. "
                "Convert it as scripts/build_treebank.py does."
            ) from error
        if columns and all(word for word, *_ in columns) and sum(len(row[0]) for row in columns) <= MAX_SEGMENT_LENGTH:
            sentences.append(ParsedSentence(*zip(*columns, strict=True)))
    if len(sentences) < 2:
        raise KnowledgeBaseError(f"{path}: fewer than 2 sentences. Name a CoNLL-U treebank.")
    held_out_count = max(int(len(sentences) * HELD_OUT_SHARE), 1)
    return sentences[:-held_out_count], sentences[-held_out_count:]


def create_parser_batch(model: Pajhee, sentences: Sequence[ParsedSentence]) -> tuple[Passages, Parse]:
    texts, numbers = ["".join(sentence.words) for sentence in sentences], np.arange(len(sentences))
    characters, bounds = "".join(texts), accumulate_counts(list(map(len, texts)))
    ids, cues = encode_characters(characters, model.config.vocabulary), find_cues(characters, model.config.charges)
    batch = Batch(characters, ids, bounds, numbers, np.array([0, len(texts)]), cues)
    columns = (
        accumulate_counts([len(word) for sentence in sentences for word in sentence.words])[:-1],
        [head for sentence in sentences for head in sentence.heads],
        [relation for sentence in sentences for relation in sentence.relations],
        [tag for sentence in sentences for tag in sentence.tags],
    )
    parse = Parse(*(torch.as_tensor(column, device=model.device) for column in columns))
    return create_passages(batch, [numbers], model.config, model.device), parse


@torch.inference_mode()
def score_parser(model: Pajhee, sentences: Sequence[ParsedSentence]) -> dict[str, float]:
    """Return the F1, from raw text, of words and of unlabelled and labelled arcs."""
    passages, expected = create_parser_batch(model, sentences)

    def list_arcs(parse: Parse) -> list[tuple[int, ...]]:
        segment = passages.segment[parse.first]
        head = parse.first[torch.searchsorted(segment, segment) + parse.head - 1].masked_fill(parse.head == 0, -1)
        columns = parse.first, parse.find_last(len(passages.ids)), head, parse.relation
        return list(map(tuple, torch.stack(columns, 1).tolist()))

    arcs = list_arcs(expected), list_arcs(model.parse_passages(model.encode_passages(passages), passages))
    return {
        name: round(200 * len({a[:size] for a in arcs[0]} & {a[:size] for a in arcs[1]}) / sum(map(len, arcs)), 1)
        for name, size in (("words", 2), ("unlabelledArcs", 3), ("labelledArcs", 4))
    }
