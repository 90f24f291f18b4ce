"""From a document and its event trees to its record. Nothing here needs a model."""

from extractor.records.build import build_record
from extractor.records.cause import detect_cause
from extractor.records.header import normalize_case_number
from extractor.records.numbers import Quantity, parse_age, parse_alcohol, parse_money, parse_months
from extractor.records.times import Time, parse_time

__all__ = [
    "Quantity",
    "Time",
    "build_record",
    "detect_cause",
    "normalize_case_number",
    "parse_age",
    "parse_alcohol",
    "parse_money",
    "parse_months",
    "parse_time",
]
