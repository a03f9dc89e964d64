"""A progress bar on standard error, shown only at a terminal and only once a run is slow."""

import sys
from threading import Timer
from types import TracebackType
from typing import TYPE_CHECKING, Self

from hypotest.core.text import printable, shorten

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.7


class ProgressBar:
    """A timer starts it, so it shows during a long step that reports nothing."""

    def __init__(self, label: str) -> None:
        self._latest: tuple[str, float] = label, 0.0
        self._bar: Progress | None = None
        self._timer = Timer(_PATIENCE_SECONDS, self._start)

    def __enter__(self) -> Self:
        if sys.stderr and sys.stderr.isatty():
            self._timer.start()
        return self

    def __call__(self, label: str, done: float) -> None:
        self._latest = label, done
        if self._bar is not None:
            description = shorten(printable(label), 40)
            self._bar.update(
                self._bar.task_ids[0], description=description, completed=min(done, 0.999)
            )

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._bar is not None:
            self._bar.stop()

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("", total=1)
        self._bar = bar
        self(*self._latest)
        bar.start()
