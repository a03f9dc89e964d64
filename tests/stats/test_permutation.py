from itertools import product

import numpy as np
import pytest
from scipy import stats

from hypotest.stats.convolution import convolved_tail
from hypotest.stats.permutation import PermutationTest
from hypotest.stats.random_tables import RandomTables
from hypotest.stats.strata import Strata
from tests.support.worlds import most_false_rejections, table_of


def strata_of(tables, is_ordered=False):
    cells = np.argwhere(tables)
    counts = table_of(["C", "A", "B"], cells, tables[tuple(cells.T)])
    scores = [np.arange(size, dtype=float) for size in counts.sizes[:2]]
    return Strata(counts, [0, 1], [2], scores if is_ordered else None)


def half_g(table):
    return stats.chi2_contingency(table, correction=False, lambda_=0).statistic / 2


def trend(table):
    x, y = np.repeat(np.argwhere(table), table[table > 0], axis=0).T
    return (x - x.mean()) @ (y - y.mean())


def test_each_stratums_statistics():
    tables = np.random.default_rng(0).integers(1, 30, (4, 3, 5))
    strata = strata_of(tables, is_ordered=True)
    assert strata.information == pytest.approx(list(map(half_g, tables)))
    assert strata.trend == pytest.approx(list(map(trend, tables)))


def test_drawn_tables_follow_scipys_random_tables():
    rng = np.random.default_rng(1)
    tables = np.zeros((2, 4, 4), int)
    tables[0], tables[1, 1:, :3] = rng.integers(1, 6, (4, 4)), rng.integers(1, 9, (3, 3))
    strata = strata_of(tables, is_ordered=True)
    drawn = RandomTables(strata).draw(3000, rng)
    for i, table in enumerate((tables[0], tables[1, 1:, :3])):
        theirs = stats.random_table(table.sum(1), table.sum(0)).rvs(1500, random_state=rng)
        for ours, statistic in zip(drawn[:, :, i], (half_g, trend), strict=True):
            expected = np.round(list(map(statistic, theirs)), 8)
            assert stats.ks_2samp(ours.round(8), expected).pvalue > 1e-3
    assert drawn[1].var(axis=0) == pytest.approx(strata.trend_variances, rel=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_convolution_agrees_with_every_way_to_pick(seed):
    values = np.random.default_rng(seed).normal(seed % 2, 1, (7, 5))
    sums = np.abs([sum(picked) for picked in product(*values.T)])
    share = (sums >= abs(values[0].sum()) - 1e-12).mean()
    assert convolved_tail(values, values[0], 1e-9) == pytest.approx(share, abs=0.005)


@pytest.mark.parametrize("table", [[[14, 6], [6, 14]], [[3, 47], [47, 4903]]])
def test_the_p_value_is_fishers_with_ties_counted_at_a_half_or_more(table):
    table = np.array(table)
    fisher = stats.fisher_exact(table).pvalue
    chances = stats.hypergeom.pmf(np.arange(60), table.sum(), table[0].sum(), table[:, 0].sum())
    ties = chances[np.isclose(chances, chances[table[0, 0]])].sum()
    test = PermutationTest(strata_of(table[None]))
    found = [test.simulate(fisher, np.random.default_rng(seed)).p for seed in range(60)]
    # The mean of max(U, 1/2) is 5/8.
    assert np.mean(found) == pytest.approx(fisher - 3 / 8 * ties, rel=0.1)


def test_a_weak_trend_in_thin_strata_agrees_with_mantel_and_haenszel():
    rng = np.random.default_rng(0)
    tables = rng.multinomial(4, [0.29, 0.21, 0.21, 0.29], 200).reshape(-1, 2, 2)
    rows, columns = tables.sum(2), tables.sum(1)
    excess = (tables[:, 0, 0] - rows[:, 0] * columns[:, 0] / 4).sum()
    z = excess / np.sqrt((rows.prod(1) * columns.prod(1) / 48).sum())
    cells = np.argwhere(tables)
    names, values = "ABCD", np.column_stack([cells[:, 1:], *np.divmod(cells[:, 0], 100)])
    counts = table_of(names, values, tables[tuple(cells.T)])
    test = PermutationTest(Strata(counts, [0, 1], [2, 3], [np.arange(2.0)] * 2))
    assert z > 3
    # The trend has half of the level.
    assert test.simulate(0.01, rng).p / 2 == pytest.approx(2 * stats.norm.sf(z), rel=0.6)


@pytest.mark.parametrize(("strata", "rows", "levels"), [(1, 12, 2), (40, 3, 2), (5, 9, 4)])
def test_p_values_are_no_smaller_than_uniform_ones(strata, rows, levels):
    rng, found = np.random.default_rng([strata, rows]), []
    for _ in range(300):
        shares = np.einsum("si,sj->sij", *rng.dirichlet([3] * levels, (2, strata)))
        tables = rng.multinomial(rows, shares.reshape(strata, -1)).reshape(shares.shape)
        test = PermutationTest(strata_of(tables, is_ordered=True))
        pilot = test.pilot(rng)
        found.append(1 if pilot.approximate_p is None else min(pilot.p, test.simulate(0.2, rng).p))
    for level in (0.02, 0.2):
        assert sum(p <= level for p in found) <= most_false_rejections(300, level)


@pytest.mark.parametrize(("strata", "rows"), [(1, 10**12), (1, 500), (100, 3)])
def test_overwhelming_evidence_needs_no_long_simulation(strata, rows):
    tables = np.tile(np.eye(2, dtype=int) * rows, (strata, 1, 1))
    assert PermutationTest(strata_of(tables)).pilot(np.random.default_rng(0)).p < 1e-25


def test_a_level_that_the_draws_cannot_reach_is_reported():
    test = PermutationTest(strata_of(np.array([[[20, 1], [1, 20]]])))
    assert test.simulate(1e-8, np.random.default_rng(0)).is_cut_short
    assert not test.simulate(1e-3, np.random.default_rng(0)).is_cut_short
