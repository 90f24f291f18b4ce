"""Filters on judgments and on their defendants.

A condition on a null field is neither met nor failed. Such a judgment is excluded, and counted under the field.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Filters:
    """All filters must hold, and those from `charges` on must hold for one and the same defendant.

    A judgment matches `charges` with any of them, but needs all of `provisions`, `found` and `rejected`.
    Bounds are inclusive. A date is YYYY, YYYY-MM or YYYY-MM-DD. `court` and `province` are parts of a name.
    With `charges`, the amount is that charge's own where the judgment gives one.
    """

    cause: str | None = None
    court: str | None = None
    province: str | None = None
    court_level: str | None = None
    instance: str | None = None
    date_from: str | None = None
    date_to: str | None = None
    offence_from: str | None = None
    offence_to: str | None = None
    provisions: tuple[str, ...] = ()
    charges: tuple[str, ...] = ()
    min_amount: float | None = None
    max_amount: float | None = None
    min_alcohol: float | None = None
    max_alcohol: float | None = None
    min_grams: float | None = None
    max_grams: float | None = None
    drug: str | None = None
    found: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self != Filters()

    def select_defendant_filters(self) -> "Filters":
        names = list(vars(self))
        return replace(Filters(), **{name: getattr(self, name) for name in names[names.index("charges") :]})


@dataclass(frozen=True)
class Selection:
    """`party_ids` are the graph ids of the matching defendants, or None without a filter on defendants.

    `excluded` counts, by field, the judgments that failed no filter but have a null in a filtered field.
    """

    judgment_ids: set[str]
    party_ids: set[str] | None
    excluded: dict[str, int]
