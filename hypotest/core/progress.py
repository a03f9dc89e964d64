"""How long steps tell the caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share finished, from 0 to 1."""


def no_progress(label: str, done: float) -> None:
    """Ignore progress."""


def within(progress: Progress, done: int, parts: int, label: str) -> Progress:
    """For the next of several equal parts. A lone part keeps its own labels."""
    return progress if parts == 1 else lambda _, share: progress(label, (done + share) / parts)
