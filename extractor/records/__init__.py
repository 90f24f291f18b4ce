"""From a document and its event trees to its record. Nothing here needs a model.

`numbers`, `times` and `header` hold the normalisers that other code may use.
"""

from typing import TYPE_CHECKING, Any

from extractor.records.cause import detect_cause

if TYPE_CHECKING:
    from extractor.records.build import build_record

__all__ = ["build_record", "detect_cause"]


def __getattr__(name: str) -> Any:
    # Imported on first use: compiling its patterns would delay commands that need only a normaliser.
    if name == "build_record":
        from extractor.records.build import build_record

        return build_record
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
