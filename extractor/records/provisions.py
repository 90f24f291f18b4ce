"""The provisions that the court applied."""

import re

from extractor.records.characters import remove_whitespace
from extractor.records.layout import Layout
from extractor.records.numbers import parse_number
from ontology.record import Provision

_NUMERAL = "[0-9零〇一二两三四五六七八九十百千]{1,9}"
_NUMERALS = rf"{_NUMERAL}(?:[、，和及至]第?{_NUMERAL}){{0,12}}"
_CITATION_TOKEN = re.compile(
    rf"""(?P<issuer>(?:最高人民法院|最高人民检察院|公安部|司法部|全国人民代表大会常务委员会|、(?=最高|公安部|司法部)){{0,8}})
      《(?P<law>[^《》]{{1,80}}(?:《[^《》]{{1,40}}》[^《》]{{0,40}})?)》(?P<interpretation>的?(?:司法)?解释)?
    | (?P<bare_law>(?:中华人民共和国)?(?:刑法|刑事诉讼法|民事诉讼法|婚姻法|民法典))》?(?=第)
    | (?P<articles>{_NUMERALS})条(?:之(?P<insertion>[一二三四五六七八九])(?![十百款]))?
    | (?<=第)(?P<unmarked_article>[一二三四]百{_NUMERAL}|[二三四五六七八九]十[一二三四五六七八九]?)
      (?=第|[之的]规定|[、，]第)
    | (?P<paragraphs>(?:{_NUMERALS}|(?:（{_NUMERAL}）、?){{1,6}}))款""",
    re.VERBOSE,
)
_ISSUER = re.compile("最高人民法院|最高人民检察院|全国人民代表大会常务委员会|(?:公安|司法|国家安全)部")
_BASIS_HEADING = re.compile(r"(?<!附)(?:判决|裁判|法律)(?:根据|依据)\s{0,60}(?=依照|《)")
_LEGAL_BASIS = re.compile("依照|依据|根据|按照|据此")
_UNCITED_OPENING = re.compile("[^条》]*(?:判决|裁定)如下")
_INLINE_BASIS = re.compile("(?:依照|依据|根据)《")
_MAXIMUM_BASIS_LENGTH = 1500
_NATIONAL_PREFIX = "中华人民共和国"


def _normalize_law(issuer: str, title: str) -> str:
    """Return one form of a title: a statute with the state's name, an interpretation with its issuers."""
    title = re.sub("[〈<﹤＜«‹]", "《", title)
    title = re.sub("[〉>﹥＞»›]", "》", title)
    title = re.sub("（[0-9]{4}[^（）]{0,6}）$", "", title)
    if "关于" in title:
        issuers, _, subject = (issuer + title if title.startswith("关于") else title).partition("关于")
        subject = subject.replace("》", "", 1) if issuers.endswith("《") else subject
        return "、".join(_ISSUER.findall(issuers) or [issuers]) + "关于" + subject
    # Judgments often misspell or omit the state's name.
    short_title = re.sub("^.*?(?:共和国|中华人民(?:共和(?!国)|[共和]?国))", "", title)
    is_statute = re.fullmatch("[^《》]{0,14}(?:(?<!办)法|法典|通则|总则)", short_title)
    return _NATIONAL_PREFIX + short_title if is_statute else title


def _parse_numerals(text: str) -> list[int]:
    values: list[int] = []
    for separator, numeral in re.findall(f"(至?)第?({_NUMERAL})", text):
        value = parse_number(numeral)
        if isinstance(value, int) and value:
            is_range = separator and values and 0 < value - values[-1] < 20
            values += range(values[-1] + 1, value + 1) if is_range else [value]
    return values


def parse_provisions(text: str) -> tuple[Provision, ...]:
    """Return the articles that folded `text` cites, once each and in order."""
    paragraphs: dict[tuple[str, str], list[int]] = {}
    law = None
    current: list[int] = []
    for token in _CITATION_TOKEN.finditer(text):
        if token["law"] or token["bare_law"]:
            law, current = _normalize_law(token["issuer"] or "", token["law"] or token["bare_law"]), []
            if token["interpretation"] and law.startswith(_NATIONAL_PREFIX):
                law = f"最高人民法院关于适用《{law}》的解释"
        elif token["paragraphs"]:
            current += _parse_numerals(token["paragraphs"])
        elif law:
            suffix = f"-{parse_number(token['insertion'])}" if token["insertion"] else ""
            for article in _parse_numerals(token["articles"] or token["unmarked_article"]):
                current = paragraphs.setdefault((law, f"{article}{suffix}"), [])
    return tuple(
        Provision(law=law, article=article, paragraphs=tuple(sorted(set(numbers))))
        for (law, article), numbers in paragraphs.items()
    )


def _parse_basis_row(layout: Layout) -> tuple[Provision, ...]:
    """Return the provisions under the heading 判决根据 of a judgment in table form."""
    heading = _BASIS_HEADING.search(layout.text) if layout.orders else None
    row = layout.text[heading.end() : heading.end() + _MAXIMUM_BASIS_LENGTH].partition("。")[0] if heading else ""
    return parse_provisions(remove_whitespace(row))


def _parse_legal_basis(layout: Layout) -> tuple[Provision, ...]:
    end = layout.orders[0] if layout.orders else len(layout.text)
    sentences = [
        sentence
        for sentence in layout.sentences
        if end - _MAXIMUM_BASIS_LENGTH < sentence.end
        and sentence.start < end
        and (layout.orders or sentence.section == "reasoning")
    ]
    basis = ""
    for sentence in reversed(sentences):
        basis = remove_whitespace(layout.text[sentence.start : min(sentence.end, end)]) + basis
        if (opening := _LEGAL_BASIS.search(basis)) and (provisions := parse_provisions(basis[opening.start() :])):
            return provisions
        if sentence.section not in ("reasoning", "verdict") or ("《" in basis and basis.count("。") > 1):
            break
    return parse_provisions(basis) if layout.orders else ()


def _parse_inline_citations(layout: Layout) -> tuple[Provision, ...]:
    """Return the provisions of a judgment that cites each one (依照…) at the point of reasoning that it supports."""
    sentences = layout.get_sentences("reasoning")
    if not layout.orders or not sentences or not _UNCITED_OPENING.match(sentences[-1].text):
        return ()
    return parse_provisions("".join(sentence.text for sentence in sentences if _INLINE_BASIS.search(sentence.text)))


def find_provisions(layout: Layout) -> tuple[Provision, ...]:
    """Return the provisions of the legal basis that introduces the orders (依照…之规定，判决如下)."""
    return (
        _parse_inline_citations(layout)
        or _parse_legal_basis(layout)
        or _parse_basis_row(layout)
        or parse_provisions(layout.get_orders_text())
    )
