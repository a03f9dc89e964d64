"""Every registered method keeps its level on true graphs that sit on its boundary.

Most cases also name a correction that they depend on, and must fail once that is taken out. So
they cannot drift to where they would pass whatever the method did.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pytest

from hypotest.core.dataset import Dataset
from hypotest.engine import plan
from hypotest.methods import instrument, theorems
from hypotest.methods.covariance import method as covariance
from hypotest.methods.covariance import scores
from hypotest.methods.finner import method as finner
from hypotest.methods.likelihood.statistic import Statistic
from hypotest.methods.registry import METHODS
from hypotest.methods.rows import Sample
from hypotest.stats.likelihood.district import District
from hypotest.stats.permutation import PermutationTest
from tests.benchmarks.common import generator
from tests.support import hidden, worlds
from tests.support.engine import judged, plan_of


@dataclass
class Case:
    world: worlds.World
    rows: int
    uncorrect: Callable | None = None
    alpha: float = 0.05
    runs: int = 40


def no_cells(patch):
    """As if the table had one degree of freedom."""
    tail = theorems.log_tail
    patch.setattr(theorems, "log_tail", lambda statistic, rows, _: tail(statistic, rows, 2))


def no_held_out_rows(patch):
    """As if the bets were played on the rows that they were fitted on."""
    patch.setattr(scores, "_dealt", lambda counts, *_: np.tile(counts.weights / 2, (4, 1)))


def no_splits(patch):
    p_value = covariance._p_value
    patch.setattr(covariance, "_p_value", lambda bets, _: p_value(bets, 1))


def no_outcomes(patch):
    patch.setattr(finner._Limits, "log_parts", lambda *_: 0.0)


def no_arms(patch):
    patch.setattr(instrument, "_log_limits", lambda *_: 0.0)


def no_other_claims(patch):
    patch.setattr(plan, "_bonferroni", lambda claims, _: dict.fromkeys(claims, 1.0))


def no_margins(patch):
    """As if G had its chi-square mean, whatever the margins."""
    init = PermutationTest.__init__

    def shift(self, strata):
        init(self, strata)
        draw, mean = self._tables.draw, self._freedom / 2

        def chi_square(draws, rng):
            values = draw(draws, rng)
            values[0] = rng.gamma(mean, size=values[0].shape)
            return values

        self._tables.draw = chi_square

    patch.setattr(PermutationTest, "__init__", shift)


def no_freedom(patch):
    """As if the free table had one parameter."""
    patch.setattr(District, "freedom", 1)


def no_merges(patch):
    """As if the levels had been merged without a look at the rows."""
    p = Statistic.p
    patch.setattr(Statistic, "p", lambda self, bound: p(replace(self, log_merges=0), bound))


def with_unrelated_levels(levels):
    """A Verma graph on its bound, whose last variable has many levels and follows nothing."""
    world = hidden.verma(0)
    return replace(world, joint=np.multiply.outer(world.joint.sum(-1), np.ones(levels) / levels))


def two_classes(levels):
    """Seven items on which the classes lean opposite ways. The first has so many `levels`."""
    leanings = (np.linspace(1, 6, size) / (3.5 * size) for size in [levels, *[2] * 6])
    items = {f"X{i}": (["U"], np.array([each, each[::-1]])) for i, each in enumerate(leanings)}
    world = worlds.network({"U": ([], [0.6, 0.4])} | items, list(items))
    return replace(world, forms=("U [states=2]",))


def coins(width, levels=2):
    return worlds.independent(width, [1] * levels)


THEOREM_CASES = {
    "two levels": Case(coins(5), 1000, no_cells),
    "many levels": Case(coins(2, 30), 3000, no_cells),
    "copied pairs": Case(worlds.side_by_side(worlds.noisy_copies(2), 3), 500),
}
CASES = {
    "theorem-3.1": THEOREM_CASES,
    "theorem-4.3": THEOREM_CASES | {"triangle": Case(worlds.four_level_triangle(), 500)},
    "covariance": {
        "two levels": Case(coins(2), 400, no_splits, alpha=0.2),
        "many levels": Case(coins(2, 30), 2000, no_held_out_rows),
        "triangle": Case(worlds.four_level_triangle(), 500, alpha=0.2),
    },
    "finner": {
        "two levels": Case(worlds.independent(7, [9, 1]), 3000, no_outcomes, alpha=0.2, runs=25),
        "many levels": Case(coins(2, 60), 20_000, no_outcomes),
        "triangle": Case(worlds.pair_children(3, min, 0.3), 2000, alpha=0.2),
    },
    "independence": {
        "two levels": Case(coins(6), 300, no_other_claims),
        "many levels": Case(coins(2, 20), 800, no_margins),
        "thin strata": Case(worlds.thin_strata(60, generator("boundary")), 800, no_margins),
    },
    "instrument": {
        "two levels": Case(worlds.inert_instrument(2), 4000, no_arms, alpha=0.5),
        "many levels": Case(worlds.inert_instrument(40), 4000, no_arms),
        "one-sided": Case(worlds.one_sided_instrument(), 500, alpha=0.2),
    },
    "likelihood": {
        "two levels": Case(coins(5), 1000, no_freedom, alpha=0.2),
        "many levels": Case(with_unrelated_levels(100), 4000, no_merges),
        "Verma": Case(hidden.verma(0), 4000, alpha=0.5),
        "Bell": Case(hidden.bell(2), 4000, alpha=0.5),
    },
    "rank": {
        "two levels": Case(two_classes(2), 1000, no_other_claims),
        "many levels": Case(two_classes(20), 1000, no_other_claims),
    },
}
EVERY_CASE = [(test, name) for test, cases in CASES.items() for name in cases]


def false_rejections(test, name):
    """Counted by p-value alone, so that no second condition hides a wrong one."""
    case, rng, rejected = CASES[test][name], generator("boundary", test, name), 0
    problem = case.world.problem(tests=[test], alpha=case.alpha, resamples=10)
    for _ in range(case.runs):
        counts = case.world.sample(case.rows, rng)
        sample = Sample(Dataset.of(counts, is_declared=False), problem.settings)
        results = judged(plan_of(problem, counts.levels_by_name), sample)
        rejected += any(result.is_significant for result in results)
    return rejected, worlds.most_false_rejections(case.runs, case.alpha)


@pytest.mark.parametrize("test", METHODS)
def test_every_method_has_cases_with_two_levels_and_with_many(test):
    sizes = [max(case.world.joint.shape) for case in CASES[test].values() if case.uncorrect]
    assert min(sizes) == 2
    assert max(sizes) >= 20


@pytest.mark.parametrize(("test", "name"), EVERY_CASE)
def test_the_level_holds(test, name):
    rejected, most = false_rejections(test, name)
    assert rejected <= most


@pytest.mark.parametrize(("test", "name"), [(t, n) for t, n in EVERY_CASE if CASES[t][n].uncorrect])
def test_it_does_not_without_the_correction(test, name, monkeypatch):
    CASES[test][name].uncorrect(monkeypatch)
    rejected, most = false_rejections(test, name)
    assert rejected > most
