"""An e-value against the claim Var(S) <= E(Q), for per-row values S and Q.

With t the true mean of S, each row's factor 1 + λ((S - t)² - Q) has mean at most 1 under the
claim, and so has their product. t is unknown, so the product is taken at its worst t.
"""

from dataclasses import dataclass

import numpy as np

from hypotest.core.arrays import Floats

_PIECES = 4
_MOST_ROUNDS = 40


@dataclass(frozen=True)
class Bet:
    """`stake` is λ. It must be chosen on other rows, and keep λQ under 1 for any possible row."""

    counts: Floats
    total: Floats
    allowance: Floats
    stake: float

    def log_wealth_at(self, mean: float) -> float:
        gains = self.stake * ((self.total - mean) ** 2 - self.allowance)
        return float((self.counts * np.log1p(gains)).sum())

    def log_wealth_guess(self) -> float:
        """At the sample mean: an upper bound on `log_wealth`, and close to it."""
        return self.log_wealth_at(float(np.average(self.total, weights=self.counts)))

    def log_wealth(self, ample: float = np.inf) -> float:
        """A lower bound that holds for every t, by branch and bound. It may stop at `ample`.

        Between two points the log wealth cannot sag by more than its curvature allows, and
        outside the range of S it only grows.
        """
        curvature = float((self.counts * 2 * self.stake / (1 - self.stake * self.allowance)).sum())
        lowest = self.log_wealth_guess()
        bound = lowest
        starts, width = [float(self.total.min())], float(np.ptp(self.total))
        for _ in range(_MOST_ROUNDS):
            width /= _PIECES
            pieces = []
            for start in starts:
                values = [self.log_wealth_at(start + i * width) for i in range(_PIECES + 1)]
                lowest = min(lowest, *values)
                sag = curvature * width**2 / 8
                pieces += [
                    (min(values[i : i + 2]) - sag, start + i * width) for i in range(_PIECES)
                ]
            enough = min(ample, lowest - 0.02 - 0.01 * abs(lowest))
            bound = min([bound, *(floor for floor, _ in pieces if floor >= enough)])
            starts = [start for floor, start in pieces if floor < enough]
            if not starts:
                return bound
        return -np.inf
