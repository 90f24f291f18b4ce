import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractor.divorce import analyse_dispute
from extractor.divorce.periods import measure_period
from tests.extractor.divorce.notation import parse_record

REFUSAL = "[initiator:原告]曾[DivorceLawsuit:起诉]离婚，法院于[judgeTime:{}]判决[result:不准离婚]。"


def analyse_judgment(claim, defence="被告未作答辩。", findings="", year=2023):
    return analyse_dispute(
        [
            parse_record(
                f"{{header}}某县人民法院\n民事判决书\n{{procedure}}本院于{year}年5月10日立案。"
                f"{{claim}}原告诉称，{claim}请求判令离婚。{{defence}}{defence}{{findings}}经审理查明，{findings}。"
                f"{{verdict}}判决如下：准予原告与被告离婚。{{footer}}审判员　某某\n{year}年7月1日"
            )
        ]
    )


def get_results(dispute, name):
    tests = [test for test in dispute.legal_tests if test.name == name]
    return [(item.position.speaker, item.result) for test in tests for item in test.assessments]


@pytest.mark.parametrize(
    ("claim", "name", "expected"),
    [
        ("因感情不和已[Separation:分居][duration:三年]。", "twoYearsSeparation", "supports"),
        ("因感情不和[Separation:分居]未满[duration:两年]。", "twoYearsSeparation", "contradicts"),
        ("因感情不和[Separation:分居]近[duration:两年]。", "twoYearsSeparation", "contradicts"),
        ("因感情不和[Separation:分居][duration:一年多]。", "twoYearsSeparation", "contradicts"),
        ("因被告外出打工[Separation:分居][duration:三年]。", "twoYearsSeparation", "contradicts"),
        ("双方[Separation:分居][duration:三年]。", "twoYearsSeparation", "undetermined"),
        ("争吵后自[beginTime:2021年6月][Separation:分居][endTime:至今]。", "twoYearsSeparation", "supports"),
        ("争吵后自[beginTime:2021年8月][Separation:分居][endTime:至今]。", "twoYearsSeparation", "contradicts"),
        ("争吵后自[beginTime:2021年][Separation:分居][endTime:至今]。", "twoYearsSeparation", "undetermined"),
        (REFUSAL.format("2022年3月1日") + "此后双方一直[Separation:分居]。", "yearApartAfterRefusal", "supports"),
        (REFUSAL.format("2022年10月1日") + "此后双方一直[Separation:分居]。", "yearApartAfterRefusal", "contradicts"),
        (
            REFUSAL.format("2021年3月1日") + "双方[beginTime:2023年1月][Separation:分居]。",
            "yearApartAfterRefusal",
            "contradicts",
        ),
        (REFUSAL.format("2022年3月1日"), "yearApartAfterRefusal", "undetermined"),
        (REFUSAL.format("2022年11月10日"), "sixMonthsSinceLastSuit", "supports"),
        (REFUSAL.format("2022年11月11日"), "sixMonthsSinceLastSuit", "contradicts"),
        (REFUSAL.format("2020年") + REFUSAL.format("2023年1月"), "sixMonthsSinceLastSuit", "contradicts"),
        (REFUSAL.format("2023年1月").replace("原告", "被告"), "sixMonthsSinceLastSuit", "supports"),
        ("被告[DomesticViolence:殴打]原告。", "domesticViolence", "supports"),
        ("被告与他人[Derailed:同居]。", "bigamyOrCohabitation", "supports"),
        ("被告有[Derailed:外遇]。", "bigamyOrCohabitation", "undetermined"),
        ("被告[BadHabit:吸毒]，屡教不改。", "persistentGamblingOrDrugs", "supports"),
        ("被告曾[BadHabit:赌博]。", "persistentGamblingOrDrugs", "undetermined"),
        ("被告[BadHabit:好吃懒做]，屡教不改。", "persistentGamblingOrDrugs", None),
    ],
)
def test_assessment(claim, name, expected):
    assert get_results(analyse_judgment(claim), name) == ([("plaintiff", expected)] if expected else [])


@pytest.mark.parametrize(
    ("year", "expected"), [(2020, "Marriage Law article 32(3)(2)"), (2021, "Civil Code article 1079(3)(2)")]
)
def test_provision_follows_the_date(year, expected):
    assert analyse_judgment("被告[DomesticViolence:殴打]原告。", year=year).legal_tests[0].provision == expected


def test_rejected_allegation_is_shown_as_rejected():
    dispute = analyse_judgment(
        "被告[time:2022年5月][DomesticViolence:殴打]原告。",
        "被告辩称，原告所述不属实。",
        "原告称被告[time:2022年5月][DomesticViolence:殴打]原告，证据不足",
    )
    assert get_results(dispute, "domesticViolence") == [
        ("plaintiff", "supports"),
        ("defendant", "contradicts"),
        ("court", "contradicts"),
    ]
    assert [(entry.type, entry.status) for entry in dispute.timeline] == [
        ("DomesticViolence", "rejected"),
        ("divorce", "ordered"),
    ]


def test_timeline_merges_tellings_and_keeps_disputed_dates_apart():
    dispute = analyse_judgment(
        "双方[beginTime:2019年3月][Separation:分居]。[time:2010年][Marry:结婚]。",
        "被告辩称，[beginTime:2021年]才[Separation:分居]。",
        "[time:2010年5月6日][Marry:登记结婚]",
    )
    assert [(entry.date, entry.type, entry.status, len(entry.positions)) for entry in dispute.timeline] == [
        ("2010-05-06", "Marry", "found", 2),
        ("2019-03", "Separation", "disputed", 1),
        ("2021", "Separation", "disputed", 1),
        ("2023-07-01", "divorce", "ordered", 1),
    ]


@settings(derandomize=True)
@given(st.dates(), st.dates(), st.sampled_from([4, 7]), st.sampled_from([4, 7]))
def test_period_of_imprecise_dates_contains_the_exact_one(start, end, start_length, end_length):
    exact = measure_period(start.isoformat(), end.isoformat())
    bounds = measure_period(start.isoformat()[:start_length], end.isoformat()[:end_length])
    assert bounds.minimum <= exact.minimum == exact.maximum <= bounds.maximum
