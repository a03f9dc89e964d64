"""How the rows were drawn: the one value for their weights and clusters."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from hypotest.core.arrays import Floats, Ints, Mask, distinct
from hypotest.core.results import Sampling

Reals = NDArray[np.floating[Any]]
R = TypeVar("R", bound=Reals)


@dataclass(frozen=True, eq=False)
class Design:
    """For `rows` rows. A *unit* is a cluster, or a row where there are none; units are independent.

    `weights` are sampling weights, if they differ. `clusters` number the groups that were sampled
    together, if any has several rows. `sampling` says where they came from, for reports.
    """

    rows: int
    weights: Reals | None = None
    clusters: Ints | None = None
    sampling: Sampling = field(default_factory=Sampling)

    @property
    def is_simple(self) -> bool:
        """The rows are independent, equally weighted draws."""
        return self.weights is None and self.clusters is None

    def take(self, rows: Mask | Ints) -> "Design":
        weights = None if self.weights is None else self.weights[rows]
        clusters = None if self.clusters is None else self.clusters[rows]
        count = int(np.count_nonzero(rows)) if rows.dtype == np.bool_ else len(rows)
        return Design(count, weights, clusters, self.sampling)

    def renumbered(self) -> "Design":
        """With no number skipped among the clusters."""
        if self.clusters is None:
            return self
        return replace(self, clusters=distinct(self.clusters, self.units)[1])

    def normalised(self) -> "Design":
        """As regressions take it: renumbered, and with weights whose mean is 1."""
        if not self.rows:
            return Design(0)
        if (weights := self.weights) is not None:
            weights = (weights / weights.mean(dtype=float)).astype(np.float32)
        return replace(self, weights=weights).renumbered()

    def head(self, rows: int) -> "Design":
        return self if rows >= self.rows else self.take(np.arange(rows)).normalised()

    @cached_property
    def units(self) -> int:
        return self.rows if self.clusters is None else int(self.clusters.max()) + 1

    @cached_property
    def row_weights(self) -> Reals:
        return np.ones(self.rows, np.float32) if self.weights is None else self.weights

    @cached_property
    def effective_rows(self) -> float:
        """Kish's effective sample size of normalised weights, which ignores clusters."""
        if self.weights is None:
            return self.rows
        return self.rows**2 / float(np.vecdot(self.weights, self.weights))

    def weighted(self, values: R, power: float = 1) -> R:
        """Least squares on values times the root of the weights is the weighted fit."""
        if self.weights is None:
            return values
        factors = self.weights if power == 1 else self.weights**power
        return values * factors  # type: ignore[return-value]

    def totals(self, values: Reals) -> Floats:
        """Sums over each unit."""
        totals = values if self.clusters is None else (self._by_cluster @ values.T).T
        return np.asarray(totals, np.float64)

    @cached_property
    def _by_cluster(self) -> csc_array:
        starts = np.arange(self.rows + 1)
        return csc_array(
            (np.ones(self.rows), np.asarray(self.clusters), starts), (self.units, self.rows)
        )

    @cached_property
    def masses(self) -> Floats:
        """Each unit's total weight."""
        return self.totals(self.row_weights)

    def crossed(self, groups: Ints) -> tuple[Ints, Ints, Ints]:
        """The pairs of a group and a cluster: each row's pair, then each pair's two parts."""
        keys = groups * self.units + np.asarray(self.clusters)
        pairs, pair = np.unique(keys, return_inverse=True)
        return pair, pairs // self.units, pairs % self.units

    @property
    def membership(self) -> csr_array:
        return self._by_cluster.T
