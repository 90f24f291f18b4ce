"""Filters as users write them, resolved against the ontology and the stored names."""

import datetime
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from extractor.features.charges import is_charge_covered
from ontology.errors import KnowledgeBaseError
from queries.filters import Filters, Selection

if TYPE_CHECKING:
    from kb.knowledge_base import KnowledgeBase

# Each value, with its Chinese name.
COURT_LEVELS = {"basic": "基层", "intermediate": "中级", "high": "高级", "supreme": "最高"}
INSTANCES = {"first": "一审", "appeal": "二审", "retrial": "再审", "review": "复核", "enforcement": "刑罚变更"}

_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?")
_NUMERAL = "[0-9零〇一二三四五六七八九十百千]{1,8}"
_PROVISION = re.compile(rf"(?P<law>.*?)\s*第?(?P<article>{_NUMERAL})条?(?:[-之](?P<suffix>{_NUMERAL}))?")


def create_filters(filters: Filters | None, values: dict[str, Any]) -> Filters:
    """Return `filters` with `values` set. A string stands for a tuple of one, and a year or a date for its text."""
    for name, value in values.items():
        if name not in vars(Filters()):
            raise TypeError(f"unknown filter {name!r}; the filters are {', '.join(vars(Filters()))}")
        if getattr(Filters(), name) == ():
            values[name] = (value,) if isinstance(value, str) else tuple(value or ())
    return replace(filters or Filters(), **values)


def select_judgments(knowledge_base: "KnowledgeBase", filters: Filters) -> Selection:
    """Return the judgments and defendants that match `filters`, and the counts excluded for a null field."""
    return knowledge_base.get_filter_index().match_filters(resolve_filters(knowledge_base, filters))


def resolve_filters(knowledge_base: "KnowledgeBase", filters: Filters) -> Filters:
    """Return `filters` in stored form. An invalid value raises KnowledgeBaseError."""
    filters = replace(
        filters,
        court_level=resolve_name("court level", filters.court_level, COURT_LEVELS),
        instance=resolve_name("instance", filters.instance, INSTANCES),
        date_from=_parse_date(filters.date_from),
        date_to=_parse_date(filters.date_to),
        offence_from=_parse_date(filters.offence_from),
        offence_to=_parse_date(filters.offence_to),
        provisions=tuple(map(_parse_provision, filters.provisions)),
        charges=_resolve_charges(knowledge_base, filters.charges),
    )
    _check_bounds(filters)
    if filters.found or filters.rejected or filters.cause:
        from ontology.schema import load_ontology

        ontology = load_ontology()
        labels = {name: term.label_zh for name, term in ontology.circumstances.items()}
        found, rejected = (
            tuple(str(resolve_name("circumstance", name, labels)) for name in names)
            for names in (filters.found, filters.rejected)
        )
        # A trained model may add causes, so an unknown one is no error.
        cause = next((name for name, term in ontology.causes.items() if term.label_zh == filters.cause), filters.cause)
        filters = replace(filters, found=found, rejected=rejected, cause=cause)
    return filters


def resolve_name(kind: str, value: str | None, labels: dict[str, str]) -> str | None:
    if value is None:
        return None
    for name, label in labels.items():
        if value.lower() == name.lower() or (len(value) > 1 and value in (label, label[:2], label[2:])):
            return name
    choices = ", ".join(f"{name} ({label})" for name, label in labels.items())
    raise KnowledgeBaseError(f"{value}: not a {kind}. Use one of: {choices}.")


def _parse_date(value: object) -> str | None:
    if value is None:
        return None
    match = _DATE.fullmatch(str(value).strip())
    try:
        numbers = [int(digits) for digits in match.groups() if digits] if match else [0]
        year, month, day = [*numbers, 1, 1][:3]
        return datetime.date(year, month, day).isoformat()[: 1 + 3 * len(numbers)]
    except ValueError as error:
        raise KnowledgeBaseError(f"{value}: not a date. Write it as 2019, 2019-03 or 2019-03-15.") from error


def _parse_provision(value: str) -> str:
    """Return "law article". Without a law, the article is the Criminal Law's."""
    match = _PROVISION.fullmatch(value.strip())
    try:
        if not match:
            raise ValueError(value)
        article = "-".join(_parse_numeral(numeral) for numeral in match.group("article", "suffix") if numeral)
    except ValueError as error:
        raise KnowledgeBaseError(f"{value}: not an article. Write it as 264, 133-1 or 婚姻法第三十二条.") from error
    return f"{match['law'].removeprefix('《').removesuffix('》') or '刑法'} {article}"


def _parse_numeral(numeral: str) -> str:
    if numeral.isdigit():
        return str(int(numeral))
    import cn2an

    return str(int(cn2an.cn2an(numeral, "smart")))


def _resolve_charges(knowledge_base: "KnowledgeBase", charges: tuple[str, ...]) -> tuple[str, ...]:
    """Add the stored forms of each charge: 贩卖毒品 also finds 贩卖、运输毒品罪."""
    if not charges:
        return ()
    requested = [charge.strip().removesuffix("罪") + "罪" for charge in charges]
    rows = knowledge_base.query("MATCH (c:Charge) WHERE c.knowledgeBaseId IS NOT NULL RETURN c.name AS name")
    stored = [row["name"] for row in rows]
    return tuple(sorted({*requested, *(name for name in stored if any(is_charge_covered(name, r) for r in requested))}))


def _check_bounds(filters: Filters) -> None:
    ranges: list[tuple[str, Any, Any]] = [
        ("judgment date", filters.date_from, filters.date_to and filters.date_to + "~"),
        ("offence date", filters.offence_from, filters.offence_to and filters.offence_to + "~"),
        ("amount", filters.min_amount, filters.max_amount),
        ("alcohol level", filters.min_alcohol, filters.max_alcohol),
        ("drug weight", filters.min_grams, filters.max_grams),
    ]
    for name, minimum, maximum in ranges:
        if minimum is not None and maximum is not None and minimum > maximum:
            raise KnowledgeBaseError(f"The lower bound of the {name}, {minimum}, is above its upper bound. Swap them.")
