"""Matching filters against the graph's fields, which are held in arrays. No user's value reaches a statement's text."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queries.filter_conditions import FieldGroup, Source, list_common_sources, list_field_groups
from queries.filters import Filters, Selection
from queries.statements import Row, RunQuery

CACHED_SOURCE_COUNT = 64
_FAILED, _UNKNOWN, _MET = range(3)

Mask = NDArray[np.bool_]


class _Postings(NamedTuple):
    """The distinct `values` of a source. Judgment or party `numbers[i]` has the value `values[codes[i]]`."""

    values: list[Row]
    codes: NDArray[np.intp]
    numbers: NDArray[np.intp]


class _Match(NamedTuple):
    """Masks over judgments or parties. `possible` ones fail no condition; `unknown` has those with each null field."""

    met: Mask
    possible: Mask
    unknown: dict[str, Mask]

    def convert_masks(self, convert: Callable[[Mask], Mask]) -> "_Match":
        unknown = {name: convert(mask) for name, mask in self.unknown.items()}
        return _Match(convert(self.met), convert(self.possible), unknown)


class _Numbering:
    """Gives consecutive numbers to ids, in the order in which they are first seen."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.ids = np.empty(0, object)

    def add_ids(self, ids: Sequence[str]) -> NDArray[np.intp]:
        numbers = self._numbers
        result = np.array([numbers.setdefault(key, len(numbers)) for key in ids], np.intp)
        self.ids = np.fromiter(numbers, object, len(numbers))
        return result


class FilterIndex:
    """Serves one revision of the graph. A field is read at its first use, and later filters need no query."""

    def __init__(self, run_query: RunQuery) -> None:
        self._run_query = run_query
        self._lock = threading.Lock()
        self._judgments, self._parties = _Numbering(), _Numbering()
        self._party_judgments = np.empty(0, np.intp)
        self._get_postings = lru_cache(CACHED_SOURCE_COUNT)(self._read_postings)

    def read_all_fields(self) -> None:
        for source in list_common_sources():
            with self._lock:
                self._get_postings(source)

    def match_filters(self, filters: Filters) -> Selection:
        """Return what matches `filters`, whose values are in stored form.

        That is: charges by their exact names, circumstances by their names in the ontology, and each provision as the
        end of a Provision's name, such as "刑法 264".
        """
        groups = list_field_groups(filters)
        with self._lock:
            postings = [self._get_postings(group.source) for group in groups]
            judgment_ids, party_ids, party_judgments = self._judgments.ids, self._parties.ids, self._party_judgments

        def iter_matches(is_party: bool) -> Iterator[_Match]:
            for group, group_postings in zip(groups, postings, strict=True):
                if group.source.is_party == is_party:
                    yield _match_group(group, group_postings, len(party_ids if is_party else judgment_ids))

        matches, parties = list(iter_matches(False)), None
        if party_matches := list(iter_matches(True)):
            parties = _intersect_matches(party_matches)
            matches.append(parties.convert_masks(lambda mask: _create_mask(party_judgments[mask], len(judgment_ids))))
        match = _intersect_matches(matches)
        counts = {name: int((mask & ~match.met).sum()) for name, mask in sorted(match.unknown.items())}
        return Selection(
            set(judgment_ids[match.met].tolist()),
            None if parties is None else set(party_ids[parties.met & match.met[party_judgments]].tolist()),
            {name: count for name, count in counts.items() if count},
        )

    def _read_postings(self, source: Source) -> _Postings:
        rows = self._run_query(source.statement, {"charges": list(source.charges)})
        # Ladybug collects no rows into null.
        id_lists = [row.pop("ids") or () for row in rows]
        numbers = (self._parties if source.is_party else self._judgments).add_ids(list(chain.from_iterable(id_lists)))
        # A party's id is its judgment's, a slash and a number.
        if owners := [party_id.rpartition("/")[0] for party_id in self._parties.ids[len(self._party_judgments) :]]:
            self._party_judgments = np.concatenate([self._party_judgments, self._judgments.add_ids(owners)])
        return _Postings(rows, np.repeat(np.arange(len(rows)), list(map(len, id_lists))), numbers)


def _create_mask(numbers: NDArray[np.intp], size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[numbers] = True
    return mask


def _match_group(group: FieldGroup, postings: _Postings, size: int) -> _Match:
    """Test each distinct value once, and mark every judgment or party that has a value which passes."""
    states = {None: _UNKNOWN, False: _FAILED, True: _MET}
    results = {
        name: np.array([states[test(value)] for value in postings.values], np.int8)
        for name, test in group.conditions.items()
    }
    overall = np.minimum.reduce([np.full(len(postings.values), _MET), *results.values()])
    is_possible = overall != _FAILED
    unknown = {name: is_possible & (result == _UNKNOWN) for name, result in results.items()}
    return _Match(overall == _MET, is_possible, unknown).convert_masks(
        lambda mask: _create_mask(postings.numbers[mask[postings.codes]], size)
    )


def _intersect_matches(matches: Sequence[_Match]) -> _Match:
    possible = np.logical_and.reduce([match.possible for match in matches])
    unknown = {name: mask & possible for match in matches for name, mask in match.unknown.items() if mask.any()}
    return _Match(np.logical_and.reduce([match.met for match in matches]), possible, unknown)
