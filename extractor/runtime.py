"""Interpreter settings for a process that this package owns. Library calls leave their caller's settings alone."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Importing torch allocates about a million objects that never become garbage.
ALLOCATIONS_PER_COLLECTION = 50_000
_owns_process = False


def configure_process() -> None:
    """Collect garbage less often, and not at exit, which saves a quarter of the time to start and stop torch."""
    global _owns_process
    _owns_process = True
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)


@contextmanager
def hide_modules(*names: str) -> Iterator[None]:
    """After `configure_process`, make the import of `names` fail, so that a library skips its optional support."""
    hidden_names = [name for name in names if _owns_process and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden_names))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden_names:
            del sys.modules[name]
