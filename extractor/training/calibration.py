"""Temperature scaling, which makes a confidence the share of such triggers and edges that are right."""

import math
from collections.abc import Sequence

from extractor.model.decoding import decode_trees
from extractor.model.inference import score_layouts
from extractor.model.layout import create_layout
from extractor.model.lexicon import discount_unseen_triggers
from extractor.model.pajhee import Pajhee
from extractor.training.labels import LabelledDocument
from extractor.training.scoring import list_items

TEMPERATURES = [1 + step / 4 for step in range(9)]


def fit_temperature(model: Pajhee, documents: Sequence[LabelledDocument]) -> float:
    """Return the temperature whose confidences have the least log loss on `documents`."""
    losses = dict.fromkeys(TEMPERATURES, 0.0)
    for document in documents:
        [scores] = score_layouts(model, [create_layout(document.text)], [document.cause])
        scores = discount_unseen_triggers(scores, document.text, model.config.trigger_texts)
        expected = list_items(document, document)
        for temperature in TEMPERATURES:
            for item, confidence in list_items(decode_trees(scores, (), model.ontology, temperature), document).items():
                probability = confidence or 0.0
                losses[temperature] -= math.log(max(probability if item in expected else 1 - probability, 1e-3))
    return min(losses, key=lambda temperature: losses[temperature])
