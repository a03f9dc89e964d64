"""Two-way tables within strata, and two statistics of each.

`information` is half of G: rows times mutual information, in nats. `trend` is the sum of products
of the two variables' centred scores, as in the Cochran-Mantel-Haenszel test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hypotest.core.counts import Codes, Counts, Floats, Ints, distinct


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
        return np.diff(self.starts, append=len(self.stratum))

    @cached_property
    def squares(self) -> Floats:
        """The sum of squared scores in each stratum."""
        return np.add.reduceat(self.totals * self.scores**2, self.starts)


class Strata:
    """The cells seen in the table of a `pair` of variables, within each value of `given`.

    `scores` has a number for each level of the two, if both are ordered.
    """

    def __init__(
        self,
        counts: Counts,
        pair: Sequence[int],
        given: Sequence[int],
        scores: Sequence[Floats] | None = None,
    ) -> None:
        cell, example = counts.group([*given, *pair])
        codes = counts.codes[example[:, None], [*given, *pair]]
        self.counts = np.bincount(cell, counts.counts).astype(np.float64)
        self.rows, self.levels = counts.rows, [counts.sizes[i] for i in pair]
        # Cells come sorted by `given`, so a stratum starts wherever that changes.
        changes = (codes[1:, :-2] != codes[:-1, :-2]).any(axis=1)
        self.stratum = np.concatenate([[0], np.cumsum(changes)])
        self.sizes = np.bincount(self.stratum, self.counts).astype(np.float64)
        self.is_ordered = scores is not None
        scores = scores or [np.zeros(size) for size in self.levels]
        self.margins = first, second = tuple(map(self._margin, codes.T[-2:], scores))
        products = first.totals[first.of_cell] * second.totals[second.of_cell]
        self.log_ratios = np.log(self.counts / (products / self.sizes[self.stratum]))
        self.information = np.bincount(self.stratum, self.counts * self.log_ratios)
        self.trend = np.bincount(
            self.stratum, self.counts * first.scores[first.of_cell] * second.scores[second.of_cell]
        )
        self.degrees_of_freedom = (first.lengths - 1) * (second.lengths - 1)

    def _margin(self, codes: Codes, scores: Floats) -> Margin:
        keys, of_cell = distinct(self.stratum * len(scores) + codes, len(self.sizes) * len(scores))
        stratum, level = np.divmod(keys, len(scores))
        totals = np.bincount(of_cell, self.counts).astype(np.float64)
        starts = np.searchsorted(stratum, np.arange(len(self.sizes)))
        # Measured from the stratum's first level, a lone level scores exactly zero.
        shifted = scores[level] - scores[level[starts]][stratum]
        means = np.add.reduceat(totals * shifted, starts) / self.sizes
        return Margin(stratum, level, totals, shifted - means[stratum], of_cell, starts)

    @cached_property
    def trend_variances(self) -> Floats:
        """Of `trend`, under independence with these margins."""
        first, second = self.margins
        return np.asarray(first.squares * second.squares / np.maximum(self.sizes - 1, 1))
