"""The columns and rows of a table with one row for each defendant, conviction or judgment."""

import tomllib
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgspec

from loaders.graph.projection import format_party_key
from loaders.store import StoredJudgment
from ontology.masking import mask_record
from ontology.namespaces import get_local_name
from ontology.party import INJURIES, Conviction, Party, Recommendation
from ontology.record import Record
from ontology.record_vocabulary import load_record_vocabulary
from ontology.schema import Ontology, Term

CODEBOOK_NAME = "codebook"
LIST_SEPARATOR = "|"
METADATA_PREFIX = "metadata."

_COLUMN_TYPES = {"integer": "integer", "decimal": "number", "boolean": "boolean"}


@dataclass(frozen=True)
class Column:
    """One row of the codebook. `type` is "string", "integer", "number", "boolean" or "date"."""

    name: str
    type: str
    label_zh: str
    label_en: str
    definition_zh: str
    definition_en: str


@dataclass(frozen=True)
class Table:
    """`rows` can be iterated once. A missing value is None, and a date is an ISO 8601 string."""

    name: str
    columns: list[Column]
    rows: Iterator[list[Any]]
    row_count: int


@dataclass(frozen=True)
class _Observation:
    """What one row describes. In a judgment's row, `party` is the first defendant, if there is one."""

    record: Record
    finality: str
    case_key: str
    copy_key: str
    party: Any = None
    conviction: Any = None


_Variable = tuple[Column, Callable[[_Observation], Any]]


@contextmanager
def open_table(
    judgments: Iterable[StoredJudgment],
    unit: str,
    ontology: Ontology,
    party_ids: Container[str] | None = None,
    charges: Collection[str] = (),
) -> Iterator[Table]:
    """Return the masked table of `judgments`. `unit` is "defendant", "conviction" or "judgment".

    `party_ids`, which are graph ids, restrict the defendants that have rows, and `charges` the convictions.
    The rows are spooled to a temporary file, because the metadata columns are known only after the last record.
    """
    variables = _define_variables(unit, ontology)
    metadata_names: dict[str, None] = {}
    row_count = 0
    with TemporaryFile() as spool:
        for judgment in judgments:
            record = mask_record(judgment.record)
            whole = _Observation(record, judgment.finality, judgment.case_key, judgment.copy_key)
            for observation in _iter_observations(whole, unit, party_ids, charges):
                values = [get_value(observation) for _, get_value in variables]
                spool.write(msgspec.json.encode([values, record.metadata]) + b"\n")
                metadata_names |= dict.fromkeys(record.metadata)
                row_count += 1
        spool.seek(0)
        rows = ([*values, *map(metadata.get, metadata_names)] for values, metadata in map(msgspec.json.decode, spool))
        term = load_record_vocabulary().properties["hasMetadata"]
        metadata_columns = [
            Column(f"{METADATA_PREFIX}{name}", "string", name, name, term.definition_zh, term.definition_en)
            for name in metadata_names
        ]
        yield Table(unit, [column for column, _ in variables] + metadata_columns, rows, row_count)


def create_codebook(table: Table) -> Table:
    """Return the table that describes the columns of `table`."""
    names = ("column", "type", "labelZh", "labelEn", "definitionZh", "definitionEn")
    rows = (list(vars(column).values()) for column in table.columns)
    return Table(
        CODEBOOK_NAME, [Column(name, "string", name, name, "", "") for name in names], rows, len(table.columns)
    )


def _get_defendants(record: Record) -> list[Party]:
    """A civil case's 被告 also has the role "defendant", but no row."""
    return [party for party in record.parties if party.role == "defendant" and record.cause == "criminal"]


def _iter_observations(
    whole: _Observation, unit: str, party_ids: Container[str] | None, charges: Collection[str]
) -> Iterator[_Observation]:
    record = whole.record
    defendants = _get_defendants(record)
    if unit == "judgment":
        yield replace(whole, party=next(iter(defendants), None))
        return
    for party in defendants:
        if party_ids is not None and format_party_key(record.id, record.parties.index(party)) not in party_ids:
            continue
        if unit == "defendant":
            yield replace(whole, party=party)
            continue
        for conviction in party.list_convictions():
            if not charges or conviction.charge in charges:
                yield replace(whole, party=party, conviction=conviction)


def _define_variables(unit: str, ontology: Ontology) -> list[_Variable]:
    header = [
        _define("id", lambda row: row.record.id),
        *_define_fields("record", "caseNumber court courtLevel province"),
        _define("date", lambda row: row.record.date if len(row.record.date or "") == 10 else None, "date"),
        _define("year", lambda row: int(row.record.date[:4]) if row.record.date else None, "integer"),
        *_define_fields("record", "offenceDate cause instance disposition"),
        _define("finality", lambda row: row.finality),
        _define("caseKey", lambda row: row.case_key),
        _define("copyKey", lambda row: row.copy_key),
    ]
    identity = [_define("partyId", lambda row: row.party.id), _define("name", lambda row: row.party.name)]
    sentence = _define_fields("party", "penalty months fine")
    details = [
        *_define_fields("party", "probationMonths includesPriorSentence bloodAlcohol leniency pleaProcedure"),
        _define("recommendedPenalty", lambda row: _get_recommendation(row).penalty),
        _define("recommendedMinimumMonths", lambda row: _get_recommendation(row).minimum_months, term="minimumMonths"),
        _define("recommendedMaximumMonths", lambda row: _get_recommendation(row).maximum_months, term="maximumMonths"),
        _define("recommendedFine", lambda row: _get_recommendation(row).fine, "number"),
        _define(
            "recommendedProbation",
            lambda row: row.party.recommendation and row.party.recommendation.probation,
            term="probation",
        ),
        *map(_define_circumstance, ontology.circumstances.values()),
        _define("rejectedCircumstances", lambda row: _join_values(row.party.rejected)),
    ]
    if unit == "judgment":
        body = [
            _define("charges", lambda row: _join_values(row.record.charges)),
            *_define_fields("record", "amount divorceGranted"),
            _define("defendantCount", lambda row: len(_get_defendants(row.record)) or None, "integer"),
            *map(_restrict_to_first_defendant, [*identity, *sentence, *details]),
        ]
    elif unit == "defendant":
        body = [
            *identity,
            _define("charges", lambda row: _join_values(row.party.charges)),
            *_define_fields("party", "amount"),
            *sentence,
            *details,
        ]
    else:
        body = [
            *identity,
            *_define_fields("conviction", "charge amount penalty months fine"),
            _define("drugs", lambda row: _join_values(drug.substance for drug in row.conviction.drugs)),
            _define("drugGrams", lambda row: _sum_grams(row.conviction), "number"),
            _define("combinedPenalty", lambda row: row.party.penalty),
            _define("combinedMonths", lambda row: row.party.months, "number"),
            _define("combinedFine", lambda row: row.party.fine, "number"),
            *details,
        ]
    provisions = _define("provisions", lambda row: _join_values(item.name for item in row.record.provisions))
    injuries = [
        _define("injury", lambda row: next(iter(_list_injuries(row.record)), None)),
        _define("injuries", lambda row: _join_values(_list_injuries(row.record))),
    ]
    return [*header, *body, *injuries, provisions, *_define_fields("record", "source row modelVersion")]


def _define(
    name: str, get_value: Callable[[_Observation], Any], column_type: str | None = None, term: str | None = None
) -> _Variable:
    """Define the column `name`, described by columns.toml or else by the record property `term` (default: `name`)."""
    if description := _load_descriptions().get(name):
        return Column(name, column_type or "string", *description["label"], *description["definition"]), get_value
    record_property = load_record_vocabulary().properties[term or name]
    column_type = column_type or _COLUMN_TYPES.get(get_local_name(record_property.range_iri), "string")
    return _create_column(name, column_type, record_property), get_value


def _define_fields(owner: str, names: str) -> list[_Variable]:
    """Define a column for each of the JSON field `names` of the observation's attribute `owner`."""
    struct_type: Any = {"record": Record, "party": Party, "conviction": Conviction}[owner]
    attributes = dict(zip(struct_type.__struct_encode_fields__, struct_type.__struct_fields__, strict=True))
    return [_define(name, attrgetter(f"{owner}.{attributes[name]}")) for name in names.split()]


def _define_circumstance(circumstance: Term) -> _Variable:
    column = _extend_definition(_create_column(circumstance.name, "boolean", circumstance), "circumstance")
    return column, lambda row: circumstance.name in row.party.found


def _restrict_to_first_defendant(variable: _Variable) -> _Variable:
    column, get_value = variable
    return _extend_definition(column, "firstDefendant"), lambda row: get_value(row) if row.party else None


def _create_column(name: str, column_type: str, term: Term) -> Column:
    return Column(name, column_type, term.label_zh, term.label_en, term.definition_zh, term.definition_en)


def _extend_definition(column: Column, note_name: str) -> Column:
    note_zh, note_en = _load_descriptions()[note_name]["definition"]
    return replace(
        column, definition_zh=column.definition_zh + note_zh, definition_en=f"{column.definition_en} {note_en}"
    )


@cache
def _load_descriptions() -> dict[str, dict[str, tuple[str, str]]]:
    return tomllib.loads(Path(__file__).with_name("columns.toml").read_text(encoding="utf-8"))


def _get_recommendation(observation: _Observation) -> Recommendation:
    return observation.party.recommendation or Recommendation()


def _list_injuries(record: Record) -> list[str]:
    """Return the victims' injuries, the most serious first. A defendant's `injury` is the defendant's own."""
    ranks = {injury: rank for rank, injury in enumerate(INJURIES)}
    injuries = [party.injury for party in record.parties if party.injury and party.role != "defendant"]
    return sorted(injuries, key=lambda injury: ranks.get(injury, len(ranks)))


def _join_values(values: Iterable[str]) -> str | None:
    return LIST_SEPARATOR.join(values) or None


def _sum_grams(conviction: Conviction) -> float | None:
    weights = [drug.grams for drug in conviction.drugs if drug.grams is not None]
    return round(sum(weights), 6) if weights and len(weights) == len(conviction.drugs) else None
