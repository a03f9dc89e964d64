"""Mistakes in what the user supplied, each with its place."""

from collections.abc import Iterable
from dataclasses import dataclass

from hypotest.core.text import printable


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int = 1
    column: int = 1

    def mistake(self, message: str) -> "Mistake":
        return Mistake(self.file, self.line, self.column, message)

    def error(self, message: str) -> "InputError":
        return InputError([self.mistake(message)])


@dataclass(frozen=True, order=True)
class Mistake:
    """`message` gives the cause and then the mend."""

    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.line}:{self.column}: {self.message}")


class InputError(ValueError):
    """A spec or its data cannot be used. `mistakes` holds every fault found."""

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = tuple(sorted(set(mistakes)))
        super().__init__(self.mistakes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))
