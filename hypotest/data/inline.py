"""Counts typed into the spec."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

import numpy as np

from hypotest.core.errors import Place
from hypotest.core.problem import InlineSource, Variable
from hypotest.data.levels import Binned, Cell, as_number, clean
from hypotest.data.tally import Spot, Tabulated, Tally, tabulate


def read_inline(source: InlineSource, variables: Sequence[Variable]) -> Tabulated:
    codes = np.empty((len(source.rows), len(variables)), np.int32)
    cells = []
    for i, variable in enumerate(variables):
        position: dict[str, int] = {}
        codes[:, i] = [position.setdefault(row.values[i], len(position)) for row in source.rows]
        cells.append([_cell(variable, text) for text in position])

    def locate(spots: Collection[Spot]) -> dict[Spot, Place]:
        return {
            (i, text): next(row.place for row in source.rows if clean(row.values[i]) == text)
            for i, text in spots
        }

    tally = Tally(cells, codes, np.array([row.count for row in source.rows], np.int64))
    return tabulate(tally, variables, locate, source.place, source.drop_missing)


def _cell(variable: Variable, text: str) -> Cell:
    if variable.cut is None or (number := as_number(clean(text))) is None:
        return text
    return Binned(bisect_right(variable.cut, number))
