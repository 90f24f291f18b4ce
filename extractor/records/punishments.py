"""Penalties, and the final sentence that follows from one defendant's convictions."""

from dataclasses import dataclass, field

from extractor.records.numbers import MONEY, NUMBER, Number

# Pattern fragments for folded text.
TERM_PENALTY = "有[期朝]限?徒?刑|有期徒|(?<!无)期徒刑|拘役|管制"
FINE = rf"罚金?(?:[为计款各：]|共计|合计|人民?币|民币|人民?){{0,3}}(?:{MONEY}|{NUMBER}(?=[，。；]|$))"


@dataclass
class Punishment:
    penalty: str | None = None
    months: Number | None = None
    probation_months: Number | None = None
    fine: Number | None = None
    confiscates_all_property: bool = False


@dataclass
class Ruling:
    """What one passage orders for one defendant. `combined` is the sentence after 决定执行."""

    convictions: dict[str, Punishment] = field(default_factory=dict)
    combined: Punishment | None = None
    includes_prior_sentence: bool = False
    # The numbered orders that pass the sentence, by which a higher court revokes it.
    item_numbers: set[int] = field(default_factory=set)

    def get_final_punishment(self) -> Punishment:
        """Return the combined sentence, else that of the only charge. Fines add up unless the total is stated."""
        parts = [part for part in self.convictions.values() if part.penalty or part.fine]
        is_combined = self.combined is not None and bool(self.combined.penalty)
        served = [part for part in parts if part.penalty not in (None, "免予刑事处罚", "无罪")] or parts
        principal = self.combined if self.combined and is_combined else served[-1] if served else Punishment()
        final = Punishment(**vars(principal))
        if self.combined and self.combined.fine:
            final.fine = self.combined.fine
        elif not final.confiscates_all_property:
            final.fine = sum(part.fine or 0 for part in parts) or None
        if not is_combined and len(served) > 1 and final.months:
            final.months = None
        if final.fine and not final.penalty:
            final.penalty = "单处罚金"
        return final


def normalize_penalty(text: str) -> str:
    if text.startswith("死刑"):
        return "死缓" if "缓" in text else "死刑"
    if text.startswith("免"):
        return "免予刑事处罚"
    if text.startswith("无期"):
        return "无期徒刑"
    return text if text in ("拘役", "管制", "无罪") else "有期徒刑"
