"""The final score of a candidate: its shared features, times a power of its BM25 score."""

from extractor.features.bm25 import Bm25Query
from extractor.features.facts import extract_facts, is_bare_facts
from ontology.record import Record
from queries.ranking import FeatureQuery
from queries.statements import RunQuery

# Keeps the order of the features among judgments that share no wording with the query.
WORDING_FLOOR = 1e-3
# A judgment's features hold its verdict and findings. Those of bare facts are predictions, so wording counts more.
JUDGMENT_WORDING_EXPONENT = 1 / 3
BARE_FACTS_WORDING_EXPONENT = 2 / 3


class Scorer:
    """Scores judgments against `query`, on a scale where `query` itself scores 1."""

    def __init__(self, run_query: RunQuery, query: Record, judgment_count: int) -> None:
        self.feature_query = FeatureQuery(run_query, query.features, judgment_count)
        self._bm25_query = Bm25Query(extract_facts(query))
        self._exponent = BARE_FACTS_WORDING_EXPONENT if is_bare_facts(query) else JUDGMENT_WORDING_EXPONENT
        self._own_bm25_score = self._bm25_query.score_text(query.text)

    def score_wording(self, record: Record) -> float:
        """Return the factor by which the wording of `record` scales its feature score."""
        if not self._own_bm25_score:
            return 1
        return max(self._bm25_query.score_text(record.text) / self._own_bm25_score, WORDING_FLOOR) ** self._exponent

    def score_record(self, record: Record) -> float:
        return round(self.feature_query.score_features(record.features) * self.score_wording(record), 6)
