"""The salient character bigrams of the facts."""

import numpy as np

from extractor.features.charge_model import ChargeModel, Vector
from extractor.features.ngrams import find_indices, hash_ngrams

TERM_COUNT = 80


def select_terms(facts: str, model: ChargeModel, charge_weights: Vector | None) -> dict[str, float]:
    """Return at most TERM_COUNT bigrams of `facts` with their salience.

    With `charge_weights`, salience is a bigram's support for those charges, which keeps the conduct and drops
    place names and formulas. Without them it is TF-IDF.
    """
    hashes, offsets = hash_ngrams(facts, 2)
    hashes, first_indices, counts = np.unique(hashes, return_index=True, return_counts=True)
    indices, is_known = find_indices(model.vocabulary, hashes)
    # A repeated unknown bigram is a rare word. A single one is usually the junction of two words.
    idf = np.where(is_known, model.idf[indices], np.where(counts > 1, 6.0, 3.0))
    salience = (1 + np.log(counts)) * idf
    if charge_weights is not None:
        support = (model.get_rows("ngram_weights", indices) @ charge_weights).clip(min=0) * is_known
        salience *= support + 0.1
    order = np.argsort(-salience.round(4), kind="stable")[:TERM_COUNT]
    return {facts[start : start + 2]: float(salience[i]) for i in order for start in [offsets[first_indices[i]]]}
