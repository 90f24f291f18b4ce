from contextlib import closing
from itertools import permutations

import pytest

from loaders.store import RecordStore
from ontology.party import Party
from ontology.record import ReviewedCase
from tests.records import make_record

OLD_NUMBER = "（2014）东刑初字第12号"


def make_review(number, reviewed, outcome, cited_court=None, **fields):
    reviews = (ReviewedCase(case_number=reviewed.case_number, court=cited_court, outcome=outcome),)
    return make_record(number, **{"instance": "appeal", "date": f"202{number}", "reviews": reviews, **fields})


def link_records(records, removed_ids=()):
    """Store `records` one at a time, and return each id's (finality, case key, copy key)."""
    with closing(RecordStore(":memory:")) as store:
        for record in records:
            store.write_records([record])
        store.write_records(removed_ids=removed_ids)
        return {judgment.record.id: judgment[1:] for judgment in store.iter_judgments()}


@pytest.mark.parametrize(
    ("appeal_outcome", "retrial_outcome", "expected"),
    [
        ("upheld", None, ["final", "final", "unknown"]),
        ("partlyReversed", None, ["partlyReversed", "final", "unknown"]),
        ("reversed", "upheld", ["reversed", "final", "final"]),
        ("upheld", "reversed", ["reversed", "reversed", "unknown"]),
    ],
)
def test_finality_is_the_same_in_any_order(appeal_outcome, retrial_outcome, expected):
    first = make_record(1)
    appeal = make_review(2, first, appeal_outcome)
    retrial = make_review(3, appeal, retrial_outcome, instance="retrial")
    for records in permutations([first, appeal, retrial]):
        assert list(link_records(records).values()) == [
            (finality, "case-1", f"case-{number}") for number, finality in enumerate(expected, 1)
        ]


def test_removing_the_review_restores_the_finality():
    first = make_record(2)
    links = link_records([first, make_review(1, first, "reversed")], removed_ids=["case-1"])
    assert links == {"case-2": ("unknown", "case-2", "case-2")}


@pytest.mark.parametrize(
    ("case_number", "cited_court", "expected"),
    [
        (OLD_NUMBER, "甲市东区人民法院", "reversed"),
        (OLD_NUMBER, "乙市东区人民法院", "unknown"),
        ("（2014）东刑初字第××号", "甲市东区人民法院", "unknown"),
        ("（2014）东刑初字第×12号", "甲市东区人民法院", "unknown"),
    ],
)
def test_old_case_number_needs_the_same_court(case_number, cited_court, expected):
    first = make_record(1, case_number=case_number, court="某省甲市东区人民法院")
    assert link_records([first, make_review(2, first, "reversed", cited_court)])["case-1"][0] == expected


def test_copies_share_a_key():
    first = make_record(1)
    same_number = make_record(2, case_number=first.case_number)
    same_text = make_record(3, text=f" {first.text}\n", case_number=None)
    later_ruling = make_record(4, case_number=first.case_number, date="2020-07-01")
    links = link_records([later_ruling, same_text, same_number, first, make_record(5)])
    assert [keys[1:] for keys in links.values()] == [*[("case-1", "case-1")] * 3, ("case-1", "case-4"), ("case-5",) * 2]


def test_death_sentence_is_not_final_on_appeal():
    first = make_record(1)
    appeal = make_review(2, first, "upheld", parties=(Party(id="p1", name="张某", role="defendant", penalty="死刑"),))
    assert link_records([first, appeal])["case-1"][0] == "unknown"
    approval = make_review(3, appeal, "upheld", instance="review")
    assert link_records([first, appeal, approval])["case-1"][0] == "final"
