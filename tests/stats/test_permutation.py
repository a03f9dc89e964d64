from itertools import product

import numpy as np
import pytest
from scipy import stats

from hypotest.core.tables import Cells
from hypotest.stats.convolution import convolved_tail
from hypotest.stats.correlation import PartialCorrelation
from hypotest.stats.information import ConditionalInformation
from hypotest.stats.null_moments import null_moments
from hypotest.stats.permutation import PermutationTest, pilot
from hypotest.stats.random_tables import RandomTables
from hypotest.stats.screening import screen
from hypotest.stats.strata import PairTable, Strata
from tests.support.worlds import most_false_rejections


def pair_table(tables, is_ordered=False):
    keys, levels = np.flatnonzero(tables), tables.shape[1:]
    scores = tuple(np.arange(size, dtype=float) for size in levels)
    return PairTable(
        Cells(keys, tables.ravel()[keys] * 1.0), levels, scores if is_ordered else None
    )


def strata_of(tables, is_ordered=False):
    return Strata([pair_table(tables, is_ordered)])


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


@pytest.mark.parametrize("is_sparse", [False, True])
def test_drawn_tables_follow_scipys_random_tables(is_sparse):
    rng = np.random.default_rng(1)
    tables = np.zeros((2, 4, 4), int)
    tables[0], tables[1, 1:, :3] = rng.integers(1, 6, (4, 4)), rng.integers(1, 9, (3, 3))
    if is_sparse:
        tables[0], tables[1, 1:, :3] = np.diag([4, 3, 2, 1]), np.diag([3, 3, 2])
    strata = strata_of(tables, is_ordered=True)
    drawn = RandomTables(strata).draw(30_000, rng)
    for i, table in enumerate((tables[0], tables[1, 1:, :3])):
        theirs = stats.random_table(table.sum(1), table.sum(0)).rvs(2000, random_state=rng)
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
    test = PermutationTest(strata_of(tables, is_ordered=True))
    assert z > 3
    # The trend has half of the level.
    assert test.simulate(0.01, rng).p / 2 == pytest.approx(2 * stats.norm.sf(z), rel=0.6)


@pytest.mark.parametrize(
    ("strata", "rows", "levels"), [(1, 12, 2), (40, 3, 2), (5, 9, 4), (1, 200, 7)]
)
def test_p_values_are_no_smaller_than_uniform_ones(strata, rows, levels):
    rng, found = np.random.default_rng([strata, rows]), []
    for _ in range(300):
        shares = np.einsum("si,sj->sij", *rng.dirichlet([3] * levels, (2, strata)))
        tables = rng.multinomial(rows, shares.reshape(strata, -1)).reshape(shares.shape)
        table = pair_table(tables, is_ordered=True)
        ((p, guess, *_),) = screen(own := Strata([table]))
        if guess is not None:
            p = min(p, pilot(table, rng).p, PermutationTest(own).simulate(0.2, rng).p)
        found.append(p)
    for level in (0.02, 0.2):
        assert sum(p <= level for p in found) <= most_false_rejections(300, level)


@pytest.mark.parametrize(("strata", "rows"), [(1, 10**12), (1, 500), (100, 3)])
def test_overwhelming_evidence_needs_no_long_simulation(strata, rows):
    tables = np.tile(np.eye(2, dtype=int) * rows, (strata, 1, 1))
    found = pilot(pair_table(tables), np.random.default_rng(0))
    assert min(screen(strata_of(tables))[0].p, found.p) < 1e-25


def test_a_level_that_the_draws_cannot_reach_is_reported():
    test = PermutationTest(strata_of(np.array([[[20, 1], [1, 20]]])))
    assert test.simulate(1e-8, np.random.default_rng(0)).is_cut_short
    assert not test.simulate(1e-3, np.random.default_rng(0)).is_cut_short


def random_tables(rng, strata, rows, levels, evenness):
    shares = np.einsum("si,sj->sij", *rng.dirichlet([evenness] * levels, (2, strata)))
    return rng.multinomial(rows, shares.reshape(strata, -1)).reshape(shares.shape)


@pytest.mark.parametrize("evenness", [0.3, 5])
@pytest.mark.parametrize(
    ("strata", "rows", "levels"),
    [(200, 3, 2), (50, 12, 3), (20, 60, 4), (10, 2000, 3), (5, 100, 30), (2, 5000, 30)],
)
def test_the_moments_are_those_of_drawn_tables(strata, rows, levels, evenness):
    rng = np.random.default_rng([strata, rows])
    own = strata_of(random_tables(rng, strata, rows, levels, evenness))
    mean, variance = (moment.sum() for moment in null_moments(own))
    drawn = RandomTables(own).draw(1000, rng)[0].sum(axis=1)
    assert mean == pytest.approx(drawn.mean(), abs=0.15 * drawn.std())
    assert variance == pytest.approx(drawn.var(), rel=0.2)


def test_what_is_found_for_a_table_does_not_depend_on_the_others():
    def found(tables):
        screenings = screen(strata := Strata(tables))
        moments = np.array([(each.null_mean, each.null_variance) for each in screenings]).T
        measures = (
            PartialCorrelation.of_each(strata),
            ConditionalInformation.of_each(strata, *moments),
        )
        return list(zip(screenings, *measures, strict=True))

    rng = np.random.default_rng(0)
    shapes = rng.integers([1, 1, 2], [30, 200, 9], (25, 3))
    tables = [pair_table(random_tables(rng, *shape, 0.5), i % 2) for i, shape in enumerate(shapes)]
    assert found(tables) == [found([table])[0] for table in tables]


def test_dependence_in_one_stratum_of_many_reaches_a_small_level():
    tables = np.array([[[75, 25], [25, 75]], *[[[52, 48], [48, 52]]] * 9])
    assert PermutationTest(strata_of(tables)).simulate(5e-4, np.random.default_rng(0)).p < 5e-4


def test_a_pilot_settles_one_table_of_many_levels():
    rng = np.random.default_rng(0)
    shares = rng.gamma(100, size=60 * 60)
    table = pair_table(rng.multinomial(100_000, shares / shares.sum()).reshape(1, 60, 60))
    assert screen(Strata([table]))[0].p == 1
    assert pilot(table, rng).p < 1e-6
