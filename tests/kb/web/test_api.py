import csv
import io
import json
import re
import tempfile
import zipfile
from contextlib import closing

import openpyxl
import pytest
from fastapi import UploadFile

from kb.web import workspace
from kb.web.rendering import build_url
from kb.web.uploads import SavedFiles
from tests.kb.retrieval.cases import make_case
from tests.kb.web.cases import FACTS, FORMULA, IDENTITY_NUMBER, MARKUP_ID, make_divorce
from tests.kb.web.conftest import create_client, upload_files


def get_ids(listing):
    return [judgment["id"] for judgment in listing["judgments"]]


@pytest.mark.parametrize(("query", "total"), [("", 33), ("charges=盗窃", 29), ("q=窃得", 27)])
def test_pages_of_a_listing_cover_every_match_once_newest_first(client, query, total):
    first, second, beyond = (client.get(f"/api/judgments?{query}&page={page}").json() for page in (1, 2, 9))
    assert (first["total"], first["pageCount"], len(first["judgments"])) == (total, 2, 20)
    assert len({*get_ids(first), *get_ids(second)}) == total
    dates = [judgment["date"] for judgment in first["judgments"] + second["judgments"]]
    assert dates == sorted(dates, reverse=True)
    assert beyond == second


@pytest.mark.parametrize(
    ("expression", "options"),
    [
        ("项链 OR 手机", {}),
        ("NOT 窃得", {"charges": "盗窃"}),
        ("离婚", {"section": "defence"}),
        ("自首", {"refused": True}),
    ],
)
def test_a_search_is_that_of_the_python_api(client, collection, expression, options):
    listing = client.get("/api/judgments", params={"q": expression, **options}).json()
    expected = [(hit.id, len(hit.matches), bool(hit.refusal)) for hit in collection.search(expression, **options)]
    assert expected
    assert [(j["id"], len(j["matches"]), bool(j["refusal"])) for j in listing["judgments"]] == expected


def test_cached_results_follow_another_writer(embedded_knowledge_base):
    embedded_knowledge_base.ingest_documents([make_case(1)])
    paths = ("/api/judgments", "/api/judgments?q=项链", "/api/judgments?charges=盗窃")
    with create_client(embedded_knowledge_base) as client:
        assert [get_ids(client.get(path).json()) for path in paths] == [["case-1"]] * 3
        embedded_knowledge_base.store.write_records([make_case(2)], removed_ids=["case-1"])
        assert [get_ids(client.get(path).json()) for path in paths] == [["case-2"]] * 3


def test_similar_cases_and_figures_are_those_of_the_python_api(client, collection):
    cases = client.get("/api/similar?id=case-1&top=5&found=surrender").json()["cases"]
    assert [case["id"] for case in cases] == [h.id for h in collection.similar(case="case-1", top=5, found="surrender")]
    assert cases[0]["id"] == "case-2"
    [figures] = client.get("/api/sentencing?id=case-1").json()
    assert figures["defendants"] == collection.stats(charges="盗窃罪")["sentencing"][0].defendants


def test_a_draft_is_masked_and_works_wherever_an_id_does(client):
    draft = client.post("/api/drafts", json={"text": f"{FACTS}身份证号{IDENTITY_NUMBER}。"}).json()
    assert IDENTITY_NUMBER not in json.dumps(draft)
    assert client.get("/api/judgment", params={"id": draft["id"]}).json() == {"record": draft, "finality": None}
    assert client.get("/api/comparison", params={"first": draft["id"], "second": "case-1"}).json()["reasons"]
    assert "周某" in client.get("/api/report", params={"id": draft["id"], "format": "html"}).text
    assert client.get("/api/graph", params={"id": draft["id"]}).json()["edges"]


def test_the_least_recently_used_draft_is_dropped(client, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_DRAFT_COUNT", 2)
    draft_ids = []
    for _ in range(3):
        draft_ids.append(client.post("/api/drafts/file", files={"file": ("a.txt", FACTS.encode())}).json()["id"])
        client.get("/api/judgment", params={"id": draft_ids[0]})
    assert [client.get("/api/judgment", params={"id": i}).status_code for i in draft_ids] == [200, 404, 200]


def test_attention_offsets_are_those_of_the_judgment(client):
    record = client.get("/api/judgment?id=case-1").json()["record"]
    [event] = record["events"]
    edge = {"id": "case-1", "parent": event["start"], "child": event["arguments"][1]["start"], "role": "property"}
    [pedal] = client.get("/api/attention", params=edge).json()["pedals"]
    assert record["text"][pedal["start"] : pedal["end"]] == pedal["text"] == "窃得"
    assert client.get("/api/attention", params=edge | {"role": "tool"}).status_code == 404


def test_the_shipped_model_explains_the_edges_that_it_finds(collection):
    with create_client(collection) as client:
        draft = client.post("/api/drafts", json={"text": FACTS}).json()
        assert draft["text"] == FACTS
        edges = [(event, argument) for event in draft["events"] for argument in event["arguments"]]
        assert edges
        parent, child = edges[0]
        edge = {"id": draft["id"], "parent": parent["start"], "child": child["start"], "role": child["role"]}
        pedals = client.get("/api/attention", params=edge).json()["pedals"]
        assert sum(pedal["weight"] for pedal in pedals) == pytest.approx(1, abs=0.02)
        assert "<svg" in client.get("/fragments/attention", params=edge).text


def test_the_ontology_is_json_or_turtle(client):
    assert client.get("/api/ontology").json()["event_types"]["Larceny"]["parent"] == "PropertyInfringement"
    assert "Larceny" in client.get("/api/ontology?format=ttl").text


def test_issues_are_those_of_a_divorce(client):
    assert client.get("/api/issues?id=divorce").json()["divorceGranted"] is True
    assert "not a divorce case" in client.get("/api/issues?id=case-1").json()["error"]


def test_a_draft_has_the_issues_of_the_stored_judgment(client, larceny_extractor, monkeypatch):
    divorce = make_divorce()
    monkeypatch.setattr(larceny_extractor, "extract", lambda documents: [divorce])
    draft = client.post("/api/drafts", json={"text": divorce.text}).json()
    dispute = client.get("/api/issues", params={"id": draft["id"]}).json()
    assert dispute["issues"] and dispute == client.get("/api/issues?id=divorce").json()


@pytest.mark.parametrize("path", ["/api/queries/repeat-offenders?", "/api/table?unit=defendant&"])
def test_no_downloaded_cell_is_a_formula(client, path):
    content = client.get(f"{path}format=csv").content
    assert content.startswith(b"\xef\xbb\xbf")
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    assert f"'{FORMULA}" in cells and FORMULA not in cells
    sheet = openpyxl.load_workbook(io.BytesIO(client.get(f"{path}format=xlsx").content)).worksheets[0]
    assert {cell.data_type for row in sheet for cell in row if cell.value == FORMULA} == {"s"}


def test_a_case_number_cannot_alter_the_download_header(client):
    disposition = client.get(build_url("/api/judgment", id=MARKUP_ID, format="html")).headers["content-disposition"]
    assert re.fullmatch(r"attachment; filename\*=UTF-8''[\w%.~-]+\.html", disposition)


def test_uploads_are_stored_under_their_own_names_and_leave_no_file(
    embedded_knowledge_base, larceny_extractor, tmp_path, monkeypatch
):
    (temporary_directory := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    with create_client(embedded_knowledge_base) as client:
        job = upload_files(client, [("../../判决书.txt", FACTS), ("empty.txt", ""), ("故障.txt", "故障")])
        assert (job["stage"], job["progress"], job["report"]["added"]) == ("done", 1, 1)
        assert [failure["source"] for failure in job["report"]["failed"]] == ["empty.txt", "故障.txt"]
        # Another judgment under the same name is an addition, and the same judgment under another name is not.
        report = upload_files(client, [("../../判决书.txt", f"{FACTS}又窃得手机。"), ("copy.txt", FACTS)])["report"]
        assert (report["added"], report["unchanged"], report["updated"]) == (1, 1, 0)
        assert [j["source"] for j in client.get("/api/judgments").json()["judgments"]] == ["../../判决书.txt"] * 2
    assert not list(temporary_directory.iterdir()) and not list(tmp_path.rglob("判决书.txt"))


def test_progress_follows_extraction_when_reading_runs_ahead():
    files = [UploadFile(io.BytesIO(FACTS.encode()), filename=f"{number}.txt") for number in range(4)]
    with closing(SavedFiles(files)) as saved_files:
        assert len(list(saved_files.read_outcomes())) == 4
        assert [saved_files.get_progress(count) for count in (0, 1, 4)] == [0, 0.25, 1]


def test_an_uploaded_archive_names_its_members(embedded_knowledge_base, larceny_extractor):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("一.txt", FACTS)
    with create_client(embedded_knowledge_base) as client:
        draft = client.post("/api/drafts/file", files={"file": ("案卷.zip", archive.getvalue())}).json()
    assert draft["source"] == "案卷.zip!一.txt"


def test_the_openapi_document_describes_every_route_and_resolves(client):
    document = client.get("/openapi.json").json()
    assert all(path.startswith("/api/") for path in document["paths"])
    assert all(operation["description"] for item in document["paths"].values() for operation in item.values())
    referenced_names = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(document)))
    assert "SimilarCase" in referenced_names and referenced_names <= set(document["components"]["schemas"])
    assert "min_amount" in [parameter["name"] for parameter in document["paths"]["/api/similar"]["get"]["parameters"]]
