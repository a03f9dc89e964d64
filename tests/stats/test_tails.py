import math
from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.special import rel_entr

from hypotest.stats import divergence
from hypotest.stats.betting import Bet
from hypotest.stats.binomial import lower_limit, upper_limit
from hypotest.stats.divergence import log_tail


@pytest.mark.parametrize(
    ("cells", "rows", "statistic", "p"),
    [(7, 50, 10, 0.304216), (10, 40, 15.38639, 0.05), (32, 1000, 46.311, 0.05)],
)
def test_guo_and_richardsons_values(cells, rows, statistic, p):
    assert math.exp(log_tail(statistic, rows, cells)) == pytest.approx(p, abs=1e-5)


@pytest.mark.parametrize("shares", [(1 / 3, 1 / 3, 1 / 3), (0.9, 0.09, 0.01)])
def test_the_bound_is_over_the_exact_tail(shares):
    tables = np.array([t for t in product(range(13), repeat=3) if sum(t) == 12])
    statistics = rel_entr(tables, 12 * np.array(shares)).sum(axis=1)
    chances = stats.multinomial.pmf(tables, 12, shares)
    for value in statistics:
        assert chances[statistics >= value].sum() <= math.exp(log_tail(value, 12, 3)) + 1e-12


@pytest.mark.parametrize("cells", [2, 32, 10**4, 10**6, 2**70, 100**200])
def test_the_closed_form_for_many_rows_is_valid_and_near_the_sum(cells, monkeypatch):
    rows = 30_000
    for statistic in np.geomspace(5, rows * math.log(cells), 25):
        closed = log_tail(statistic, rows, cells)
        with monkeypatch.context() as patch:
            patch.setattr(divergence, "_MOST_TERMS", rows)
            summed = log_tail(statistic, rows, cells)
        assert summed - 1e-3 - 1e-6 * abs(summed) <= closed <= min(0, 0.99 * summed + 15)


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (1, 10), (7, 20), (20, 20), (80, 20_000)])
def test_limits_are_clopper_and_pearsons(hits, trials):
    exact = stats.binomtest(hits, trials).proportion_ci(0.98)
    found = [limit(hits, trials, math.log(0.01)) for limit in (lower_limit, upper_limit)]
    assert found == pytest.approx(list(exact), abs=1e-9)


@pytest.mark.parametrize("log_error", [-3, -40, -230, -600, -3000])
@pytest.mark.parametrize("hits", [1, 3, 999, 1000])
@pytest.mark.parametrize("trials", [10**9, 10**12, 10**15])
def test_limits_hold_where_the_inverse_beta_function_fails(hits, trials, log_error):
    low, high = (float(f(hits, trials, log_error)) for f in (lower_limit, upper_limit))
    # With so many trials, the count is Poisson.
    at_least = mpmath.gammainc(hits, 0, low * trials, regularized=True)
    at_most = mpmath.gammainc(hits + 1, high * trials, mpmath.inf, regularized=True)
    assert max(at_least, at_most) <= mpmath.exp(log_error) * 1.01


@pytest.mark.parametrize("seed", range(20))
def test_log_wealth_is_just_under_its_least_value_over_all_means(seed):
    rng = np.random.default_rng(seed)
    allowance = rng.uniform(0, 4, 6)
    counts = rng.integers(1, 10 ** rng.integers(1, 7), 6).astype(float)
    bet = Bet(counts, rng.normal(0, 3, 6), allowance, 0.75 / allowance.max())
    least = min(map(bet.log_wealth_at, np.linspace(-12, 12, 4001)))
    assert least - 0.03 - 0.011 * abs(least) <= bet.log_wealth() <= least
