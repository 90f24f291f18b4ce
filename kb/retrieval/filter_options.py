"""The filter options that `similar`, `search`, `stats` and the exports share.

@app.command()
@add_filter_options
def stats(filters: Filters, as_json: JsonOption = False) -> None: ...
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

from kb.output import print_message
from queries.filters import Filters

# Each field of Filters, to its option, type, metavariable and help.
_OPTIONS: dict[str, tuple[str, Any, str, str]] = {
    "charges": (
        "--charge",
        list[str],
        "NAME",
        "A defendant was convicted of this charge. Repeat it for any of several.",
    ),
    "cause": ("--cause", str, "NAME", "criminal or divorce."),
    "court": ("--court", str, "NAME", "Part of the court's name."),
    "province": ("--province", str, "NAME", "The court's province, such as 浙江."),
    "court_level": ("--court-level", str, "LEVEL", "basic, intermediate, high or supreme."),
    "instance": ("--instance", str, "NAME", "first, appeal, retrial, review or enforcement."),
    "date_from": ("--from", str, "DATE", "Judged on or after DATE: 2019, 2019-03 or 2019-03-15."),
    "date_to": ("--to", str, "DATE", "Judged on or before DATE."),
    "offence_from": ("--offence-from", str, "DATE", "The first offence was on or after DATE."),
    "offence_to": ("--offence-to", str, "DATE", "The first offence was on or before DATE."),
    "provisions": ("--provision", list[str], "ARTICLE", "The court applied it: 264, 133-1, 婚姻法32. Repeatable."),
    "min_amount": ("--min-amount", float, "YUAN", "A defendant's sum is at least this."),
    "max_amount": ("--max-amount", float, "YUAN", "A defendant's sum is at most this."),
    "min_alcohol": ("--min-alcohol", float, "MG", "Blood alcohol, in mg/100 ml, is at least this."),
    "max_alcohol": ("--max-alcohol", float, "MG", "Blood alcohol is at most this."),
    "drug": ("--drug", str, "NAME", "The substance, such as 海洛因."),
    "min_grams": ("--min-grams", float, "GRAMS", "The drug's weight is at least this."),
    "max_grams": ("--max-grams", float, "GRAMS", "The drug's weight is at most this."),
    "found": ("--found", list[str], "NAME", "The court found this circumstance: surrender or 自首. Repeatable."),
    "rejected": ("--rejected", list[str], "NAME", "The court rejected this circumstance. Repeatable."),
}


def add_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter `filters` of the typer function `command` with one option for each filter."""

    @functools.wraps(command)
    def run_command(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in _OPTIONS}
        given: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in values.items() if v is not None
        }
        command(filters=Filters(**given), **arguments)

    parameters = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "filters"]
    for name, (option, value_type, metavariable, help_text) in _OPTIONS.items():
        annotation = Annotated[value_type | None, typer.Option(option, metavar=metavariable, help=help_text)]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command


def print_exclusions(excluded: Mapping[str, int]) -> None:
    """Say on standard error how many judgments each null field excluded."""
    for field_name, count in excluded.items():
        print_message(f"Excluded {count} judgment{'s' * (count != 1)} whose {field_name} is unknown.")
