"""Standard output and standard error."""

import errno
import io
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from hypotest.core.errors import Mistake
from hypotest.core.text import printable, without_ci_commands

if TYPE_CHECKING:
    from rich.console import Console


class OutputError(Exception):
    """Standard output did not take all that was written to it."""


def terminal_text(show: Callable[["Console"], None]) -> str:
    """What `show` prints on a console with the terminal's width and colours."""
    from rich.console import Console

    text, screen = io.StringIO(), Console()
    show(
        Console(
            file=text,
            width=screen.width,
            force_terminal=screen.is_terminal,
            highlight=False,
            markup=False,
            emoji=False,
        )
    )
    return without_ci_commands(text.getvalue())


def write(text: str) -> None:
    if sys.stdout is None:
        raise OutputError("it is closed")
    try:
        left = memoryview(text.encode("utf-8", "backslashreplace"))
        # An unbuffered stream may take only a part, and say so only by its count.
        while left:
            left = left[sys.stdout.buffer.write(left) or 0 :]
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        # `| head` must not change the exit code. Windows reports that as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise OutputError(str(error.strerror).lower()) from None


def tell(message: str) -> None:
    """With nowhere to tell it, the exit code still does."""
    if sys.stderr is None:
        return
    try:
        print(without_ci_commands(printable(message)), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Or Python would try again as it exits, and change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def report_mistakes(mistakes: Iterable[Mistake]) -> None:
    for mistake in mistakes:
        tell(str(mistake))


def report_fault() -> None:
    for line in traceback.format_exc().splitlines():
        tell(line)
    tell("This is a fault in hypotest, not in your input. Please report it with the lines above.")
