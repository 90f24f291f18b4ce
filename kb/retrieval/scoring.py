"""The final score of a candidate: its shared features, times a power of its BM25 score."""

from collections import defaultdict
from collections.abc import Sequence

from extractor.features.bm25 import Bm25Query
from extractor.features.facts import extract_facts, is_bare_facts
from ontology.record import Feature, Record
from queries.ranking import FeatureQuery
from queries.statements import RunQuery

# Keeps the order of the features among judgments that share no wording with the query.
WORDING_FLOOR = 1e-3
# A judgment's features hold its verdict and findings. Those of bare facts are predictions, so wording counts more.
JUDGMENT_WORDING_EXPONENT = 1 / 3
BARE_FACTS_WORDING_EXPONENT = 3 / 4
# At full weight, the judgments of one predicted charge would be all of the candidates, whatever their wording.
PREDICTED_CHARGE_SCALES = {"charge": 0.3, "conduct": 0.3}

FEEDBACK_JUDGMENT_COUNT = 10
FEEDBACK_FEATURE_COUNT = 100
FEEDBACK_WEIGHT = 0.5


class Scorer:
    """Scores judgments against `query`, on a scale where `query` itself scores 1."""

    def __init__(self, run_query: RunQuery, query: Record, judgment_count: int) -> None:
        self.feature_query = FeatureQuery(run_query, query.features, judgment_count)
        self._is_bare_facts = is_bare_facts(query)
        self._bm25_query = Bm25Query(extract_facts(query))
        self._exponent = BARE_FACTS_WORDING_EXPONENT if self._is_bare_facts else JUDGMENT_WORDING_EXPONENT
        self._own_bm25_score = self._bm25_query.score_text(query.text)

    def find_candidates(self, count: int, *, exhaustive: bool = False) -> list[str]:
        """Return the ids of the `count` judgments that the graph ranks first."""
        scales = PREDICTED_CHARGE_SCALES if self._is_bare_facts else {}
        return self.feature_query.find_candidates(count, exhaustive=exhaustive, kind_scales=scales)

    def score_wording(self, record: Record) -> float:
        """Return the factor by which the wording of `record` scales its feature score."""
        if not self._own_bm25_score:
            return 1
        return max(self._bm25_query.score_text(record.text) / self._own_bm25_score, WORDING_FLOOR) ** self._exponent

    def score_candidate(self, features: Sequence[Feature], wording_factor: float) -> float:
        return round(self.feature_query.score_features(features) * wording_factor, 6)

    def score_record(self, record: Record) -> float:
        return self.score_candidate(record.features, self.score_wording(record))

    def apply_feedback(self, ranking: Sequence[tuple[float, Sequence[Feature]]]) -> bool:
        """Add the centroid of the first of `ranking` to a query of bare facts, and return whether scores changed.

        This is Rocchio's pseudo-relevance feedback: the verdicts and provisions of the best hits supply what a
        description lacks. `ranking` has the scores and features of distinct cases, best first.
        """
        best = ranking[:FEEDBACK_JUDGMENT_COUNT]
        score_sum = sum(score for score, _ in best)
        if not self._is_bare_facts or not score_sum:
            return False
        centroid: dict[str, float] = defaultdict(float)
        for score, features in best:
            for feature in features:
                centroid[feature.key] += FEEDBACK_WEIGHT * feature.weight * score / score_sum
        keys = sorted(centroid, key=lambda key: (-centroid[key], key))[:FEEDBACK_FEATURE_COUNT]
        self.feature_query.add_features({key: centroid[key] for key in keys})
        return True
