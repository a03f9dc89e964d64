import mpmath
import numpy as np
import pytest

from hypotest.ancestors.scores import cells, dirichlet
from hypotest.ancestors.scores.double_double import DoubleDouble
from hypotest.ancestors.scores.families import Families
from hypotest.core.bits import members
from hypotest.core.progress import no_progress
from tests.ancestors.reference import DIGITS, log_likelihood
from tests.ancestors.tables import multinomial, noisy_rows


def assert_scores(counts, score, max_parents, checked=40):
    families = Families(len(counts.variables), max_parents)
    scores = dirichlet.dirichlet_scores(counts, score, 2.5, families, no_progress)
    n, choices = scores.parents.shape
    rng = np.random.default_rng(0)
    picks = zip(rng.integers(n, size=checked), rng.integers(choices, size=checked), strict=True)
    for v, i in [(0, choices - 1), *picks]:
        with mpmath.workdps(DIGITS):
            found = mpmath.log(scores.likelihood.mantissa[v, i])
            found += int(scores.likelihood.exponent[v, i]) * mpmath.log(2)
            parents = list(members(int(scores.parents[v, i])))
            assert abs(found - log_likelihood(counts, v, parents, score, 2.5)) < 1e-11


@pytest.mark.parametrize("rows", [1, 30, 10**6, 10**15])
def test_scores_keep_their_last_digits(score, rows):
    assert_scores(multinomial((3, 2, 4, 2), rows, dependent=True), score, 3)


def test_tables_with_more_cells_than_an_integer_holds(score):
    assert_scores(noisy_rows((100,) * 11, 60), score, 10)


@pytest.mark.parametrize("batch", [7, 50, 2000])
def test_counting_in_many_batches(score, batch, monkeypatch):
    monkeypatch.setattr(cells, "_SETS_AT_ONCE", batch)
    monkeypatch.setattr(dirichlet, "_CELLS_AT_ONCE", 16)
    assert_scores(noisy_rows((2, 3, 2, 2, 4, 2, 2, 3), 2000), score, 2)


def test_wide_logarithm():
    values = np.exp(np.random.default_rng(0).uniform(-40, 40, 300))
    values = np.append(values, [1, 2, np.sqrt(2), np.sqrt(0.5), 5e-324])
    logs = DoubleDouble(values).log()
    with mpmath.workdps(DIGITS):
        for value, high, low in zip(values, logs.high, logs.low, strict=True):
            assert abs(mpmath.mpf(high) + low - mpmath.log(value)) < 1e-28
