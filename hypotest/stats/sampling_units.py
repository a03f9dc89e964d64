"""The complete rows of a weighted or clustered sample, by the units that were drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.arrays import Floats, Ints, Keys
from hypotest.core.counts import Counts
from hypotest.core.dataset import Dataset
from hypotest.core.design import Design
from hypotest.core.tables import Crosstab
from hypotest.stats.indicators import SparseIndicators


@dataclass(frozen=True)
class SamplingUnits:
    """An entry is `frequencies` rows of one weight, in one cluster and one cell of `counts`.

    Entries are sorted, so that nothing drawn from them depends on the order of the rows.
    """

    counts: Counts
    cells: Ints
    frequencies: Ints
    design: Design

    @classmethod
    def of(cls, data: Dataset) -> "SamplingUnits":
        design = data.design.take(data.complete)
        cells = data.crosstab(data.columns, data.complete).cell
        # Positive numbers sort as their bits do.
        columns: list[Keys] = [cells, design.row_weights.astype(np.float32).view(np.int32)]
        sizes = [len(data.counts.counts), 2**31]
        if design.clusters is not None:
            pairs = Crosstab([design.clusters, cells], [design.units, sizes[0]])
            columns[0], sizes[0] = pairs.cell, len(pairs.example)
        entries = Crosstab(columns, sizes)
        frequencies = entries.totals(data.frequencies[data.complete]).astype(np.int64)
        design = design.take(entries.example).renumbered()
        return cls(data.counts, cells[entries.example], frequencies, design)

    @cached_property
    def weights(self) -> Floats:
        return self.design.row_weights.astype(np.float64)

    @cached_property
    def repeats(self) -> Ints:
        """How many units each column of `masses` stands for."""
        return (
            self.frequencies
            if self.design.clusters is None
            else np.ones(self.masses.shape[1], np.int64)
        )

    @cached_property
    def masses(self) -> csr_array:
        """The weight that a unit has in each cell, with a column for each different unit."""
        if self.design.clusters is None:
            return csr_array((self.weights, (self.cells, np.arange(len(self.cells)))))
        return csr_array((self.weights * self.frequencies, (self.cells, self.design.clusters)))

    @cached_property
    def shares(self) -> Floats:
        """Of the population, in each cell."""
        totals = self.masses @ self.repeats
        return np.asarray(totals / totals.sum())

    @property
    def lone_share(self) -> float:
        """Of the cells that one unit alone has."""
        return float(self.shares @ ((self.masses > 0) @ self.repeats == 1))

    @cached_property
    def effective_units(self) -> float:
        return _kish(self.masses.sum(axis=0), self.repeats)

    @cached_property
    def effective_rows(self) -> float:
        """Kish's effective sample size, over the clusters' mean design effect on the variables."""
        rows = _kish(self.weights, self.frequencies)
        if self.design.clusters is None or self.effective_units < 2:
            return rows if self.design.clusters is None else self.effective_units
        indicators = SparseIndicators(self.counts)
        shares, sizes = indicators.by_level(self.shares), self.masses.sum(axis=0)
        totals = indicators.matrix.T @ self.masses
        between = (
            (totals**2).sum(axis=1) - 2 * shares * (totals @ sizes) + shares**2 * (sizes @ sizes)
        )
        squares = np.bincount(self.cells, self.frequencies * self.weights**2).astype(np.float64)
        alone = indicators.by_level(squares) * (1 - 2 * shares) + shares**2 * squares.sum()
        between, alone = (np.add.reduceat(each, indicators.starts) for each in (between, alone))
        varies = alone > 1e-9 * squares.sum()
        effect = float((between[varies] / alone[varies]).mean()) if varies.any() else 1.0
        return max(self.effective_units, rows / max(1.0, effect / (1 - 1 / self.effective_units)))

    def resampled(self, size: int, rng: np.random.Generator) -> Floats:
        """Columns of shares. One unit fewer than the sample has makes their variance unbiased."""
        units = int(self.repeats.sum())
        totals = self.masses @ rng.multinomial(max(1, units - 1), self.repeats / units, size).T
        return np.asarray(totals / totals.sum(axis=0))

    def thinned(self, rng: np.random.Generator) -> Counts:
        """Independent rows from the population: keep a unit by its weight, then one row of it."""
        if self.design.clusters is None:
            kept = rng.binomial(self.frequencies, self.weights / self.weights.max())
            counts = np.bincount(self.cells, kept)
        else:
            sizes, ends = self.masses.sum(axis=0), (self.weights * self.frequencies).cumsum()
            chance, within = rng.random((2, len(sizes)))
            points = (sizes.cumsum() - within * sizes)[chance * sizes.max() < sizes]
            drawn = self.cells[ends[:-1].searchsorted(points)]
            counts = np.bincount(drawn, minlength=len(self.counts.counts))
        return Counts.of(self.counts.variables, self.counts.levels, self.counts.codes, counts)


def _kish(weights: Floats, frequencies: Ints) -> float:
    return float((weights @ frequencies) ** 2 / (weights**2 @ frequencies))
