"""Prior odds of a trigger, by the training labels' trigger texts and by the judgment's charges."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from extractor.model.decoding import Scores
from extractor.model.layout import normalize_text
from ontology.schema import Ontology

# For a text that no training label has. This is a soft form of Li et al.'s dictionary.
UNSEEN_TRIGGER_ODDS = 0.12
# For a crime whose charge the text names. The model misses more of these than it invents.
CHARGED_CRIME_ODDS = 2.7


def apply_trigger_priors(
    scores: Scores, text: str, trigger_texts: Mapping[str, Collection[str]], ontology: Ontology
) -> Scores:
    """Multiply each trigger's odds by its priors, and scale its types and edges to match."""
    characters, factors = "".join(text.split()), {}
    charged_types = {
        name for name, event in ontology.event_types.items() if any(c in characters for c in event.charges)
    }
    for span, (event_type, _) in scores.find_best_types().items():
        odds = CHARGED_CRIME_ODDS if event_type in charged_types else 1
        known_texts = trigger_texts.get(event_type)
        if known_texts and normalize_text(text[span.start : span.end]) not in known_texts:
            odds *= UNSEEN_TRIGGER_ODDS
        factors[span] = odds / (1 - (1 - odds) * scores.nodes[span])
    return replace(
        scores,
        nodes={span: probability * factors.get(span, 1) for span, probability in scores.nodes.items()},
        event_types={key: probability * factors.get(key[0], 1) for key, probability in scores.event_types.items()},
        edges={key: probability * factors.get(key[0], 1) for key, probability in scores.edges.items()},
    )
