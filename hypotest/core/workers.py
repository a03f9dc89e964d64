"""Threads for work that releases the interpreter lock.

How work is cut into tasks never depends on the number of threads, and tasks write to separate
places, so results are the same to the bit. Tasks are short, so that Ctrl-C is soon obeyed.
"""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hypotest.core import limits
from hypotest.core.errors import Place

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Memory bandwidth is used up before this many are busy.
_MOST_THREADS = 8
# Only work on arrays this long releases the interpreter lock for long enough to share.
_LONG_ARRAY = 5000
_SETTING = "HYPOTEST_THREADS"


def is_long(array: Sized) -> bool:
    return len(array) >= _LONG_ARRAY


def in_parallel(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], is_worth_sharing: bool = True
) -> Iterator[Outcome]:
    """No thread outlives the iterator, however it is left."""
    if not is_worth_sharing or len(tasks) < 2 or (threads := thread_count()) < 2:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads, "hypotest")
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def thread_count() -> int:
    """The one setting for all work, DuckDB's included."""
    if typed := os.environ.get(_SETTING, "").strip():
        if not (typed.isdecimal() and 1 <= int(typed[:9]) <= limits.THREADS):
            raise Place(_SETTING).error(f"this must be a whole number from 1 to {limits.THREADS}.")
        return int(typed)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
