"""The posterior against a sum over every DAG."""

import numpy as np
import pytest

from hypotest.ancestors.prior import prior_probability
from tests.ancestors.reference import all_dags, average, enumerated
from tests.ancestors.tables import multinomial, noisy_rows, posterior_of, table


@pytest.fixture
def assert_exact(use_kernels, record_property):
    def check(counts, *args, **kwargs):
        expected = np.array(enumerated(counts, *args, **kwargs))
        for name in "numpy", "numba":
            use_kernels(name)
            found = posterior_of(counts, *args, **kwargs)
            error = np.abs([found.ancestors, found.arcs] - expected).max()
            record_property(f"{name} error", float(error))
            assert error <= found.error_bound < 1e-9

    return check


def test_the_reference_lists_every_dag():
    assert [len(all_dags(n)[0]) for n in (2, 3, 4, 5)] == [3, 25, 543, 29281]


@pytest.mark.parametrize("sizes", [(2, 3), (4, 2, 3), (3, 2, 5, 2), (2, 3, 2, 4, 3)], ids=str)
@pytest.mark.parametrize("rows", [25, 400])
def test_mixed_levels(assert_exact, prior, score, sizes, rows):
    assert_exact(noisy_rows(sizes, rows), prior, score)


@pytest.mark.parametrize("dependent", [True, False])
@pytest.mark.parametrize("rows", [10**6, 10**15])
def test_many_rows(assert_exact, prior, score, rows, dependent):
    assert_exact(multinomial((2, 3, 2, 2, 3), rows, dependent), prior, score)


@pytest.mark.parametrize("rows", [10**6, 10**15])
def test_many_rows_that_leave_an_arc_in_doubt(assert_exact, prior, score, rows):
    """Scores of 17 digits must cancel to about zero here, so every lost digit shows."""
    shift = int(np.sqrt(rows * np.log(rows)) / 4)
    cells = [rows // 8 + shift // 2 * sign for sign in (1, 1, -1, -1, -1, -1, 1, 1)]
    counts = table((2, 2, 2), np.indices((2, 2, 2)).reshape(3, -1).T, cells)
    assert 0.02 < posterior_of(counts, prior, score).arcs[0, 1] < 0.48
    assert_exact(counts, prior, score)


@pytest.mark.parametrize("max_parents", [0, 1, 2, 3, 1000])
def test_parent_limits(assert_exact, prior, max_parents):
    assert_exact(noisy_rows((2, 3, 2, 2), 80), prior, max_parents=max_parents)


@pytest.mark.parametrize("ess", [5e-324, 1e-6, 0.3, 50.0, 1e9, 1e308])
def test_sample_sizes(assert_exact, prior, ess):
    assert_exact(noisy_rows((2, 3, 2), 60), prior, ess=ess)


@pytest.mark.parametrize(
    "counts",
    [
        pytest.param(table((2, 2, 2), [[0, 1, 0]]), id="one row"),
        pytest.param(table((1, 1), [[0, 0]], [10**15]), id="all constant"),
        pytest.param(table((1, 2, 2), [[0, 0, 0], [0, 1, 1]], [9, 5]), id="one constant"),
        pytest.param(table((2,) * 4, [[0] * 4, [1] * 4], [10**14, 3 * 10**14]), id="copies"),
        pytest.param(noisy_rows((100, 100, 100, 2), 300), id="sparse"),
    ],
)
def test_awkward_tables(assert_exact, prior, score, counts):
    assert_exact(counts, prior, score)


@pytest.mark.parametrize("n", [2, 3, 4, 5])
@pytest.mark.parametrize("max_parents", [0, 1, 2, 9])
def test_prior_probability(prior, n, max_parents):
    paths, _ = average(n, lambda v, parents: 0, prior, max_parents)
    assert prior_probability(prior, n, max_parents) == pytest.approx(paths[0, 1], abs=1e-14)
