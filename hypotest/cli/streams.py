"""Standard output and standard error."""

import os
import sys
import traceback
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hypotest.core.errors import Mistake
from hypotest.core.text import printable

if TYPE_CHECKING:
    from rich.console import Console


def terminal() -> "Console":
    from rich.console import Console

    class PipeConsole(Console):
        def on_broken_pipe(self) -> None:
            _ignore_closed_reader()

    return PipeConsole(highlight=False, markup=False, emoji=False)


def write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        _ignore_closed_reader()


def _ignore_closed_reader() -> None:
    """`| head` must not change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def report_mistakes(mistakes: Iterable[Mistake]) -> None:
    for mistake in mistakes:
        tell(str(mistake))


def report_fault() -> None:
    for line in traceback.format_exc().splitlines():
        tell(line)
    tell("This is a fault in hypotest, not in your input. Please report it with the lines above.")
