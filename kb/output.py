"""Printing for commands. Results go to standard output and messages to standard error.

Users' text never reaches the terminal as rich markup or as control characters.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import msgspec

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# C0 and C1 controls other than tab and line feed, and the bidirectional overrides.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The width of output that is not a terminal: a pipe gets unwrapped lines.
_PIPE_WIDTH = 10_000


def escape_controls(text: str) -> str:
    """Replace each control character with its `\\uXXXX` form, which is also valid inside a JSON string."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


def format_value(value: Any) -> str:
    """Format a table cell: None is empty, 8.0 is 8, and a list is its items separated by commas."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.3g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(format_value, value))
    if isinstance(value, dict | bool):
        return encode_json(value)
    return str(value)


def encode_json(value: Any) -> str:
    """Encode `value`, which may hold msgspec Structs and dataclasses, as one line of JSON."""
    return escape_controls(msgspec.json.encode(value, enc_hook=str).decode())


def print_json(value: Any) -> None:
    print(encode_json(value))


def print_text(text: str = "") -> None:
    """Print plain text on standard output."""
    print(escape_controls(text))


def print_message(message: str) -> None:
    """Print `message` as one line on standard error."""
    print(escape_controls(" ".join(line.strip() for line in message.splitlines())), file=sys.stderr)


def create_text(value: Any, style: str = "") -> "Text":
    """Return `value` as literal rich text."""
    from rich.text import Text

    return Text(escape_controls(format_value(value)), style=style)


def create_console(*, stderr: bool = False, plain: bool = False) -> "Console":
    """Return a console that interprets no markup. Pass users' text through `create_text`.

    A `plain` console neither wraps nor styles, whatever the terminal is.
    """
    from rich.console import Console

    if plain:
        return Console(markup=False, emoji=False, highlight=False, width=_PIPE_WIDTH, color_system=None)
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    """Print `rows` under the headings `columns`. Numeric columns are right-aligned, and no cell is truncated."""
    from rich import box
    from rich.table import Table

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, column in enumerate(columns):
        is_numeric = all(type(row[index]) in (int, float, type(None)) for row in rows)
        table.add_column(create_text(column), justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(create_text, row))
    console = create_console()
    if title:
        console.print(create_text(title, "bold"))
    console.print(table)


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Open `path`, or standard output if it is None, for bytes. An error leaves an existing file unchanged."""
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
    else:
        target_path = path.resolve()
        target_path.parent.mkdir(parents=True, exist_ok=True)
        partial_path = target_path.with_name(f"{target_path.name}.partial")
        try:
            with partial_path.open("wb") as stream:
                yield stream
            partial_path.replace(target_path)
        finally:
            partial_path.unlink(missing_ok=True)
