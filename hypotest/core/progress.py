"""How long steps tell the caller where they are."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, float], None]
"""Called with what is being done and the share finished, from 0 to 1."""


def no_progress(label: str, done: float) -> None:
    """Ignore progress."""


def within(progress: Progress, done: int, parts: int, label: str) -> Progress:
    """For the next of several equal parts. A lone part keeps its own labels."""
    return progress if parts == 1 else lambda _, share: progress(label, (done + share) / parts)


def reported(items: Collection[T], label: str, progress: Progress) -> Iterator[T]:
    """The items, with the share that is done at every hundredth of them."""
    for done, item in enumerate(items):
        if not done % (1 + len(items) // 100):
            progress(label, done / len(items))
        yield item
