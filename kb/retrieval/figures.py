"""Sentencing figures as sentences and tables, in Chinese and English."""

from kb.retrieval.wording import PENALTIES, Statement, format_number, format_term
from queries.sentencing import MINIMUM_DEFENDANT_COUNT, PenaltyFigures, Quartiles, SentencingFigures

COLUMNS = (
    Statement("刑种", "penalty"),
    Statement("人数", "defendants"),
    Statement("刑期（月）", "months"),
    Statement("缓刑考验期（月）", "probation months"),
    Statement("罚金（元）", "fine (yuan)"),
)
LEGEND = Statement(
    "数值依次为下四分位数、中位数、上四分位数，n 为已知数值的人数；"
    f"不足{MINIMUM_DEFENDANT_COUNT}人的不列数值。按各罪的宣告刑及每名被告人的最后裁判结果计算，不含减刑、假释。",
    "Figures are lower quartile / median / upper quartile of n known values, and need at least "
    f"{MINIMUM_DEFENDANT_COUNT}. Each defendant counts once, with the charge's own sentence at the latest instance.",
)


def describe_sample(figures: SentencingFigures) -> Statement:
    """Return the charge and the denominator, or that there are too few defendants."""
    count, unknown_count = figures.defendants, figures.unknown_penalty
    zh, en = f"{figures.charge}：被告人{count}名", f"{figures.charge}: {count} defendant{'s' * (count != 1)}"
    if unknown_count:
        zh, en = f"{zh}（另有{unknown_count}名刑罚不明）", f"{en}, and {unknown_count} whose penalty is unknown"
    if figures.too_few:
        zh, en = f"{zh}，样本过少，不作统计", f"{en}; too few for figures"
    return Statement(zh, en)


def tabulate_penalties(figures: SentencingFigures, language: str) -> list[list[str]]:
    """Return the rows under COLUMNS. `language` is "zh" or "en"."""
    return [
        [
            getattr(_name_penalty(group), language),
            f"{group.count}/{figures.defendants} ({group.share:.0%})",
            *map(_format_quartiles, (group.months, group.probation_months, group.fine)),
        ]
        for group in figures.penalties
    ]


def describe_proposal(figures: SentencingFigures) -> list[Statement]:
    """Return where the proposed term falls in each kind of penalty that has enough terms."""
    statements = []
    for group in figures.penalties:
        if proposed := group.proposed:
            term, penalty = format_term(proposed.months), _name_penalty(group)
            shorter, equal, longer = proposed.shorter, proposed.equal, proposed.longer
            total = shorter + equal + longer
            statements.append(
                Statement(
                    f"拟判刑期{term.zh}：判处{penalty.zh}的{total}人中，低于此刑期{shorter}人，相同{equal}人，高于{longer}人",
                    f"Proposed {term.en}: of {total} terms of {penalty.en}, "
                    f"{shorter} shorter, {equal} equal, {longer} longer",
                )
            )
    return statements


def _name_penalty(group: PenaltyFigures) -> Statement:
    name = PENALTIES.get(group.penalty, group.penalty)
    return (
        Statement(f"{group.penalty}（缓刑）", f"{name}, on probation")
        if group.probation
        else Statement(group.penalty, name)
    )


def _format_quartiles(quartiles: Quartiles | None) -> str:
    if quartiles is None:
        return "-"
    values = " / ".join(map(format_number, (quartiles.lower, quartiles.median, quartiles.upper)))
    return f"{values} (n={quartiles.count})"
