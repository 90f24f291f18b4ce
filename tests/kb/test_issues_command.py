import json
from pathlib import Path

import pytest

from tests.extractor.divorce.notation import parse_case

ROOT = Path(__file__).parents[2]
COMPLAINT, ANSWER, COURT_RECORD = (
    ROOT / "examples" / "divorce" / f"{name}.txt" for name in ("complaint", "answer", "court-record")
)


def get_states(result):
    assert result.exit_code == 0, result.stderr
    return {issue["topic"]: issue["state"] for issue in json.loads(result.stdout)["issues"]}


def test_stored_case_is_masked_and_printed_literally(run_kb, embedded_knowledge_base):
    record = parse_case("被告用13912345678威胁<b>\x1b并[DomesticViolence:殴打]原告。请求判令离婚。")
    embedded_knowledge_base.ingest_documents([record])
    for options in ((), ("--json",)):
        result = run_kb("issues", record.id, *options, knowledge_base=embedded_knowledge_base)
        assert "用***********威胁<b>" in result.stdout
        assert "\x1b" not in result.stdout
    assert get_states(result) == {"divorce": "unanswered", "DomesticViolence": "unanswered"}
    assert embedded_knowledge_base.issues(record.id).legal_tests[0].name == "domesticViolence"


def test_complaint_and_answer(run_kb):
    assert get_states(run_kb("issues", "--json", "--file", COMPLAINT, ANSWER)) == {
        "divorce": "disputed",
        "custody": "disputed",
        "support": "unanswered",
        "property": "unanswered",
        "FamilyConflict": "agreed",
        "DomesticViolence": "disputed",
        "BadHabit": "unanswered",
        "Separation": "disputed",
        "Wealth": "disputed",
    }


def test_court_record_answers_further_topics(run_kb):
    states = get_states(run_kb("issues", "--json", "--file", COURT_RECORD, ANSWER, COMPLAINT))
    assert (states["BadHabit"], states["support"], states["Debt"]) == ("agreed", "disputed", "agreed")


@pytest.mark.parametrize(
    ("name", "granted", "topic", "finding"),
    [("divorce-01", True, "DomesticViolence", "finds"), ("divorce-02", False, "DomesticViolence", "rejects")],
)
def test_whole_judgment(run_kb, name, granted, topic, finding):
    dispute = json.loads(run_kb("issues", "--json", "--file", ROOT / "corpus" / f"{name}.txt").stdout)
    (issue,) = (issue for issue in dispute["issues"] if issue["topic"] == topic)
    assert (dispute["divorceGranted"], issue["state"], issue["finding"]["stance"]) == (granted, "disputed", finding)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["theft-01.txt"], "no document of a divorce case"),
        (["divorce-01.txt", "theft-01.txt"], "theft-01.txt: not a divorce case"),
        (["divorce-01.txt", "divorce-02.txt"], "one judgment at a time"),
        (["missing.txt"], "missing.txt"),
        ([""], "more than 20 documents"),
    ],
)
def test_files_of_no_single_divorce_case(run_kb, names, message):
    result = run_kb("issues", "--file", *(ROOT / "corpus" / name for name in names))
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
