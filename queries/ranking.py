"""The similarity of judgments: the sum, over shared features, of both weights and the feature's IDF.

Cypher finds the candidates through the features that are rare for their weight. `score_features` then adds the
common ones, whose edges would take too long to follow.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ontology.record import Feature
from queries.statements import RunQuery, read_statement

# As in cypher/similar-to-case.cypher.
EXPANSION_FLOOR = 1000
EXPANSION_BUDGET = 100_000


def compute_idf(document_count: int, judgment_count: int) -> float:
    return math.sqrt(math.log10(1 + judgment_count / max(document_count, 1)))


class FeatureQuery:
    """`features` with their document counts in a graph of `judgment_count` judgments.

    `weights` include the IDF.
    """

    def __init__(self, run_query: RunQuery, features: Iterable[Feature], judgment_count: int) -> None:
        self._run_query = run_query
        self._judgment_count = judgment_count
        self._own_weights = {feature.key: feature.weight for feature in features}
        self._document_counts: dict[str, int] = {}
        self.weights: dict[str, float] = {}
        self.add_features(self._own_weights)

    def add_features(self, weights: Mapping[str, float]) -> None:
        """Add `weights`, which do not include the IDF, to the query's."""
        if new_keys := [key for key in weights if key not in self.weights]:
            self._document_counts.update(self._collect_pairs("internal/document-counts", {"keys": new_keys}))
        for key, weight in weights.items():
            idf = compute_idf(self._document_counts.get(key, 0), self._judgment_count)
            self.weights[key] = self.weights.get(key, 0) + weight * idf
        self._own_score = sum(weight * self.weights[key] for key, weight in self._own_weights.items())

    def score_features(self, features: Iterable[Feature]) -> float:
        """Return the similarity to a judgment with `features`, on a scale where the query itself scores 1."""
        weights = self.weights
        score = sum([weights[feature.key] * feature.weight for feature in features if feature.key in weights])
        return score / (self._own_score or 1)

    def find_candidates(
        self, count: int, *, exhaustive: bool = False, kind_scales: Mapping[str, float] | None = None
    ) -> list[str]:
        """Return the ids of the best `count` judgments. With `exhaustive`, common features are followed too.

        `kind_scales` multiplies the weights of a kind of feature, such as "charge".
        """
        keys = [
            key
            for key, weight in sorted(self._own_weights.items())
            if key in self._document_counts
            and (exhaustive or self._document_counts[key] <= EXPANSION_FLOOR + EXPANSION_BUDGET * weight**2)
        ]
        if not keys:
            return []
        scales = kind_scales or {}
        features = [{"key": key, "weight": self.weights[key] * scales.get(key.partition(":")[0], 1)} for key in keys]
        parameters = {"keys": keys, "features": features, "top": count}
        pairs = self._collect_pairs("internal/similar-to-features", parameters)
        return [judgment_id for judgment_id, _ in sorted(pairs, key=lambda pair: (-pair[1], pair[0]))]

    def _collect_pairs(self, name: str, parameters: Mapping[str, object]) -> Iterator[tuple[str, Any]]:
        """Zip the two lists that the statement `name` collects, in any order. Ladybug collects no rows into null."""
        keys, values = self._run_query(read_statement(name), parameters)[0].values()
        return zip(keys or (), values or (), strict=True)
