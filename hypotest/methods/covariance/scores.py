"""Fit the covariance test's scores and packing on training rows, for many splits at once.

Arrays have a column per split. A score is a number for each level of each variable, and the
best scores are the top eigenvector that alternating conditional expectations converge to.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from hypotest.bounds.packing import Cover, fill
from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.workers import in_parallel
from hypotest.stats.indicators import Indicators
from hypotest.stats.random import stream

# A quarter of the rows is enough to fit on. Each further deal steadies the p-value a little less.
_PARTS, _MOST_DEALS = 4, 5
TRAINING_SHARE = 1 / _PARTS
# In cells of the count table. A larger one is dealt once, and threads share its products.
_WORK = 500_000
# Power iterations. The scores need only be good, as any are valid.
_ROUNDS = 20
# Rare levels get tame scores, since the largest possible score caps the bet.
_PSEUDO_ROWS, _MOST_DEVIATIONS = 1.0, 4.0
# Keeps a constant variable from dividing by zero.
_TINY = 1e-12


@dataclass(frozen=True)
class Scoring:
    scores: Floats
    weights: Floats


class Splits:
    """Random splits of the rows into a part to fit on and a part to test on.

    The rows are dealt into quarters, each of which trains once. `training` has a row per split.
    """

    def __init__(self, counts: Counts, seed: int) -> None:
        self.counts, self._seed = counts, seed
        deals = min(_MOST_DEALS, max(1, _WORK // counts.codes.size))
        self.training = _dealt(counts, deals, stream(seed, "splits"))
        self.number, self.indicators = len(self.training), Indicators.of(counts)
        self.owner, self.starts = self.indicators.owner, self.indicators.starts
        self._grams = list(in_parallel(self._gram, list(self.training), counts.codes.size >= _WORK))
        first_variable = np.outer(self.owner == 0, np.ones(self.number))
        self._level_counts = self._products(first_variable).round()
        self._rows = np.maximum(self.training.sum(axis=1), 1)
        # Many graphs have the same even packing.
        self.fit_scores = cache(self._fit_scores)

    def _gram(self, weights: Floats) -> Callable[[Floats], Floats]:
        rows = np.flatnonzero(weights > 0)
        return Indicators.of(self.counts, rows).gram(weights[rows])

    def _products(self, scores: Floats) -> Floats:
        return np.array(
            [gram(column) for gram, column in zip(self._grams, scores.T, strict=True)]
        ).T

    def training_sides(self, fit: Scoring) -> tuple[Floats, Floats]:
        """The inequality's two sides, summed over each split's training rows."""
        allowed = self._level_counts * fit.scores**2 / fit.weights[self.owner]
        return (fit.scores * self._products(fit.scores)).sum(axis=0), allowed.sum(axis=0)

    def testing_sides(self, fit: Scoring) -> tuple[Floats, Floats]:
        """The same over each split's other rows."""
        squares, allowed = self.training_sides(fit)
        in_all = np.concatenate(self.counts.marginals) @ (fit.scores**2 / fit.weights[self.owner])
        return self.squares(fit.scores) - squares, in_all - allowed

    def squares(self, scores: Floats) -> Floats:
        """For each column, the sum over all the rows of the square of their total score."""
        return np.array(
            [sum(each @ gram(each) for gram in self._grams[:_PARTS]) for each in scores.T]
        )

    def _fit_scores(self, weights: tuple[float, ...]) -> Scoring:
        """The best scores under one packing."""
        tiled = np.repeat(np.array(weights)[:, None], self.number, axis=1)
        return Scoring(self._converge(self._random_scores(), tiled, _ROUNDS), tiled)

    def fit_both(self, cover: Cover, start: Scoring) -> Scoring:
        """Improve scores and packing in turn.

        That finds a local best, often a tight group that breaks nothing. So some splits start from
        a random packing, and some with the variables that lead in `start` all but left out.
        """
        matrix = cover.matrix
        noise = stream(self._seed, "packings").standard_normal(start.weights.shape)
        noise[:, ::2] = 0
        lead = self._variances(start.scores) / start.weights + _TINY
        damping = 1 + 1000 * lead / lead.max(axis=0) * (np.arange(self.number) % 4 >= 2)
        weights = _packed(matrix, start.weights * np.exp(2 * noise) / damping)
        scores = self._converge(start.scores + 0.1 * self._random_scores(), weights, _ROUNDS // 4)
        prices = np.ones((len(matrix), self.number))
        for _ in range(_ROUNDS):
            # Multiplicative steps on the dual of: minimise the sum of variance / weight.
            variances = self._variances(scores) + _TINY
            for _ in range(4):
                weights = np.sqrt(variances / (matrix.T @ prices))
                prices = np.maximum(prices * (matrix @ weights) ** 2, _TINY**2)
            scores = self._converge(scores, weights, 1)
        weights = _packed(matrix, weights)
        return Scoring(self._converge(scores, weights, _ROUNDS // 4), weights)

    def _random_scores(self) -> Floats:
        noise = stream(self._seed, "scores").standard_normal(self._level_counts.shape)
        return self._centred(noise)

    def _converge(self, scores: Floats, weights: Floats, rounds: int) -> Floats:
        for _ in range(rounds):
            sums = self._products(scores)
            scores = self._centred(weights[self.owner] * sums / (self._level_counts + _PSEUDO_ROWS))
            scores /= np.sqrt(self._variances(scores).sum(axis=0)) + _TINY
        limit = _MOST_DEVIATIONS * np.sqrt(self._variances(scores))[self.owner]
        return self._centred(np.clip(scores, -limit, limit))

    def _centred(self, scores: Floats) -> Floats:
        """Levels that the training rows lack score zero, so the testing rows have no say."""
        means = np.add.reduceat(self._level_counts * scores, self.starts) / self._rows
        return np.where(self._level_counts > 0, scores - means[self.owner], 0.0)

    def _variances(self, scores: Floats) -> Floats:
        variances: Floats = (
            np.add.reduceat(self._level_counts * scores**2, self.starts) / self._rows
        )
        return variances


def _packed(matrix: Floats, weights: Floats) -> Floats:
    return fill(matrix[:, None, :], weights.T).T


def _dealt(counts: Counts, deals: int, rng: np.random.Generator) -> Floats:
    cells, repeated = len(counts.counts), np.flatnonzero(counts.counts > 1)
    parts = rng.integers(_PARTS, size=(deals, 1, cells), dtype=np.uint8)
    dealt = (parts == np.arange(_PARTS, dtype=np.uint8)[:, None]).astype(np.float64)
    several = rng.multinomial(
        counts.counts[repeated], [1 / _PARTS] * _PARTS, (deals, len(repeated))
    )
    dealt[:, :, repeated] = several.transpose(0, 2, 1)
    return np.asarray(dealt.reshape(-1, cells))
