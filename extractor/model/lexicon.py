"""A trigger is less probable if no training label has its text. This is a soft form of Li et al.'s dictionary."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from extractor.model.decoding import Scores
from extractor.model.layout import normalize_text

UNSEEN_TRIGGER_ODDS = 0.12


def discount_unseen_triggers(scores: Scores, text: str, trigger_texts: Mapping[str, Collection[str]]) -> Scores:
    """Multiply the odds of each trigger whose text is in none of `trigger_texts`, and scale its edges to match."""
    factors = {}
    for span, (event_type, _) in scores.find_best_types().items():
        known_texts = trigger_texts.get(event_type)
        if known_texts and normalize_text(text[span.start : span.end]) not in known_texts:
            factors[span] = UNSEEN_TRIGGER_ODDS / (1 - (1 - UNSEEN_TRIGGER_ODDS) * scores.nodes[span])
    return replace(
        scores,
        nodes={span: probability * factors.get(span, 1) for span, probability in scores.nodes.items()},
        event_types={key: probability * factors.get(key[0], 1) for key, probability in scores.event_types.items()},
        edges={key: probability * factors.get(key[0], 1) for key, probability in scores.edges.items()},
    )
