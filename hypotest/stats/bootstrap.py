"""A bias-corrected estimate of I_c with its interval.

One set of resamples of the count table serves every c, because I_c = S / c - H, where S is the
sum of the marginal entropies and H is the joint entropy. Resampling cannot show rows that the
sample missed, so the interval is widened by what such rows could do to S and to H.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.results import Estimate
from hypotest.stats.entropy import entropy, information, plugin_entropies
from hypotest.stats.resamples import entropies, of_rows, of_units
from hypotest.stats.sampling_units import SamplingUnits

# With this many rows for each cell of the full table, resampling misses little.
RELIABLE_ROWS_PER_CELL = 20
_MOST_UNSEEN_SHARE = 0.05
_CELLS_AT_FULL_EFFORT = 1024
_FEWEST_RESAMPLES = 30
_FEWEST_UNITS = 20


@dataclass(frozen=True)
class Bootstrap:
    """`marginal` and `joint` hold S and H: first for the data, then for each resample.

    With `units`, the estimate is weighted, whole units are resampled, and the allowances for what
    the sample missed go by its effective size.
    """

    counts: Counts
    marginal: Floats
    joint: Floats
    units: SamplingUnits | None = None
    _rare: dict[float, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, counts: Counts, resamples: int, seed: int, units: SamplingUnits | None = None
    ) -> "Bootstrap":
        cells = max(units.masses.shape) if units else len(counts.counts)
        # Large tables get fewer resamples; the t quantile pays for it.
        affordable = max(_FEWEST_RESAMPLES, resamples * _CELLS_AT_FULL_EFFORT // cells)
        resamples = min(resamples, affordable)
        if units:
            own = entropies(counts, units.shares[:, None]), of_units(units, resamples, seed)
        else:
            own = np.array(plugin_entropies(counts))[:, None], of_rows(counts, resamples, seed)
        marginal, joint = np.hstack(own)
        return cls(counts, marginal, joint, units)

    @property
    def resamples(self) -> int:
        return len(self.joint) - 1

    @cached_property
    def reliable(self) -> bool:
        """Few rows are seen just once, which by Good and Turing means that few are unseen."""
        if self.units and self.units.effective_units < _FEWEST_UNITS:
            return False
        is_dense = self._rows / RELIABLE_ROWS_PER_CELL >= math.prod(self.counts.sizes)
        return is_dense or _unseen_rows(self._lone_rows) / self._rows <= _MOST_UNSEEN_SHARE

    @property
    def _rows(self) -> float:
        return self.units.effective_rows if self.units else self.counts.rows

    @cached_property
    def _lone_rows(self) -> float:
        if self.units:
            return self.units.lone_share * self._rows
        return float((self.counts.counts == 1).sum())

    @cached_property
    def _marginals(self) -> Sequence[Floats]:
        if not self.units:
            return self.counts.marginals
        rows = self.units.shares * self._rows
        codes = zip(self.counts.codes.T, self.counts.sizes, strict=True)
        return [np.bincount(own, rows, size).astype(np.float64) for own, size in codes]

    @cached_property
    def _unseen_cells(self) -> float:
        empty = math.prod(self.counts.sizes) - len(self.counts.counts)
        return _unseen_entropy(self._lone_rows, empty, self._rows)

    @cached_property
    def _unseen_levels(self) -> float:
        """Levels seen once hint at levels that the sample, and so the table, lacks altogether."""
        pairs = zip(self.counts.marginals, self._marginals, strict=True)
        return sum(
            _unseen_entropy(
                rows[seen == 1].sum(), limits.LEVELS - int(seen.astype(bool).sum()), self._rows
            )
            for seen, rows in pairs
            if (seen == 1).any()
        )

    def estimate(
        self, c: float, alpha: float, open_ended: int, ceilings: tuple[float, float]
    ) -> Estimate:
        """`open_ended` variables may have one more level. `ceilings` are without and with those."""
        counts, rows, missed_rows = self.counts, self._rows, -math.log(alpha)
        values = information(self.marginal, self.joint, c)
        plugin, resampled = float(values[0]), values[1:]
        centre = 2 * plugin - float(resampled.mean())
        freedom = min(self.resamples, self.units.effective_units if self.units else math.inf) - 1
        error = float(resampled.std(ddof=1))
        spread = -float(stdtrit(freedom, alpha / 2)) * error if freedom >= 1 else math.inf
        padding = 2 * math.log2(max(rows, 2)) / rows / min(c, 1)
        if alpha not in self._rare:
            self._rare[alpha] = sum(_rare_entropy(own, missed_rows) for own in self._marginals)
        rare = self._rare[alpha] / c
        # At worst, a few missed rows have the new level of every such variable at once.
        split = float(entropy(np.array([rows, missed_rows]) / (rows + missed_rows)))
        new_level = float(information(np.array(open_ended * split), np.array(split), c))
        low = centre - spread - padding - self._unseen_cells
        seen, high = (
            centre + math.hypot(spread, missed) + padding + self._unseen_levels / c
            for missed in (rare, max(rare, new_level))
        )
        floor = min(0.0, (1 / c - 1) * float(np.log2(counts.sizes).sum()))
        centre, low, seen = (min(max(value, floor), ceilings[0]) for value in (centre, low, seen))
        high = min(max(high, floor), ceilings[1])
        return Estimate(c, plugin, centre, low, high, seen, self.reliable)


def _unseen_rows(once: float) -> float:
    """An upper limit on n times the unseen share, which the rows seen `once` estimate."""
    return once + 2 * math.sqrt(once) + 3


def _unseen_entropy(once: float, empty_cells: int, rows: float) -> float:
    """What the unseen share adds to an entropy if it is spread evenly over every empty cell."""
    unseen = math.ceil(_unseen_rows(once))
    return unseen / rows * (math.log2(empty_cells + unseen) - math.log2(unseen))


def _rare_entropy(marginal: Floats, missed_rows: float) -> float:
    """What a few more rows at its rarest level would add to one variable's entropy."""
    more = marginal.copy()
    more[marginal.argmin()] += missed_rows
    return max(0.0, float(entropy(more / more.sum()) - entropy(marginal / marginal.sum())))
