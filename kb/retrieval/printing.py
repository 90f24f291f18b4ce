"""Terminal output and options that `similar`, `search` and `stats` share."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Protocol

import typer

from kb.output import print_table, print_text
from kb.retrieval import figures
from kb.retrieval.wording import FINALITY
from queries.sentencing import SentencingFigures


class Language(StrEnum):
    EN = "en"
    ZH = "zh"


LanguageOption = Annotated[Language, typer.Option("--language", envvar="KB_LANGUAGE", help="The results' language.")]
ProposedMonthsOption = Annotated[
    float | None,
    typer.Option("--proposed-months", min=0.1, max=600, metavar="MONTHS", help="Show where this term falls."),
]


class Cited(Protocol):
    @property
    def case_number(self) -> str | None: ...

    @property
    def court(self) -> str | None: ...

    @property
    def date(self) -> str | None: ...

    @property
    def finality(self) -> str: ...


def format_citation(judgment: Cited, language: Language = Language.EN) -> str:
    finality = getattr(FINALITY[judgment.finality], language)
    return "  ".join(filter(None, (judgment.case_number, judgment.court, judgment.date, f"[{finality}]")))


def print_sentencing(sentencing: Sequence[SentencingFigures], language: Language) -> None:
    for charge_figures in sentencing:
        print_text(f"\n{getattr(figures.describe_sample(charge_figures), language)}")
        if rows := figures.tabulate_penalties(charge_figures, language):
            print_table([getattr(column, language) for column in figures.COLUMNS], rows)
        for statement in figures.describe_proposal(charge_figures):
            print_text(getattr(statement, language))
    if any(charge_figures.penalties for charge_figures in sentencing):
        print_text(f"\n{getattr(figures.LEGEND, language)}")
