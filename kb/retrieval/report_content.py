"""The text of a search report, as blocks that each format lays out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from extractor.features.facts import select_fact_sections
from kb.retrieval import figures
from kb.retrieval.authority import TIERS
from kb.retrieval.comparison import describe_issues, list_charges
from kb.retrieval.report import RECENT_YEARS, Report, ReportCase
from kb.retrieval.selection import COURT_LEVELS, INSTANCES
from kb.retrieval.wording import FINALITY, Statement, format_number, format_provisions
from ontology.record import Record
from ontology.schema import load_ontology
from queries.filters import Filters

TITLE = "类案检索报告"
BLANK = "＿" * 12
MAXIMUM_FACTS_LENGTH = 1000

# The binding part of a guiding case, up to its next heading.
_KEY_POINTS = re.compile(r"裁判要[点旨][】：:]?(.{1,3000}?)【?(?:相关法条|基本案情)", re.DOTALL)
_FILTER_LABELS = {
    **{"cause": "案由", "court": "法院", "province": "省份", "court_level": "法院层级", "instance": "审判程序"},
    **{"date_from": "裁判日期起", "date_to": "裁判日期止", "offence_from": "犯罪日期起", "offence_to": "犯罪日期止"},
    **{"provisions": "法条", "charges": "罪名", "min_amount": "数额下限（元）", "max_amount": "数额上限（元）"},
    **{"min_alcohol": "酒精含量下限", "max_alcohol": "酒精含量上限", "drug": "毒品", "found": "认定情节"},
    **{"min_grams": "毒品数量下限（克）", "max_grams": "毒品数量上限（克）", "rejected": "未予认定的情节"},
}


@dataclass(frozen=True)
class Block:
    """`kind` is "heading1" to "heading3", "paragraph", "quotation", "note", "warning", "blank" or "table".

    A paragraph may open with a bold `label`. The first of a table's `rows` is its header, and `widths` are its
    columns' relative widths.
    """

    kind: str
    text: str = ""
    label: str = ""
    rows: tuple[tuple[str, ...], ...] = ()
    widths: tuple[int, ...] = ()


def compose_report(report: Report) -> list[Block]:
    """Return the report's blocks: the parts that the guidance asks for, in its order."""
    return [
        *_describe_search(report),
        *_describe_query(report.result.query),
        *_list_results(report),
        Block("heading1", "四、类案裁判要点"),
        *(_describe_cases(report.cases) if report.cases else [Block("paragraph", "无。")]),
        *_describe_sentencing(report),
        Block("heading1", "六、分析说明"),
        Block(
            "note", "由承办法官填写：待决案件与类案是否相似，是否参照或参考，以及类案之间法律适用不一致时的处理意见。"
        ),
        Block("blank"),
        Block("paragraph", f"承办法官：{BLANK}　　日期：{BLANK}"),
    ]


def _create_field(label: str, text: str) -> Block:
    return Block("paragraph", text, f"{label}：")


def _join_statements(statements: Iterable[Statement]) -> str:
    return "；".join(statement.zh for statement in statements)


def _describe_search(report: Report) -> Iterator[Block]:
    jurisdiction, date = report.jurisdiction, report.date
    yield Block("heading1", "一、检索情况")
    yield _create_field("检索主体", f"{jurisdiction.court or BLANK}　{report.author or BLANK}")
    yield _create_field("检索时间", f"{date.year}年{date.month}月{date.day}日")
    yield _create_field("检索平台", f"本地裁判文书知识库“{report.collection_name}”（dhe-kb）")
    yield _create_field("收录范围", _describe_coverage(report))
    method = (
        "案例关联检索。按罪名、基本事实、量刑情节、争议焦点和适用法律计算相似度；"
        "同一案件只列一次，已被撤销的裁判不予列入。"
    )
    yield _create_field("检索方法", method)
    yield _create_field("检索条件", _describe_restrictions(report))
    if jurisdiction.court:
        province, higher_court = jurisdiction.province or "不明", jurisdiction.higher_court or "不明"
        yield _create_field(
            "排序依据", f"本院为{jurisdiction.court}；所在省份：{province}；上一级法院：{higher_court}。"
        )
    else:
        yield Block("warning", "未指定本院，故未区分本省高级人民法院、上一级人民法院和本院的案件。")


def _describe_coverage(report: Report) -> str:
    rows = report.coverage
    judgment_count, guiding_count = (sum(row[name] for row in rows) for name in ("judgments", "guidingCases"))
    text = f"共收录裁判文书{judgment_count}份，其中指导性案例{guiding_count}份"
    if dates := [row[name] for row in rows for name in ("firstDate", "lastDate") if row[name]]:
        text += f"，裁判日期自{min(dates)}至{max(dates)}"
    levels: Counter[str] = Counter()
    provinces: Counter[str] = Counter()
    for row in rows:
        levels[row["courtLevel"]] += row["judgments"]
        provinces[row["province"] or "省份不明"] += row["judgments"]
    by_level = "、".join(f"{label}法院{levels[name]}份" for name, label in reversed(COURT_LEVELS.items()))
    by_province = "、".join(f"{name}{count}份" for name, count in provinces.most_common(5)) + "等" * (
        len(provinces) > 5
    )
    return f"{text}。按层级：{by_level}。按地域：{by_province or '无'}。未收录的裁判文书不在本次检索范围之内。"


def _describe_restrictions(report: Report) -> str:
    result, ontology = report.result, load_ontology()
    labels = COURT_LEVELS | INSTANCES | {n: t.label_zh for n, t in (ontology.circumstances | ontology.causes).items()}
    parts = []
    for name, value in vars(result.filters).items():
        if value != getattr(Filters(), name):
            values = value if isinstance(value, tuple) else (value,)
            texts = (format_number(v) if name[:4] in ("min_", "max_") else labels.get(v, str(v)) for v in values)
            parts.append(f"{_FILTER_LABELS[name]}为{'、'.join(texts)}")
    if result.among_ids is not None:
        parts.append(f"限于指定的{len(result.among_ids)}份文书")
    if result.excluded:
        parts.append(f"因所限定的信息不明而未纳入的文书不少于{max(result.excluded.values())}份")
    if report.excluded_cases:
        parts.append("检索人排除：" + "、".join(record.case_number or record.id for record in report.excluded_cases))
    return f"{'；'.join(parts) or '无限定'}。"


def _describe_query(query: Record) -> Iterator[Block]:
    yield Block("heading1", "二、待决案件")
    if query.case_number:
        yield _create_field("案号", query.case_number)
    if charges := "、".join(query.charges or list_charges(query)):
        yield _create_field("罪名", charges if query.charges else f"{charges}（据所述事实自动推测，仅供检索）")
    facts = "".join(query.text[section.start : section.end] for section in select_fact_sections(query)).strip()
    yield _create_field("基本事实", "")
    yield from _quote_text(facts[:MAXIMUM_FACTS_LENGTH] + "……（以下略）" * (len(facts) > MAXIMUM_FACTS_LENGTH))
    issues = describe_issues(query, load_ontology())
    yield _create_field("争议焦点", _join_statements(issues) or f"{BLANK}（由承办法官填写）")


def _quote_text(text: str) -> Iterator[Block]:
    return (Block("quotation", line.strip()) for line in text.splitlines() if line.strip())


def _list_results(report: Report) -> Iterator[Block]:
    yield Block("heading1", "三、检索结果")
    if not report.cases:
        yield Block("paragraph", "在上述范围和条件下未检索到类案。")
        return
    counts = Counter(case.tier for case in report.cases)
    ranked_tiers = range(len(TIERS)) if report.jurisdiction.court else (0, 1, len(TIERS) - 1)
    by_tier = "；".join(f"{TIERS[tier]}{counts[tier]}件" for tier in ranked_tiers)
    yield Block("paragraph", f"本报告列入{len(report.cases)}件：{by_tier}。")
    rows = [
        (
            str(number),
            hit.case_number or hit.id,
            hit.court or "不明",
            hit.date or "不明",
            FINALITY[hit.finality].zh,
            f"{hit.score:.2f}",
        )
        for number, hit in enumerate((case.hit for case in report.cases), 1)
    ]
    header = ("序号", "案号", "审理法院", "裁判日期", "效力", "相似度")
    yield Block("table", rows=(header, *rows), widths=(8, 28, 26, 17, 19, 11))
    order = f"按效力顺位排列；同一顺位中近{RECENT_YEARS}年的案件在前，再按相似度排列。相似度以待决案件自身为1。"
    yield Block("note", order)


def _describe_cases(cases: list[ReportCase]) -> Iterator[Block]:
    for tier, numbered_cases in groupby(enumerate(cases, 1), key=lambda item: item[1].tier):
        yield Block("heading2", TIERS[tier])
        for number, case in numbered_cases:
            yield Block("heading3", f"{number}. {case.hit.case_number or case.hit.id}")
            yield from _describe_case(case)


def _describe_case(case: ReportCase) -> Iterator[Block]:
    hit, record = case.hit, case.record
    age = "" if case.is_recent or not hit.date or hit.guiding_case else f"（已逾{RECENT_YEARS}年）"
    details = [hit.court, hit.date and hit.date + age, INSTANCES.get(record.instance or "")]
    yield _create_field(
        "裁判情况", "，".join(filter(None, [*details, "由检索人指定列入" * case.is_included])) or "不明"
    )
    if hit.finality == "unknown":
        yield Block("warning", "是否生效不明：本库无法确认该裁判已经生效，引用前请核实。")
    elif hit.finality == "partlyReversed":
        yield Block("warning", "该裁判已被部分改判，请以下列后续裁判为准。")
    provisions = format_provisions(provision.name for provision in record.provisions)
    instances = (
        f"{other.court or ''}{other.case_number or other.id}（{FINALITY[other.finality].zh}）"
        f"{_join_statements(other.outcome)}"
        for other in hit.related
        if other.relation == "instance"
    )
    for label, text in (
        ("相似之处", _join_statements(hit.reasons)),
        ("不同之处", _join_statements(hit.differences)),
        ("争议焦点", _join_statements(describe_issues(record, load_ontology()))),
        ("适用法律", provisions.zh),
        ("裁判结果", _join_statements(hit.outcome)),
        ("同案其他裁判", "；".join(instances)),
    ):
        if text:
            yield _create_field(label, f"{text}。")
    if hit.passages:
        yield _create_field("相关事实（原文节录）", "")
        yield from (Block("quotation", passage.text) for passage in hit.passages)
    if hit.guiding_case and (key_points := _KEY_POINTS.search(record.text)):
        yield _create_field("裁判要点（原文）", "")
        yield from _quote_text(key_points[1])
    holdings = [record.text[section.start : section.end] for section in record.sections if section.name == "reasoning"]
    yield _create_field("裁判理由（原文）", "" if holdings else "未能识别，请查阅原文。")
    yield from _quote_text("\n".join(holdings))


def _describe_sentencing(report: Report) -> Iterator[Block]:
    yield Block("heading1", "五、量刑情况")
    if not report.sentencing:
        yield Block("paragraph", "无可供统计的量刑信息。")
        return
    yield Block("paragraph", "以下统计本库中符合检索条件的全部被告人，不限于本报告列入的案件。")
    for charge_figures in report.sentencing:
        yield Block("paragraph", f"{figures.describe_sample(charge_figures).zh}。")
        if rows := figures.tabulate_penalties(charge_figures, "zh"):
            header = tuple(column.zh for column in figures.COLUMNS)
            yield Block("table", rows=(header, *map(tuple, rows)), widths=(20, 16, 22, 22, 28))
        yield from (Block("paragraph", f"{statement.zh}。") for statement in figures.describe_proposal(charge_figures))
    yield Block("note", figures.LEGEND.zh)
