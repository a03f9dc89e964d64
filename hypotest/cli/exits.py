"""Exit codes, of which the highest that applies wins, and the ways in which a run is cut short."""

import errno
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

OUT_OF_MEMORY = "there is not enough memory for this run. Use fewer variables, or a larger machine."
# How threads, shared libraries and C++ say the same.
_CANNOT_ALLOCATE = re.compile(
    "can't start new thread|failed to map segment|cannot allocate|bad_alloc|out of memory"
    "|resource temporarily unavailable",
    re.IGNORECASE,
)


class Exit(IntEnum):
    OK = 0
    UNMET = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130


def is_out_of_memory(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or bool(_CANNOT_ALLOCATE.search(str(error)))
        or is_out_of_memory(error.__cause__)
    )


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Stop by an exception, so that clean-up runs. Only briefly: a long C call would defer it."""

    def stop(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    named = (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP"))
    # A signal that `nohup` ignores stays ignored.
    numbers = [n for n in named if n and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers if threading.current_thread() is threading.main_thread() else ():
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            if signal.getsignal(number) is stop:
                signal.signal(number, signal.SIG_DFL)
