"""Sizes past the reach of enumeration, where tasks, threads and dropped states come in."""

from functools import cache

import mpmath
import numpy as np
import pytest

from hypotest.ancestors import order_modular
from hypotest.ancestors.prior import prior_probability
from hypotest.core.bits import members
from tests.ancestors.reference import DIGITS, log_likelihood, subsets
from tests.ancestors.tables import noisy_rows, posterior_of, table
from tests.benchmarks.ancestors_networks import binary_counts, binary_rows


def slides_recurrence(counts, source, max_parents):
    """One row of the order-modular posterior, unscaled and with nothing dropped, in mpmath."""
    n = len(counts.variables)

    @cache
    def weight(v, parents):
        likelihood = mpmath.exp(log_likelihood(counts, v, parents, "bdeu", 1))
        return likelihood / mpmath.binomial(n - 1, len(parents))

    @cache
    def alpha(v, pool):
        return sum(weight(v, p) for p in subsets([*members(pool)]) if len(p) <= max_parents)

    @cache
    def g(placed, reached):
        total = mpmath.mpf(placed == 0)
        for v in members(placed):
            before, apart = placed & ~(1 << v), placed & ~reached & ~(1 << v)
            if v == source:
                ways = alpha(v, before) if reached == 1 << v else 0
            elif reached >> v & 1:
                ways = alpha(v, before) - alpha(v, apart)
            else:
                ways = alpha(v, apart)
            total += ways and ways * g(before, reached & ~(1 << v))
        return total

    with mpmath.workdps(DIGITS):
        ends = {reached: g((1 << n) - 1, reached) for reached in range(1 << n)}
        sums = [sum(w for reached, w in ends.items() if reached >> t & 1) for t in range(n)]
        return [float(sums[t] / sums[source]) * (t != source) for t in range(n)]


@pytest.mark.parametrize("rows", [200, 10**6])
def test_eight_variables_against_the_plain_recurrence(use_kernels, rows):
    counts = binary_counts(binary_rows("network", 8, rows))
    expected = slides_recurrence(counts, 3, max_parents=2)
    for name in "numpy", "numba":
        use_kernels(name)
        found = posterior_of(counts, max_parents=2)
        assert np.abs(found.ancestors[3] - expected).max() <= found.error_bound < 1e-9


def test_one_row_leaves_the_prior(kernels, prior):
    """BDeu gives a single row the same likelihood under every DAG."""
    found = posterior_of(table((2,) * 12, [[0] * 12]), prior, max_parents=3)
    pairs = found.ancestors[~np.eye(12, dtype=bool)]
    assert np.abs(pairs - prior_probability(prior, 12, 3)).max() <= found.error_bound < 1e-9


@pytest.mark.parametrize(
    ("kind", "rows"), [("independent", 300), ("network", 300), ("network", 10**5)]
)
def test_kernels_agree_and_threads_change_no_bit(use_kernels, monkeypatch, prior, kind, rows):
    counts = binary_counts(binary_rows(kind, 13, rows))
    results = []
    for name in "numpy", "numba":
        use_kernels(name)
        runs = []
        for threads in 1, 3:
            monkeypatch.setenv("HYPOTEST_THREADS", str(threads))
            found = posterior_of(counts, prior, max_parents=3)
            runs.append(np.array([found.ancestors, found.arcs]))
        assert runs[0].tobytes() == runs[1].tobytes()
        results.append(runs[0])
    assert np.abs(results[0] - results[1]).max() < 1e-11


def test_the_error_bound_covers_what_is_dropped(kernels, monkeypatch):
    counts = noisy_rows((2, 3) * 4, 500)
    monkeypatch.setattr(order_modular, "DROPPED_MASS", 0.0)
    whole = posterior_of(counts)
    monkeypatch.setattr(order_modular, "DROPPED_MASS", 1e-2)
    rough = posterior_of(counts)
    missed = whole.ancestors - rough.ancestors
    assert missed.min() > -1e-14
    assert 1e-6 < missed.max() <= rough.error_bound <= 1e-2
