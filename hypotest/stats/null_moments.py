"""The mean and variance of each stratum's information, under independence with its margins.

Information is the sum over all cells of φ(k) = k ln(k / e) - (k - e), for a hypergeometric count k
with mean e. Its mean is exact up to a series for well-filled cells. Its variance is approximate.
"""

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.stats.strata import Margin, Strata, sums

# From this variance of a count on, a series stands in for the sum over its values.
_WELL_FILLED = 6.0
# Counts are summed in groups by how many values they can plausibly take.
_WIDTHS = (2, 3, 5, 8, 12, 17, 23, 33)
_MOST_MERGED, _CACHED_TERMS = 2**20, 30_000


def null_moments(strata: Strata) -> tuple[Floats, Floats]:
    count, is_varied = len(strata.sizes), strata.degrees_of_freedom > 0
    (stratum, rows, row_repeats), (own, columns, column_repeats) = (
        _distinct_totals(margin, is_varied) for margin in strata.margins
    )
    # Each distinct total of one variable, with each of the other's in its stratum.
    widths = np.bincount(own, minlength=count)
    i = np.arange(len(rows)).repeat(lengths := widths[stratum])
    j = np.arange(len(i)) + ((widths.cumsum() - widths)[stratum] - lengths.cumsum() + lengths)[i]
    cell, n, repeats = stratum[i], strata.sizes[stratum[i]], row_repeats[i] * column_repeats[j]
    mean, slope, residual = _cell_moments(rows[i], columns[j], n)
    # The part that is linear in the counts has an exact variance, as in any permutation statistic.
    shares = repeats * (rows[i] / n) * (columns[j] / n)
    between = np.zeros(count)
    for entry, strata_of, masses in (
        (i, stratum, rows * row_repeats),
        (j, own, columns * column_repeats),
    ):
        totals = sums(entry, shares * slope, len(masses))
        between += sums(strata_of, totals**2 / masses, count) * strata.sizes
    spread = sums(cell, shares * slope**2, count) - between + sums(cell, shares * slope, count) ** 2
    linear = np.maximum(spread, 0) * strata.sizes**2 / np.maximum(strata.sizes - 1, 1)
    return sums(cell, repeats * mean, count), sums(cell, repeats * residual, count) + linear


def _distinct_totals(
    margin: Margin, is_kept: np.typing.NDArray[np.bool_]
) -> tuple[Ints, Floats, Ints]:
    """Within a stratum, levels with equal totals are alike. There are few different small ones."""
    kept = np.flatnonzero(is_kept[margin.stratum])
    stratum, totals = margin.stratum[kept], margin.totals[kept]
    kinds = np.where(totals < _MOST_MERGED, totals, _MOST_MERGED + margin.level[kept])
    keys = stratum * (2 * _MOST_MERGED) + kinds.astype(np.int64)
    _, first, repeats = np.unique(keys, return_index=True, return_counts=True)
    return stratum[first], totals[first], repeats


def _cell_moments(row: Floats, column: Floats, n: Floats) -> tuple[Floats, Floats, Floats]:
    """φ's mean, its slope on k, and what it adds to the variance beyond that slope."""
    expected, free = row * column / n, (n - row) * (n - column) / (n * (n - 1))
    skew = (n - 2 * row) * (n - 2 * column) / (n * np.maximum(n - 2, 1))
    mean = free * (
        1 / 2 + (free / 4 - skew / 6 + free**2 * (1 + 2 / expected) / (12 * expected)) / expected
    )
    slope, residual = np.zeros(len(n)), free * (1 + free / (3 * expected)) / 2
    thin = np.flatnonzero(expected * free < _WELL_FILLED)
    row, column, n, expected = row[thin], column[thin], n[thin], expected[thin]
    reach = 2.5 + 5.5 * np.sqrt(expected * free[thin])
    lowest = np.maximum(np.maximum(0, row + column - n), np.ceil(expected - reach))
    highest = np.minimum(np.minimum(row, column), np.floor(expected + reach))
    groups = np.searchsorted(_WIDTHS, highest - lowest + 1)
    for group in np.flatnonzero(np.bincount(groups)):
        cells, steps = np.flatnonzero(groups == group), np.arange(_WIDTHS[group], dtype=np.float64)
        for own in np.array_split(cells, 1 + len(cells) * len(steps) // _CACHED_TERMS):
            counts, at = lowest[own] + steps[:, None], thin[own]
            mean[at], slope[at], residual[at] = _summed(counts, row[own], column[own], n[own])
    # Cells that the margins tie together vary as one, which dividing by `free` allows for.
    residual[thin] /= free[thin]
    return mean, slope, residual


def _summed(
    counts: Floats, row: Floats, column: Floats, n: Floats
) -> tuple[Floats, Floats, Floats]:
    below, expected = counts[:-1], row * column / n
    chances = np.ones_like(counts)
    chances[1:] = (row - below) * (column - below) / ((below + 1) * (n - row - column + below + 1))
    for value in range(2, len(chances)):
        chances[value] *= chances[value - 1]
    chances /= chances.sum(axis=0)
    deviations = counts - expected
    values = counts * np.log1p(np.maximum(deviations / expected, 1e-15 - 1)) - deviations
    weighted = chances * values
    mean, covariance = weighted.sum(axis=0), (weighted * deviations).sum(axis=0)
    slope = covariance / (chances * deviations**2).sum(axis=0)
    square = (weighted * values).sum(axis=0)
    return mean, slope, np.maximum(square - mean**2 - slope * covariance, 0)
