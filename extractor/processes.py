"""Map a function over a stream in worker processes, in order and with bounded memory."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from extractor.runtime import configure_process
from ontology.errors import KnowledgeBaseError

Item = TypeVar("Item")
Result = TypeVar("Result")
# Chunks submitted ahead for each process, so that a long chunk leaves no process idle.
CHUNKS_PER_PROCESS = 4
_WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"),
    # loky restarts a worker that grows by this many bytes. One long judgment exceeds its default.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e9",
}


def iter_chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def map_in_processes(function: Callable[[Item], Result], items: Iterable[Item], process_count: int) -> Iterator[Result]:
    """Yield `function(item)` for each item. `items` is read in the calling thread."""
    # Unlike multiprocessing, loky neither inherits the caller's locks nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        process_count, initializer=_initialize_worker, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
    )
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= CHUNKS_PER_PROCESS * process_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise KnowledgeBaseError(
            "a worker process ended, probably for lack of memory. Run again with fewer processes, e.g. KB_PROCESSES=1."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _initialize_worker(parent_id: int) -> None:
    """Leave Ctrl-C to the parent, and exit when the parent is killed."""

    def watch_parent() -> None:
        while os.getppid() == parent_id:
            time.sleep(1)
        os._exit(1)

    configure_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch_parent, daemon=True).start()
