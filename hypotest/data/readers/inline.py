"""Counts typed into the spec."""

from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.errors import Place
from hypotest.core.problem import InlineSource
from hypotest.data.raw import RawColumn, RawTable
from hypotest.data.readers.base import Reader, Report, Wanted
from hypotest.data.readers.header import Header


class InlineReader(Reader):
    """Its lines are positions in the list of rows."""

    def __init__(self, source: InlineSource, names: Sequence[str]) -> None:
        self.file, self.header, self._rows = source.place.file, Header.of(names), source.rows

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        return [
            RawColumn.of_values((row.values[i] for row in self._rows[:rows]), is_typed=False)
            for i in positions
        ]

    def read(self, wanted: Sequence[Wanted], report: Report) -> RawTable:
        table = super().read(wanted, report)
        return RawTable(table.columns, np.array([row.count for row in self._rows]))

    def lines(self, rows: int) -> Ints:
        return np.arange(rows)

    def place(self, line: int, position: int = 0) -> Place:
        return self._rows[line].place
