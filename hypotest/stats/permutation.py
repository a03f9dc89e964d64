"""A p-value for conditional independence that holds at any sample size.

It is a Monte Carlo permutation test within strata, on the G statistic and, for ordered variables,
on the trend too. Small shares of the level go to a short pilot run, and to the tail bounds of
`screening`.
"""

import math
from dataclasses import dataclass

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.tables import Cells
from hypotest.core.workers import in_parallel
from hypotest.stats.convolution import convolved_tail
from hypotest.stats.random_tables import RandomTables
from hypotest.stats.screening import BOUND_SHARE, uses_trend
from hypotest.stats.strata import PairTable, Strata

_PILOT_SHARE = 0.016
_MAIN_SHARE = 1 - _PILOT_SHARE - 2 * BOUND_SHARE
_MOST_PARTS = 32
_MOST_BLOCKS, _LEVELS_PER_BLOCK = 4, 6
_FIRST_DRAWS, _FEWEST_DRAWS, _MOST_DRAWS = 4, 32, 2_000_000
# Draws expected to pass the observed value when the p-value is at the level.
_FEWEST_EXCEEDING, _MOST_EXCEEDING = 5, 100
# In cells drawn.
_SLIGHT_WORK, _PILOT_WORK, _MODEST_WORK, _BATCH_WORK = 4000, 40_000, 200_000, 2_000_000
_TASK_WORK, _MOST_TASKS = 25_000, 8
_ASSURED_WORK, _MOST_WORK = 4_000_000, 60_000_000


@dataclass(frozen=True)
class Simulation:
    """`is_cut_short` says that more draws than were allowed might have reached the level."""

    p: float
    work: int
    is_cut_short: bool = False


class PermutationTest:
    """For `strata` of one table. The least of `brief`, `simulate` and the tail bounds is valid."""

    def __init__(self, strata: Strata) -> None:
        self._tables = RandomTables(strata)
        drawn = self._tables.drawn
        self._freedom = strata.degrees_of_freedom[drawn]
        self._statistics = 1 + uses_trend(bool(strata.is_ordered[0]), self._freedom.sum())
        self._part_starts = sorted({i * len(drawn) // _MOST_PARTS for i in range(_MOST_PARTS)})
        self._observed = np.array([strata.information[drawn], strata.trend[drawn]])[:, None, :]
        self._rounding = 1e-7 + 1e-13 * float(strata.sizes[drawn].sum())

    def brief(self, rng: np.random.Generator) -> Simulation:
        if not (cells := self._tables.cells):
            return Simulation(1.0, 0)
        draws = max(_FEWEST_DRAWS // 2, _PILOT_WORK // cells)
        p = self._p_value(self._drawn(draws, rng)) / _PILOT_SHARE
        return Simulation(min(1.0, p), draws * cells)

    def simulate(self, level: float, rng: np.random.Generator) -> Simulation:
        """The number of draws follows from the margins and `level`. It stops early only to pass."""
        cells, own_level = self._tables.cells, level * _MAIN_SHARE / self._statistics
        needed = math.ceil(_FEWEST_EXCEEDING / own_level)
        wanted = max(needed, min(math.ceil(_MOST_EXCEEDING / own_level), _MODEST_WORK // cells))
        # Where strata are many, convolution makes few draws go far.
        affordable = max(_ASSURED_WORK, _MOST_WORK // self._spread) // cells
        most = max(_FEWEST_DRAWS, min(wanted, affordable, _MOST_DRAWS))
        observed = np.abs(self._parts(self._observed).sum(axis=-1))
        batches, draws, exceeding = [], 0, np.zeros(self._statistics)
        while draws < most:
            size = max(_FIRST_DRAWS, _SLIGHT_WORK // cells, min(4 * draws, _BATCH_WORK // cells))
            batches.append(self._drawn(min(size, most - draws), rng))
            draws += batches[-1].shape[1]
            exceeding += (np.abs(batches[-1].sum(axis=-1)) >= observed - self._rounding).sum(axis=1)
            if exceeding.min() >= 4 + 3 * own_level * draws:
                p = self._statistics * (exceeding.min() + 1) / (draws + 1)
                return Simulation(min(1.0, float(p) / _MAIN_SHARE), draws * cells)
        parts = np.concatenate(batches, axis=1)
        # Rare events tie often. Breaking ties at random spends the level, and the floor keeps p
        # from falling below the mid-p value by luck.
        ties = max(0.5, rng.random())
        p = min(1.0, self._p_value(parts, ties) / _MAIN_SHARE)
        # Counting the observed table among the draws puts a floor under p.
        is_cut_short = most < needed and self._tail(parts, ties) / _MAIN_SHARE <= level < p
        return Simulation(p, draws * cells, is_cut_short)

    def _drawn(self, draws: int, rng: np.random.Generator) -> Floats:
        affordable = min(draws // _FIRST_DRAWS, draws * self._tables.cells // _TASK_WORK)
        tasks = 2 ** (max(1, min(affordable, _MOST_TASKS)).bit_length() - 1)
        sizes = np.diff(np.arange(tasks + 1) * draws // tasks).tolist()

        def draw(task: tuple[int, np.random.Generator]) -> Floats:
            return self._parts(self._tables.draw(*task))

        found = in_parallel(draw, list(zip(sizes, rng.spawn(tasks), strict=True)))
        return np.concatenate(list(found), axis=1)

    @property
    def _spread(self) -> int:
        """How many strata as large as the largest would hold all the degrees of freedom."""
        return int(self._freedom.sum() // self._freedom.max())

    def _parts(self, values: Floats) -> Floats:
        return np.add.reduceat(values[: self._statistics], self._part_starts, axis=-1)

    def _p_value(self, parts: Floats, ties: float = 1.0) -> float:
        return self._tail(np.concatenate([self._parts(self._observed), parts], axis=1), ties)

    def _tail(self, parts: Floats, ties: float) -> float:
        pairs = zip(parts, self._parts(self._observed), strict=True)
        tails = [convolved_tail(values, own[0], self._rounding, ties) for values, own in pairs]
        return self._statistics * min(tails)


def pilot(table: PairTable, rng: np.random.Generator) -> Simulation:
    """A short run, which is enough for strong dependence in many strata.

    One table of many levels is first cut into blocks of its rows and columns. Independence holds
    within each, so they serve as strata.
    """
    (height, width), (keys, counts) = table.levels, table.cells
    if keys[-1] < height * width:
        down, across = (min(_MOST_BLOCKS, 1 + size // _LEVELS_PER_BLOCK) for size in table.levels)
        keys = keys + (keys // width % down * across + keys % width % across) * height * width
        table = table._replace(cells=Cells(np.sort(keys), counts[keys.argsort()]))
    return PermutationTest(Strata([table])).brief(rng)
