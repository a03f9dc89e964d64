"""Tables drawn under independence with each stratum's margins fixed, as by Patefield's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from hypotest.core.counts import Floats, Ints
from hypotest.stats.strata import Margin, Strata

# numpy draws hypergeometric values only from smaller totals.
_LARGEST_STRATUM = 10**9 - 1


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
        varied = np.flatnonzero(
            (strata.degrees_of_freedom > 0) & (strata.sizes <= _LARGEST_STRATUM)
        )
        # Strata of roughly one shape are drawn together, which limits the padding.
        height, width = (np.ceil(np.log2(margin.lengths[varied])) for margin in strata.margins)
        shapes = 8 * height + width
        groups = [varied[shapes == shape] for shape in np.unique(shapes)]
        self.drawn = np.concatenate([varied[:0], *groups])
        self._blocks = [[_Padded.of(margin, g) for margin in strata.margins] for g in groups]
        self.cells = sum(rows.totals.size * len(columns.totals) for rows, columns in self._blocks)

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        """Information and then trend, each with a row per draw and a column per stratum."""
        return np.concatenate([_draw(a, b, draws, rng) for a, b in self._blocks], axis=-1)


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
        statistics[0] += xlogy(counts, counts / expected[:, None, :]).sum(axis=0)
        statistics[1] += np.einsum("cds,cs->ds", counts, rows.scores[i] * columns.scores[j])
    return statistics
