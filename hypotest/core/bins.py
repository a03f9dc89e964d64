"""Bins of a measurement that come from its ranks, so that its units change nothing."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.dataset import MISSING, Column, Dataset
from hypotest.core.tables import Weights


def mid_quantiles(codes: Ints, masses: Weights) -> Floats:
    """For each code, the share of the rows under it plus half of its own."""
    totals = np.bincount(codes, masses)
    return np.asarray((totals.cumsum() - totals / 2) / totals.sum())


def in_even_bins(column: Column, frequencies: Ints, count: int) -> Column:
    """Of a column with no gaps. Tied values stay together, which may leave fewer bins."""
    ranks = np.unique(column.exact, return_inverse=True)[1]
    seen, bins = np.unique(mid_quantiles(ranks, frequencies) * count // 1, return_inverse=True)
    return Column(tuple(map(str, range(len(seen)))), bins.astype(np.int8)[ranks])


def with_halves(data: Dataset, names: Collection[str]) -> Dataset:
    return data.with_columns({name: median_split(data.columns[name], data) for name in names})


def median_split(column: Column, data: Dataset) -> Column:
    """By the complete rows. Those at the median go to the side that leaves the halves more even."""
    values, rows = column.exact, data.complete if data.complete.any() else ~column.missing
    used = np.asarray(values[rows], np.float64)
    weights = data.design.weighted(data.frequencies.astype(np.float64))[rows]
    # Without weights it need not sort.
    by_row = None if (weights == 1).all() else weights
    median = float(np.quantile(used, 0.5, method="inverted_cdf", weights=by_row))
    goes_up = (weights * (used < median)).sum() >= (weights * (used > median)).sum()
    codes = (values >= median if goes_up else values > median).astype(np.int8)
    codes[column.missing] = MISSING
    # Named without the number, so that a change of units changes no seed.
    levels = ("<median", ">=median") if goes_up else ("<=median", ">median")
    return replace(
        column, levels=levels, codes=codes, is_declared=True, median=_rounded(median, used, by_row)
    )


def _rounded(median: float, values: Floats, weights: Floats | None) -> float:
    """To a step of the order of the spread, as the median may be one person's exact value."""
    low, high = np.quantile(values, [0.25, 0.75], method="inverted_cdf", weights=weights).tolist()
    scale = next((s for s in ((high - low) / 2, abs(median) / 10) if 0 < s < math.inf), None)
    return median if scale is None else round(median, -math.floor(math.log10(scale)))
