"""Score `kb similar` on LeCaRD's graded candidates, from each query's text alone.

python -m benchmarks.lecard CORPUS QUERIES --kb DIR [--trees TREES --query-trees TREES]
python -m benchmarks.lecard CORPUS QUERIES --list-own

CORPUS is JSON Lines of id and text; QUERIES has id, text and grades. With tree files (id, sections, events and
mentions, as the model predicts them), the model does not run. --list-own prints the ids of the judgments that
contain a query's text, which the charge model's training must hold out.
"""

import argparse
import json
import lzma
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import msgspec
import numpy as np

import kb
from extractor.features import compute_features
from extractor.features.weighting import BARE_FACTS_GROUP_NORMS, compute_groups
from extractor.records import build_record, detect_cause
from kb.retrieval.comparison import Comparison
from kb.retrieval.scoring import Scorer
from kb.retrieval.similar import find_similar_cases
from ontology.record import Document, Record
from ontology.schema import load_ontology
from ontology.trees import EventTrees

FOLD_COUNT = 6
# The groups that bare facts can have.
FITTED_GROUPS = ("charge", "conduct", "term", "event", "element", "circumstance", "quantity")
# The constants of kb.retrieval.scoring that were chosen on the queries, with the values that cross-validation tries.
SETTING_VALUES = {"BARE_FACTS_WORDING_EXPONENT": (0.5, 0.75, 1), "FEEDBACK_WEIGHT": (0, 0.5, 1)}

Row = dict[str, Any]


def read_rows(path: Path) -> Iterator[Row]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def create_record(row: Row, trees: EventTrees) -> Record:
    """Return the record that the pipeline makes of a criminal judgment whose predicted trees are `trees`."""
    ontology, document = load_ontology(), Document(id=row["id"], source=row["id"], text=row["text"])
    record = build_record(document, detect_cause(document, ontology), trees, "benchmark", ontology)
    return msgspec.structs.replace(record, features=compute_features(record, ontology))


def create_records(rows: Iterable[Row], trees_path: Path | None) -> Iterator[Record]:
    if trees_path is None:
        return (msgspec.structs.replace(kb.extract(row["text"]), id=row["id"]) for row in rows)
    trees = {row["id"]: msgspec.convert(row, EventTrees) for row in read_rows(trees_path)}
    return (create_record(row, trees[row["id"]]) for row in rows)


def list_own_ids(rows: Iterable[Row], queries: Sequence[Row]) -> list[str]:
    """Return the judgments that have over a third of ten samples of one query's text."""
    samples = [[q["text"][i : i + 12] for i in range(0, len(q["text"]) - 12, len(q["text"]) // 10)] for q in queries]
    return [
        row["id"] for row in rows if any(sum(s in row["text"] for s in each) >= 0.35 * len(each) for each in samples)
    ]


def compute_metrics(grades: Mapping[str, int], ranking: Iterable[str]) -> tuple[float, float, float]:
    """Return NDCG@10, P@5 and average precision. Gain is the grade, and only grade 3 is relevant."""
    gains = [grades[candidate] for candidate in ranking if candidate in grades]
    ranks = [rank for rank, gain in enumerate(gains, 1) if gain == 3]
    actual, ideal = (
        sum(gain / math.log2(rank + 1) for rank, gain in enumerate(values[:10], 1))
        for values in (gains, sorted(grades.values(), reverse=True))
    )
    precision_sum = sum(count / rank for count, rank in enumerate(ranks, 1))
    return actual / (ideal or 1), sum(r <= 5 for r in ranks) / 5, precision_sum / (list(grades.values()).count(3) or 1)


def print_metrics(name: str, queries: Sequence[Row], rankings: Sequence[Iterable[str]]) -> None:
    ndcg, precision, average_precision = zip(
        *map(compute_metrics, (q["grades"] for q in queries), rankings), strict=True
    )
    error = statistics.stdev(ndcg) / len(ndcg) ** 0.5
    print(
        f"{name:44} NDCG@10 {statistics.mean(ndcg):.3f} ± {error:.3f}  P@5 {statistics.mean(precision):.3f}  "
        f"MAP {statistics.mean(average_precision):.3f}"
    )


def compute_group_scores(knowledge_base: kb.KnowledgeBase, query: Record, candidates: Sequence[Record]) -> np.ndarray:
    """Return each candidate's similarity in each of FITTED_GROUPS, as [candidate, group]."""
    scorer = Scorer(knowledge_base.query, query, knowledge_base.store.count_records())
    weights = scorer.feature_query.weights
    factors = np.array([scorer.score_wording(candidate) for candidate in candidates])
    groups = compute_groups(query, load_ontology())
    return factors[:, None] * np.array(
        [
            [
                sum(weights.get(f.key, 0) * f.weight for f in c.features if f.key in groups[name])
                for name in FITTED_GROUPS
            ]
            for c in candidates
        ]
    )


def fit_multipliers(scores: Sequence[np.ndarray], queries: Sequence[Row]) -> np.ndarray:
    """Fit non-negative multipliers of the groups by pairwise logistic regression with an L2 penalty."""
    scale = np.mean([matrix.std(axis=0) for matrix in scores], axis=0) + 1e-9
    differences, gaps = [], []
    for matrix, query in zip(scores, queries, strict=True):
        grades = np.array(list(query["grades"].values()))
        better, worse = np.nonzero(grades[:, None] > grades)
        differences.append((matrix[better] - matrix[worse]) / scale)
        gaps.append(grades[better] - grades[worse])
    pairs, pair_weights = np.vstack(differences), np.concatenate(gaps)
    multipliers = np.zeros(len(scale))
    for _ in range(300):
        gradient = (pair_weights / (1 + np.exp(pairs @ multipliers))) @ pairs / pair_weights.sum()
        multipliers = (multipliers + gradient - 0.02 * multipliers).clip(min=0)
    return multipliers / scale


def rank_candidates(query: Row, scores: np.ndarray) -> list[str]:
    return [candidate for _, candidate in sorted(zip(-scores, query["grades"], strict=True))]


def score_fitted_groups(knowledge_base: kb.KnowledgeBase, queries: Sequence[Row], records: Sequence[Record]) -> None:
    """Print what each group adds, and the cross-validated figures of fitted group weights, without feedback."""
    scores = [
        compute_group_scores(knowledge_base, record, list(knowledge_base.store.iter_records(query["grades"])))
        for query, record in zip(queries, records, strict=True)
    ]
    for index, name in enumerate(FITTED_GROUPS):
        rankings = [
            rank_candidates(q, np.delete(s, index, axis=1).sum(axis=1)) for q, s in zip(queries, scores, strict=True)
        ]
        print_metrics(f"without the group {name}", queries, rankings)
    rankings = [[] for _ in queries]
    for fold in range(FOLD_COUNT):
        training = [index for index in range(len(queries)) if index % FOLD_COUNT != fold]
        multipliers = fit_multipliers([scores[i] for i in training], [queries[i] for i in training])
        for index in range(fold, len(queries), FOLD_COUNT):
            rankings[index] = rank_candidates(queries[index], scores[index] @ multipliers)
    print_metrics(f"group norms fitted, {FOLD_COUNT}-fold cross-validation", queries, rankings)
    multipliers = fit_multipliers(scores, queries)
    norms = (
        BARE_FACTS_GROUP_NORMS[name] * m / multipliers[0] for name, m in zip(FITTED_GROUPS, multipliers, strict=True)
    )
    print(
        "query norms fitted to all queries:", *(f"{n}={norm:.2f}" for n, norm in zip(FITTED_GROUPS, norms, strict=True))
    )


def rank_among(knowledge_base: kb.KnowledgeBase, query: Row, record: Record) -> list[str]:
    # The explanations of 30 long judgments would take most of the benchmark's time.
    with mock.patch("kb.retrieval.similar.compare_records", return_value=Comparison([], [], [])):
        return [hit.id for hit in find_similar_cases(knowledge_base, record, among=query["grades"], top=100)]


def has_relevant_hit(knowledge_base: kb.KnowledgeBase, query: Row, record: Record) -> bool:
    """Return whether the top ten of the whole knowledge base has a judgment of grade 3."""
    return any(query["grades"].get(hit.id) == 3 for hit in find_similar_cases(knowledge_base, record))


def print_hit_count(queries: Sequence[Row], hit_count: int) -> None:
    query_count = sum(3 in query["grades"].values() for query in queries)
    print(f"  without --among, grade 3 in the top ten: {hit_count} of {query_count} queries", flush=True)


def score_settings(knowledge_base: kb.KnowledgeBase, queries: Sequence[Row], records: Sequence[Record]) -> None:
    """Print the figures when each fold uses the SETTING_VALUES with the best NDCG@10 on the other folds."""
    settings = [dict(zip(SETTING_VALUES, values, strict=True)) for values in product(*SETTING_VALUES.values())]
    rankings = []
    for setting in settings:
        with mock.patch.multiple("kb.retrieval.scoring", **setting):
            rankings.append([rank_among(knowledge_base, q, r) for q, r in zip(queries, records, strict=True)])
    ndcg = np.array(
        [[compute_metrics(q["grades"], ids)[0] for q, ids in zip(queries, row, strict=True)] for row in rankings]
    )
    folds = np.arange(len(queries)) % FOLD_COUNT
    choices = [ndcg[:, folds != fold].mean(axis=1).argmax() for fold in folds]
    chosen_rankings = [rankings[choice][index] for index, choice in enumerate(choices)]
    print_metrics(f"settings chosen, {FOLD_COUNT}-fold cross-validation", queries, chosen_rankings)
    hit_count = 0
    for query, record, choice in zip(queries, records, choices, strict=True):
        with mock.patch.multiple("kb.retrieval.scoring", **settings[choice]):
            hit_count += has_relevant_hit(knowledge_base, query, record)
    print_hit_count(queries, hit_count)


def score_queries(knowledge_base: kb.KnowledgeBase, queries: Sequence[Row], records: Sequence[Record]) -> None:
    rank_query = partial(rank_among, knowledge_base)
    print_metrics("kb similar --among", queries, list(map(rank_query, queries, records)))
    print_hit_count(queries, sum(map(partial(has_relevant_hit, knowledge_base), queries, records)))
    count = knowledge_base.store.count_records()
    rankings = [Scorer(knowledge_base.query, record, count).find_candidates(count) for record in records]
    print_metrics("the Cypher stage alone", queries, rankings)
    treeless = [create_record(query, EventTrees()) for query in queries]
    print_metrics("without the query's event trees", queries, list(map(rank_query, queries, treeless)))
    score_settings(knowledge_base, queries, records)
    score_fitted_groups(knowledge_base, queries, records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--kb", type=Path, default=Path("lecard.kb"), help="filled from CORPUS if it is empty")
    parser.add_argument("--trees", type=Path)
    parser.add_argument("--query-trees", type=Path)
    parser.add_argument("--list-own", action="store_true")
    arguments = parser.parse_args()
    queries = list(read_rows(arguments.queries))
    if arguments.list_own:
        print(*list_own_ids(read_rows(arguments.corpus), queries), sep="\n")
        return
    with kb.open(arguments.kb, create=True) as knowledge_base:
        if not knowledge_base.store.count_records():
            knowledge_base.ingest_documents(create_records(read_rows(arguments.corpus), arguments.trees))
        score_queries(knowledge_base, queries, list(create_records(queries, arguments.query_trees)))


if __name__ == "__main__":
    main()
