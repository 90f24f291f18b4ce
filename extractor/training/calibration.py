"""Temperature scaling, which makes a confidence the share of such triggers and edges that are right."""

import math
from collections.abc import Sequence

from extractor.model.pajhee import Pajhee
from extractor.model.predictor import PajheePredictor
from extractor.training.labels import LabelledDocument
from extractor.training.scoring import list_items

TEMPERATURES = [1 + step / 4 for step in range(9)]


def fit_temperature(model: Pajhee, documents: Sequence[LabelledDocument]) -> float:
    """Return the temperature whose confidences have the least log loss on `documents`."""
    predictor, losses = PajheePredictor(model), dict.fromkeys(TEMPERATURES, 0.0)
    for index, scores, sections in predictor.iter_scores([d.text for d in documents], [d.cause for d in documents]):
        document = documents[index]
        expected = list_items(document, document)
        for temperature in TEMPERATURES:
            trees = predictor.decode_scores(document.text, scores, sections, temperature)
            for item, confidence in list_items(trees, document).items():
                probability = confidence or 0.0
                losses[temperature] -= math.log(max(probability if item in expected else 1 - probability, 1e-3))
    return min(losses, key=lambda temperature: losses[temperature])
