"""The observed variables as the rank test takes them: columns of numbers, and scores of those."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.bins import mid_quantiles
from hypotest.core.dataset import Dataset
from hypotest.methods.rank.claims import Coding, RankClaim, Score, Side
from hypotest.stats.rank.moments import Moments, moments_of

# Indicators of categories count too.
_MOST_COLUMNS = limits.RANK_VARIABLES + 30


class Scores:
    """Of a variable's `columns`, the first `_sizes` stand for it. All of them hold it fixed."""

    def __init__(self, data: Dataset, coding: Coding) -> None:
        self._data, self._coding = data, coding
        self._values: list[Floats] = []
        self.columns: dict[str, list[int]] = {}
        self._sizes: dict[str, int] = {}
        self._obstacles: dict[str, str] = {}
        self._items: set[str] = set()
        for name in sorted(data.columns):
            self._add(name)
        self.weights = cache(self._weights)

    def _add(self, name: str) -> None:
        column, coding = self._data.columns[name], self._coding
        seen, codes = np.unique(column.exact[~column.missing], return_inverse=True)
        is_response = name in coding.responses
        if not column.is_ordered and (is_response or len(seen) > limits.DISCRETE_VALUES):
            many = f"over {limits.DISCRETE_VALUES} unordered levels"
            unordered = "levels with no order, which its `levels` could give"
            self._obstacles[name] = f"{name} has {unordered if is_response else many}"
            return
        if not coding.is_ranked and not np.isfinite(seen).all():
            self._obstacles[name] = f"{name} has infinite values"
            return
        is_item = is_response and len(seen) <= limits.DISCRETE_VALUES
        if not column.is_ordered:
            by_code, size = np.eye(len(seen)), len(seen)
        elif coding.is_ranked:
            by_code, size = mid_quantiles(codes, self._data.frequencies[~column.missing])[None], 1
        elif column.is_continuous and not is_item:
            by_code, size = seen[None].astype(np.float64), 1
        else:
            curves = np.eye(len(seen))[2:] if name in coding.held and not is_item else ()
            by_code, size = np.array([np.arange(len(seen)), *curves], np.float64), 1
        if len(self._values) + len(by_code) > _MOST_COLUMNS:
            self._obstacles[name] = f"the variables' levels need over {_MOST_COLUMNS} columns"
            return
        self._items |= {name} if is_item else set()
        self._sizes[name] = size
        self.columns[name] = list(range(len(self._values), len(self._values) + len(by_code)))
        values = np.full((len(by_code), len(column.codes)), np.nan)
        values[:, ~column.missing] = by_code[:, codes]
        self._values += list(values)

    @cached_property
    def moments(self) -> Moments:
        is_item = np.isin(np.arange(len(self._values)), [self.columns[n][0] for n in self._items])
        return moments_of(
            np.array(self._values), is_item, self._data.frequencies, self._data.design
        )

    def obstacle(self, claim: RankClaim) -> str | None:
        if held := next((name for name in claim.held if name in self._items), None):
            return f"it cannot hold the ordinal indicator {held} fixed"
        names = claim.names if self._obstacles else ()
        return claim.obstacle or next(filter(None, map(self._obstacles.get, names)), None)

    def tests(self, claim: RankClaim) -> Iterator[tuple[Floats, ...]]:
        """The weights of both sides. If one of the pair is unordered, each level has a test."""
        return product(*map(self._alternatives, claim.sides))

    def _alternatives(self, side: Side) -> list[Floats]:
        own, proxies = side[0], list(map(self.weights, side[1:]))
        if own.variables[1:] or self._sizes[own.variables[0]] == 1:
            return [np.concatenate([self.weights(own), *proxies])]
        levels = np.eye(len(self._values))[self.columns[own.variables[0]]]
        return [np.concatenate([level[None], *proxies]) for level in levels]

    def _weights(self, score: Score) -> Floats:
        """They come from its own variables alone, so the other side cannot bias them."""
        own = []
        for name in score.variables:
            # An unordered variable's last indicator follows from the rest.
            own += self.columns[name][: max(1, self._sizes[name] - 1)]
        block, moments = np.ix_(own, own), self.moments
        # Each is scaled by its noise, as the others' fit leaves it, so that good items count most.
        scale = np.sqrt(np.linalg.inv(moments.spread[block]).diagonal())
        axes = np.linalg.eigh(moments.spread[block] * np.outer(scale, scale))[1] * scale[:, None]
        best = axes.T[::-1][score.first : score.last]
        variances = np.vecdot(best @ moments.correlations[block], best)
        weights = np.zeros((len(best), len(self._values)))
        signs = np.where(best.sum(axis=1) < 0, -1, 1)
        weights[:, own] = best * (signs / np.sqrt(np.maximum(variances, 1e-9)))[:, None]
        return weights
