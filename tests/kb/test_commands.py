import json
import subprocess
import sys
from pathlib import Path

import pytest

import kb
from kb.cli import COMMANDS
from tests.records import make_record, write_shard

PHONE_NUMBER = "13800001234"
HOSTILE_TEXT = "[bold]某[/]\x1b[2J\x9b法院"


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    with kb.open(tmp_path_factory.mktemp("commands") / "cases.kb") as opened:
        twins = [make_record(number, case_number="（2014）东刑初字第1号", court=f"法院{number}") for number in (3, 4)]
        opened.ingest_documents(
            [make_record(1, suffix=f"电话{PHONE_NUMBER}。"), make_record(2, court=HOSTILE_TEXT), *twins]
        )
        yield opened


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_help_imports_no_command_and_no_heavy_library():
    output = run_python("import sys, kb.cli; kb.cli.main(['--help']); print(*sys.modules)")
    assert set(COMMANDS) <= set(output.split())
    assert not {"kb.commands", "torch", "ladybug", "neo4j", "pyarrow", "rich", "numpy"} & set(output.split())


def test_query_imports_no_heavy_library(cases):
    arguments = ["query", "RETURN 1 AS n", "--json", "--kb", str(cases.directory)]
    output = run_python(f"import sys, kb.cli; kb.cli.main({arguments}); print(*sys.modules)")
    assert not {"torch", "neo4j", "pyarrow", "rich", "numpy", "filelock"} & set(output.split())


@pytest.mark.parametrize(
    "arguments",
    [
        ["shw"],
        ["ingest"],
        ["extract"],
        ["query"],
        ["query", "RETURN 1", "--param", "x"],
        ["show", "1", "--format", "x"],
    ],
)
def test_wrong_usage_exits_with_2(run_kb, arguments):
    assert run_kb(*arguments).exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "unknown"], "no judgment has this id"),
        (["show", "(2014)东刑初字第1号"], "case-3 (法院3), case-4 (法院4)"),
        (["remove", "case-1", "unknown"], "no judgment has this id"),
        (["query", "MATCH (n RETURN n"], "The query failed"),
        (["query", "MATCH (n) DETACH DELETE n"], "read-only"),
        (["query", "--name", "unknown"], "kb query --list"),
        (["query", "RETURN '\udcff'"], "valid Unicode"),
        (["query", "RETURN $x", "--param", "x=[99999999999999999999999]"], "query"),
        (["show", "\udcff"], "UTF-8"),
    ],
)
def test_mistake_gives_one_line_and_loses_nothing(run_kb, cases, arguments, message):
    result = run_kb(*arguments, knowledge_base=cases)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert cases.count()["judgments"] == 4


@pytest.mark.parametrize("arguments", [["show", "1"], ["query", "RETURN 1"], ["remove", "1"], ["rebuild"]])
def test_only_ingest_creates_a_knowledge_base(run_kb, tmp_path, arguments):
    result = run_kb(*arguments, "--kb", tmp_path / "typo.kb")
    assert result.exit_code == 1 and "Run `kb ingest PATH` first" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_ingest_remove_and_rebuild(run_kb, knowledge_base, tmp_path):
    shard_path = write_shard(tmp_path / "a.records.jsonl.gz", [make_record(1), make_record(2)])
    (tmp_path / "empty.txt").touch()
    result = run_kb("ingest", tmp_path / "empty.txt", shard_path, "--json", knowledge_base=knowledge_base)
    report = json.loads(result.stdout)
    assert [Path(failure["source"]).name for failure in report.pop("failed")] == ["empty.txt"]
    assert (result.exit_code, report) == (1, {"added": 2, "unchanged": 0, "updated": 0, "skipped": 0})
    assert result.stderr.count("\n") == 1
    assert run_kb("remove", "（2020）某0101刑初1号", knowledge_base=knowledge_base) == (0, "1 removed\n", "")
    assert run_kb("rebuild", knowledge_base=knowledge_base).exit_code == 0
    assert knowledge_base.query("MATCH (j:Judgment) RETURN j.id AS id") == [{"id": "case-2"}]


def test_show_prints_the_sentence_and_the_events(run_kb, cases):
    output = run_kb("show", "(2020)某0101刑初1号", knowledge_base=cases).stdout
    for expected in ("sentence: 有期徒刑 7 months, fine 2000 yuan", "Larceny", "value: 1001元 = 1001", "surrender"):
        assert expected in output


def test_only_extract_as_jsonl_leaves_numbers_unmasked(run_kb, cases, stub_extractor, tmp_path):
    assert "电话***********" in run_kb("show", "case-1", "--format", "jsonl", knowledge_base=cases).stdout
    text = f" 被告人张某的电话{PHONE_NUMBER}。"
    assert json.loads(run_kb("extract", "--text", text, "--format", "jsonl").stdout)["text"] == text
    assert run_kb("extract", "--text", text, "--format", "brat", "--out", tmp_path).exit_code == 0
    assert [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.txt")] == [
        text.replace(PHONE_NUMBER, "*" * 11)
    ]


def test_brat_files_with_edits_are_not_overwritten(run_kb, cases, tmp_path):
    (tmp_path / "case-1.ann").write_text("edited")
    assert run_kb("show", "case-1", "--format", "brat", "--out", tmp_path, knowledge_base=cases).exit_code == 1
    assert (tmp_path / "case-1.ann").read_text() == "edited"


def test_extract_reports_a_bad_file_and_prints_the_rest(run_kb, stub_extractor, tmp_path):
    for name, text in (("a", "被告人甲某盗窃。"), ("b", ""), ("c", "被告人乙某。")):
        (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
    result = run_kb("extract", tmp_path, "--format", "jsonl")
    assert (result.exit_code, result.stdout.count("\n"), result.stderr.count("b.txt")) == (1, 2, 1)


@pytest.mark.parametrize("arguments", [["show", "case-2"], ["query", "MATCH (c:Court) RETURN c.name"]])
@pytest.mark.parametrize("force_color", ["", "1"])
def test_text_is_neither_markup_nor_escapes(run_kb, cases, arguments, force_color, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", force_color)
    assert "[bold]某[/]\\u001b[2J\\u009b法院" in run_kb(*arguments, knowledge_base=cases).stdout


def test_json_keeps_control_characters(run_kb, cases):
    cypher = "MATCH (j:Judgment {id: $id}) RETURN j.court AS court"
    output = run_kb("query", cypher, "--param", "id=case-2", "--json", knowledge_base=cases).stdout
    assert json.loads(output) == [{"court": HOSTILE_TEXT}]
    assert "\x9b" not in output


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3000", 3000),
        ("0.5", 0.5),
        ("007", "007"),
        ("12e4", "12e4"),
        ('"264"', "264"),
        ('["甲"]', ["甲"]),
        ("[x]", "[x]"),
    ],
)
def test_parameter_is_typed(run_kb, cases, text, expected):
    output = run_kb("query", "RETURN $x AS x", "--param", f"x={text}", "--json", knowledge_base=cases).stdout
    assert json.loads(output) == [{"x": expected}]


def test_ready_made_query_takes_a_case_number(run_kb, cases):
    assert "case-timeline" in run_kb("query", "--list").stdout
    result = run_kb("query", "--name", "case-timeline", "--param", "id=(2020)某0101刑初1号", knowledge_base=cases)
    assert "2020-03-02" in result.stdout


def test_closed_pipe_is_quiet(cases):
    command = [sys.executable, "-m", "kb", "show", "case-1", "--kb", cases.directory]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
