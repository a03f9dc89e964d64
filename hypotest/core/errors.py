"""Mistakes in what the user supplied, each with its place."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from hypotest.core.text import printable

_QUOTED_ABSOLUTE_PATH = re.compile(r"""(?<!\w)(['"])(?:~\w*|[A-Za-z]:)?[/\\][^'"]{2,}\1""")


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int = 1
    column: int = 1

    def mistake(self, message: str, private: Mapping[str, str] | None = None) -> "Mistake":
        """`private` maps each piece of `message` that quotes the data to words fit to share."""
        return Mistake(self.file, self.line, self.column, message, tuple((private or {}).items()))

    def error(self, message: str, private: Mapping[str, str] | None = None) -> "InputError":
        return InputError([self.mistake(message, private)])


@dataclass(frozen=True)
class Mistake:
    """`message` gives the cause and then the mend. In a mapping, `key` stands for the line."""

    file: str
    line: int
    column: int
    message: str
    private: tuple[tuple[str, str], ...] = ()
    key: str | None = None

    def redacted(self) -> "Mistake":
        """For a report, which may be shared: with no cell and no absolute path in the message."""
        message = self.message
        for piece, stand_in in sorted(self.private, key=lambda pair: -len(pair[0])):
            message = message.replace(piece, stand_in)
        return replace(self, message=_QUOTED_ABSOLUTE_PATH.sub("a path", message), private=())

    def __str__(self) -> str:
        if self.key is not None:
            return printable(f"{self.key or self.file}: {self.message}")
        return printable(f"{self.file}:{self.line}:{self.column}: {self.message}")


class InputError(ValueError):
    """A spec or its data cannot be used. `mistakes` holds every fault found."""

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = tuple(
            sorted(set(mistakes), key=lambda m: (m.file, m.line, m.column, str(m)))
        )
        super().__init__(self.mistakes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))
