"""The similarity of judgments: the sum, over shared features, of both weights and the feature's IDF.

Cypher finds the candidates through the features that are rare for their weight. `score_features` then adds the
common ones, whose edges would take too long to follow.
"""

import math
from collections.abc import Iterable, Mapping

from ontology.record import Feature
from queries.statements import RunQuery, read_statement

# As in cypher/similar-to-case.cypher.
EXPANSION_FLOOR = 1000
EXPANSION_BUDGET = 100_000


def compute_idf(document_count: int, judgment_count: int) -> float:
    return math.sqrt(math.log10(1 + judgment_count / max(document_count, 1)))


class FeatureQuery:
    """`features` with their document counts in a graph of `judgment_count` judgments."""

    def __init__(self, run_query: RunQuery, features: Iterable[Feature], judgment_count: int) -> None:
        self._run_query = run_query
        self._own_weights = {feature.key: feature.weight for feature in features}
        keys = list(self._own_weights)
        rows = run_query(read_statement("internal/document-counts"), {"keys": keys}) if keys else []
        self._document_counts = {row["key"]: row["documentCount"] for row in rows}
        idf = {key: compute_idf(self._document_counts.get(key, 0), judgment_count) for key in keys}
        self.weights: Mapping[str, float] = {key: self._own_weights[key] * idf[key] for key in keys}
        self._own_score = sum(self._own_weights[key] * self.weights[key] for key in keys)

    def score_features(self, features: Iterable[Feature]) -> float:
        """Return the similarity to a judgment with `features`, on a scale where the query itself scores 1."""
        weights = self.weights
        score = sum([weights[feature.key] * feature.weight for feature in features if feature.key in weights])
        return score / (self._own_score or 1)

    def find_candidates(self, count: int, *, exhaustive: bool = False) -> list[str]:
        """Return the ids of the best `count` judgments. With `exhaustive`, common features are followed too."""
        keys = [
            key
            for key, document_count in sorted(self._document_counts.items())
            if exhaustive or document_count <= EXPANSION_FLOOR + EXPANSION_BUDGET * self._own_weights[key] ** 2
        ]
        if not keys:
            return []
        features = [{"key": key, "weight": self.weights[key]} for key in keys]
        parameters = {"keys": keys, "features": features, "top": count}
        return [row["id"] for row in self._run_query(read_statement("internal/similar-to-features"), parameters)]
