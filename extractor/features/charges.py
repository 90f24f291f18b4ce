"""Map the charge named in a verdict to the statutory charge that it is a form of."""

import re
from functools import cache, lru_cache
from importlib.resources import files


@cache
def _load_selective_charges() -> list[tuple[re.Pattern[str], str]]:
    lines = files(__package__).joinpath("selective_charges.txt").read_text(encoding="utf-8").splitlines()
    return [
        (re.compile(line.replace("[", "(?:").replace("]", ")+")), re.sub(r"[\[\]]", "", line).replace("|", "、"))
        for line in lines
        if not line.startswith("#")
    ]


@lru_cache(maxsize=4096)
def get_statutory_charge(charge: str) -> str:
    """Return the full name of a selective charge (贩卖毒品罪 gives 走私、贩卖、运输、制造毒品罪), else `charge`."""
    unpunctuated = charge.replace("、", "")
    return next((name for pattern, name in _load_selective_charges() if pattern.fullmatch(unpunctuated)), charge)


def is_charge_covered(charge: str, requested: str) -> bool:
    """Return whether a search for `requested` finds `charge`.

    A form of a selective charge finds the forms that include it, and the full name finds every form.
    """
    statutory_charge = get_statutory_charge(requested)
    if get_statutory_charge(charge) != statutory_charge:
        return False
    characters = iter(charge)
    return requested == statutory_charge or all(character in characters for character in requested.replace("、", ""))
