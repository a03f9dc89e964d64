"""A progress bar on standard error, shown only at a terminal and only once a run is slow."""

import sys
import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

from hypotest.core.text import printable, shorten

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.7


class ProgressBar:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __call__(self, label: str, done: float) -> None:
        if self._bar is None:
            is_slow = time.monotonic() - self._started >= _PATIENCE_SECONDS
            if not (is_slow and sys.stderr and sys.stderr.isatty()):
                return
            self._bar = _start()
        self._bar.update(
            self._bar.task_ids[0],
            description=shorten(printable(label), 40),
            completed=min(done, 0.999),
        )

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._bar is not None:
            self._bar.stop()


def _start() -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=1)
    bar.start()
    return bar
