"""What the reader of a format supplies: its header, and the cells of any of its columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hypotest.core.errors import Place
from hypotest.data.raw import RawColumn, RawTable
from hypotest.data.readers.header import Header

Report = Callable[[float], None]
"""Called with the share that has been read."""
Match = Mapping[int, str]
"""Describes a row, by the text in some of the wanted columns."""


class Wanted(NamedTuple):
    """Unless it `is_unlimited`, a column with very many different texts is refused."""

    position: int
    is_measurement: bool = False
    is_unlimited: bool = False


class TooManyValuesError(Exception):
    """The wanted columns at `indexes` have too many different values to be worth reading."""

    def __init__(self, indexes: Sequence[int]) -> None:
        self.indexes = indexes


class Reader(ABC):
    file: str
    header: Header
    sheet: str | None = None
    """The sheet that was read, where the file has several."""
    has_loose_header = False
    """Its header is a row like any other, and more may follow it."""

    @abstractmethod
    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        """The first `rows` cells of these columns, or all of them, in order."""

    def read(self, wanted: Sequence[Wanted], report: Report) -> RawTable:
        """A format that may not fit in memory overrides this, to group equal rows as it reads."""
        columns = self.columns([column.position for column in wanted], None)
        rows = len(columns[0].codes)
        return RawTable(columns, np.ones(rows, np.int64))

    def lines(self, rows: int) -> np.typing.NDArray[np.int64]:
        """Rows are numbered as in a CSV file, with the header as line 1."""
        return np.arange(2, rows + 2)

    def find(self, wanted: Sequence[Wanted], matches: Sequence[Match]) -> list[int]:
        """The line of the first row that fits each match. It reads again, as only messages ask."""
        used = sorted({i for match in matches for i in match})
        raws = zip(used, self.columns([wanted[i].position for i in used], None), strict=True)
        columns = {i: raw.as_categories() for i, raw in raws}
        fits = [np.all([columns[i].has([t]) for i, t in m.items()], axis=0) for m in matches]
        return [int(self.lines(len(rows))[rows.argmax()]) for rows in fits]

    def place(self, line: int, position: int = 0) -> Place:
        """Its column is the cell's number in the row."""
        return Place(self.file, line, position + 1)
