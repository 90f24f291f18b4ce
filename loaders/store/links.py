"""Links between stored judgments: copies, instances of one case, reviews and finality.

Each link is a function of the two judgments alone, so the result does not depend on the order of ingest.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from loaders.store.database import Database
from ontology.record import Record

# An anonymised number, such as 第××号, identifies no case.
_COMPLETE_NUMBER = re.compile(r"(?<![×xX*某\d])\d+号")
# The form used since 2016 has the court's numeric code, as in (2016)浙0106刑初12号.
_NATIONALLY_UNIQUE_NUMBER = re.compile(r"\(\d{4}\)\D\d{2,4}\D+\d+号")


class _Judgment(NamedTuple):
    id: str
    text_hash: str
    case_number: str | None
    court: str | None
    province: str | None
    date: str | None
    initial_finality: str


class _Links(NamedTuple):
    judgment: _Judgment
    # Judgments with the same case number or text, and the copies among them.
    sibling_ids: set[str]
    copy_ids: set[str]
    # Reviewer's id to (its date, outcome).
    reviewers: dict[str, tuple[str, str | None]]
    reviewed_ids: set[str]


_COLUMNS = ", ".join(f"j.{name}" for name in _Judgment._fields)


def normalize_case_number(case_number: str) -> str:
    """Return `case_number` with one form of bracket and digit, and without spaces, 字第 or leading zeros."""
    text = unicodedata.normalize("NFKC", case_number).translate(str.maketrans("[〔【]〕】", "((()))"))
    return re.sub(r"(?<!\d)0+(?=\d+号)", "", re.sub(r"\s|字?第|字(?=\d)", "", text))


def get_initial_finality(record: Record) -> str:
    """Return the finality of `record` while no stored judgment reviews it."""
    if record.guiding_case or record.court_level == "supreme" or record.instance in ("review", "enforcement"):
        return "final"
    is_last_instance = record.instance == "appeal" or any(case.outcome == "upheld" for case in record.reviews)
    # A death sentence takes effect only when the Supreme People's Court approves it.
    if is_last_instance and all(party.penalty != "死刑" for party in record.parties):
        return "final"
    return "unknown"


def update_links(database: Database, judgment_ids: Iterable[str]) -> list[str]:
    """Recompute the cases that contain `judgment_ids`. Return the ids whose finality or keys changed."""
    visited_ids: set[str] = set()
    changed_ids = []
    for judgment_id in sorted(judgment_ids):
        if judgment_id in visited_ids:
            continue
        case = _load_case(database, judgment_id)
        visited_ids.update(case)
        for member_id, links in case.items():
            database.execute("DELETE FROM reviews WHERE reviewed_id = ?", [member_id])
            for reviewer_id, (_, outcome) in links.reviewers.items():
                database.execute("INSERT INTO reviews VALUES (?, ?, ?)", [reviewer_id, member_id, outcome])
            rows = database.execute(
                "UPDATE judgments SET finality = ?1, case_key = ?2, copy_key = ?3 "
                "WHERE id = ?4 AND (finality, case_key, copy_key) IS NOT (?1, ?2, ?3) RETURNING id",
                [_compute_finality(case, member_id), min(case), min(links.copy_ids), member_id],
            )
            changed_ids += [changed_id for (changed_id,) in rows]
    return changed_ids


def _load_case(database: Database, judgment_id: str) -> dict[str, _Links]:
    """Return the links of every judgment that is connected to `judgment_id`; nothing if it is not stored."""
    case: dict[str, _Links] = {}
    pending_ids = {judgment_id}
    while pending_ids:
        for row in database.execute(f"SELECT {_COLUMNS} FROM judgments j WHERE id = ?", [pending_ids.pop()]):
            links = case[row[0]] = _find_links(database, _Judgment(*row))
            pending_ids.update({*links.sibling_ids, *links.reviewers, *links.reviewed_ids}.difference(case))
    return case


def _find_links(database: Database, judgment: _Judgment) -> _Links:
    links = _Links(judgment, set(), set(), {}, set())
    for row in database.execute(
        f"SELECT {_COLUMNS} FROM judgments j WHERE text_hash = ? OR case_number = ?",
        [judgment.text_hash, judgment.case_number],
    ):
        other = _Judgment(*row)
        has_same_text = other.text_hash == judgment.text_hash
        if has_same_text or _is_same_case(judgment, other.court, other.province):
            links.sibling_ids.add(other.id)
            if has_same_text or other.date == judgment.date:
                links.copy_ids.add(other.id)
    for court, outcome, *row in database.execute(
        f"SELECT r.court, r.outcome, {_COLUMNS} FROM reviewed_cases r JOIN judgments j ON j.id = r.reviewer_id "
        "WHERE r.case_number = ? ORDER BY r.outcome",
        [judgment.case_number],
    ):
        reviewer = _Judgment(*row)
        if _is_review(reviewer, judgment, court):
            links.reviewers[reviewer.id] = (reviewer.date or "", outcome)
    for court, *row in database.execute(
        f"SELECT r.court, {_COLUMNS} FROM reviewed_cases r JOIN judgments j USING (case_number) "
        "WHERE r.reviewer_id = ?",
        [judgment.id],
    ):
        if _is_review(judgment, _Judgment(*row), court):
            links.reviewed_ids.add(row[0])
    return links


def _is_review(reviewer: _Judgment, reviewed: _Judgment, cited_court: str | None) -> bool:
    return reviewer.case_number != reviewed.case_number and _is_same_case(reviewed, cited_court, reviewer.province)


def _is_same_case(judgment: _Judgment, court: str | None, province: str | None) -> bool:
    """Return whether `judgment`'s case number, when given with `court` and `province`, means `judgment`'s case."""
    if not _COMPLETE_NUMBER.search(judgment.case_number or ""):
        return False
    if _NATIONALLY_UNIQUE_NUMBER.match(judgment.case_number or ""):
        return True
    if province and judgment.province and province != judgment.province:
        return False
    if not court or not judgment.court:
        return True
    # A court's name may omit its province or city, so the shorter name is a subsequence of the longer.
    shorter_name, longer_name = sorted((court, judgment.court), key=len)
    characters = iter(longer_name)
    return all(character in characters for character in shorter_name)


def _compute_finality(case: dict[str, _Links], judgment_id: str, path: tuple[str, ...] = ()) -> str:
    """The latest review decides. An upheld judgment has the finality of the judgment that upheld it."""
    links = case[judgment_id]
    reviews = [
        (date, reviewer_id, outcome)
        for reviewer_id, (date, outcome) in links.reviewers.items()
        if outcome and reviewer_id not in path
    ]
    if not reviews:
        return links.judgment.initial_finality
    _, reviewer_id, outcome = max(reviews)
    if outcome != "upheld":
        return outcome
    return _compute_finality(case, reviewer_id, (*path, judgment_id))
