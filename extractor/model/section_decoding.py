"""The most probable sequence of sections, by the Viterbi algorithm."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from extractor.model.decoding import Scores
from extractor.model.layout import normalize_text
from ontology.trees import Section

# Costs are negative log-probabilities.
CHANGE_COST = 1.0
# An allegation and a finding read alike, so the text changes from one to the other only where it says who speaks.
UNANNOUNCED_CHANGE_COST = 10.0
OPENING_LENGTH = 60
_FINDINGS_CUE = re.compile("查明|[经另又再]查|审[理查]|复核|确认|本院|法庭|庭审|事实|证据|争议")
_CLAIM_CUE = re.compile("指控|称|认为|认定|原判|[原一二]审|公诉|检察|起诉")
_ANNOUNCED_CHANGES = (
    ("claim", "findings", _FINDINGS_CUE),
    ("defence", "findings", _FINDINGS_CUE),
    ("findings", "claim", _CLAIM_CUE),
)


def decode_sections(text: str, scores: Scores, names: Sequence[str]) -> tuple[Section, ...]:
    """`names` are the columns of `scores.sections`."""
    sentence_costs = -np.log(scores.sections.clip(min=1e-4))
    change_costs = CHANGE_COST * (1 - np.eye(len(names)))
    totals, best_previous = sentence_costs[0], []
    for (start, end), costs in zip(scores.sentences[1:], sentence_costs[1:], strict=True):
        opening = normalize_text(text[start : min(end, start + OPENING_LENGTH)])
        paths = totals[:, None] + change_costs
        for previous, following, cue in _ANNOUNCED_CHANGES:
            if not cue.search(opening):
                paths[names.index(previous), names.index(following)] += UNANNOUNCED_CHANGE_COST
        best_previous.append(paths.argmin(0))
        totals = paths.min(0) + costs
    indices = [totals.argmin()]
    for choices in reversed(best_previous):
        indices.append(choices[indices[-1]])
    labelled = zip(reversed(indices), scores.sentences, strict=True)
    runs = ((index, [span for _, span in run]) for index, run in groupby(labelled, key=lambda pair: pair[0]))
    return tuple(Section(names[index], spans[0][0], spans[-1][1]) for index, spans in runs)
