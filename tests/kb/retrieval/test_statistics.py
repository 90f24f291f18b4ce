import json

from msgspec.structs import replace

from kb.retrieval.statistics import compute_statistics
from ontology.party import Conviction
from queries.sentencing import ProposedTerm, Quartiles
from tests.kb.retrieval.cases import BURGLARY, make_appeal, make_case, make_party


def make_sentence(number, months, **fields):
    return make_case(number, BURGLARY, make_party(months=months, **fields))


def test_each_defendant_counts_once_with_the_latest_sentence_for_the_charge(knowledge_base):
    convictions = (
        Conviction(charge="盗窃罪", penalty="有期徒刑", months=10),
        Conviction(charge="诈骗罪", penalty="有期徒刑", months=60),
    )
    changed = make_case(1, BURGLARY, make_party("张三", months=99), make_party("王某", months=12))
    upheld, remanded, recharged = make_sentence(2, 8), make_sentence(3, 99), make_sentence(4, 99)
    knowledge_base.ingest_documents(
        [
            changed,
            make_appeal(11, changed, "partlyReversed", make_party("张某", months=6)),
            upheld,
            replace(upheld, id="copy", source="copy.txt"),
            make_appeal(12, upheld, "upheld", make_party(months=8)),
            remanded,
            make_appeal(13, remanded, "reversed", disposition="remanded", parties=(), charges=()),
            recharged,
            make_appeal(14, recharged, "partlyReversed", make_party(charge="侵占罪")),
            make_sentence(5, 66, charges=("盗窃罪", "诈骗罪"), convictions=convictions),
            make_sentence(6, 24),
            make_sentence(7, 6, probation_months=12),
            make_sentence(8, None, penalty=None),
            make_case(9, BURGLARY, make_party(months=1), instance="enforcement"),
        ]
    )
    [figures] = compute_statistics(knowledge_base, charges="盗窃", proposed_months=10)["sentencing"]
    assert (figures.defendants, figures.unknown_penalty) == (6, 1)
    custody, probation = figures.penalties
    assert (custody.count, custody.months) == (5, Quartiles(5, 6, 8, 10, 12, 24))
    assert custody.proposed == ProposedTerm(10, shorter=2, equal=1, longer=2)
    assert (probation.probation, probation.count, probation.months) == (True, 1, None)
    [figures] = compute_statistics(knowledge_base, charges="盗窃", court_level="basic")["sentencing"]
    assert figures.penalties[0].months == custody.months


def test_appeal_that_changes_the_filtered_fact_removes_the_defendant(embedded_knowledge_base):
    changed, upheld = make_sentence(1, 40, amount=50_000), make_sentence(2, 40, amount=50_000)
    embedded_knowledge_base.ingest_documents(
        [
            changed,
            make_appeal(11, changed, "partlyReversed", make_party(amount=2000)),
            upheld,
            make_appeal(12, upheld, "upheld", make_party(months=40)),
        ]
    )
    [figures] = compute_statistics(embedded_knowledge_base, min_amount=30_000)["sentencing"]
    assert (figures.defendants, figures.too_few, figures.penalties) == (1, True, [])


def test_command_prints_counts_and_figures(embedded_knowledge_base, run_kb):
    def run_stats(*arguments):
        return run_kb("stats", *arguments, knowledge_base=embedded_knowledge_base)

    assert json.loads(run_stats("--json").stdout)["judgments"] == 0
    embedded_knowledge_base.ingest_documents([make_sentence(n, n, amount=n * 1000 or None) for n in range(7)])
    counts = json.loads(run_stats("--json").stdout)
    assert (counts["judgments"], counts["events"], counts["parties"]) == (7, 0, 7)
    result = run_stats("--min-amount", "2000", "--proposed-months", "3")
    assert "5/5 (100%)" in result.stdout
    assert "3 / 4 / 5 (n=5)" in result.stdout
    assert "1 shorter, 1 equal, 3 longer" in result.stdout
    assert result.stderr == "Excluded 1 judgment whose amount is unknown.\n"
    assert "too few" in run_stats("--min-amount", "5000").stdout
    assert run_stats("--charge", "放火").stderr == "No judgment matches the filters.\n"
    assert run_stats("--proposed-months", "3").exit_code == 1
