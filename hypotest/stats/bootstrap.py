"""A bias-corrected estimate of I_c with its interval.

One set of resamples of the count table serves every c, because I_c = S / c - H, where S is the
sum of the marginal entropies and H is the joint entropy. Resampling cannot show rows that the
sample missed, so the interval is widened by what such rows could do to S and to H.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from hypotest.core import limits
from hypotest.core.counts import Counts, Floats, Ints
from hypotest.core.results import Estimate
from hypotest.stats.entropy import entropy, information
from hypotest.stats.indicators import Indicators
from hypotest.stats.random import stream

ROWS_PER_CELL = 20
_MOST_UNSEEN_SHARE = 0.05
_CELLS_AT_FULL_EFFORT = 1024
_FEWEST_RESAMPLES = 30
_BATCH_CELLS = 300_000
_THREADS = 2


@dataclass(frozen=True)
class Bootstrap:
    """`marginal` and `joint` hold S and H: first for the data, then for each resample."""

    counts: Counts
    marginal: Floats
    joint: Floats

    @classmethod
    def of(cls, counts: Counts, resamples: int, seed: int) -> "Bootstrap":
        cells = len(counts.counts)
        # Large tables get fewer resamples; the t quantile pays for it.
        affordable = max(_FEWEST_RESAMPLES, resamples * _CELLS_AT_FULL_EFFORT // cells)
        resamples = min(resamples, affordable)
        by_level = Indicators(counts).by_level
        shares = counts.counts / counts.rows
        batch = max(1, _BATCH_CELLS // max(cells, sum(counts.sizes)))

        def entropies(tables: Floats) -> Floats:
            return np.array([entropy(by_level(tables)), entropy(tables)])

        def resample(start: int) -> Floats:
            rng = stream(seed, "bootstrap", str(start))
            drawn = rng.multinomial(counts.rows, shares, min(batch, resamples - start))
            return entropies(np.ascontiguousarray(drawn.T) / counts.rows)

        with ThreadPoolExecutor(_THREADS) as pool:
            batches = list(pool.map(resample, range(0, resamples, batch)))
        return cls(counts, *np.hstack([entropies(shares[:, None]), *batches]))

    @property
    def resamples(self) -> int:
        return len(self.joint) - 1

    @cached_property
    def reliable(self) -> bool:
        """Few rows are seen just once, which by Good and Turing means that few are unseen."""
        rows = self.counts.rows
        is_dense = rows >= ROWS_PER_CELL * math.prod(self.counts.sizes)
        return is_dense or _unseen_rows(self.counts.counts) / rows <= _MOST_UNSEEN_SHARE

    @cached_property
    def _unseen_cells(self) -> float:
        return _unseen_entropy(self.counts.counts, math.prod(self.counts.sizes), self.counts.rows)

    @cached_property
    def _unseen_levels(self) -> float:
        """Levels seen once hint at levels that the sample, and so the table, lacks altogether."""
        sparse = (m[m > 0] for m in self.counts.marginals if (m == 1).any())
        return sum(_unseen_entropy(seen, limits.LEVELS, self.counts.rows) for seen in sparse)

    def estimate(
        self, c: float, alpha: float, open_ended: int, ceilings: tuple[float, float]
    ) -> Estimate:
        """`open_ended` variables may have one more level. `ceilings` are without and with those."""
        counts, rows, missed_rows = self.counts, self.counts.rows, -math.log(alpha)
        values = information(self.marginal, self.joint, c)
        plugin, resampled = float(values[0]), values[1:]
        centre = 2 * plugin - float(resampled.mean())
        spread = -float(stdtrit(self.resamples - 1, alpha / 2) * resampled.std(ddof=1))
        padding = 2 * math.log2(max(rows, 2)) / rows / min(c, 1)
        rare = sum(_rare_entropy(marginal, missed_rows) for marginal in counts.marginals) / c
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


def _unseen_rows(seen: Ints | Floats) -> float:
    """An upper limit on n times the unseen share, which the values seen once estimate."""
    once = int((seen == 1).sum())
    return once + 2 * math.sqrt(once) + 3


def _unseen_entropy(seen: Ints | Floats, cells: int, rows: int) -> float:
    """What the unseen share adds to an entropy if it is spread evenly over every empty cell."""
    unseen = math.ceil(_unseen_rows(seen))
    return unseen / rows * (math.log2(cells - len(seen) + unseen) - math.log2(unseen))


def _rare_entropy(marginal: Floats, missed_rows: float) -> float:
    """What a few more rows at its rarest level would add to one variable's entropy."""
    more = marginal.copy()
    more[marginal.argmin()] += missed_rows
    return max(0.0, float(entropy(more / more.sum()) - entropy(marginal / marginal.sum())))
