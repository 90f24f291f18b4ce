"""What a whole judgment tells about each character: the charges in it, and whose name the character starts.

The encoder reads one window at a time, but the conviction that decides an event's type is at the judgment's end.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from extractor.features.ngrams import encode_code_points

_CHARGES = r"([\w、]{2,30}罪)"
# A conviction, a conclusion of the court or the prosecutor, and any other mention.
_CHARGE_PATTERNS = tuple(
    map(re.compile, (rf"犯{_CHARGES}(?:（\w+）)?，?(?:判处|免)", f"构成{_CHARGES}", f"(?:犯|涉嫌){_CHARGES}"))
)
_TITLE_PATTERNS = tuple(map(re.compile, ("被告人|上诉人", "[被受]害人")))
_NAME_LENGTHS = (2, 3)
_CODE_POINT_BITS = 21


def count_cues(event_type_count: int) -> int:
    return len(_CHARGE_PATTERNS) * (event_type_count + 1) + len(_TITLE_PATTERNS) * len(_NAME_LENGTHS)


def find_cues(characters: str, charges: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """Return flags as [characters, cues] for one document. `charges` holds the charges of each event type."""
    charge_flags = [
        flag for pattern in _CHARGE_PATTERNS for flag in _flag_charges(pattern.findall(characters), charges)
    ]
    return np.column_stack([np.tile(charge_flags, (len(characters), 1)), *_flag_names(characters)])


def _flag_charges(mentions: list[str], charges: Sequence[Sequence[str]]) -> list[bool]:
    """Flag each event type that `mentions` name, then whether a mention names none."""
    distinct = set(mentions)
    matches = [{mention for name in names for mention in distinct if name in mention} for names in charges]
    return [*map(bool, matches), bool(distinct.difference(*matches))]


def _flag_names(characters: str) -> list[NDArray[np.bool_]]:
    """For each title and name length, flag the offsets whose text follows that title somewhere."""
    code_points = np.pad(encode_code_points(characters).astype(np.int64), (0, max(_NAME_LENGTHS)))
    keys = [
        sliding_window_view(code_points, length)[: len(characters) + 1] @ (1 << _CODE_POINT_BITS * np.arange(length))
        for length in _NAME_LENGTHS
    ]
    starts = [[match.end() for match in pattern.finditer(characters)] for pattern in _TITLE_PATTERNS]
    return [np.isin(key, key[offsets])[:-1] for offsets in starts for key in keys]
