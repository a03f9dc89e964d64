"""Two-way tables within strata, and two statistics of each, for many pairs of variables at once.

`information` is half of G: rows times mutual information, in nats. `trend` is the sum of products
of the two variables' centred scores, as in the Cochran-Mantel-Haenszel test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hypotest.core.arrays import Floats, Ints, distinct
from hypotest.core.tables import Cells


class PairTable(NamedTuple):
    """The pair are the last two columns. `scores` are those of each level, if both are ordered."""

    cells: Cells
    levels: tuple[int, int]
    scores: tuple[Floats, Floats] | None = None


@dataclass(frozen=True)
class Margin:
    """One variable's totals: an entry for each level seen in each stratum, in order of stratum.

    `scores` are centred within strata, and zero for an unordered variable. `of_cell` gives each
    cell's entry, and `starts` each stratum's first.
    """

    stratum: Ints
    level: Ints
    totals: Floats
    scores: Floats
    of_cell: Ints
    starts: Ints

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.starts, append=len(self.totals))

    @cached_property
    def squares(self) -> Floats:
        return sums(self.stratum, self.totals * self.scores**2)


class Strata:
    """Cells, and then strata, are numbered through all the tables. `table` gives each stratum's.

    What is found for one table never depends on the others.
    """

    def __init__(self, tables: Sequence[PairTable]) -> None:
        lengths = np.array([len(table.cells.keys) for table in tables])
        self.levels = np.array([table.levels for table in tables])
        self.is_ordered = np.array([table.scores is not None for table in tables])
        self.counts = np.concatenate([table.cells.counts for table in tables])
        keys = np.concatenate([table.cells.keys for table in tables])
        keys, second_codes = np.divmod(keys, self.levels[:, 1].repeat(lengths))
        keys, first_codes = np.divmod(keys, self.levels[:, 0].repeat(lengths))
        self._cell_starts = lengths.cumsum() - lengths
        is_new = np.diff(keys, prepend=0) != 0
        is_new[self._cell_starts] = True
        self.stratum = is_new.cumsum() - 1
        self._starts = self.stratum[self._cell_starts]
        self.sizes = sums(self.stratum, self.counts)
        self.table = np.arange(len(tables)).repeat(np.diff(self._starts, append=len(self.sizes)))
        self.rows = self.by_table(self.sizes)
        first = self._margin(first_codes, tables, 0)
        second = self._margin(second_codes, tables, 1)
        self.margins = first, second
        products = first.totals[first.of_cell] * second.totals[second.of_cell]
        self.log_ratios = np.log(self.counts / (products / self.sizes[self.stratum]))
        self.information = sums(self.stratum, self.counts * self.log_ratios)
        self.trend = sums(
            self.stratum, self.counts * first.scores[first.of_cell] * second.scores[second.of_cell]
        )
        self.degrees_of_freedom = (first.lengths - 1) * (second.lengths - 1)

    def by_table(self, of_strata: Floats | Ints, reduce: np.ufunc = np.add) -> Floats:
        return np.asarray(reduce.reduceat(of_strata, self._starts, dtype=np.float64))

    def cells_by_table(self, of_cells: Floats) -> Floats:
        return np.add.reduceat(of_cells, self._cell_starts)

    def margin_by_table(self, margin: Margin, of_entries: Floats) -> Floats:
        return np.add.reduceat(of_entries, margin.starts[self._starts])

    def _margin(self, codes: Ints, tables: Sequence[PairTable], side: int) -> Margin:
        most = int(self.levels[:, side].max())
        keys, of_cell = distinct(self.stratum * most + codes, len(self.sizes) * most)
        stratum, level = np.divmod(keys, most)
        totals, starts = sums(of_cell, self.counts), np.flatnonzero(np.diff(stratum, prepend=-1))
        if not self.is_ordered.any():
            return Margin(stratum, level, totals, np.zeros(len(keys)), of_cell, starts)
        by_level = np.zeros((len(tables), most))
        for row, table in zip(by_level, tables, strict=True):
            if table.scores:
                row[: len(table.scores[side])] = table.scores[side]
        scores = by_level[self.table[stratum], level]
        # Measured from the stratum's first level, a lone level scores exactly zero.
        shifted = scores - scores[starts][stratum]
        means = sums(stratum, totals * shifted) / self.sizes
        return Margin(stratum, level, totals, shifted - means[stratum], of_cell, starts)

    @cached_property
    def trend_variances(self) -> Floats:
        """Of `trend`, under independence with these margins."""
        first, second = self.margins
        return np.asarray(first.squares * second.squares / np.maximum(self.sizes - 1, 1))


def sums(groups: Ints, values: Floats, count: int = 0) -> Floats:
    return np.asarray(np.bincount(groups, values, count), np.float64)
