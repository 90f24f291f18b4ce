"""A party to one judgment, and what the court decided for it."""

from msgspec import Struct

# The values of `Party.injury`, from the most to the least severe.
INJURIES = ("死亡", "重伤一级", "重伤二级", "重伤", "轻伤一级", "轻伤二级", "轻伤", "轻微伤")


class Drug(Struct, frozen=True):
    substance: str
    grams: int | float | None


class Conviction(Struct, frozen=True, kw_only=True):
    """One charge with its own sentence."""

    charge: str
    amount: int | float | None = None
    penalty: str | None = None
    months: int | float | None = None
    fine: int | float | None = None
    drugs: tuple[Drug, ...] = ()


class Recommendation(Struct, frozen=True, kw_only=True, rename="camel"):
    """The sentence that the prosecutor recommended. A single term has equal bounds."""

    penalty: str | None = None
    minimum_months: int | float | None = None
    maximum_months: int | float | None = None
    fine: int | float | None = None
    probation: bool = False


class Party(Struct, frozen=True, kw_only=True, rename="camel"):
    """`penalty`, `months`, `probation_months` and `fine` are what the party must finally serve or pay."""

    id: str
    name: str
    role: str
    charges: tuple[str, ...] = ()
    penalty: str | None = None
    months: int | float | None = None
    probation_months: int | float | None = None
    fine: int | float | None = None
    amount: int | float | None = None
    blood_alcohol: int | float | None = None
    injury: str | None = None
    found: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    includes_prior_sentence: bool = False
    convictions: tuple[Conviction, ...] = ()
    recommendation: Recommendation | None = None
    # "lighter" (从轻) or "mitigated" (减轻).
    leniency: str | None = None
    # The statutory 认罪认罚 procedure was applied.
    plea_procedure: bool = False

    def list_convictions(self) -> list[Conviction]:
        """Return `convictions`, then one with no sentence for each of `charges` that they lack."""
        sentenced_charges = {conviction.charge for conviction in self.convictions}
        unsentenced = [Conviction(charge=charge) for charge in self.charges if charge not in sentenced_charges]
        return [*self.convictions, *unsentenced]
