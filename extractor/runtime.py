"""Interpreter settings for a process that this package owns. Library calls leave their caller's settings alone."""

import atexit
import gc

# Importing torch allocates about a million objects that never become garbage.
ALLOCATIONS_PER_COLLECTION = 50_000


def reduce_garbage_collection() -> None:
    """Collect less often, and not at exit. Together these save about a quarter of the time to start and stop torch."""
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
