"""Threads for work that releases the interpreter lock.

How work is cut into tasks never depends on the number of threads, and tasks write to separate
places, so results are the same to the bit. Tasks are short, so that Ctrl-C is soon obeyed.
"""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from hypotest.core import limits
from hypotest.core.errors import Place

if TYPE_CHECKING:
    from concurrent.futures import Executor

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Memory bandwidth is used up before this many are busy.
_MOST_THREADS = 8
# Only work on arrays this long releases the interpreter lock for long enough to share.
_LONG_ARRAY = 5000
_SETTING = "HYPOTEST_THREADS"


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


def is_long(array: Sized) -> bool:
    return len(array) >= _LONG_ARRAY


def in_parallel(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], is_worth_sharing: bool = True
) -> Iterator[Outcome]:
    with start_workers(thread_count() if is_worth_sharing and len(tasks) > 1 else 1) as workers:
        yield from workers.map(work, tasks)


def thread_count() -> int:
    """The one setting for all work, DuckDB's included."""
    if typed := os.environ.get(_SETTING, "").strip():
        if not (typed.isdecimal() and 1 <= int(typed[:9]) <= limits.THREADS):
            raise Place(_SETTING).error(f"this must be a whole number from 1 to {limits.THREADS}.")
        return int(typed)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
