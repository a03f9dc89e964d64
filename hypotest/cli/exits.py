"""Exit codes, of which the highest that applies wins, and the ways in which a run is cut short."""

import errno
import re
import signal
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


def exit_cleanly_on_signals() -> None:
    """By an exception, so that a half-written report is removed."""

    def stop(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    for name in ("SIGTERM", "SIGHUP"):
        # A signal that `nohup` ignores stays ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)
