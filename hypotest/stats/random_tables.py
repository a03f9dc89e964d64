"""Tables drawn under independence with each stratum's margins fixed.

A well-filled table is drawn cell by cell, as by Patefield's method, and a sparse one row by row.
"""

from dataclasses import dataclass

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.stats.screening import LARGEST_DRAWN
from hypotest.stats.strata import Margin, Strata, sums

# Shuffling this many rows takes about as long as drawing one cell.
_SHUFFLED_ROWS_PER_CELL = 2
# Room for a level in the low bits of a sort key.
_LEVEL_BITS = 7


@dataclass(frozen=True)
class _Padded:
    """One variable's totals and scores, with a column for each stratum."""

    totals: Ints
    scores: Floats

    @classmethod
    def of(cls, margin: Margin, strata: Ints) -> "_Padded":
        lengths = margin.lengths[strata]
        offsets = np.arange(lengths.max())[:, None]
        picks = margin.starts[strata] + np.minimum(offsets, lengths - 1)
        totals = np.where(offsets < lengths, margin.totals[picks], 0).astype(np.int64)
        return cls(totals, margin.scores[picks])


class RandomTables:
    """`drawn` lists the strata that take part: those in which both variables vary."""

    def __init__(self, strata: Strata) -> None:
        is_drawn = (strata.degrees_of_freedom > 0) & (strata.sizes <= LARGEST_DRAWN)
        is_sparse = strata.sizes < strata.margins[0].lengths * strata.margins[1].lengths
        varied = np.flatnonzero(is_drawn & ~is_sparse)
        self._shuffled = _Shuffled(strata, is_drawn & is_sparse)
        # Strata of roughly one shape are drawn together, which limits the padding.
        height, width = (np.ceil(np.log2(margin.lengths[varied])) for margin in strata.margins)
        shapes = 8 * height + width
        groups = [varied[shapes == shape] for shape in sorted(set(shapes.tolist()))]
        self.drawn = np.concatenate([*groups, np.flatnonzero(is_drawn & is_sparse)])
        self._blocks = [[_Padded.of(margin, g) for margin in strata.margins] for g in groups]
        self.cells = sum(rows.totals.size * len(columns.totals) for rows, columns in self._blocks)
        self.cells += self._shuffled.rows // _SHUFFLED_ROWS_PER_CELL

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        """Information and then trend, each with a row per draw and a column per stratum."""
        parts = [_draw(rows, columns, draws, rng) for rows, columns in self._blocks]
        if self._shuffled.rows:
            parts.append(self._shuffled.draw(draws, rng))
        return np.concatenate(parts, axis=-1)


class _Shuffled:
    """The rows of some strata, in which the second variable is permuted."""

    def __init__(self, strata: Strata, is_kept: np.typing.NDArray[np.bool_]) -> None:
        first, second = self._margins = strata.margins
        # Each row's entry in the two margins.
        self._first, entries = (
            np.arange(len(m.totals)).repeat((m.totals * is_kept[m.stratum]).astype(np.int64))
            for m in strata.margins
        )
        stratum, self.rows = first.stratum[self._first], len(entries)
        self._stratum, self._count = (is_kept.cumsum() - 1)[stratum], int(is_kept.sum())
        self._offsets = second.starts[stratum]
        self._keys = self._stratum * self.rows << _LEVEL_BITS | entries - self._offsets
        own = sum(sums(m.stratum, m.totals * np.log(m.totals)) for m in strata.margins)
        self._from_margins = (strata.sizes * np.log(strata.sizes) - own)[is_kept]

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        ranks = rng.permuted(np.tile(np.arange(self.rows), (draws, 1)), axis=1)
        shuffled = np.sort(self._keys + (ranks << _LEVEL_BITS)) & 2**_LEVEL_BITS - 1
        cells = np.sort(self._first << _LEVEL_BITS | shuffled)
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        counts = np.diff(starts, append=cells.size).astype(np.float64)
        tables, shape = (
            (self._stratum + self._count * np.arange(draws)[:, None]).ravel(),
            (draws, -1),
        )
        information = sums(tables[starts], counts * np.log(counts)).reshape(shape)
        first, second = self._margins
        products = first.scores[self._first] * second.scores[self._offsets + shuffled]
        trend = sums(tables, products.ravel()).reshape(shape)
        return np.array([information + self._from_margins, trend])


def _draw(rows: _Padded, columns: _Padded, draws: int, rng: np.random.Generator) -> Floats:
    """Give each cell a hypergeometric share of what its row and column have left.

    A cell waits only for those above it and to its left, so a whole diagonal is drawn at once.
    """
    height, width = len(rows.totals), len(columns.totals)
    sizes = rows.totals.sum(axis=0)
    from_row_on = sizes - rows.totals.cumsum(axis=0) + rows.totals
    row_left, column_left, pool = (
        np.repeat(start[:, None, :], draws, axis=1)
        for start in (rows.totals, columns.totals, from_row_on)
    )
    statistics = np.zeros((2, draws, len(sizes)))
    for diagonal in range(height + width - 1):
        i = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        j = diagonal - i
        pool[i] -= column_left[j]
        # The last row and column take what is left.
        counts = np.minimum(row_left[i], column_left[j])
        free = slice(int(j[0] == width - 1), len(i) - int(i[-1] == height - 1))
        counts[free] = rng.hypergeometric(column_left[j[free]], pool[i[free]], row_left[i[free]])
        row_left[i] -= counts
        column_left[j] -= counts
        expected = np.maximum(rows.totals[i] * columns.totals[j], 1) / sizes
        statistics[0] += (counts * np.log(np.maximum(counts, 1) / expected[:, None, :])).sum(axis=0)
        statistics[1] += np.einsum("cds,cs->ds", counts, rows.scores[i] * columns.scores[j])
    return statistics
