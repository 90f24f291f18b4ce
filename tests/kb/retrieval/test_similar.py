import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

import kb
from kb.retrieval import similar
from kb.retrieval.similar import compare_judgments, find_similar_cases
from ontology.errors import KnowledgeBaseError
from ontology.record import Feature
from queries.ranking import EXPANSION_FLOOR, FeatureQuery
from tests.kb.retrieval import cases
from tests.kb.retrieval.cases import get_ids, make_appeal, make_case, make_collection, make_party, make_query


@pytest.fixture
def collection(embedded_knowledge_base):
    embedded_knowledge_base.ingest_documents(make_collection())
    return embedded_knowledge_base


def test_ranking_and_cypher_agree_on_each_engine(knowledge_base):
    knowledge_base.ingest_documents(make_collection())
    hits = find_similar_cases(knowledge_base, case="case-1")
    assert get_ids(hits)[:2] == ["case-2", "case-3"]
    rows = knowledge_base.run_named_query("similar-to-case", {"id": "case-1"})
    cypher_ids = [row["id"] for row in rows]
    assert cypher_ids[:2] == ["case-2", "case-3"]
    assert "circumstance:homeEntry" in rows[0]["sharedFeatures"]
    feature_query = FeatureQuery(knowledge_base.query, knowledge_base.get_record("case-1").features, 6)
    assert feature_query.find_candidates(10) == ["case-1", *cypher_ids]
    first, second = (feature_query.score_features(knowledge_base.get_record(i).features) for i in cypher_ids[:2])
    assert rows[1]["score"] / rows[0]["score"] == pytest.approx(second / first, abs=1e-4)
    assert get_ids(find_similar_cases(knowledge_base, make_query(cases.BRIBERY), top=1)) == ["case-6"]


def test_hit_has_reasons_differences_passages_and_outcome(collection):
    [hit] = find_similar_cases(collection, case="（2020）某0101刑初1号", top=1)
    reasons = "\n".join(reason.en for reason in hit.reasons)
    for expected in ("both convict of 盗窃罪", "home entry", "voluntary surrender", "3,200", "3,500", "黄金项链"):
        assert expected in reasons
    assert "罪名均为盗窃罪" in [reason.zh for reason in hit.reasons]
    assert "仅该案有：累犯" in [difference.zh for difference in hit.differences]
    text = collection.get_record("case-2").text
    assert [text[passage.start : passage.end] for passage in hit.passages] == [cases.SIMILAR_BURGLARY]
    assert [outcome.zh for outcome in hit.outcome] == ["王某：盗窃罪，有期徒刑8个月"]
    assert compare_judgments(collection, "case-1", "case-2").reasons == hit.reasons


def test_wording_outside_the_facts_breaks_a_tie(embedded_knowledge_base):
    reasoning = "本院认为，被告人深夜撬开门锁，窃得卧室抽屉内的财物。"
    records = [make_case(1, cases.SIMILAR_BURGLARY), make_case(2, cases.SIMILAR_BURGLARY, reasoning=reasoning)]
    embedded_knowledge_base.ingest_documents([*records, make_case(3)])
    hits = find_similar_cases(embedded_knowledge_base, make_case(3))
    assert (get_ids(hits), hits[0].score) == (["case-3", "case-2", "case-1"], 1)


def test_feedback_favours_what_the_best_hits_of_bare_facts_share(embedded_knowledge_base):
    theft, usual, unusual = (
        Feature("charge:盗窃罪", 0.6),
        Feature("provision:甲 1", 0.3),
        Feature("provision:乙 1", 0.3),
    )
    embedded_knowledge_base.ingest_documents(
        replace(make_case(number), features=(theft, usual if number else unusual)) for number in range(5)
    )
    query = replace(make_query(cases.BURGLARY), features=(theft,))
    hits = find_similar_cases(embedded_knowledge_base, query)
    assert get_ids(hits) == ["case-1", "case-2", "case-3", "case-4", "case-0"]
    assert hits.scorer.score_record(query) == 1
    assert hits.scorer.score_record(embedded_knowledge_base.get_record("case-0")) == hits[-1].score
    judgment = replace(make_case(9), features=(theft,))
    assert len({hit.score for hit in find_similar_cases(embedded_knowledge_base, judgment)}) == 1


def test_predicted_charge_does_not_exclude_close_wording_from_the_candidates(embedded_knowledge_base, monkeypatch):
    monkeypatch.setattr(similar, "BARE_FACTS_CANDIDATE_COUNT", 2)
    theft, term = Feature("charge:盗窃罪", 0.4), Feature("term:撬开", 0.3)
    records = [replace(make_case(number, cases.PICKPOCKETING), features=(theft,)) for number in range(2)]
    embedded_knowledge_base.ingest_documents([*records, replace(make_case(2), features=(term,))])
    query = replace(make_query(cases.BURGLARY), features=(theft, term))
    assert get_ids(find_similar_cases(embedded_knowledge_base, query, top=1)) == ["case-2"]


def test_element_that_the_text_mentions_is_no_difference(collection):
    query = make_query(cases.BURGLARY)
    other = replace(query, features=(*query.features, Feature("element:valuables", 1), Feature("element:phone", 1)))
    assert list(map(str, compare_judgments(collection, query, other).differences)) == [
        "only in this case: involved a phone"
    ]


def test_distant_sums_are_a_difference(collection):
    large_theft = make_case(9, cases.BURGLARY, make_party(amount=500_000))
    comparison = compare_judgments(collection, "case-1", large_theft)
    assert "sum: 3,200 yuan in the query, 500,000 in this case" in map(str, comparison.differences)


def test_instances_and_copies_are_one_hit_and_reversed_judgments_none(knowledge_base):
    reversed_case, upheld_case, changed_case = (make_case(number) for number in (1, 3, 5))
    knowledge_base.ingest_documents(
        [
            reversed_case,
            make_appeal(2, reversed_case, "reversed", facts=cases.PICKPOCKETING),
            upheld_case,
            replace(upheld_case, id="copy-3", source="copy.txt"),
            make_appeal(4, upheld_case, "upheld", facts=cases.PICKPOCKETING),
            changed_case,
            make_appeal(6, changed_case, "partlyReversed", facts=cases.PICKPOCKETING),
            make_case(7, instance="enforcement"),
        ]
    )
    hits = find_similar_cases(knowledge_base, make_query(cases.BURGLARY))
    assert get_ids(hits) == ["case-3", "case-2", "case-6"]
    assert [(other.id, other.relation) for other in hits[0].related] == [("copy-3", "copy"), ("case-4", "instance")]
    assert [other.finality for other in hits[1].related] == ["reversed"]
    listed = find_similar_cases(knowledge_base, make_query(cases.BURGLARY), among=["case-1", "case-3", "case-4"])
    assert get_ids(listed) == ["case-3", "case-4"]
    assert set(get_ids(find_similar_cases(knowledge_base, case="case-4"))) == {"case-2", "case-6"}


def test_among_ranks_every_listed_judgment(collection):
    hits = find_similar_cases(collection, make_query(cases.BURGLARY), among=["case-4", "case-3", "absent"])
    assert get_ids(hits) == ["case-3", "case-4"]
    assert find_similar_cases(collection, case="case-1", among=[]) == []


def test_filter_reaches_judgments_below_the_first_candidates(embedded_knowledge_base, monkeypatch):
    monkeypatch.setattr(similar, "CANDIDATE_COUNT", 1)
    records = [make_case(n, cases.BURGLARY if n < 30 else cases.PICKPOCKETING, court=f"{n >= 30}") for n in range(40)]
    embedded_knowledge_base.ingest_documents(records)
    assert get_ids(find_similar_cases(embedded_knowledge_base, case="case-0", top=1, court="True")) == ["case-30"]


def test_common_features_are_scored_but_not_followed(embedded_knowledge_base):
    common, rare = Feature("term:常见", 0.001), Feature("term:罕见", 0.001)
    template = replace(make_case(0), parties=(), case_number=None, sections=())
    features = {0: (common, rare), 1: (rare,), 2: (common, rare)}
    embedded_knowledge_base.ingest_documents(
        replace(template, id=f"case-{n}", text=str(n), features=features.get(n, (common,)))
        for n in range(EXPANSION_FLOOR + 2)
    )
    rows = embedded_knowledge_base.run_named_query("similar-to-case", {"id": "case-0"})
    assert [row["id"] for row in rows] == ["case-1", "case-2"]
    assert get_ids(find_similar_cases(embedded_knowledge_base, case="case-0", top=2)) == ["case-2", "case-1"]
    assert len(find_similar_cases(embedded_knowledge_base, case="case-0", top=5)) == 5


def test_ranking_is_independent_of_the_ingest_runs(collection, tmp_path):
    with kb.open(tmp_path / "runs.kb") as in_runs:
        for records in (make_collection()[4:], [make_case(9)], make_collection()[:4]):
            in_runs.ingest_documents(records)
        in_runs.remove("case-9")
        assert find_similar_cases(in_runs, case="case-1") == find_similar_cases(collection, case="case-1")


def test_passages_are_masked(collection):
    collection.ingest_documents([make_case(9, cases.BURGLARY.replace("窃得", "用13800138000联系同伙后窃得"))])
    [hit] = find_similar_cases(collection, case="case-1", among=["case-9"])
    assert "用***********联系" in hit.passages[0].text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": " \n"}, "query is empty"),
        ({"text": "a theft"}, "no Chinese text"),
        ({"case": "absent"}, "no judgment has this id"),
        ({}, "either"),
        ({"case": "case-1", "top": 0}, "at least 1"),
    ],
)
def test_invalid_query_is_explained(collection, arguments, message):
    with pytest.raises(KnowledgeBaseError, match=message):
        find_similar_cases(collection, **arguments)


def test_command_prints_json_text_and_plain_answers(collection, run_kb, tmp_path):
    among_path = tmp_path / "ids.txt"
    among_path.write_text("case-3\r\ncase-2\r\nabsent\r\n", encoding="utf-8-sig")
    result = run_kb("similar", "--case", "case-1", "--among", among_path, "--json", knowledge_base=collection)
    first, second = json.loads(result.stdout)
    assert (first["id"], first["caseNumber"], second["id"]) == ("case-2", "（2020）某0101刑初2号", "case-3")
    assert first["reasons"][0] == "both convict of 盗窃罪"
    assert "ignored 1 of 3" in result.stderr
    result = run_kb("similar", "--case", "case-1", "--language", "zh", knowledge_base=collection)
    assert "相似：罪名均为盗窃罪" in result.stdout
    assert "盗窃罪：被告人3名，样本过少" in result.stdout
    result = run_kb("similar", "--case", "case-1", "--charge", "放火", "--json", knowledge_base=collection)
    assert result == (0, "[]\n", "No similar case matches the filters.\n")
    assert run_kb("similar", knowledge_base=collection).exit_code == 2


def test_file_query_is_read_and_extracted(collection, run_kb, tmp_path, monkeypatch):
    monkeypatch.setattr("kb.extraction.extract_text", lambda text, model: make_query(text))
    path = tmp_path / "facts.txt"
    path.write_bytes(cases.DRUG_SALE.encode("gbk"))
    assert (
        json.loads(run_kb("similar", "--file", path, "--json", knowledge_base=collection).stdout)[0]["id"] == "case-5"
    )
    assert run_kb("similar", "--file", tmp_path / "absent.txt", knowledge_base=collection).exit_code == 1


def test_commands_on_stored_cases_load_no_model(collection):
    script = f"""
import sys
from kb.cli import main
for arguments in (["similar", "--case", "case-1"], ["search", "项链"], ["stats", "--charge", "盗窃"]):
    assert main([*arguments, "--kb", {str(collection.directory)!r}]) == 0
assert not {{"torch", "extractor.features.charge_model"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
