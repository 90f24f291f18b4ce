import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from extractor.features import compute_features
from extractor.features.bm25 import AVERAGE_BIGRAM_COUNT, IDF_PATH, IDF_SCALE, K1, B, Bm25Query, get_highest_idf
from extractor.features.charge_model import WEIGHTS_PATH, load_charge_model
from extractor.features.charges import get_statutory_charge, is_charge_covered
from extractor.features.elements import load_elements, load_tables
from extractor.features.facts import extract_facts
from extractor.features.quantities import compute_bands, measure_quantities
from ontology.schema import load_ontology
from ontology.trees import Section
from tests.kb.retrieval import cases
from tests.kb.retrieval.cases import make_case, make_party, make_query
from tests.records import make_record

DRUG_CHARGE = "走私、贩卖、运输、制造毒品罪"


def get_keys(record):
    return {feature.key for feature in compute_features(record, load_ontology())}


@pytest.mark.parametrize(
    ("facts", "expected_charge"),
    [
        (cases.BURGLARY, "盗窃罪"),
        (cases.DRUNK_DRIVING, "危险驾驶罪"),
        (cases.DRUG_SALE, DRUG_CHARGE),
        (cases.BRIBERY, "受贿罪"),
        (cases.INJURY, "故意伤害罪"),
        ("某甲未办理林木采伐许可证，雇人砍伐自己承包的杨树，立木蓄积四十立方米。", "滥伐林木罪"),
    ],
)
def test_bare_facts_get_their_predicted_charge(facts, expected_charge):
    assert max(make_query(facts).features, key=lambda feature: feature.weight).key == f"charge:{expected_charge}"


def test_features_cover_trees_decisions_and_provisions():
    keys = get_keys(make_record())
    assert {key for key in keys if key.startswith("charge:")} == {"charge:盗窃罪"}
    assert {"event:Larceny", "event:PropertyInfringement", "element:phone", "term:盗走", "amount:6"} <= keys
    assert {"circumstance:forgiveness", "rejected:surrender", "provision:中华人民共和国刑法 264"} <= keys


def test_description_gives_circumstances_and_alcohol_without_a_defendant():
    query = make_query("醉驾，血液酒精含量180mg/100ml，无证驾驶，事后主动投案，没有前科，未取得谅解")
    circumstances = {key for key in get_keys(query) if key.startswith("circumstance:")}
    assert circumstances == {"circumstance:unlicensed", "circumstance:surrender"}
    assert measure_quantities(query, query.text) == {"alcohol": 180}


def test_bare_facts_are_read_whole_whatever_their_sections():
    query = make_query(cases.BURGLARY * 4 + cases.INJURY)
    assert get_keys(replace(query, sections=(Section("findings", 0, 160),))) == get_keys(query)


def test_denied_event_gives_no_feature():
    record = make_record()
    assert "event:Larceny" not in get_keys(replace(record, events=(replace(record.events[0], negated=True),)))


def test_names_are_no_terms():
    record = make_case(1, cases.BURGLARY.replace("张某", "欧阳盗走"), make_party("欧阳盗走"))
    assert not {"term:欧阳", "term:盗走"} & get_keys(record)


def test_other_causes_get_terms_and_no_charge():
    keys = get_keys(make_case(1, "出借人交付借款后，借款人逾期未还借款。" * 9, cause=None, charges=(), parties=()))
    assert "term:借款" in keys
    assert not any(key.startswith(("charge:", "conduct:")) for key in keys)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("盗窃某元克毒品0.,万。 a\U00020000", max_size=30))
def test_any_text_gives_distinct_positive_features(text):
    features = make_query(text).features
    assert len({feature.key for feature in features}) == len(features)
    assert all(0 < feature.weight <= 1 for feature in features)


def test_quantities_in_the_facts():
    record = make_query("以1.2万余元购得毒品1千克，另有毒品35.5克，含量为36g/100g。")
    assert measure_quantities(record, record.text) == {"largestSum": 12_000, "grams": 1000}


@settings(derandomize=True, max_examples=30)
@given(st.floats(0.01, 1e9))
def test_closer_values_share_more_of_their_bands(value):
    def compute_overlap(ratio):
        bands = compute_bands("amount", value * ratio)
        return sum(weight * bands.get(band, 0) for band, weight in compute_bands("amount", value).items())

    assert math.isclose(compute_overlap(1), 1)
    assert compute_overlap(1.1) > 0.95 > compute_overlap(3) >= compute_overlap(10) == 0


def test_bm25_prefers_rare_words_and_short_texts():
    query = Bm25Query("被告人采伐杨树")
    assert query.score_text("杨树") > query.score_text("杨树" + "其他" * 9000) > query.score_text("被告") > 0
    assert query.score_text("") == Bm25Query("").score_text("杨树") == 0


def test_bm25_follows_its_formula():
    # The text has three bigrams: punctuation, 某 and a character outside the basic plane are in none.
    saturation = K1 * (1 - B + B * 3 / AVERAGE_BIGRAM_COUNT)
    expected = (1 + math.log(3)) * get_highest_idf("杨树") * IDF_SCALE * 2 / (2 + saturation)
    assert Bm25Query("杨树，杨树，杨树").score_text("杨树，杨树林某\U00020000") == pytest.approx(expected)


def test_replaced_name_forms_no_other_name():
    record = make_case(1, "被告人窃得一张欧阳明的存折。" * 12, make_party("欧阳明"), make_party("张某"))
    assert extract_facts(record).startswith("被告人窃得一张某的存折。")


def test_selective_charges():
    assert get_statutory_charge("贩卖、运输毒品罪") == DRUG_CHARGE
    assert get_statutory_charge("非法持有毒品罪") == "非法持有毒品罪"
    assert is_charge_covered("贩卖、运输毒品罪", "运输毒品罪")
    assert is_charge_covered("贩卖毒品罪", DRUG_CHARGE)
    assert not is_charge_covered("贩卖毒品罪", "运输毒品罪")
    assert not is_charge_covered("非国家工作人员受贿罪", "受贿罪")


def test_elements_name_terms_of_the_ontology():
    assert set(load_tables()["circumstances"]) <= set(load_ontology().circumstances)
    assert {element.role for element in load_elements().values()} <= {None, *load_ontology().roles}


def test_shipped_weights_are_small_and_name_only_charges():
    assert WEIGHTS_PATH.stat().st_size + IDF_PATH.stat().st_size < 7_000_000
    assert all(charge.endswith("罪") for charge in load_charge_model().charges)


@pytest.mark.parametrize(
    ("element", "tool", "expected"),
    [("blade", "水果刀", True), ("blade", "螺丝刀", False), ("firearm", "猎枪", True), ("firearm", "焊枪", False)],
)
def test_hand_tool_is_no_weapon(element, tool, expected):
    assert bool(re.search(load_elements()[element].pattern, tool)) == expected
