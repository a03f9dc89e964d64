"""Threads for work that releases the interpreter lock.

How work is cut into tasks never depends on the number of threads, and tasks write to separate
places, so results are the same to the bit. Tasks are short, so that Ctrl-C is soon obeyed.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Memory bandwidth is used up before this many are busy.
_MOST_THREADS = 8


class Workers:
    def __init__(self, pool: "Executor | None" = None) -> None:
        self._pool = pool

    def map(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> Iterator[Outcome]:
        if self._pool is None or len(tasks) < 2:
            return map(work, tasks)
        return self._pool.map(work, tasks)

    def run(self, work: Callable[[Task], None], tasks: Sequence[Task]) -> None:
        for _ in self.map(work, tasks):
            pass


@contextmanager
def start_workers(threads: int) -> Iterator[Workers]:
    """No thread outlives the block, however it is left."""
    if threads < 2:
        yield Workers()
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads, "hypotest")
    try:
        yield Workers(pool)
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
