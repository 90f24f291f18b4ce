"""Statements in Chinese and English: numbers, provisions, sentences and finality."""

from collections.abc import Iterable

from msgspec import Struct

from ontology.party import Party
from ontology.record import Record


class Statement(Struct, frozen=True):
    zh: str
    en: str

    def __str__(self) -> str:
        return self.en

    def fill(self, value: "Statement") -> "Statement":
        """Return this template with `value` in place of its `{}`."""
        return Statement(self.zh.format(value.zh), self.en.format(value.en))


FINALITY = {
    "final": Statement("已生效", "final"),
    "unknown": Statement("是否生效不明", "finality unknown"),
    "partlyReversed": Statement("已被部分改判", "partly reversed"),
    "reversed": Statement("已被撤销", "reversed"),
}
PENALTIES = {
    "管制": "public surveillance",
    "拘役": "criminal detention",
    "有期徒刑": "imprisonment",
    "无期徒刑": "life imprisonment",
    "死缓": "death with reprieve",
    "死刑": "death",
    "单处罚金": "fine only",
    "免予刑事处罚": "exempt from punishment",
    "无罪": "acquitted",
}
_DISPOSITIONS = {
    "upheld": Statement("维持原判", "upheld"),
    "changed": Statement("改判", "changed"),
    "remanded": Statement("发回重审", "remanded"),
    "withdrawn": Statement("准许撤回", "withdrawn"),
}


def join_labels(labels: Iterable[Statement | str]) -> Statement:
    """Return `labels` as a list in each language. A string is the same in both."""
    statements = [Statement(label, label) if isinstance(label, str) else label for label in labels]
    return Statement("、".join(label.zh for label in statements), ", ".join(label.en for label in statements))


def format_number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def format_provisions(names: Iterable[str]) -> Statement:
    """Return the citation of provisions named "law article", such as "中华人民共和国刑法 133-1", grouped by law."""
    articles_by_law: dict[str, list[Statement]] = {}
    for name in names:
        law, _, article = name.rpartition(" ")
        number, _, suffix = article.partition("-")
        numeral = "一二三四五六七八九"[int(suffix) - 1] if suffix in tuple("123456789") else suffix
        citation = Statement(f"第{number}条{'之' * bool(suffix)}{numeral}", article)
        articles_by_law.setdefault(law.removeprefix("中华人民共和国"), []).append(citation)
    laws = [(law, join_labels(articles)) for law, articles in articles_by_law.items()]
    return Statement(
        "，".join(f"《{law}》{articles.zh}" for law, articles in laws),
        "; ".join(f"{law} art. {articles.en}" for law, articles in laws),
    )


def format_term(months: float) -> Statement:
    """Return a term in years, months and days. A month has 30 days."""
    whole_months, days = divmod(round(months * 30), 30)
    years, whole_months = divmod(whole_months, 12)
    parts = [part for part in ((years, "年", "year"), (whole_months, "个月", "month"), (days, "日", "day")) if part[0]]
    return Statement(
        "".join(f"{count}{unit}" for count, unit, _ in parts),
        " ".join(f"{count} {unit}{'s' * (count > 1)}" for count, _, unit in parts),
    )


def describe_outcome(record: Record) -> list[Statement]:
    """Return the disposition, the decision on a divorce, and each defendant's sentence."""
    statements = [_DISPOSITIONS[record.disposition]] if record.disposition in _DISPOSITIONS else []
    if record.divorce_granted is not None:
        granted, refused = Statement("准予离婚", "divorce granted"), Statement("不准离婚", "divorce refused")
        statements.append(granted if record.divorce_granted else refused)
    return statements + [_describe_sentence(party) for party in record.parties if party.penalty or party.charges]


def _describe_sentence(party: Party) -> Statement:
    parts = [join_labels(party.charges)] if party.charges else []
    if party.penalty:
        term = format_term(party.months or 0)
        parts.append(Statement(party.penalty + term.zh, f"{PENALTIES.get(party.penalty, party.penalty)} {term.en}"))
    if party.probation_months:
        parts.append(Statement("缓刑{}", "probation {}").fill(format_term(party.probation_months)))
    if party.fine:
        parts.append(Statement(f"罚金{format_number(party.fine)}元", f"fine {format_number(party.fine)} yuan"))
    if party.includes_prior_sentence:
        parts.append(Statement("含前罪刑罚", "including an earlier sentence"))
    return Statement(
        f"{party.name}：{'，'.join(part.zh for part in parts)}",
        f"{party.name}: {', '.join(part.en.strip() for part in parts)}",
    )
