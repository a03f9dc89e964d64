import numpy as np
import pytest
from scipy import stats

from hypotest.stats.conditional import ConditionalTest
from hypotest.stats.strata import Strata
from tests.support.worlds import table_of


def strata_of(tables):
    cells = np.argwhere(tables)
    return Strata(table_of(["C", "A", "B"], cells, tables[tuple(cells.T)]), 0, 1, [2])


def half_g(table):
    return stats.chi2_contingency(table, correction=False, lambda_=0).statistic / 2


def test_the_statistic_is_half_of_g_summed_over_strata():
    tables = np.random.default_rng(0).integers(1, 30, (4, 3, 5))
    assert strata_of(tables).statistic == pytest.approx(sum(map(half_g, tables)))


def test_shuffled_tables_follow_scipys_random_tables():
    rng = np.random.default_rng(1)
    tables = np.zeros((2, 4, 4), int)
    tables[0], tables[1, 1:, :3] = rng.integers(1, 6, (4, 4)), rng.integers(1, 9, (3, 3))
    drawn = strata_of(tables).shuffled(3000, rng)
    for ours, table in zip(drawn.T, (tables[0], tables[1, 1:, :3]), strict=True):
        theirs = stats.random_table(table.sum(1), table.sum(0)).rvs(1500, random_state=rng)
        assert stats.ks_2samp(ours.round(8), np.round(list(map(half_g, theirs)), 8)).pvalue > 1e-3


def test_monte_carlo_agrees_with_fishers_exact_test():
    table = np.array([[14, 6], [6, 14]])
    found = []
    for seed in range(30):
        test = ConditionalTest(strata_of(table[None]), 4, np.random.default_rng(seed), useful=1)
        test.glance()
        test.simulate(0.01)
        found.append(test.p * 0.9)
    assert np.mean(found) == pytest.approx(stats.fisher_exact(table).pvalue, rel=0.15)


@pytest.mark.parametrize(("strata", "rows"), [(1, 10**12), (1, 500), (100, 3)])
def test_overwhelming_evidence_has_no_floor(strata, rows):
    tables = np.tile(np.eye(2, dtype=int) * rows, (strata, 1, 1))
    test = ConditionalTest(strata_of(tables), 4, np.random.default_rng(0), useful=1)
    test.glance()
    assert test.p < 1e-30
