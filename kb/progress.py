"""The progress bar of a long command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class ProgressUpdate(Protocol):
    def __call__(self, description: str, completed: int, total: int) -> None: ...


@contextmanager
def show_progress() -> Iterator[ProgressUpdate]:
    """Yield a function that updates a bar on standard error. There is no bar unless that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda description, completed, total: None
        return
    from rich import progress

    from kb.output import create_console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=create_console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda description, completed, total: bar.update(
            task, description=description, completed=completed, total=total or None
        )
